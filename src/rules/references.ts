/** The files and lines that a prompt attaches with `@`. */

/** `:3`, `:3-9` or `#L3-L9`. */
export const LINES = String.raw`(?:(?::|#L)(\d{1,9})(?:[-–]L?(\d{1,9}))?)?`;
/** Brackets inside a path are the route folders of web frameworks. Scripts without spaces may run straight into the `@`. */
const REFERENCE = new RegExp(
  String.raw`(?<![^\s([{"'\x60,“‘（「，。：、\p{Lo}])@(?:"([^"\n]{1,1024})"|((?:[^\s"\x60,;:#()，。；：、？！（）「」”’]|(?<=/)\([\w-]{1,40}\)(?=/)){1,1024}))${LINES}`,
  "gu",
);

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

export function rangeOf(from: string | undefined, to: string | undefined = from): Omit<Reference, "written"> {
  const ends = [Number(from), Number(to)].map((line) => Math.max(line, 1));
  return from ? { from: Math.min(...ends), to: Math.max(...ends) } : {};
}
