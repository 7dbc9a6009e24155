/** Shortens text without splitting a character. */

export function head(text: string, length: number): string {
  const start = text.slice(0, Math.max(length, 0));
  return /[\ud800-\udbff]$/.test(start) ? start.slice(0, -1) : start;
}

/** The start of the text on one line, ending in an ellipsis when there is more. */
export function gist(text: string, length: number): string {
  const line = head(text, length * 4)
    .replace(/\s+/g, " ")
    .trim();
  return line.length > length || text.length > length * 4 ? `${head(line, length)}…` : line;
}
