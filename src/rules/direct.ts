/** The prompts that need no model, and the files that a prompt attaches with `@`. */
import type { ToolCall } from "../domain/model.ts";
import type { SessionState } from "../domain/state.ts";

export type Order = Pick<ToolCall, "tool" | "arguments">;

const GIT = new Map([
  ["git status", "git status"],
  ["git diff", "git diff"],
  ["git log", "git log -n 20"],
]);

/** The one call that answers this prompt, if there is one. */
export function directOrder(prompt: string, { read, search }: SessionState["anchors"]): Order | undefined {
  if (prompt.length > 1024) return undefined;
  const text = prompt.trim().replace(/(?<=\w|["'`])[.!]$/, "");
  const words = text.toLowerCase().replace(/\s+/g, " ");
  const command = GIT.get(words);
  if (command) return { tool: "Bash", arguments: { command } };
  if (words === "read that again") return read && { tool: "Read", arguments: read };
  if (words === "search that again") return search && { tool: "Grep", arguments: search };

  const [, , quoted, bare = ""] = /^read +(?:(["'`])([^"'`\n]+)\1|@?(\S+))$/i.exec(text) ?? [];
  // "read everything" is a request, and "read Makefile" names a file.
  const path = quoted ?? (/[./]|^[A-Z]/.test(bare) ? bare : undefined);
  return path ? { tool: "Read", arguments: { file_path: path } } : undefined;
}

export interface Reference {
  written: string;
  from?: number;
  to?: number;
}

const MOST_REFERENCES = 16;

/** `@path`, `@"a path"` and `@path:from-to`. Most `@` words are no files, so the caller keeps those that exist. */
export function referencesIn(prompt: string): Reference[] {
  const found = new Map<string, Reference>();
  const pattern = /(?<![^\s(])@(?:"([^"\n]{1,1024})"|([^\s"`,;:()]{1,1024}))(?::(\d{1,9})(?:-(\d{1,9}))?)?/g;
  for (const [whole, quoted, bare = "", from, to = from] of prompt.matchAll(pattern)) {
    const written = quoted ?? bare.replace(/[.!?']$/, "");
    found.set(whole, from ? { written, from: Number(from), to: Number(to) } : { written });
    if (found.size === MOST_REFERENCES) break;
  }
  return [...found.values()];
}
