/** Fits ranked passages into the room: most of it to the best, and of a long one the lines that matter. */

import { head } from "../../domain/excerpt.ts";
import type { LineRange, Sighting } from "../../domain/files.ts";
import { numberLine } from "../../workspace/text.ts";
import { hashOf } from "../../workspace/version.ts";
import type { Passage } from "./ranking.ts";

export interface Packed {
  text: string;
  sightings: Sighting[];
}

/** The lines of one file that are to be shown. */
interface Sheet extends Pick<Passage, "source" | "lines"> {
  shown: Set<number>;
}

/** The share of the room that the first, the second and each later passage gets before any gets more. */
const SHARES = [0.35, 0.22, 0.13] as const;
const GLIMPSE_SHARE = 0.08;
/** With less room than this, a passage would be a scrap. */
const SMALLEST_PASSAGE = 200;
const OPENING_LINES = 6;
const SHORT_FILE = 30;
const LONGEST_LINE = 320;
const GAP = "…";

export function pack(passages: readonly Passage[], room: number): Packed {
  const sheets = new Map<string, Sheet>();
  let left = room;
  const show = ({ source, lines }: Passage, wanted: readonly number[], allowance: number): void => {
    const sheet = sheets.get(source.path) ?? { source, lines, shown: new Set() };
    const floor = Math.max(0, left - allowance);
    for (const at of bridged(wanted, sheet.shown)) {
      if (sheet.shown.has(at)) continue;
      const cost = costOf(at, sheet);
      if (cost > left - floor) break;
      left -= cost;
      sheet.shown.add(at);
      sheets.set(source.path, sheet);
    }
  };
  const begun = [];
  for (const [place, passage] of passages.entries()) {
    if (place > 0 && left < SMALLEST_PASSAGE) break;
    const share = passage.glimpse ? GLIMPSE_SHARE : (SHARES[place] ?? SHARES[2]);
    show(passage, linesByWorth(passage), Math.max(share * room, 2 * SMALLEST_PASSAGE));
    begun.push(passage);
  }
  for (const passage of begun) show(passage, linesByWorth(passage), left);
  // The rest of a short file is the constants and imports that its passage refers to.
  const [best] = passages;
  if (best && !best.glimpse && best.lines.length <= SHORT_FILE) show(best, [...best.lines.keys()], left);
  return { text: [...sheets.values()].map(textOf).join("\n\n"), sightings: [...sheets.values()].map(sightingOf) };
}

/** What a line takes up in a request: its bytes as JSON, where the two quotes stand for the line feed. */
export function sizeOf(line: string): number {
  return Buffer.byteLength(JSON.stringify(line));
}

/** A line may also bring its file's heading, open a gap, or close one. */
function costOf(at: number, { source, lines, shown }: Sheet): number {
  const neighbours = Number(shown.has(at - 1)) + Number(shown.has(at + 1));
  const framing = shown.size === 0 ? sizeOf(source.path) + sizeOf("") : (1 - neighbours) * sizeOf(GAP);
  return framing + sizeOf(rowOf(at, lines));
}

/** A gap of one line takes as much room to mark as to show, and reads worse. */
function* bridged(wanted: readonly number[], shown: ReadonlySet<number>): Generator<number> {
  for (const at of wanted) {
    if (shown.has(at - 2)) yield at - 1;
    yield at;
    if (shown.has(at + 2)) yield at + 1;
  }
}

function linesByWorth({ chunk, focus, comments, lines, glimpse }: Passage): number[] {
  const span = (from: number, to: number): number[] => {
    const first = Math.max(from, chunk.from);
    return Array.from({ length: Math.min(to, chunk.to) - first + 1 }, (_, offset) => first + offset);
  };
  const isCode = (at: number): boolean => !comments[at];
  const isTelling = (at: number): boolean => /\w/.test(lines[at] ?? "");
  const head = chunk.name === undefined ? [] : [chunk.head];
  const [best = chunk.head] = focus;
  if (glimpse) return [best, ...head, ...focus.slice(0, 3), ...span(best - 1, best + 2)];

  const code = focus.filter(isCode);
  const body = span(chunk.head, chunk.to);
  return [
    ...head,
    best,
    ...code.slice(0, 1).flatMap((at) => span(at - 2, at + 4)),
    ...body.filter(isCode).slice(0, OPENING_LINES),
    ...span(chunk.from, chunk.head + 3)
      .filter(isTelling)
      .slice(0, 2),
    ...code.flatMap((at) => span(at - 2, at + 4).filter(isCode)),
    ...body.filter(isCode),
    ...body,
    ...span(chunk.from, chunk.head).reverse(),
  ];
}

function rowOf(at: number, lines: readonly string[]): string {
  const line = lines[at] ?? "";
  return numberLine(at + 1, line.length > LONGEST_LINE ? head(line, LONGEST_LINE) + GAP : line);
}

function rangesOf({ shown }: Sheet): LineRange[] {
  const ordered = [...shown].sort((a, b) => a - b);
  const ends = ordered.filter((at) => !shown.has(at + 1));
  return ordered.filter((at) => !shown.has(at - 1)).map((at, index) => [at + 1, (ends[index] ?? at) + 1]);
}

function textOf(sheet: Sheet): string {
  const runs = rangesOf(sheet).map(([from, to]) =>
    Array.from({ length: to - from + 1 }, (_, offset) => rowOf(from - 1 + offset, sheet.lines)).join("\n"),
  );
  return `${sheet.source.path}\n${runs.join(`\n${GAP}\n`)}`;
}

function sightingOf(sheet: Sheet): Sighting {
  const { source, lines, shown } = sheet;
  const shortened = [...shown].some((at) => (lines[at]?.length ?? 0) > LONGEST_LINE);
  const sighting: Sighting = { path: source.path, version: hashOf(source.bytes), via: "read", lines: rangesOf(sheet) };
  return shortened ? sighting : { ...sighting, total: lines.length };
}
