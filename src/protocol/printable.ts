/** Keeps model and tool text from driving the user's terminal. */
import { stripVTControlCharacters } from "node:util";

/** Drops escape sequences, then every control character but tab and line feed, so that no half sequence is left to act. */
export function printable(text: string): string {
  return stripVTControlCharacters(text).replace(/[^\P{Cc}\t\n]/gu, "");
}
