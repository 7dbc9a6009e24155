/** The one error that crosses the protocol. */

export const ERROR_CODES = [
  "usage",
  "config",
  "unknown_session",
  "busy",
  "awaiting_approval",
  "stale",
  "storage",
  "failed",
  "disconnected",
] as const;
export type ErrorCode = (typeof ERROR_CODES)[number];

/** Its message is for the user: a line or two with the cause and the remedy. */
export class TurnstileError extends Error {
  readonly code: ErrorCode;

  constructor(code: ErrorCode, message: string) {
    super(message);
    this.code = code;
  }
}

export function hasCode(error: unknown, code: ErrorCode): boolean {
  return error instanceof TurnstileError && error.code === code;
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}
