/** Finds the name that a misspelt one was probably meant to be. */
import { closestMatch } from "leven";

export function nearest(written: string, names: readonly string[]): string | undefined {
  const word = written.toLowerCase().slice(0, 64);
  const lower = names.map((name) => name.toLowerCase());
  const best = closestMatch(word, lower, { maxDistance: Math.max(2, Math.floor(word.length / 3)) });
  return names.find((name) => name.toLowerCase() === best);
}
