/** Shows a model some lines of a file, after an edit or in place of one. */
import { head } from "../../domain/excerpt.ts";
import type { LineRange, Sighting } from "../../domain/files.ts";
import { eachLine, lineCount, numberLine } from "../../workspace/text.ts";
import { NOTICE_ROOM, pageOf } from "./page.ts";

const SHOWN_WIDTH = 300;

/** At most `most` numbered lines from ranges that come in order, each with `margin` lines around it. */
export function quote(
  text: string,
  ranges: Iterable<LineRange>,
  most: number,
  room: number,
  margin: number = 0,
): { shown: string; seen: Pick<Sighting, "lines" | "total"> } {
  const [lines, total] = [eachLine(text), lineCount(text)];
  const wanted: { number: number; line: string }[] = [];
  let number = 0;
  for (const [from, to] of ranges) {
    while (number < Math.min(to + margin, total) && wanted.length <= most) {
      const line: string = lines.next().value;
      number += 1;
      if (number >= from - margin) wanted.push({ number, line });
    }
    if (number === total || wanted.length > most) break;
  }
  const page = pageOf(wanted.slice(0, most), 0, room - NOTICE_ROOM, shownLine);
  const next = wanted[page.length];
  const isWhole = page.every(({ line }) => line.length <= SHOWN_WIDTH);
  return {
    shown: [...page.map(shownLine), ...(next ? [`[More from line ${next.number}.]`] : [])].join("\n"),
    seen: { lines: page.map(({ number }) => [number, number]), total: isWhole ? total : undefined },
  };
}

function shownLine({ number, line }: { number: number; line: string }): string {
  return numberLine(number, line.length > SHOWN_WIDTH ? `${head(line, SHOWN_WIDTH)}…` : line);
}
