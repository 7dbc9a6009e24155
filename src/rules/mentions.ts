/** Finds the files and lines that an answer cites. Every repetition is bounded or anchored, so the time is linear. */
import { unescape as decodeLink } from "node:querystring";

export interface Mention {
  /** The path, without its lines or markup. */
  written: string;
  line?: number;
  lastLine?: number;
  /** The words of the answer that make the citation. */
  quote: string;
  /** It can only be meant as a file, so its absence is an invention. Otherwise it counts only if such a file exists. */
  certain: boolean;
}

/** A path and the stretch of the answer that it takes up. */
interface Spot {
  written: string;
  from: number;
  to: number;
  /** Lines that a link gives. */
  lines?: string;
  /** It may be a command or a call's argument, whatever it looks like. */
  doubtful?: boolean;
}

/** Far more than a true answer makes. Each costs a look at the disk and a place in the result. */
export const MOST_MENTIONS = 10_000;

const SOURCE_FILE =
  /[^./]\.(?:[cm]?[jt]sx?|pyi?|rs|go|java|kt|scala|swift|rb|php|cs|cc|cpp|cxx|hpp|lua|dart|exs?|zig|vue|svelte|sh|md|rst|toml|ya?ml|txt)$|\w{3}(?<!this|self)\.[ch]$/;
/** These endings are members too: `res.json`, `console.log`, `node.html`. */
const DATA_FILE = /[^./]\.(?:json[cl5]?|html?|s?css|xml|sql|csv|ini|cfg|conf|lock|log|proto|gradle|mod|[chm])$/;
const OTHER_FILE = /(?:[\p{L}\d]{2}\.[a-z][a-z\d]{0,9}|^\.[a-z][\w.-]{3,}|^(?:[A-Z][a-z]+file|README|LICENSE))$/u;
const ENV_FILE = /(?:^|\/)\.env(?:\.\w+)?$/;
const PRODUCT =
  /(?:^|\/)(?:node|vue|next|nuxt|nest|react|express|angular|ember|three|d3|chart|moment)\.js$|^llama\.cpp$/i;
const HOST = /^(?:[\w-]+\.)+(?:com|org|net|io|dev|ai)(?:\/|$)|^[\d./]+$/;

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
const LINES_IN_LABEL = new RegExp(`(?::|#|\\blines? )(${RANGE})`, "i");

