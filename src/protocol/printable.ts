/** Keeps model and tool text from driving the user's terminal. */
import { stripVTControlCharacters } from "node:util";

/** A stretch of text with escapes in it, ending before one where it can. Node's pattern overflows the stack on megabytes. */
// biome-ignore lint/suspicious/noControlCharactersInRegex: they are what is looked for
const ESCAPED = /[\x1b\x9b](?:.{0,1000}(?=[\x1b\x9b][^\\])|.{0,1000})/gs;

/** Drops escape sequences, then every control character but tab and line feed, so that no half sequence is left to act. */
export function printable(text: string): string {
  return text.replace(ESCAPED, stripVTControlCharacters).replace(/[^\P{Cc}\t\n]/gu, "");
}
