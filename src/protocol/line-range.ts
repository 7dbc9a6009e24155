/** The lines that a person writes after a path, in a prompt or a command. */
import type { JsonObject } from "./values.ts";

export interface WrittenRange {
  from?: number;
  to?: number;
}

/** `:3`, `:3-9` or `#L3-L9`. Its two groups are the ends. */
export const LINES = String.raw`(?::|#L)(\d{1,9})(?:[-–]L?(\d{1,9}))?`;

export function rangeOf(from: string | undefined, to: string | undefined = from): WrittenRange {
  const ends = [Number(from), Number(to)].map((line) => Math.max(line, 1));
  return from ? { from: Math.min(...ends), to: Math.max(...ends) } : {};
}

/** The arguments of the Read that shows them. */
export function readingOf(path: string, { from, to = 0 }: WrittenRange): JsonObject {
  return { file_path: path, ...(from && { offset: from, limit: to - from + 1 }) };
}