const FENCED = /^[ \t]*(```|~~~)[^\n\r\u2028\u2029`]*\r?\n[\s\S]*?(?:^[ \t]*\1|$(?![\s\S]))/gm;
/** Inside a block, only a place that opens a line or a comment is the model's own word. */
const HEADS_LINE = /^[ \t]*(?:\/\/|#|--)? ?[\p{L}\d_./-]{1,400}:\d{1,9}(?:-\d{1,9})?/u;
const LINK =
  /\[((?:[^[\]\n]|\[[^[\]\n]{0,80}\]){0,300})\]\((?:<([^<>\n]{1,500})>|((?:[^()\n]|\([^()\n]{0,80}\)){1,500}))\)/g;
const URL_OR_ADDRESS = /(?<![\w+.-])(?:(?!file:)[a-z][a-z+]{1,20}:\/\/[^\s`)]*|[\w+.-]+@[\w-]+\.[^\s`)]*|file:\/\/)/gi;
const QUOTED = /`([^`\n]{1,300})`|["“]([^"“”`\n]{1,300})["”]|(?<!\w)'([^'`\n]{1,300})'(?!\w)/g;
const SPACED_NAME = /^(?:[\p{L}\p{M}\d_./()-]+ ){1,5}[\p{L}\p{M}\d_./()-]+\.[a-z]\w{0,9}(?=$|[:#]L?\d)/u;
/**
 * Brackets are the route folders of web frameworks: `app/(shop)/[id]/page.tsx`.
 * A run past `LONGEST_PATH` comes in pieces, since matching millions of characters at once overflows the stack.
 */
const PATH =
  /(?:[\p{L}\p{M}\d_.~@+$/-]|(?<=[a-z\d])\\(?=_)|(?<=\/)\[[\w.]{1,40}\]|(?<=\/)\([\w-]{1,40}\)(?=\/)){1,401}/gu;
/** Scripts without spaces run straight into a path, and out of it. */
const AROUND_PATH =
  /^(_{1,2}(?=.*\.[a-z]+_+\.*$)|\p{Lo}+(?=[a-z]|\.\/|\/(?:home|Users)\/)|@(?!.*\/.*\/)|-+|\.{3,}|)(.*?)[._\p{Lo}-]*$/u;
const RUNNING_ON = /\p{Lo}(?<=(?:(?:[:#]L?|lines? )\d[\d-]{0,20}|\w\.[a-z]{1,5}).)[\p{Lo}\d]{0,400}/gu;
const MAY_BE_PATH = /[./]|file|README|LICENSE/;
const LONGEST_PATH = 400;

/** In their order. It stops looking once it has `MOST_MENTIONS`. */
export function mentionsIn(answer: string): Mention[] {
  const found: { from: number; mention: Mention }[] = [];
  const note = (spots: Iterable<Spot>): void => {
    for (const spot of spots) {
      if (found.length >= MOST_MENTIONS) return;
      for (const mention of cite(spot, answer)) found.push({ from: spot.from, mention });
    }
  };
  // Each step blanks what it has dealt with and keeps the length, so offsets stay those of the answer.
  let text = overwritten(answer, FENCED, ([block]) =>
    overwritten(block, /.+/g, ([line]) => (HEADS_LINE.exec(line)?.[0] ?? "").padEnd(line.length)),
  );
  text = overwritten(text, LINK, ({ 0: link, 1: label = "", 2: angled, 3: target = "", index }) => {
    note(linked(label, angled ?? target, index, index + link.length));
    return blank(link);
  });
  text = overwritten(text, URL_OR_ADDRESS, ([address]) => blank(address));
  text = overwritten(text, QUOTED, ({ 0: span, 1: code, index }) => {
    const name = SPACED_NAME.exec(span.slice(1, -1))?.[0];
    if (name === undefined) return code === undefined ? span : span.replace(/(?<!^`)(["']).*?\1/g, blank);
    note(spaced(name, index + 1));
    return span.replace(name, blank);
  });
  note(pathsIn(overwritten(text, RUNNING_ON, ([words]) => blank(words))));
  return found.sort((a, b) => a.from - b.from).map(({ mention }) => mention);
}

/** `replace`, for replacements of the same length. That would first gather every match, and there may be millions. */
function overwritten(text: string, pattern: RegExp, rewrite: (match: RegExpExecArray) => string): string {
  let units: Buffer | undefined;
  for (const match of text.matchAll(pattern)) {
    const rewritten = rewrite(match);
    if (rewritten === match[0]) continue;
    units ??= Buffer.from(text, "utf16le");
    units.write(rewritten, match.index * 2, "utf16le");
  }
  return units?.toString("utf16le") ?? text;
}

function blank(text: string): string {
  return " ".repeat(text.length);
}

function linked(label: string, target: string, from: number, to: number): Spot[] {
  const place = /^(?:file:\/\/)?([^:#"]+?)(?:(?::|#(?=L\d))(L?\d[\dLC:-]*)|#.*| ".*")?$/.exec(target);
  if (!place?.[1]) return [];
  const labelled = LINES_IN_LABEL.exec(label)?.[1];
  return [{ written: decodeLink(place[1]), from, to, lines: labelled ?? place[2] }];
}

/** `docs/my notes.md` is one name, but `my notes.md` and `node build.js` look alike, so both readings are offered. */
function spaced(name: string, from: number): Spot[] {
  const to = from + name.length;
  if (/^[^ .]*\/[^ .]* /.test(name.replace(/^\.\//, ""))) return [{ written: name, from, to }];
  const parts = [...pathsIn(name)].map((part) => ({ ...part, from: from + part.from, to: from + part.to }));
  return [{ written: name, from, to }, ...parts].map((spot) => ({ ...spot, doubtful: true }));
}

function* pathsIn(text: string): Generator<Spot> {
  let runEnd = -1;
  for (const { 0: token, index } of text.matchAll(PATH)) {
    const isOverlong = token.length > LONGEST_PATH || index === runEnd;
    runEnd = index + token.length;
    if (isOverlong || !MAY_BE_PATH.test(token)) continue;
    const [, lead = "", written = ""] = AROUND_PATH.exec(token) ?? [];
    const from = index + lead.length;
    const to = from + written.length;
    const after = text.slice(to, to + 24);
    const isCall = /^\((?!\d+,\d+\)|line)/.test(after);
    const isPattern = /^(?:[}>][./]|\*[./].)/.test(text.slice(Math.max(from - 1, 0), from + 2)) && from > 0;
    const doubtful = isPattern && !text.startsWith("./", from) && !/^[:#]L?\d/.test(after);
    // Some models escape each underscore, as Markdown allows.
    if (!isCall) yield { written: written.replaceAll("\\", ""), from, to, doubtful };
  }
}

function cite(spot: Spot, answer: string): Mention[] {
  if (!MAY_BE_PATH.test(spot.written) || HOST.test(spot.written) || !/\p{L}/u.test(spot.written)) return [];
  const { lines, from, to } = linesAround(spot, answer);
  const kind = kindOf(spot.written, lines !== undefined);
  if (kind === "no file") return [];
  const mention = { written: spot.written, quote: answer.slice(from, to), certain: kind === "file" && !spot.doubtful };
  if (lines === undefined) return [mention];
  return lines.split(/,| and /).flatMap((range) => {
    const [line, last] = (range.replace(/[:C]\d+/g, "").match(/\d+/g) ?? []).map(Number);
    if (line === undefined) return [];
    return [last !== undefined && last > line ? { ...mention, line, lastLine: last } : { ...mention, line }];
  });
}

function linesAround(spot: Spot, answer: string): Spot {
  if (spot.lines !== undefined) return spot;
  for (const pattern of [SUFFIX, SPACED_SUFFIX, WORDS_AFTER, WORDS_LATER]) {
    pattern.lastIndex = spot.to;
    const lines = pattern.exec(answer)?.[1];
    if (lines !== undefined) return { ...spot, lines, to: pattern.lastIndex };
  }
  const before = WORDS_BEFORE.exec(answer.slice(Math.max(spot.from - 80, 0), spot.from));
  return before ? { ...spot, lines: before[1], from: spot.from - before[0].length } : spot;
}

function kindOf(written: string, hasLine: boolean): "file" | "perhaps" | "no file" {
  const nested = written.includes("/");
  if (PRODUCT.test(written) && !hasLine && !/^[a-z.]+\/.*[a-z]/.test(written)) {
    return /[A-Z]/.test(written) ? "no file" : "perhaps";
  }
  // An import specifier, a member, two names with a slash between, or a library such as Alpine.js.
  if (
    !hasLine &&
    /^\.\.\/|^@|^(?:this|self)\.\w+\.|\.[a-z]+\/|^[A-Z][a-z]+\.js$|^\.[^/]*$/.test(written) &&
    /\.[a-z]{1,4}$/.test(written)
  ) {
    return nested || OTHER_FILE.test(written) ? "perhaps" : "no file";
  }
  if (SOURCE_FILE.test(written) || (hasLine && ENV_FILE.test(written))) return "file";
  if (DATA_FILE.test(written)) return hasLine || written.indexOf("/") > 0 ? "file" : "perhaps";
  if (nested) return hasLine && OTHER_FILE.test(written) ? "file" : "perhaps";
  return OTHER_FILE.test(written) ? "perhaps" : "no file";
}
