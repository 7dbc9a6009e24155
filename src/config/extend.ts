/** Adds profiles and commands to a config file, and keeps all the text that it already has. */
import { stringify } from "smol-toml";
import { TurnstileError } from "../protocol/errors.ts";
import { parseConfig } from "./parse.ts";
import type { Config } from "./schema.ts";
import { readSettingsFile, writeSettingsFile } from "./settings-file.ts";

export type Addition = Pick<Config, "default_profile" | "profiles" | "commands">;

/** The addition's default profile is taken only by a file that had no profile. */
export function extendConfig(path: string, { default_profile, ...tables }: Addition, comment: string): void {
  const text = readSettingsFile(path) ?? "";
  const present = parseConfig(text, path);
  for (const table of ["profiles", "commands"] as const) {
    const taken = Object.keys(tables[table] ?? {}).find((name) => Object.hasOwn(present[table] ?? {}, name));
    if (taken)
      throw new TurnstileError(
        "config",
        `${path} already has ${table}.${taken}, so nothing was added. Rename or remove it first.`,
      );
  }

  // TOML reads a plain key as the file's own only above the first table.
  const head = default_profile && !present.profiles && !present.default_profile ? stringify({ default_profile }) : "";
  const tail = `# ${comment}\n${stringify(tables)}`;
  const joined = `${[head, text, tail].flatMap((part) => part.trimEnd() || []).join("\n\n")}\n`;
  const extended = text.includes("\r\n") ? joined.replace(/\r?\n/g, "\r\n") : joined;
  try {
    parseConfig(extended, path);
  } catch {
    throw new TurnstileError(
      "config",
      `${path} writes its profiles or commands as one inline table, which cannot be added to. Give each a [table] of its own.`,
    );
  }
  writeSettingsFile(path, extended);
}
