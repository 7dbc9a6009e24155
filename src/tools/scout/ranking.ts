/** Ranks the chunks of the shortlisted files: by the symbols that the question names, then by its words. */
import { splitLines } from "../../workspace/text.ts";
import { type Chunk, chunksOf, commentsIn } from "./chunks.ts";
import { type Intent, isAmong, type Query } from "./query.ts";
import { rarityOf, relevanceOf, type Wording } from "./relevance.ts";
import { isImport, type Role, roleFinder } from "./roles.ts";
import { type Source, standingOf } from "./source.ts";
import { finderFor, type Hit, stemOf, wordsOf } from "./terms.ts";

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

type Candidate = Wording & Pick<Passage, "source" | "lines" | "comments">;

/** In units of about the most that words alone can score. */
const WORTH: Record<Intent, Record<Role, number>> = {
  definition: { defines: 8, declares: 5, uses: 0.8, mentions: 0.3, none: 0 },
  uses: { defines: 1.5, declares: 1, uses: 3, mentions: 0.3, none: 0 },
  explanation: { defines: 3, declares: 2, uses: 1, mentions: 0.2, none: 0 },
  overview: { defines: 0, declares: 0, uses: 0, mentions: 0, none: 0 },
};
/** A name that the workspace does not define may be only a word. */
const UNDEFINED_SYMBOL = 0.2;
/** A passage below this share of the best one's score would only distract. */
const WEAKEST = 0.25;
const MOST_PASSAGES = 24;
const MOST_FOR_A_NAME = 6;
const DECIDES = /\b(?:if|throw|raise|catch|except|switch|match|for|while|panic)\b/;

export function rank(sources: readonly Source[], query: Query): Passage[] {
  const find = finderFor(query.terms);
  const candidates = sources.flatMap((source) => candidatesIn(source, find(source.text)));
  const rarity = rarityOf(query.terms.length, candidates);
  const unit = 3 * rarity.reduce((sum, rare) => sum + rare, 1);
  const standings = new Map(sources.map((source) => [source, standingFor(source, query)]));
  const roleOf = roleFinder(query);
  const quotesPhrase = query.symbols.some((symbol) => symbol.includes(" "));
  const isName =
    query.intent === "uses" || quotesPhrase || candidates.some(({ chunk }) => isAmong(query.symbols, chunk.name));

  const passages = candidates.flatMap((candidate): Passage[] => {
    const { source, lines, comments, chunk } = candidate;
    const { score: words, coverage, spots } = relevanceOf(candidate, source.path, rarity, find);
    const { role, at } = roleOf(candidate, source.path);
    // Half of a name is another name.
    if (role === "none" && (words === 0 || (query.onlySymbols && coverage < 1))) return [];
    const worth = isSpeltOut(chunk, query)
      ? unit
      : WORTH[query.intent][role] * (isName ? unit : UNDEFINED_SYMBOL * unit);
    const score = (words * substanceOf(candidate) + worth) * (standings.get(source) ?? 1);
    const focus = [...at, ...spots.map(({ line }) => line)];
    const glimpse =
      query.intent === "uses" || (isName && query.onlySymbols && (role === "uses" || role === "mentions"));
    return [{ source, lines, comments, chunk, score, focus, glimpse }];
  });
  passages.push(...sources.flatMap((source) => namedFile(source, query, unit * (standings.get(source) ?? 1))));
  passages.sort((a, b) => b.score - a.score);
  const floor = WEAKEST * (passages[0]?.score ?? 0);
  const most = isName && query.onlySymbols && query.intent !== "uses" ? MOST_FOR_A_NAME : MOST_PASSAGES;
  return passages.filter(({ score }) => score > floor).slice(0, most);
}

/** People say "the turn chart" for `turnChart`. */
function isSpeltOut({ name = "" }: Chunk, { symbols, terms }: Query): boolean {
  const subject = terms.filter(({ word }) => !/^(?:defin|declar|implement)/.test(word));
  const words = wordsOf(name);
  if (symbols.length > 0 || words.length < 2 || words.length !== subject.length) return false;
  return words.every((word) => subject.some(({ stem }) => stem === stemOf(word)));
}

function standingFor({ path, text }: Source, { named, terms }: Query): number {
  const isMachineMade = /\bDO NOT EDIT\b|@generated|^.{1000}/m.test(text.slice(0, 2000));
  return standingOf(path, terms) * (isMachineMade ? 0.4 : 1) * (named.has(path) ? 4 : 1);
}

function candidatesIn(source: Source, hits: Hit[]): Candidate[] {
  const lines = splitLines(source.text);
  const comments = commentsIn(lines);
  const chunks = chunksOf(lines, comments);
  const candidates = chunks.map((chunk): Candidate => ({ source, lines, comments, chunk, own: [], hits: [] }));
  // A member comes after its parent, so it takes its lines over.
  const owners = new Array<Candidate | undefined>(lines.length);
  for (const candidate of candidates) owners.fill(candidate, candidate.chunk.from, candidate.chunk.to + 1);
  for (const [line, owner] of owners.entries()) owner?.own.push(line);
  for (const hit of hits) {
    const owner = owners[hit.line];
    if (owner && !isImport(hit.line, owner)) owner.hits.push(hit);
  }
  return candidates;
}

/** What code does is settled where it branches, more than in declarations, and not in the tests that Rust keeps beside it. */
function substanceOf({ chunk, own, lines, comments }: Candidate): number {
  const isTest = /^tests?$/.test(chunk.parent?.name ?? "") || /^\s*#\[.*test/.test(lines[chunk.head - 1] ?? "");
  const decides = own.some((at) => !comments[at] && DECIDES.test(lines[at] ?? ""));
  return (isTest ? 0.5 : 1) * (decides ? 1 : 0.75);
}

/** A file that the question names is a passage as a whole, from its top or from the line that was named. */
function namedFile(source: Source, { named }: Query, unit: number): Passage[] {
  const mention = named.get(source.path);
  const lines = mention ? splitLines(source.text) : [];
  if (!mention || lines.length === 0) return [];
  const head = Math.max(0, Math.min(mention.line ?? 1, lines.length) - 1);
  const chunk = { from: 0, to: lines.length - 1, head };
  const score = unit * (mention.line ? 10 : 0.4);
  return [{ source, lines, comments: [], chunk, score, focus: [head], glimpse: false }];
}
