/** Whether a sed or awk program only prints. Both can also write files and run commands. */
import type { Word } from "../../domain/shell.ts";
import type { Arguments } from "./options.ts";

const BRACKET = String.raw`\[\^?(?!\^)(?:\[:\w+:\]|[^\[\]\n])+\]`;
const regexUpTo = (end: string): string => String.raw`(?:\\.|${BRACKET}|[^\\\[${end}\n])*[${end}]`;
const ADDRESS = String.raw`(?:\+?\d+(?:~\d+)?|\$|/${regexUpTo("/")}I?)`;
const SUBSTITUTE = [..."/|#,@:_"]
  .map((mark) => String.raw`s[${mark}]${regexUpTo(mark)}(?:\\.|[^\\${mark}\n])*[${mark}][gpiI\d]*`)
  .join("|");
const SED_COMMAND = String.raw`[\s;]*(?:${ADDRESS}(?:,${ADDRESS})?)? *!? *(?:[{}]|(?:[pPdDnNqQhHgGxl=]|${SUBSTITUTE})(?= *(?:[;}\n]|$)))[\s;]*`;

function sedScriptOnlyPrints(script: Word | undefined): boolean {
  return typeof script === "string" && script.replace(new RegExp(SED_COMMAND, "gy"), "") === "";
}

export function sedOnlyPrints({ options, operands }: Arguments): boolean {
  const harmless = /^(-[nErsuze]|--(quiet|silent|regexp-extended|expression|separate|null-data))$/;
  if (!options.every(({ name }) => harmless.test(name))) return false;
  const scripts = options.filter((option) => "value" in option).map(({ value }) => value);
  return (scripts.length > 0 ? scripts : [operands[0]]).every(sedScriptOnlyPrints);
}

export function awkOnlyPrints({ options, operands: [program] }: Arguments): boolean {
  if (typeof program !== "string" || !options.every(({ name }) => name === "-F" || name === "-v")) return false;
  const afterPrint = program.slice(Math.max(0, program.indexOf("print")));
  // `>` and `|` redirect only after `print`; elsewhere they compare, or belong to a regular expression.
  const redirects = program.includes("print") && /[>|]/.test(afterPrint.replaceAll("||", ""));
  return !redirects && !/system|getline|@|ARGV|ENVIRON|SYMTAB|\\\n/.test(program);
}
