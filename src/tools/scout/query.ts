/** Reads a question: what it asks for, the symbols and files that it names, its words, and where to look. */
import { type Mention, mentionsIn } from "../../rules/mentions.ts";
import { type Term, termOf, wordsOf } from "./terms.ts";
import { FILLER } from "./vocabulary.ts";

export interface Query {
  intent: "overview" | "definition" | "uses" | "explanation";
  /** Identifiers, spelt as in the question. */
  symbols: string[];
  /** It has no words but its symbols'. */
  onlySymbols: boolean;
  terms: Term[];
  /** The files to look in. */
  files: string[];
  /** The folder that they were narrowed to, with its slash, or "". */
  folder: string;
  /** Files that the question names. */
  named: Map<string, Mention>;
}

const MOST_TERMS = 16;
const MOST_SYMBOLS = 6;
const MOST_MENTIONS = 8;
const MOST_NAMESAKES = 5;

const IDENTIFIER = /[A-Za-z_$][\w$]*/g;
const SPELT_AS_CODE = /[a-z\d][A-Z]|[A-Z]{2}[a-z]{2}|_[A-Za-z]/;
const MARKED_AS_CODE = /`[\w$.:#]*?([\w$]+)(?:\(\))?`|([\w$]+)\(\)|\w(?:::|#|\.)([A-Za-z_$][\w$]+)/g;
const KIND = "(?:function|method|class|type|struct|interface|trait|enum|constant|variable|macro)";
/** A plain word is a name too when the question is about nothing else. */
const SOLE_SUBJECT = new RegExp(
  `^(?:where(?: is| are|'s)|what (?:does|is)|how (?:does|is)|(?:who|what) (?:calls|uses)|explain|describe|(?:find )?(?:all )?(?:the )?(?:callers|uses|usages|definition) of) (?:the )?(?:${KIND} )?([\\w$]+)(?: ${KIND})?(?: (?:defined|declared|implemented|called|used|do|work|return))?(?: in)?\\W*$`,
  "i",
);
const ASKS_FOR_USES =
  /\b(?:(?:who|what|which \w+) (?:calls?|uses?|imports?|invokes?|references?)|callers?|call sites?|usages?|uses of|references to)\b|\bwhere\b.*\b(?:call|called|use|used|invoked|referenced|imported|instantiated)\b/i;
const THE_WHOLE =
  /\b(?:project|repo|repository|codebase|code|workspace|app|package|library|folder|directory|here|this)\b/i;
const WORDS_FOR_THE_WHOLE = new Set(
  `project repo repository workspace app package library folder directory file files overview summary summarize summarise
  structure structured organized organised architecture layout laid purpose main parts high level whole list contain
  contains tour walk through brief briefly short language written kind`.split(/\s+/),
);

export function queryOf(question: string, all: string[]): Query {
  const { named, folder, rest } = placesIn(question, all);
  const files = folder === "" ? all : all.filter((path) => path.startsWith(folder) || named.has(path));
  const symbols = symbolsIn(rest);
  const words = [...new Set(wordsOf(rest))].filter((word) => !FILLER.has(word) && word.length > 1);
  const asksForUses = symbols.length > 0 && ASKS_FOR_USES.test(rest);
  const terms = words.filter((word) => !(asksForUses && /^(call|usage|refer|invok)/.test(word))).map(termOf);
  const query = {
    symbols,
    onlySymbols: words.every((word) => wordsOf(symbols.join(" ")).includes(word)),
    terms: terms.filter((term) => terms.find(({ stem }) => stem === term.stem) === term).slice(0, MOST_TERMS),
    files,
    folder,
    named,
  };
  const isBroad =
    named.size === 0 && [...words, ...symbols].every((word) => WORDS_FOR_THE_WHOLE.has(word) || FILLER.has(word));
  if (isBroad && (folder !== "" || THE_WHOLE.test(rest) || words.length > 0)) return { ...query, intent: "overview" };
  if (asksForUses) return { ...query, intent: "uses" };
  return { ...query, intent: query.onlySymbols && /^\W*where/i.test(rest) ? "definition" : "explanation" };
}

/** The files and the folder that the question names, and the question without them. */
function placesIn(question: string, all: string[]): Pick<Query, "named" | "folder"> & { rest: string } {
  const named = new Map<string, Mention>();
  let folder = "";
  let rest = question;
  for (const mention of mentionsIn(question).slice(0, MOST_MENTIONS)) {
    const written = mention.written.replace(/^\.\//, "");
    const namesakes = filesNamed(written, all);
    const asFolder = namesakes.length === 0 ? folderNamed(written, all) : undefined;
    for (const path of namesakes) named.set(path, mention);
    folder ||= asFolder ?? "";
    if (namesakes.length > 0 || asFolder !== undefined) rest = rest.replace(mention.quote, "");
  }
  const inWords = /\b(?:in|under) (?:the )?`?([\w.-]+)`? (?:folder|directory)\b/.exec(rest);
  const spoken = inWords?.[1] && folderNamed(inWords[1], all);
  if (spoken) return { named, folder: spoken, rest: rest.replace(inWords[0], "") };
  return { named, folder, rest };
}

function filesNamed(written: string, all: string[]): string[] {
  const ending = `/${written}`;
  if (all.includes(written)) return [written];
  if (written.startsWith("/"))
    return all
      .filter((path) => written.endsWith(path) && written.endsWith(`/${path}`))
      .sort(byLength)
      .slice(-1);
  return all
    .filter((path) => path.endsWith(ending))
    .sort(byLength)
    .slice(0, MOST_NAMESAKES);
}

function folderNamed(written: string, all: string[]): string | undefined {
  const folder = written.replace(/\/?$/, "/");
  if (all.some((path) => path.startsWith(folder))) return folder;
  const inner = `/${folder}`;
  const [nearest] = all.filter((path) => path.includes(inner)).sort((a, b) => a.indexOf(inner) - b.indexOf(inner));
  return nearest?.slice(0, nearest.indexOf(inner) + inner.length);
}

function byLength(a: string, b: string): number {
  return a.length - b.length;
}

function symbolsIn(question: string): string[] {
  const spelt = (question.match(IDENTIFIER) ?? []).filter((name) => SPELT_AS_CODE.test(name));
  const marked = [...question.matchAll(MARKED_AS_CODE)].map(([, quoted, called, member]) => quoted ?? called ?? member);
  const subject = SOLE_SUBJECT.exec(question.trim())?.[1];
  const names = [...marked, ...spelt, /^(?:it|this|that|here)$/.test(subject ?? "") ? undefined : subject];
  return [...new Set(names.filter((name) => name !== undefined))].slice(0, MOST_SYMBOLS);
}

/** A pattern for any of the symbols that JavaScript and ripgrep both read. */
export function anyOf(symbols: readonly string[]): string {
  return `(?:${symbols.map((symbol) => symbol.replaceAll("$", "\\$")).join("|")})`;
}
