/** The prompts that need no model, and the files that a prompt attaches with `@`. */
import type { ToolCall } from "../domain/model.ts";
import type { SessionState } from "../domain/state.ts";

export type Order = Pick<ToolCall, "tool" | "arguments">;

const GIT = new Map([
  ["git status", "git status"],
  ["git diff", "git diff"],
  ["git log", "git log -n 20"],
]);

/** `:3`, `:3-9` or `#L3-L9`. */
const LINES = String.raw`(?:(?::|#L)(\d{1,9})(?:[-–]L?(\d{1,9}))?)?`;
const READ = new RegExp(`^read +@?(?:(["'\`])([^"'\`\\n]+)\\1|(.+?))${LINES}$`, "i");
/** Brackets inside a path are the route folders of web frameworks. Scripts without spaces may run straight into the `@`. */
const REFERENCE = new RegExp(
  String.raw`(?<![^\s([{"'\x60,“‘（「，。：、\p{Lo}])@(?:"([^"\n]{1,1024})"|((?:[^\s"\x60,;:#()，。；：、？！（）「」”’]|(?<=/)\([\w-]{1,40}\)(?=/)){1,1024}))${LINES}`,
  "gu",
);

/** The one call that answers this prompt, if there is one. */
export function directOrder(
  prompt: string,
  { read, search }: SessionState["anchors"],
  exists: (path: string) => boolean,
): Order | undefined {
  if (prompt.length > 1024) return undefined;
  const text = prompt.trim().replace(/(?<=\w|["'`])[.!]$/, "");
  const words = text.toLowerCase().replace(/\s+/g, " ");
  const command = GIT.get(words);
  if (command) return { tool: "Bash", arguments: { command } };
  if (words === "read that again") return read && { tool: "Read", arguments: read };
  if (words === "search that again") return search && { tool: "Grep", arguments: search };

  const [, , quoted, bare = "", from, to] = READ.exec(text) ?? [];
  // "read everything" is a request, and "read Makefile" names a file even if there is none.
  const isPath = (/[./]|^[A-Z]/.test(bare) && !/\s/.test(bare)) || (bare !== "" && exists(bare));
  const path = quoted ?? (isPath ? bare : undefined);
  return path ? readOf(path, rangeOf(from, to)) : undefined;
}

export interface Reference {
  written: string;
  from?: number;
  to?: number;
}

const MOST_REFERENCES = 16;

/** `@path`, `@"a path"` and `@path:from-to`. Most `@` words are no files, so the caller keeps those that exist. */
export function referencesIn(prompt: string): Reference[] {
  if (!prompt.includes("@")) return [];
  const found = new Map<string, Reference>();
  for (const [, quoted, bare = "", from, to] of prompt.matchAll(REFERENCE)) {
    const written = quoted ?? bare.replace(/(?:'s)?[.!?'\]}]{0,4}$|(?<=\.[a-z\d]{1,9})\p{Lo}.*/u, "");
    if (written) found.set(`${written} ${from} ${to}`, { written, ...rangeOf(from, to) });
    if (found.size === MOST_REFERENCES) break;
  }
  return [...found.values()];
}

function rangeOf(from: string | undefined, to: string | undefined = from): Omit<Reference, "written"> {
  const ends = [Number(from), Number(to)].map((line) => Math.max(line, 1));
  return from ? { from: Math.min(...ends), to: Math.max(...ends) } : {};
}

export function readOf(path: string, { from, to = 0 }: Omit<Reference, "written">): Order {
  return { tool: "Read", arguments: { file_path: path, ...(from && { offset: from, limit: to - from + 1 }) } };
}
