/** `turnstile update`: fetches the newest from where this one came, and installs it between stopping the service and starting it again. */
import { type StdioOptions, spawnSync } from "node:child_process";
import { mkdtempSync, readdirSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import manifest from "#package" with { type: "json" };
import { homeOf } from "../../config/places.ts";
import { TurnstileError } from "../../protocol/errors.ts";
import type { Launch } from "../../protocol/values.ts";
import { installationOf } from "../../service/installation.ts";
import { findService, stopService } from "../../service/local.ts";
import { ownCommand } from "../../service/own-process.ts";
import { runProgram } from "../../service/programs.ts";
import type { ServiceStatus } from "../../service/wire.ts";
import { EXIT } from "../exit-codes.ts";
import { print, tell } from "../output.ts";

type Env = Launch["env"];

export async function update({ env }: Launch): Promise<number> {
  const command = ownCommand();
  const { prefix, record, source, newest } = installationOf(command);
  const folder = mkdtempSync(join(tmpdir(), "turnstile-"));
  process.once("exit", () => rmSync(folder, { recursive: true, force: true }));

  // Given a git URL to install, npm destroys the copy that it would put back after a failure. Given a tarball, it does not.
  tell(`Updating from ${source}`);
  npm(["pack", ...newest], folder, env);
  const tarball = join(folder, readdirSync(folder).find((name) => name.endsWith(".tgz")) ?? "");

  // From here on the files may be another version's, so that one does the rest.
  const installed = (...args: string[]): Promise<string> =>
    runProgram([process.execPath, command, ...args], env, "Install it again, and run `turnstile serve --background`.");
  const stopped = await stopWhenIdle(homeOf(env), command);
  try {
    // A global install does not read the package's own `allowScripts`.
    const allowed = `--allow-scripts=${Object.keys(manifest.allowScripts).join(",")}`;
    npm(["install", "--global", "--prefix", prefix, tarball, allowed], folder, env);
    writeFileSync(record.path, record.text, { mode: 0o600 });
  } finally {
    if (stopped) await installed("serve", "--background", ...(stopped.listen ? ["--listen", stopped.listen] : []));
  }
  const version = (await installed("--version")).trim();
  print(`Turnstile ${version} is installed${stopped ? ", and its service runs again" : ""}.`);
  return EXIT.ok;
}

function npm(args: string[], cwd: string, env: Env): void {
  const stdio: StdioOptions = ["ignore", process.stderr, process.stderr];
  const { status, error } = spawnSync("npm", [...args, "--loglevel=warn"], { cwd, env, stdio });
  if (status === 0) return;
  const cause = error ? `npm could not be run (${error.message})` : "npm failed, and its errors are above";
  throw new TurnstileError("failed", `Nothing was updated: ${cause}. Mend that, and run \`turnstile update\` again.`);
}

/** A service that runs from another installation is left alone. */
async function stopWhenIdle(home: string, command: string): Promise<ServiceStatus | undefined> {
  const found = await findService(home);
  if (found?.status.command !== command) {
    await found?.link.close();
    return undefined;
  }
  if (found.status.busy) tell("Waiting until the service has no turn or task. Ctrl+C gives up, and changes nothing.");
  await stopService(found, "idle");
  return found.status;
}
