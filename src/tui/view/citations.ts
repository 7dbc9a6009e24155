/** Marks the citations in an answer as verified or not. The marks differ in shape, so they need no colour. */
import type { Citation } from "../../protocol/values.ts";
import { CAUTION, GOOD, type Line, type Span, span } from "./text.ts";

export function markCitations(line: Line, citations: Citation[]): Line {
  if (citations.length === 0) return line;
  const text = line.map((each) => each.text).join("");
  const marks = new Map<number, boolean>();
  for (const { quote, verified } of citations) {
    for (const end of endsOf(shown(quote), text)) marks.set(end, verified && marks.get(end) !== false);
  }
  const ends = [...marks.keys()].sort((a, b) => a - b);

  let offset = 0;
  return line.flatMap(({ text: whole, style }) => {
    const start = offset;
    offset += whole.length;
    const spans: Span[] = [];
    let from = start;
    for (const end of ends.filter((each) => each > start && each <= offset)) {
      spans.push(
        span(text.slice(from, end), style),
        marks.get(end) ? span(" ✓", GOOD) : span(" (unverified)", CAUTION),
      );
      from = end;
    }
    return [...spans, span(text.slice(from, offset), style)];
  });
}

export function placeOf({ path, line }: Citation): string {
  return line === undefined ? path : `${path}:${line}`;
}

/** The quote as it reads once its Markdown is drawn. */
function shown(quote: string): string {
  return quote.replace(/\[([^\]]*)\]\([^)]*\)/g, "$1").replace(/`|\*\*/g, "");
}

/** Only whole mentions count: `a.ts:1` is not the start of `a.ts:12`, nor the end of `data.ts:1`. */
function endsOf(quote: string, text: string): number[] {
  const ends: number[] = [];
  for (let at = quote ? text.indexOf(quote) : -1; at !== -1; at = text.indexOf(quote, at + quote.length)) {
    const end = at + quote.length;
    if (!/[\w/.-]/.test(text[at - 1] ?? "") && !/^(\w|[:.#/-]\w)/.test(text.slice(end, end + 2))) ends.push(end);
  }
  return ends;
}
