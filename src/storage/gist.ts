/** Long things in one line, for logs, transcripts and lists. */
import type { ToolCall } from "../domain/model.ts";
import { printable } from "../protocol/printable.ts";

/** The arguments that say what a call is about. The others are its bulk or its options. */
const SUBJECTS = ["file_path", "command", "pattern", "path", "query", "url", "question", "source", "task_id", "name"];

export function oneLine(text: string, most: number): string {
  // The text may be megabytes, and this runs in every round.
  const start = text.trimStart().slice(0, most * 4);
  const line = printable(start.replace(/\s+/g, " ")).trim();
  return line.length > most ? `${line.slice(0, most - 1).replace(/\p{Cs}$/u, "")}…` : line;
}

export function gistOf(call: ToolCall): string {
  const subjects = SUBJECTS.map((name) => call.arguments[name]).filter((value) => typeof value === "string");
  const hasArguments = Object.keys(call.arguments).length > 0;
  const about = subjects.join(" ") || (hasArguments ? JSON.stringify(call.arguments) : "");
  return oneLine(`${call.tool} ${about}`, 300);
}
