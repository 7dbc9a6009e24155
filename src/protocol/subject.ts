/** What a call is about, for the one line that names it in every client and log. */
import type { JsonObject } from "./values.ts";

/** Best first. A tool with none of them, such as an MCP server's, is named by its first text. */
const SUBJECTS = [
  "command",
  "pattern",
  "file_path",
  "query",
  "url",
  "question",
  "name",
  "task_id",
  "source",
  "summary",
];

export function subjectOf(args: JsonObject): string {
  const values = [...SUBJECTS.map((name) => args[name]), ...Object.values(args)];
  const subject = values.find((value) => typeof value === "string") ?? "";
  return typeof args.path === "string" && args.path !== subject ? `${subject} in ${args.path}` : subject;
}
