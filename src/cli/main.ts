/** The `turnstile` command: runs the program, and turns however it ends into an exit code. */
import { CommanderError } from "commander";
import { messageOf } from "../protocol/errors.ts";
import { EXIT, exitCodeOfError } from "./exit-codes.ts";
import { complain } from "./output.ts";
import { createProgram } from "./program.ts";

function fail(error: unknown): number {
  // Commander has already printed its own errors, and ends --help and --version by throwing too.
  if (error instanceof CommanderError) return error.exitCode === 0 ? EXIT.ok : EXIT.usage;
  complain(messageOf(error));
  return exitCodeOfError(error);
}

let code: number = EXIT.ok;
let outputLost = false;

process.on("uncaughtException", (error) => process.exit(fail(error)));
process.stderr.on("error", () => {});
process.stdout.on("error", (error: NodeJS.ErrnoException) => {
  // A reader such as `head` may leave once it has had enough.
  if (error.code === "EPIPE" || outputLost) return;
  outputLost = true;
  complain(`Cannot write to standard output (${error.message}).`);
});

async function main(): Promise<never> {
  try {
    await createProgram((result) => {
      code = result;
    }).parseAsync();
  } catch (error) {
    code = fail(error);
  }

  // Exiting outright does not wait for idle sockets to time out, but would drop what a slow pipe has not yet taken.
  await Promise.all(
    [process.stdout, process.stderr].map((stream) => new Promise((flushed) => stream.write("", flushed))),
  );
  process.exit(outputLost ? EXIT.failed : code);
}

void main();
