/** Recognises the line that opens a definition, by the shapes that most languages share. */

export const DEFINING_WORDS =
  "function\\*?|def|fn|func|fun|sub|class|struct|enum|union|trait|interface|type|record|object|module|mod|impl|macro_rules!|# ?define";

const NAME = String.raw`([\p{L}_$][\p{L}\d_$]*)`;
const MODIFIERS = String.raw`(?:(?:export|default|declare|pub(?:\([\w ]+\))?|public|private|protected|internal|static|final|abstract|sealed|async|unsafe|const|extern(?: "\w+")?|inline|override|readonly|open|data|local|typedef|return|template ?<.*>) +)*`;
const FUNCTION_VALUE = String.raw`(?:async +)?(?:function\b|class\b|(?:<.*>)?\(.*\)(?:: .*)? *=>|[\w$]+ *=>|\($)`;

const SHAPES = [
  // Go's receiver, Rust's `impl<T> Trait for`, and C++'s `enum class` or `class EXPORT` may come before the name.
  String.raw`^\s*${MODIFIERS}(?:${DEFINING_WORDS})(?:<.*?>)? +(?:\(.*?\) *|\S+ for |class |self\.|[A-Z]+_[A-Z_]+ (?=\w))?${NAME}(?![\w$]*(?:;|,$| +\*?\w+[;,)]))`,
  String.raw`^\s*${MODIFIERS}(?:(?:let|var) +)?(?:[\w$.]+ = )?(?:[\w$]+\.)*#?${NAME}(?:: [^=]+)? *[=:] *${FUNCTION_VALUE}`,
  String.raw`[(,] *(?:async +)?function ${NAME}`,
  // Variables count only at the margin, or when they are spelt as constants.
  String.raw`^(?:export +|pub(?:\(\w+\))? +)?(?:const|let|var|static|val) +(?:mut +)?${NAME}(?!.*\brequire\()`,
  String.raw`^(?:(?:module\.)?exports\.)?${NAME}(?:: [^=]+)? = `,
  String.raw`^\s*(?:[\w<>[\]()]+ +)*([A-Z][A-Z\d_]{2,})(?::[^=]+)? += `,
].map((shape) => new RegExp(shape, "u"));

/** Types, then a name and its parenthesis: a method, or a function of the C family, if a body follows. */
const HEADER = new RegExp(String.raw`^\s*(?:[\w$:<>,.?*&@[\] ]*[ *&:])?[~#]?${NAME}(?:<[^()]*>)? ?\(`, "u");
const STATEMENT =
  /^\s*(?:\*\s|(?:if|else|for|while|switch|catch|do|try|return|new|throw|await|case|match|with|go|defer|func|function|synchronized|yield)\b)/;
const BODY_FOLLOWS = /^\s*(?:(?::|->|const|noexcept|override|final|throws)[^;]*?)?\{/;
const LONGEST_LINE = 240;

/** `following` is the next few lines, where a header's parameters may end. */
export function nameDefinedBy(line: string, following: () => string = () => ""): string | undefined {
  const start = line.slice(0, LONGEST_LINE);
  for (const shape of SHAPES) {
    const name = shape.exec(start)?.[1];
    if (name !== undefined) return name;
  }
  const header = STATEMENT.test(start) || start.endsWith(";") ? null : HEADER.exec(start);
  if (!header) return undefined;
  return BODY_FOLLOWS.test(afterParameters(`${start.slice(header[0].length)}\n${following()}`)) ? header[1] : undefined;
}

function afterParameters(text: string): string {
  let depth = 1;
  for (const { 0: bracket, index } of text.matchAll(/[()]/g)) {
    depth += bracket === "(" ? 1 : -1;
    if (depth === 0) return text.slice(index + 1);
  }
  return "";
}
