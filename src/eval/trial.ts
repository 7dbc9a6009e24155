/** What is kept of one case under one gate, and the file that keeps it across runs. */
import { appendFileSync, readFileSync } from "node:fs";
import * as z from "zod";
import { messageOf, TurnstileError } from "../protocol/errors.ts";
import { GateName, Outcome, Usage } from "../protocol/values.ts";
import { AIDS, KINDS } from "./choices.ts";

export const Trial = z.object({
  case: z.string(),
  kind: z.enum(KINDS),
  model: z.string(),
  gate: GateName,
  without: z.enum(AIDS).optional(),
  right: z.boolean(),
  outcome: Outcome,
  /** The model's answer was delivered. Otherwise `text` is the runtime's own ending. */
  delivered: z.boolean(),
  text: z.string(),
  invented: z.array(z.string()),
  calls: z.int(),
  valid_calls: z.int(),
  usage: Usage,
  seconds: z.number(),
  /** What happened in the turn, a line each. */
  steps: z.array(z.string()),
});
export type Trial = z.infer<typeof Trial>;

/** Creates the file if it must, so that one that cannot be written is refused before any work is lost. */
export function readTrials(path: string): Trial[] {
  addTo(path, "");
  const lines = readFileSync(path, "utf8").split("\n");
  const trials = lines.flatMap((line, at) => {
    try {
      return line.trim() ? [Trial.parse(JSON.parse(line))] : [];
    } catch {
      throw new TurnstileError("usage", `${path}:${at + 1} is not a finished case. Remove it, or name another file.`);
    }
  });
  // An editor may have dropped the last line feed, and the next case would then join that line.
  if (lines.at(-1) !== "") addTo(path, "\n");
  return trials;
}

export function keepTrial(path: string, trial: Trial): void {
  addTo(path, `${JSON.stringify(trial)}\n`);
}

function addTo(path: string, text: string): void {
  try {
    appendFileSync(path, text);
  } catch (error) {
    throw new TurnstileError("usage", `Cannot write ${path} (${messageOf(error)}). Name another file with --keep.`);
  }
}
