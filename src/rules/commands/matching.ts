/** Whether a rule's prefix or glob covers a command's words, and which prefix "approve always" offers. */
import type { Word } from "../../domain/shell.ts";
import { readGitCall } from "./git.ts";
import { programName } from "./options.ts";

/** Programs that do whatever their next word says, so that their name alone would allow anything. */
const DISPATCHER =
  /^(git|gh|npm|npx|pnpm|pnpx|yarn|bun|bunx|deno|node|tsx|cargo|go|make|just|uv|uvx|poetry|pip3?|python[\d.]*|ruby|bundle|perl|php|composer|dotnet|mvn|gradle|docker|podman|kubectl|brew|apt|apt-get|systemctl|(ba|z|da|k)?sh|source|\.|sudo|doas|env|xargs|find|awk|sed|ssh|\w+=.*)$/;
const INTRODUCES_A_NAME = new Set(["run", "exec", "dlx", "x", "compose", "-m"]);

const spell = (words: readonly Word[]): string => words.map((word) => word ?? "…").join(" ");

/** `*` stands for any text, spaces and slashes too. */
export function matchesWildcards(pattern: string, text: string): boolean {
  const [first = "", ...rest] = pattern.split("*");
  const last = rest.pop();
  if (last === undefined) return text === first;
  if (!text.startsWith(first)) return false;
  let at = first.length;
  for (const piece of rest) {
    const found = text.indexOf(piece, at);
    if (found < 0) return false;
    at = found + piece.length;
  }
  return text.length - last.length >= at && text.endsWith(last);
}

/** By whole words: `npm test` starts `npm test -- a`, and not `npm tests`. */
export function startsWithWords(prefix: string, words: readonly Word[]): boolean {
  return `${spell(words)} `.startsWith(`${prefix} `);
}

function unquoted(pattern: string): string {
  return pattern.replace(/(["'])(.*?)\1/g, "$2").replace(/\s+/g, " ");
}

/** A final ` *` or `:*` also covers the command with no arguments. */
export function matchesCommand(pattern: string, words: readonly Word[]): boolean {
  const plain = unquoted(pattern);
  return startsWithWords(plain.replace(/[ :]\*$/, ""), words) || matchesWildcards(plain, spell(words));
}

/** Whether words that are not known yet could turn out to match. */
export function mayMatchCommand(pattern: string, words: readonly Word[]): boolean {
  const unknown = words.indexOf(null);
  if (unknown < 0) return false;
  const known = unknown === 0 ? "" : `${spell(words.slice(0, unknown))} `;
  const [fixed = ""] = unquoted(pattern).split("*");
  return fixed.startsWith(known) || (pattern.includes("*") && known.startsWith(fixed));
}

/** The program, with its subcommand or script if it takes one. Undefined when part of that is not known. */
export function prefixOf(words: readonly Word[]): string | undefined {
  const [program, next] = words;
  let length = 1;
  if (DISPATCHER.test(programName(program ?? ""))) {
    if (next === undefined && program !== "make") return undefined;
    if (next && INTRODUCES_A_NAME.has(next) && !words[2]?.startsWith("-")) length = 3;
    else length = next?.startsWith("-") ? words.length : 2;
  }
  if (/^(sudo|doas|env|xargs|find|\w+=.*)$/.test(program ?? "")) length = words.length;
  const prefix = words.slice(0, length);
  return prefix.includes(null) ? undefined : spell(prefix);
}

/** The forms in which a deny rule should recognise a program: `/usr/bin/git -C app push` is `git push` too. */
export function layersOf(words: Word[]): Word[][] {
  const [program, ...args] = words;
  if (typeof program !== "string") return [words];
  const name = programName(program);
  const layers = name === program ? [words] : [words, [name, ...args]];
  const git = name === "git" ? readGitCall(args) : undefined;
  return git?.globals.length && git.subcommand !== undefined
    ? [...layers, [name, git.subcommand, ...git.args]]
    : layers;
}
