/** Colours source code. */
import { createRequire } from "node:module";
import { decodeXML } from "entities/decode";
import { ACCENT, BAD, GOOD, type Line, MUTED, PLAIN, type Span, STRONG, type Style, span } from "./text.ts";

const KEYWORD: Style = { color: "magenta" };
const NAME: Style = { color: "blue" };

const STYLES: Record<string, Style> = {
  keyword: KEYWORD,
  "selector-tag": KEYWORD,
  title: NAME,
  name: NAME,
  attr: NAME,
  attribute: NAME,
  built_in: ACCENT,
  type: ACCENT,
  literal: ACCENT,
  number: ACCENT,
  symbol: ACCENT,
  variable: ACCENT,
  string: GOOD,
  regexp: GOOD,
  addition: GOOD,
  deletion: BAD,
  comment: MUTED,
  meta: MUTED,
  section: STRONG,
  subst: PLAIN,
};

const MARKUP = /<span class="(?:hljs-)?([\w-]+)[^>]*>|(<\/span>)|([^<]+)/g;

/** Past these, colouring would be felt as a pause. Some grammars are quadratic in a line's length. */
const MOST = { characters: 100_000, line: 1_000 };

/** Declared here because the library's own types bring the browser's globals into the whole program. */
interface Highlighter {
  getLanguage(name: string): object | undefined;
  highlight(code: string, options: { language: string }): { value: string };
}

let library: Highlighter | undefined;

/** `language` is a name or a file extension. Code in a language that is not known stays plain. */
export function highlight(code: string, language: string): Line {
  const isHeavy = code.length > MOST.characters || code.split("\n").some((line) => line.length > MOST.line);
  if (!language || isHeavy) return [span(code)];
  // Required and not imported: it loads with the first code shown, and a view cannot wait.
  library ??= createRequire(import.meta.url)("highlight.js/lib/common") as Highlighter;
  if (!library.getLanguage(language)) return [span(code)];

  const spans: Span[] = [];
  const open: Style[] = [];
  for (const [, scope, close, text] of library.highlight(code, { language }).value.matchAll(MARKUP)) {
    const style = open.at(-1) ?? PLAIN;
    if (scope) open.push(STYLES[scope] ?? style);
    else if (close) open.pop();
    else if (text) spans.push(span(decodeXML(text), style));
  }
  return spans;
}
