/** Draws a unified diff with line numbers, and picks out the part of a line that changed. */
import { BAD, GOOD, hang, type Line, MUTED, PLAIN, STRONG, type Style, spaces, span } from "./text.ts";
import { wrap, wrapCode } from "./wrap.ts";

type Sign = "+" | "-" | " ";
type Row = { sign: Sign; number: number; text: string } | { sign: "file" | "gap" | "note"; text: string };

const HUNK = /^@@ -(\d+)(?:,(\d+))? \+(\d+)(?:,(\d+))? @@/;
const STYLES: Record<Sign, Style> = { "+": GOOD, "-": BAD, " ": PLAIN };
const WORD = /\d[\d.]*\d|[\p{L}\p{M}\p{N}_]+|[ -~]|[^ -~]+/gu;
const LONGEST_COMPARED = 500;

/** `title` is what stands above the diff. A lone file that it names needs no heading. */
export function diff(text: string, width: number, title = ""): Line[] {
  const rows = parse(text);
  const files = rows.filter((row) => row.sign === "file");
  const digits = String(rows.reduce((most, row) => Math.max(most, "number" in row ? row.number : 0), 0)).length;
  return rows.flatMap((row, index): Line[] => {
    if ("number" in row) {
      const gutter = [span(`${String(row.number).padStart(digits)} `, MUTED), span(`${row.sign} `, STYLES[row.sign])];
      return hang(
        wrapCode(emphasise(row.text, counterpart(rows, index), STYLES[row.sign]), width - digits - 3),
        gutter,
      );
    }
    if (row.sign === "gap") return [[spaces(digits - 1), span("⋮", MUTED)]];
    if (row.sign === "note") return wrap([span(row.text, MUTED)], width);
    if (files.length === 1 && title.includes(row.text)) return [];
    return [...(index > 0 ? [[]] : []), ...wrap([span(row.text, STRONG)], width)];
  });
}

/** The lines added and removed, such as "+3 −1". */
export function sizeOf(text: string): string {
  const signs = parse(text).map(({ sign }) => sign);
  const lines = (sign: Sign): number => signs.filter((each) => each === sign).length;
  return `+${lines("+")} −${lines("-")}`;
}

/** It counts each hunk's lines, since a removed "-- comment" looks just like a file's header. */
function parse(text: string): Row[] {
  const rows: Row[] = [];
  const [old, fresh] = [
    { at: 0, left: 0 },
    { at: 0, left: 0 },
  ];
  let oldName = "";
  for (const line of text.split("\n")) {
    const hunk = HUNK.exec(line);
    const sign = line[0] ?? " ";
    if (hunk) {
      Object.assign(old, { at: Number(hunk[1]), left: Number(hunk[2] ?? 1) });
      Object.assign(fresh, { at: Number(hunk[3]), left: Number(hunk[4] ?? 1) });
      if (rows.length > 0 && rows.at(-1)?.sign !== "file") rows.push({ sign: "gap", text: "" });
    } else if (old.left + fresh.left > 0 && (sign === "+" || sign === "-" || sign === " ")) {
      rows.push({ sign, number: sign === "-" ? old.at : fresh.at, text: line.slice(1) });
      for (const side of sign === " " ? [old, fresh] : [sign === "-" ? old : fresh]) {
        side.at++;
        side.left--;
      }
    } else if (line.startsWith("--- ")) oldName = fileName(line);
    else if (line.startsWith("+++ ")) rows.push({ sign: "file", text: fileName(line) || oldName });
    else if (line && !/^(diff |index |Index: |={10})/.test(line)) rows.push({ sign: "note", text: line });
  }
  return rows;
}

function fileName(header: string): string {
  return header.slice(4).replace(/^[ab]\/|^\/dev\/null.*|\t.*/g, "");
}

/** The other side, when one line was replaced by exactly one. */
function counterpart(rows: Row[], index: number): string | undefined {
  const start = rows[index]?.sign === "-" ? index : index - 1;
  const [before, removed, added, after] = [-1, 0, 1, 2].map((offset) => rows[start + offset]);
  const isPair = removed?.sign === "-" && added?.sign === "+" && before?.sign !== "-" && after?.sign !== "+";
  return isPair ? (start === index ? added : removed).text : undefined;
}

function emphasise(text: string, other: string | undefined, style: Style): Line {
  if (other === undefined || text.length + other.length > LONGEST_COMPARED) return [span(text, style)];
  const [ours, theirs] = [text.match(WORD) ?? [], other.match(WORD) ?? []];
  const shortest = Math.min(ours.length, theirs.length);
  let [head, tail] = [0, 0];
  while (head < shortest && ours[head] === theirs[head]) head++;
  while (head + tail < shortest && ours.at(-1 - tail) === theirs.at(-1 - tail)) tail++;
  if (head + tail < Math.max(ours.length, theirs.length) / 2) return [span(text, style)];
  const part = (from: number, to?: number): string => ours.slice(from, to).join("");
  const end = ours.length - tail;
  return [span(part(0, head), style), span(part(head, end), { ...style, inverse: true }), span(part(end), style)];
}
