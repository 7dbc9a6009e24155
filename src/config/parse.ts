/** Turns a config's text into a checked value, or into an error that names the file and the key. */
import { parse, TomlError } from "smol-toml";
import type * as z from "zod";
import { TurnstileError } from "../protocol/errors.ts";
import { Config } from "./schema.ts";

const KINDS: Record<string, string> = {
  string: "text in quotes",
  number: "a number",
  int: "a whole number",
  boolean: "true or false",
  array: "a list in [brackets]",
  object: "a table",
  record: "a table",
};

export function parseConfig(text: string, path: string): Config {
  return checked(Config, parseToml(text, path), (key) => `${path}: ${key}`);
}

export function parseToml(text: string, path: string): Record<string, unknown> {
  try {
    // Otherwise a multi-line command saved on Windows would reach the shell with its carriage returns.
    return parse(text.replaceAll("\r\n", "\n"));
  } catch (error) {
    if (!(error instanceof TomlError)) throw error;
    // The rest of its message quotes the file, which may hold a key.
    const [cause = ""] = error.message.replace("Invalid TOML document: ", "").split("\n");
    // A no-break space or a curly quote from a web page looks just like the right character.
    const code = text.split("\n")[error.line - 1]?.codePointAt(error.column - 1) ?? 0;
    const odd = code > 126 ? `, at the character U+${code.toString(16).toUpperCase().padStart(4, "0")}` : "";
    throw new TurnstileError(
      "config",
      `${path}:${error.line}:${error.column}: this is not valid TOML (${cause}${odd}). Mend that line.`,
    );
  }
}

/** `nameOf` says where the user wrote a dotted key. No value is ever quoted, since it may be a secret. */
export function checked<Value>(schema: z.ZodType<Value>, value: unknown, nameOf: (key: string) => string): Value {
  // Compiling a parser costs more than the one parse that it would speed up.
  const { data, error } = schema.safeParse(value, { jitless: true, error: inPlainWords });
  if (!error) return data;
  const issue = error.issues.find(({ code }) => code === "unrecognized_keys") ?? (error.issues[0] as z.core.$ZodIssue);
  const path = issue.code === "unrecognized_keys" ? [...issue.path, issue.keys[0]] : issue.path;
  const sentence = `${nameOf(path.join("."))} ${issue.message}`;
  throw new TurnstileError("config", sentence.endsWith("?") ? sentence : `${sentence}.`);
}

function inPlainWords(issue: z.core.$ZodRawIssue): string | undefined {
  switch (issue.code) {
    case "invalid_type":
      return issue.input === undefined ? "is missing" : `must be ${KINDS[issue.expected] ?? issue.expected}`;
    case "invalid_value":
      return `must be one of ${issue.values.map((value) => JSON.stringify(value)).join(", ")}`;
    case "too_small":
      return `must be at least ${issue.minimum}`;
    case "too_big":
      return `must be at most ${issue.maximum}`;
    case "invalid_key":
      return "is not a usable name: leave out spaces and slashes";
    default:
      return undefined;
  }
}
