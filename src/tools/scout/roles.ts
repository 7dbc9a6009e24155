/** What a chunk does with the symbols that a question names. */
import type { Chunk } from "./chunks.ts";
import { anyOf, isAmong, type Query } from "./query.ts";
import { wordsOf } from "./terms.ts";

/** `declares` is a lesser definition: an overload, a one-liner, another class's member. `mentions` is in a comment or an import. */
export type Role = "defines" | "declares" | "uses" | "mentions" | "none";

/** A chunk in its file, with the lines that are its own and not a member's. */
export interface PlacedChunk {
  chunk: Chunk;
  own: number[];
  lines: string[];
  comments: boolean[];
}

const IMPORT =
  /^\s*(?:import|from|use|using|package|#include|export (?:\{|\*|type \{))\s|\brequire\(['"]|exports(?:\.\w+)? = \w+;?$/;
const LISTED_NAME = /^\s*[\w$]+,?$/;
const EXTENDS_ANOTHER = /^\s*impl\b|^\s*@[\w.]*overload$/;

/** Gives a function that says a chunk's role, and on which lines. */
export function roleFinder(query: Query): (placed: PlacedChunk, path: string) => { role: Role; at: number[] } {
  const symbol = new RegExp(`(?<![\\w$])${anyOf(query.symbols)}(?![\\w$])`);
  return (placed, path) => {
    const { chunk, own, lines, comments } = placed;
    if (query.symbols.length === 0) return { role: "none", at: [] };
    if (isAmong(query.symbols, chunk.name)) {
      return { role: isTheOneMeant(placed, path, query) ? "defines" : "declares", at: [chunk.head] };
    }
    const mentions = own.filter((at) => symbol.test(lines[at] ?? ""));
    const uses = mentions.filter((at) => !comments[at] && !isImport(at, placed));
    if (uses.length > 0) return { role: "uses", at: uses };
    return { role: mentions.length > 0 ? "mentions" : "none", at: mentions };
  };
}

/** Outside any definition, a name alone on its line is one of a list of imports or exports. */
export function isImport(at: number, { chunk, lines }: PlacedChunk): boolean {
  const line = lines[at]?.slice(0, 200) ?? "";
  return IMPORT.test(line) || (chunk.name === undefined && LISTED_NAME.test(line));
}

function isTheOneMeant({ chunk, lines }: PlacedChunk, path: string, { symbols, owners }: Query): boolean {
  const { head, to, name = "", parent } = chunk;
  if (!symbols.includes(name) || to === head || owners.includes(name)) return false;
  if ([head - 1, head].some((at) => EXTENDS_ANOTHER.test(lines[at] ?? ""))) return false;
  // A receiver or a qualifier comes before the name; a module is named by its file.
  const whose = wordsOf(`${parent?.name ?? path} ${lines[head]?.split(name)[0]}`);
  return owners.length === 0 || owners.some((owner) => wordsOf(owner).every((word) => whose.includes(word)));
}
