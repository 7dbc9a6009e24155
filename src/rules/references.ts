/** The files and lines that a prompt attaches with `@`. */
import { LINES, rangeOf, type WrittenRange } from "../protocol/line-range.ts";

/** Brackets inside a path are the route folders of web frameworks. Scripts without spaces may run straight into the `@`. */
const REFERENCE = new RegExp(
  String.raw`(?<![^\s([{"'\x60,“‘（「，。：、\p{Lo}])@(?:"([^"\n]{1,1024})"|((?:[^\s"\x60,;:#()，。；：、？！（）「」”’]|(?<=/)\([\w-]{1,40}\)(?=/)){1,1024}))(?:${LINES})?`,
  "gu",
);

export interface Reference extends WrittenRange {
  written: string;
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
