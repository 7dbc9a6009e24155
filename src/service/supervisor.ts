/** Hands a home's service to the system's supervisor, and takes it back. */
import { existsSync, rmSync } from "node:fs";
import { writeSettingsFile } from "../config/settings-file.ts";
import type { Launch } from "../protocol/values.ts";
import { ownCommand, ownEnvironment } from "./own-process.ts";
import { runProgram } from "./programs.ts";
import { makeFolder } from "./socket.ts";
import { type Command, unitOf } from "./units.ts";

type Env = Launch["env"];

const WITHOUT = "`turnstile serve --background` runs the service without a supervisor.";

const succeeds = (command: Command, env: Env): Promise<boolean> =>
  runProgram(command, env).then(
    () => true,
    () => false,
  );

/** Returns the unit's path. One that the supervisor does not take is removed again. */
export async function install(home: string, env: Env, listen?: string): Promise<string> {
  await uninstall(home, env);
  makeFolder(home);
  const unit = unitOf(home, env);
  const command: Command = [process.execPath, ownCommand(), "serve", ...(listen ? ["--listen", listen] : [])];
  writeSettingsFile(unit.path, unit.textFor(command, ownEnvironment(home, env)));
  try {
    for (const step of unit.enable) await runProgram(step, env, WITHOUT);
  } catch (error) {
    await uninstall(home, env);
    throw error;
  }
  return unit.path;
}

/** Returns the path of the unit that it removed, if there was one. */
export async function uninstall(home: string, env: Env): Promise<string | undefined> {
  const unit = unitOf(home, env);
  if (!existsSync(unit.path)) return undefined;
  // It fails for a unit that was never loaded, and without its file none is loaded again.
  await succeeds(unit.disable, env);
  rmSync(unit.path);
  return unit.path;
}

/** False when none is installed, or the supervisor cannot be reached from this login. */
export async function startSupervised(home: string, env: Env): Promise<boolean> {
  const unit = unitOf(home, env);
  return existsSync(unit.path) && succeeds(unit.start, env);
}
