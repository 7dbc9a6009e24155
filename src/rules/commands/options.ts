/** Reads a program's arguments the way getopt does. */
import type { Word } from "../../domain/shell.ts";

export interface Arguments {
  options: { name: string; value?: Word }[];
  operands: Word[];
}

/** A list of names, written as one string with spaces between them. */
export const listed = (names: string): string[] => names.split(" ").filter(Boolean);

export const isOption = (word: Word | undefined): boolean => typeof word === "string" && /^-./s.test(word);

/** `valued` names the options that take a value. With `leading`, the first operand ends the options. */
export function readArguments(args: readonly Word[], valued = "", leading = false): Arguments {
  const takesValue = listed(valued);
  const read: Arguments = { options: [], operands: [] };
  for (let at = 0; at < args.length; at++) {
    const word = args[at] ?? null;
    if (word === "--" || (leading && !isOption(word))) {
      read.operands.push(...args.slice(word === "--" ? at + 1 : at));
      break;
    }
    if (word === null || !isOption(word)) read.operands.push(word);
    else if (word.startsWith("--")) {
      const [name = word, ...value] = word.split("=");
      if (value.length > 0) read.options.push({ name, value: value.join("=") });
      else read.options.push(takesValue.includes(name) ? { name, value: args[++at] } : { name });
    } else {
      for (let letter = 1; letter < word.length; letter++) {
        const name = `-${word[letter]}`;
        const hasValue = takesValue.includes(name);
        read.options.push(hasValue ? { name, value: word.slice(letter + 1) || args[++at] } : { name });
        if (hasValue) break;
      }
    }
  }
  return read;
}

/** GNU programs and git take any unambiguous start of a long option. */
export function isNamed(given: string, names: string): boolean {
  return listed(names).some((name) => name === given || (/^--./.test(given) && name.startsWith(given)));
}

export function hasOption({ options }: Arguments, names: string): boolean {
  return options.some(({ name }) => isNamed(name, names));
}

/** Whether any word could be one of these options, wherever it stands. It errs towards yes. */
export function mayHaveOption(args: readonly Word[], names: string, valued = ""): boolean {
  return args.some((word) => word === null || hasOption(readArguments([word], valued), names));
}

/** The name that the tables know a program by. */
export function programName(word: string): string {
  return word.slice(word.lastIndexOf("/") + 1);
}

/** A file called `ls` in the workspace is not the system's `ls`. */
export function isSystemProgram(word: string): boolean {
  return /^((\/usr(\/local)?|\/opt\/homebrew)?\/bin\/)?[^/]+$/.test(word);
}
