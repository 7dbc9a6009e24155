/** Breaks styled text into rows. */
import { printable } from "../../protocol/printable.ts";
import { graphemes, type Line, lineWidth, type Span, type Style, span, TAB, widthOf } from "./text.ts";

interface Cell {
  text: string;
  width: number;
  style: Style;
}

/** Prose breaks between words, and between the characters of scripts that have no spaces. */
export function wrap(text: Line, width: number): Line[] {
  return splitLines(text).flatMap((line) => breakLine(line, width, true));
}

/** Code keeps every space, and breaks at one only when that wastes less than half the row. */
export function wrapCode(text: Line, width: number): Line[] {
  return splitLines(text).flatMap((line) => breakLine(line, width, false));
}

export function splitLines(text: Line): Line[] {
  const lines: Span[][] = [[]];
  for (const { text: raw, style } of text) {
    for (const [index, part] of printable(raw).replaceAll("\t", TAB).split("\n").entries()) {
      if (index > 0) lines.push([]);
      if (part) lines.at(-1)?.push(span(part, style));
    }
  }
  return lines;
}

function breakLine(line: Line, width: number, isProse: boolean): Line[] {
  if (line.every(({ text }) => text.length <= width) && lineWidth(line) <= width) return [line];
  const rows: Line[] = [];
  let row: Cell[] = [];
  let used = 0;
  for (const { text: whole, style } of line) {
    for (const text of graphemes(whole)) {
      const cell = { text, width: widthOf(text), style };
      const isSpareSpace = isProse && text === " " && (used >= width || (row.length === 0 && rows.length > 0));
      if (used + cell.width > width && row.length > 0) {
        const at = isSpareSpace || cell.width > 1 ? row.length : lastBreak(row);
        const carried = isProse || at > row.length / 2 ? row.splice(at) : [];
        rows.push(spansOf(row));
        row = carried;
        used = carried.reduce((sum, each) => sum + each.width, 0);
      }
      if (isSpareSpace) continue;
      row.push(cell);
      used += cell.width;
    }
  }
  return row.length > 0 ? [...rows, spansOf(row)] : rows;
}

/** Where the row's last word starts, or the row's end when it is all one word. */
function lastBreak(row: Cell[]): number {
  const at = row.findLastIndex(({ text, width }) => text === " " || width > 1);
  return row.slice(0, at + 1).some(({ text }) => text !== " ") ? at + 1 : row.length;
}

function spansOf(cells: Cell[]): Line {
  const spans: Span[] = [];
  for (const { text, style } of cells) {
    const last = spans.at(-1);
    if (last?.style === style) last.text += text;
    else spans.push(span(text, style));
  }
  return spans;
}
