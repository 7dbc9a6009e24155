/** Lays out the prompt editor, and finds its cursor on the screen. */
import type { Editor } from "../state/editor.ts";
import { graphemes, type Line, span, TAB, widthOf } from "./text.ts";

export interface EditorView {
  lines: Line[];
  cursor: { row: number; column: number };
}

/** The part of the text on one row of the screen. */
interface Row {
  start: number;
  text: string;
}

/** At most `height` rows, with the cursor's among them. */
export function editorView(editor: Editor, width: number, height: number): EditorView {
  const rows = rowsOf(editor.text, width);
  const { row, column } = locate(rows, editor.cursor);
  const first = Math.max(0, row - height + 1);
  return {
    lines: rows.slice(first, first + height).map(({ text }) => [span(text.replaceAll("\t", TAB))]),
    cursor: { row: row - first, column },
  };
}

/** The place in the text just above or below the cursor, if there is such a row. */
export function cursorOnRow(editor: Editor, width: number, direction: -1 | 1): number | undefined {
  const rows = rowsOf(editor.text, width);
  const { row, column } = locate(rows, editor.cursor);
  const target = rows[row + direction];
  if (!target) return undefined;
  // The very end of a wrapped row is the start of the next.
  const isWrapped = rows[row + direction + 1]?.start === target.start + target.text.length;
  let [cursor, room] = [target.start, column];
  for (const grapheme of graphemes(target.text).slice(0, isWrapped ? -1 : undefined)) {
    room -= cellsOf(grapheme);
    if (room < 0) break;
    cursor += grapheme.length;
  }
  return cursor;
}

function locate(rows: Row[], cursor: number): EditorView["cursor"] {
  const row = rows.findLastIndex(({ start }) => start <= cursor);
  const { start = 0, text = "" } = rows[row] ?? {};
  return { row, column: cellsOf(text.slice(0, cursor - start)) };
}

/** Unlike prose, it drops no space at a break, since the cursor may be on any of them. */
function rowsOf(text: string, width: number): Row[] {
  const rows: Row[] = [];
  let start = 0;
  for (const line of text.split("\n")) {
    let [row, used] = ["", 0];
    for (const grapheme of graphemes(line)) {
      if (row && used + cellsOf(grapheme) > width) {
        const kept = row.slice(0, (grapheme !== " " && row.lastIndexOf(" ") + 1) || undefined);
        rows.push({ start, text: kept });
        start += kept.length;
        row = row.slice(kept.length);
        used = cellsOf(row);
      }
      row += grapheme;
      used += cellsOf(grapheme);
    }
    rows.push({ start, text: row });
    start += row.length + 1;
  }
  return rows;
}

function cellsOf(text: string): number {
  return widthOf(text.replaceAll("\t", TAB));
}
