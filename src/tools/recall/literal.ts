/** Finding literal text in any script, whatever its case, and cutting out what surrounds it. */

/** Lower case with every offset unchanged: "İ" alone grows when lowered, and "Σ" lowers by its place in the word. */
export function foldCase(text: string): string {
  return text.replaceAll("İ", "i").toLowerCase().replaceAll("ς", "σ");
}

/** The same offset, or the one before if this one is inside a character. */
export function boundary(text: string, offset: number): number {
  return (text.codePointAt(offset - 1) ?? 0) > 0xffff ? offset - 1 : offset;
}

/** About `width` characters, from a little before `offset`, with "…" where text was left out. */
export function excerptAt(text: string, offset: number, width: number): string {
  const from = boundary(text, Math.max(0, Math.min(offset - Math.floor(width / 3), text.length - width)));
  const to = boundary(text, from + width);
  return `${from > 0 ? "…" : ""}${text.slice(from, to)}${to < text.length ? "…" : ""}`;
}
