/** Ranks the chunks of the shortlisted files: BM25 over their words, with names, nearness and named symbols on top. */
import { splitLines } from "../../workspace/text.ts";
import { type Chunk, chunksOf, commentsIn } from "./chunks.ts";
import { anyOf, type Query } from "./query.ts";
import { type Source, standingOf } from "./source.ts";
import { finderFor, type Hit, wordsOf } from "./terms.ts";

export interface Passage {
  source: Source;
  lines: string[];
  comments: boolean[];
  chunk: Chunk;
  score: number;
  /** The lines to show first, the most telling in front. */
  focus: number[];
  /** Only the surroundings of `focus` matter, as for a call site. */
  glimpse: boolean;
}

/** A chunk, with the hits in the lines that are its own and not a member's. */
interface Candidate extends Pick<Passage, "source" | "lines" | "comments" | "chunk"> {
  own: number[];
  hits: Hit[];
}

const E = (name: string, value: number): number => Number(process.env[name] ?? value);
const SATURATION = E("K1", 1.2);
const LENGTH_BIAS = E("B", 0.5);
const USUAL_LINES = 20;
const NEAR_LINES = E("NL", 4);
const WEIGHTS = { name: E("WN", 2), setting: E("WS", 0.7), nearness: E("WP", 0.5), wholeName: E("WW", 0.3) };
/** A passage below this share of the best one's score would only distract. */
const WEAKEST = 0.25;
const MOST_PASSAGES = 24;
const IMPORT =
  /^\s*(?:import|from|use|using|#include|export (?:\{|\*|type \{))\s|\brequire\(|^\s*[\w$]+,?$|exports(?:\.\w+)? = \w+;?$/;

export function rank(sources: readonly Source[], query: Query): Passage[] {
  const find = finderFor(query.terms);
  const candidates = sources.flatMap((source) => candidatesIn(source, find(source.text)));
  const rarity = query.terms.map((_, term) => {
    const holders = candidates.filter(({ hits }) => hits.some((hit) => hit.term === term && hit.weight === 1)).length;
    return Math.log(1 + (candidates.length + 1) / (holders + 1));
  });
  // More than words alone can score.
  const decisive = 3 * rarity.reduce((sum, each) => sum + each, 1);
  const stems = query.terms.map(({ stem }) => stem);
  const standings = new Map(sources.map((source) => [source, standingFor(source, query, stems)]));
  const symbol = new RegExp(query.symbols.length > 0 ? `(?<![\\w$])${anyOf(query.symbols)}(?![\\w$])` : "(?!)");

  const passages = candidates.map((candidate): Passage => {
    const { source, chunk } = candidate;
    const spots = hotSpots(candidate.hits, rarity);
    const words =
      candidate.hits.length === 0 ? 0 : wordScore(candidate, rarity, find) + WEIGHTS.nearness * (spots[0]?.heat ?? 0);
    const named = namedPart(candidate, query, symbol);
    const focus = [...named.focus, ...spots.map(({ line }) => line), chunk.head];
    const score = (words + named.worth * decisive) * (standings.get(source) ?? 1);
    return { ...candidate, score, focus, glimpse: query.intent === "uses" };
  });
  passages.push(...sources.flatMap((source) => namedFile(source, query, decisive * (standings.get(source) ?? 1))));
  passages.sort((a, b) => b.score - a.score);
  const floor = WEAKEST * (passages[0]?.score ?? 0);
  return passages.filter(({ score }) => score > floor).slice(0, MOST_PASSAGES);
}

function standingFor({ path, text }: Source, { named }: Query, stems: string[]): number {
  const opening = text.slice(0, 2000);
  const isMachineMade = /\bDO NOT EDIT\b|@generated|^.{1000}/m.test(opening);
  return standingOf(path, stems) * (isMachineMade ? 0.4 : 1) * (named.has(path) ? 4 : 1);
}

function candidatesIn(source: Source, hits: Hit[]): Candidate[] {
  const lines = splitLines(source.text);
  const comments = commentsIn(lines);
  const candidates = chunksOf(lines).map((chunk): Candidate => ({ source, lines, comments, chunk, own: [], hits: [] }));
  // A member comes after its parent, so it takes its lines over.
  const owners = new Array<Candidate | undefined>(lines.length);
  for (const candidate of candidates) owners.fill(candidate, candidate.chunk.from, candidate.chunk.to + 1);
  for (const [line, owner] of owners.entries()) owner?.own.push(line);
  for (const hit of hits) {
    if (!IMPORT.test(lines[hit.line]?.slice(0, 200) ?? "")) owners[hit.line]?.hits.push(hit);
  }
  return candidates;
}

function wordScore({ source, chunk, own, hits }: Candidate, rarity: number[], find: (text: string) => Hit[]): number {
  const inName = find(chunk.name ?? "");
  const inSetting = find(`${source.path.split("/").slice(-2).join("/")} ${chunk.parent?.name ?? ""}`);
  const length = 1 - LENGTH_BIAS + (LENGTH_BIAS * own.length) / USUAL_LINES;
  const score = rarity.reduce((sum, rare, term) => {
    const count =
      weightOf(hits, term) / length +
      WEIGHTS.name * strongest(inName, term) +
      WEIGHTS.setting * strongest(inSetting, term);
    // However often a synonym comes, it is not the word.
    const ceiling = Math.sqrt(Math.max(strongest(hits, term), strongest(inSetting, term)));
    return sum + (rare * ceiling * count * (SATURATION + 1)) / (count + SATURATION);
  }, 0);
  const nameShare = Math.min(
    1,
    inName.reduce((sum, { weight }) => sum + weight, 0) / Math.max(2, wordsOf(chunk.name ?? "").length),
  );
  return score * (1 + WEIGHTS.wholeName * nameShare);
}

function weightOf(hits: readonly Hit[], term: number): number {
  return hits.reduce((sum, hit) => (hit.term === term ? sum + hit.weight : sum), 0);
}

function strongest(hits: readonly Hit[], term: number): number {
  return hits.reduce((most, hit) => (hit.term === term ? Math.max(most, hit.weight) : most), 0);
}

/** The lines with hits, hottest first: a line is as hot as the different terms on it and near it are rare. */
function hotSpots(hits: readonly Hit[], rarity: number[]): { line: number; heat: number }[] {
  const spots = [];
  let first = 0;
  for (const [at, { line }] of hits.entries()) {
    if (hits[at - 1]?.line === line) continue;
    while ((hits[first]?.line ?? line) < line - NEAR_LINES) first += 1;
    const nearest = rarity.map(() => 0);
    for (let next = first, hit = hits[next]; hit && hit.line <= line + NEAR_LINES; hit = hits[++next]) {
      const faded = hit.weight * (1 - Math.abs(hit.line - line) / (2 * NEAR_LINES));
      nearest[hit.term] = Math.max(nearest[hit.term] ?? 0, faded);
    }
    spots.push({ line, heat: rarity.reduce((sum, rare, term) => sum + rare * (nearest[term] ?? 0), 0) });
  }
  return spots.sort((a, b) => b.heat - a.heat);
}

/** What the chunk is worth for defining or using a symbol that the question names, and where it does. */
function namedPart(
  { chunk, own, lines, comments }: Candidate,
  query: Query,
  symbol: RegExp,
): { worth: number; focus: number[] } {
  if (query.symbols.length === 0) return { worth: 0, focus: [] };
  const defines = query.symbols.includes(chunk.name ?? "");
  const mentions = own.filter((at) => !(defines && at === chunk.head) && symbol.test(lines[at] ?? ""));
  const uses = mentions.filter((at) => !comments[at] && !IMPORT.test(lines[at] ?? ""));
  if (query.intent === "uses") {
    if (uses.length > 0 && !defines) return { worth: 3, focus: uses };
    return defines
      ? { worth: 1.5, focus: [chunk.head, ...uses] }
      : { worth: mentions.length > 0 ? 0.3 : 0, focus: mentions };
  }
  // An overload or a forward declaration has no body to explain.
  if (defines) return { worth: chunk.to > chunk.head ? 3 : 2, focus: [chunk.head] };
  return { worth: uses.length > 0 ? 0.7 : 0, focus: uses };
}

/** A file that the question names is a passage as a whole, from its top or from the line that was named. */
function namedFile(source: Source, { named }: Query, score: number): Passage[] {
  const mention = named.get(source.path);
  const lines = mention ? splitLines(source.text) : [];
  if (!mention || lines.length === 0) return [];
  const head = Math.max(0, Math.min(mention.line ?? 1, lines.length) - 1);
  const chunk = { from: 0, to: lines.length - 1, head };
  return [
    { source, lines, comments: [], chunk, score: score * (mention.line ? 4 : 0.4), focus: [head], glimpse: false },
  ];
}
