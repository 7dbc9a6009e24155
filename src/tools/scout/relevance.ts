/** How well a chunk's words match the question's: BM25, with credit for its name and for words that stand together. */
import type { Chunk } from "./chunks.ts";
import { type Finder, type Hit, wordsOf } from "./terms.ts";

/** A chunk with the lines and hits that are its own and not a member's. */
export interface Wording {
  chunk: Chunk;
  own: number[];
  hits: Hit[];
}

export interface Relevance {
  score: number;
  /** How many of the terms it holds, from 0 to 1. */
  coverage: number;
  spots: Spot[];
}

interface Spot {
  line: number;
  heat: number;
}

const SATURATION = 0.9;
const LENGTH_BIAS = 0.5;
const USUAL_LINES = 20;
const NEAR_LINES = 6;
/** As many times as a word in the name counts, and one in the path or the parent's name. */
const IN_NAME = 1.5;
const IN_SETTING = 1.3;
const NEARNESS = 0.5;
const WHOLE_NAME = 0.3;

/** For each term, how few of the chunks hold it. */
export function rarityOf(termCount: number, wordings: readonly Wording[]): number[] {
  return Array.from({ length: termCount }, (_, term) => {
    const holders = wordings.reduce((sum, { hits }) => sum + strongest(hits, term), 0);
    return Math.log(1 + (wordings.length + 1) / (holders + 1));
  });
}

export function relevanceOf(
  { chunk, own, hits }: Wording,
  path: string,
  rarity: readonly number[],
  find: Finder,
): Relevance {
  if (hits.length === 0) return { score: 0, coverage: 0, spots: [] };
  const inName = find(chunk.name ?? "");
  const inSetting = find(`${path.split("/").slice(-2).join("/")} ${chunk.parent?.name ?? ""}`);
  const length = 1 - LENGTH_BIAS + (LENGTH_BIAS * own.length) / USUAL_LINES;
  const bm25 = rarity.reduce((sum, rare, term) => {
    const inBody = totalOf(hits.filter((hit) => hit.term === term));
    const count = inBody / length + IN_NAME * strongest(inName, term) + IN_SETTING * strongest(inSetting, term);
    // However often a synonym comes, it is not the word.
    const ceiling = Math.sqrt(Math.max(strongest(hits, term), strongest(inSetting, term)));
    return sum + (rare * ceiling * count * (SATURATION + 1)) / (count + SATURATION);
  }, 0);
  const nameShare = Math.min(1, totalOf(inName) / Math.max(2, wordsOf(chunk.name ?? "").length));
  const spots = hotSpots(hits, rarity);
  const coverage = new Set(hits.map(({ term }) => term)).size / rarity.length;
  return { coverage, score: bm25 * (1 + WHOLE_NAME * nameShare) + NEARNESS * (spots[0]?.heat ?? 0), spots };
}

function totalOf(hits: readonly Hit[]): number {
  return hits.reduce((sum, { weight }) => sum + weight, 0);
}

function strongest(hits: readonly Hit[], term: number): number {
  return hits.reduce((most, hit) => (hit.term === term ? Math.max(most, hit.weight) : most), 0);
}

/** The lines with hits, hottest first: a line is as hot as the different terms on it and near it are rare. */
function hotSpots(hits: readonly Hit[], rarity: readonly number[]): Spot[] {
  const spots: Spot[] = [];
  let [first, last] = [0, 0];
  for (const line of new Set(hits.map((hit) => hit.line))) {
    while ((hits[first]?.line ?? line) < line - NEAR_LINES) first += 1;
    while ((hits[last]?.line ?? Infinity) <= line + NEAR_LINES) last += 1;
    const nearest = rarity.map(() => 0);
    for (const hit of hits.slice(first, last)) {
      const faded = hit.weight * (1 - Math.abs(hit.line - line) / (2 * NEAR_LINES));
      nearest[hit.term] = Math.max(nearest[hit.term] ?? 0, faded);
    }
    spots.push({ line, heat: rarity.reduce((sum, rare, term) => sum + rare * (nearest[term] ?? 0), 0) });
  }
  return spots.sort((a, b) => b.heat - a.heat);
}
