/** Ranks passages against a question's words: rare words count most, and they must stand close together. */
import type { Passage } from "../../domain/archive.ts";
import { foldCase } from "./literal.ts";
import { placesOf } from "./telling-words.ts";

/** How many characters apart two words may be and still be about the same thing. */
const NEARBY = 200;
const MOST_PLACES = 200;
/** A word that the history never uses is probably the asker's paraphrase, so missing it costs less. */
const PARAPHRASE_WEIGHT = 0.4;
/** The share of the question's weight that a match needs. Only the user's words are worth a guess. */
const ENOUGH = { user: 0.5, other: 0.75 };
const USER_BONUS = 0.5;

/** Some of the words, close together from `at` on. */
interface Cluster {
  at: number;
  words: string[];
}

export interface Match {
  passage: Passage;
  at: number;
  score: number;
}

/** Best first. Equals keep their order. */
export function rank(passages: Iterable<Passage>, words: readonly string[]): Match[] {
  const candidates: { passage: Passage; clusters: Cluster[] }[] = [];
  const frequency = new Map<string, number>();
  let count = 0;
  for (const passage of passages) {
    count += 1;
    const clusters = clustersIn(foldCase(passage.text), words);
    if (clusters.length > 0) candidates.push({ passage, clusters });
    for (const word of new Set(clusters.flatMap((cluster) => cluster.words))) {
      frequency.set(word, (frequency.get(word) ?? 0) + 1);
    }
  }
  const rarity = (word: string): number => Math.log(1 + count / (frequency.get(word) ?? 1));
  const weigh = (some: readonly string[]): number =>
    some.reduce((sum, word) => sum + rarity(word) * (frequency.has(word) ? 1 : PARAPHRASE_WEIGHT), 0);
  const whole = weigh(words);
  return candidates
    .flatMap(({ passage, clusters }): Match[] => {
      const best = clusters.reduce((a, b) => (weigh(b.words) > weigh(a.words) ? b : a));
      const [share, match] = [weigh(best.words) / whole, { passage, at: best.at }];
      if (passage.from === "user") return share >= ENOUGH.user ? [{ ...match, score: share + USER_BONUS }] : [];
      return share >= ENOUGH.other && best.words.length > 1 ? [{ ...match, score: share }] : [];
    })
    .sort((a, b) => b.score - a.score);
}

/** The first cluster of each combination of words. */
function clustersIn(folded: string, words: readonly string[]): Cluster[] {
  const places = words
    .flatMap((word) => placesOf(word, folded, MOST_PLACES).map((at) => ({ at, word })))
    .sort((a, b) => a.at - b.at);
  const clusters = new Map<string, Cluster>();
  let end = 0;
  for (const [start, { at }] of places.entries()) {
    while ((places[end]?.at ?? Number.POSITIVE_INFINITY) < at + NEARBY) end += 1;
    const near = [...new Set(places.slice(start, end).map(({ word }) => word))].sort();
    if (!clusters.has(near.join())) clusters.set(near.join(), { at, words: near });
  }
  return [...clusters.values()];
}
