/** A call in one line, for logs and transcripts. */

import { gist } from "../domain/excerpt.ts";
import type { ToolCall } from "../domain/model.ts";

/** The arguments that say what a call is about. The others are its bulk or its options. */
const SUBJECTS = ["file_path", "command", "pattern", "path", "query", "url", "question", "source", "task_id", "name"];

export function gistOf(call: ToolCall): string {
  const subjects = SUBJECTS.map((name) => call.arguments[name]).filter((value) => typeof value === "string");
  const hasArguments = Object.keys(call.arguments).length > 0;
  const about = subjects.join(" ") || (hasArguments ? JSON.stringify(call.arguments) : "");
  return gist(`${call.tool} ${about}`, 300);
}
