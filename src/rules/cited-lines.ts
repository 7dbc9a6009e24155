/** Reads the lines that an answer gives beside a path: `:12-20`, `#L12`, "line 12 of". Every repetition is bounded. */

/** A stretch of the answer, and the lines that it gives, as they are written. */
export interface Stretch {
  from: number;
  to: number;
  lines?: string;
}

const RANGE = String.raw`L?\d{1,9}(?:[:C]\d{1,9})?(?:(?: ?[-–—] ?|\.\.| to | through )L?\d{1,9}(?:[:C]\d{1,9})?)?`;
const RANGES = `${RANGE}(?:(?:, and |, ?| and )${RANGE}(?! ?[a-z]{3,20}s\\b)){0,20}`;
const MARKUP = "[`*_\"'”]{0,4}";
const SUFFIX = new RegExp(`${MARKUP}(?::|[# ](?=L)|\\((?=\\d+,\\d+\\)))(${RANGE}(?:(?<!\\(\\d+),${RANGE}){0,20})`, "y");
/** `a.js: 3` is how a count is written too, so it must be introduced as a place, and the number must end its clause. */
const SPACED_SUFFIX = new RegExp(
  `(?<=(?:^|\\(|\\b(?:in|at|see) )[^\\s(]{1,200}): (${RANGE})(?=${MARKUP}(?:\\)|[.,;](?!\\d| \\S{1,200}: \\d)|\\n(?!\\S{1,200}: \\d)|$))`,
  "iy",
);
const WORDS_AFTER = new RegExp(
  `[\\s\`*_"'”,:(–—-]{1,8}(?:(?:at|on|in|around|near|from) )?${MARKUP}lines?[\\s:*\`]{1,6}(${RANGES})(?!\\d|${MARKUP} (?:of|in) \\S{0,200}[./]\\w)`,
  "iy",
);
/** "In a.js, the function starts on line 3": a few plain words later, in the same clause. */
const WORDS_LATER = new RegExp(
  `${MARKUP},?(?: (?!(?:and|but|or|which|that|from|imports|calls|uses)\\b)${MARKUP}\\w{1,40}${MARKUP}){1,6} (?:at|on) lines? ${MARKUP}(${RANGES})(?!\\d|${MARKUP} (?:of|in) )`,
  "y",
);
const WORDS_BEFORE = new RegExp(
  `\\blines? ${MARKUP}(${RANGES})${MARKUP} (?:of|in) (?:the )?(?:file )?[\`*_"'“[]{0,4}$`,
  "i",
);
export const LINES_IN_LABEL = new RegExp(`(?::|#|\\blines? )(${RANGE})`, "i");

/** Widens a path's stretch to take in its lines. */
export function linesAround({ from, to }: Stretch, answer: string): Stretch {
  for (const pattern of [SUFFIX, SPACED_SUFFIX, WORDS_AFTER, WORDS_LATER]) {
    pattern.lastIndex = to;
    const lines = pattern.exec(answer)?.[1];
    if (lines !== undefined) return { from, to: pattern.lastIndex, lines };
  }
  const before = WORDS_BEFORE.exec(answer.slice(Math.max(from - 80, 0), from));
  return before ? { from: from - before[0].length, to, lines: before[1] } : { from, to };
}

/** Columns are dropped, and so is the end of a range that runs backward. */
export function rangesIn(lines: string): { line: number; lastLine?: number }[] {
  return lines.split(/,| and /).flatMap((range) => {
    const [line, last] = (range.replace(/[:C]\d+/g, "").match(/\d+/g) ?? []).map(Number);
    if (line === undefined) return [];
    return [last !== undefined && last > line ? { line, lastLine: last } : { line }];
  });
}
