/** The two output streams. All text goes through `printable`, and clears the progress line before it. */
import { printable } from "../protocol/printable.ts";

const ERASE_LINE = "\r\x1b[K";

let progressLine = "";

export function isTerminal(stream: NodeJS.ReadStream | NodeJS.WriteStream): boolean {
  return Boolean(stream.isTTY) && process.env.TERM !== "dumb";
}

/** What the command was asked for, on standard output. */
export function print(text: string): void {
  write(process.stdout, text);
}

/** One line of JSON. `JSON.stringify` leaves the C1 controls bare, and a terminal obeys those. */
export function printJson(value: object): void {
  // A write to a pipe costs more than making the line, so those of one moment go together.
  if (!process.stdout.writableCorked) {
    process.stdout.cork();
    setTimeout(() => process.stdout.uncork());
  }
  print(JSON.stringify(value).replace(/[\x7f-\x9f]/g, (control) => `\\u00${control.charCodeAt(0).toString(16)}`));
}

/** Anything else, on standard error. */
export function tell(text: string): void {
  write(process.stderr, text);
}

export function warn(text: string): void {
  tell(`warning: ${text}`);
}

export function complain(text: string): void {
  tell(`error: ${text}`);
}

/** Replaces the one line that shows what is going on; empty text removes it. Only a terminal gets it. */
export function showProgress(text: string): void {
  if (text === progressLine || !isTerminal(process.stderr)) return;
  progressLine = text;
  process.stderr.write(ERASE_LINE + text.slice(0, (process.stderr.columns || 80) - 1));
}

function write(stream: NodeJS.WriteStream, text: string): void {
  showProgress("");
  const clean = printable(text);
  stream.write(clean.endsWith("\n") ? clean : `${clean}\n`);
}
