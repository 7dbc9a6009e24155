/** Runs the system's programs that the service leans on. */
import { execFile } from "node:child_process";
import { TurnstileError } from "../protocol/errors.ts";
import type { Launch } from "../protocol/values.ts";
import type { Command } from "./units.ts";

const PATIENCE_MS = 60_000;

/** Gives its standard output. A failure names the command, what it said last, and `remedy`. */
export function runProgram([program, ...args]: Command, env: Launch["env"], remedy = ""): Promise<string> {
  return new Promise((resolve, reject) => {
    execFile(program, args, { env, timeout: PATIENCE_MS }, (error, stdout, stderr) => {
      if (!error) return resolve(stdout);
      const cause =
        error.code === "ENOENT" ? "it is not installed" : stderr.trim().split("\n").at(-1) || `exit ${error.code}`;
      reject(new TurnstileError("failed", `\`${[program, ...args].join(" ")}\` failed (${cause}). ${remedy}`));
    });
  });
}
