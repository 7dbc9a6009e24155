/** Finds the name that a misspelt one was probably meant to be. */

export function nearest(written: string, names: readonly string[]): string | undefined {
  const word = written.toLowerCase().slice(0, 64);
  const [best] = names
    .map((name) => ({ name, edits: editsBetween(word, name.toLowerCase()) }))
    .sort((a, b) => a.edits - b.edits);
  return best && best.edits <= Math.max(2, word.length / 3) ? best.name : undefined;
}

/** The Levenshtein distance. */
function editsBetween(from: string, to: string): number {
  let row = Array.from({ length: to.length + 1 }, (_, at) => at);
  for (const [done, letter] of from.split("").entries()) {
    let [diagonal, left] = [done, done + 1];
    row = row.map((above, at) => {
      if (at > 0) left = Math.min(above + 1, left + 1, diagonal + (letter === to[at - 1] ? 0 : 1));
      diagonal = above;
      return left;
    });
  }
  return row[to.length] ?? 0;
}
