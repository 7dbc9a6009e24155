/** The exit code of each way that a command can end. */
import { TurnstileError } from "../protocol/errors.ts";
import type { Outcome } from "../protocol/values.ts";

export const EXIT = { ok: 0, failed: 1, usage: 2, cancelled: 130 } as const;

export const OUTCOME_EXITS: Record<Outcome, number> = {
  answered: EXIT.ok,
  failed: EXIT.failed,
  awaiting_approval: 3,
  rejected: 4,
  ungrounded: 4,
  stuck: 4,
  check_failed: 4,
  cancelled: EXIT.cancelled,
};

export function exitCodeOfError(error: unknown): number {
  if (!(error instanceof TurnstileError)) return EXIT.failed;
  return error.code === "storage" || error.code === "failed" ? EXIT.failed : EXIT.usage;
}
