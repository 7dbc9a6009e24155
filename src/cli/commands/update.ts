/** `turnstile update`: installs the newest from where this one came, between stopping the service and starting it again. */
import { spawnSync } from "node:child_process";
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

export async function update({ env }: Launch): Promise<number> {
  const command = ownCommand();
  const { source, install } = installationOf(command);
  const stopped = await stopWhenIdle(homeOf(env), command);

  tell(`Updating from ${source}`);
  const npm = spawnSync("npm", install, { env, stdio: ["ignore", process.stderr, process.stderr] });
  // From here on the files are another version's, so that one does the rest. After a failure, npm has put the old ones back.
  const installed = (...args: string[]): Promise<string> =>
    runProgram([process.execPath, command, ...args], env, "Install it again, and run `turnstile serve --background`.");
  if (stopped) await installed("serve", "--background", ...(stopped.listen ? ["--listen", stopped.listen] : []));
  if (npm.status !== 0) {
    const cause = npm.error ? `npm could not be run (${npm.error.message})` : "npm failed, and its errors are above";
    throw new TurnstileError("failed", `Nothing was updated: ${cause}. Mend that, and run \`turnstile update\` again.`);
  }
  print(
    `Turnstile ${(await installed("--version")).trim()} is installed${stopped ? ", and its service runs again" : ""}.`,
  );
  return EXIT.ok;
}

/** A service that runs from another installation is left alone. */
async function stopWhenIdle(home: string, command: string): Promise<ServiceStatus | undefined> {
  const found = await findService(home);
  if (found?.status.command !== command) return void (await found?.link.close());
  if (found.status.busy) tell("Waiting until the service has no turn or task. Ctrl+C gives up, and changes nothing.");
  await stopService(found, "idle");
  return found.status;
}
