/** `turnstile init`: writes a commented config, or converts another agent's. */
import { existsSync, readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { convertFile } from "../../config/convert/convert-file.ts";
import { extendConfig } from "../../config/extend.ts";
import { expandPath, makeHome, userConfigOf } from "../../config/places.ts";
import { writeSettingsFile } from "../../config/settings-file.ts";
import { TurnstileError } from "../../protocol/errors.ts";
import type { Launch } from "../../protocol/values.ts";
import { EXIT } from "../exit-codes.ts";
import { print, warn } from "../output.ts";

export function init(launch: Launch, from: string | undefined): number {
  makeHome(launch.env);
  const { path } = userConfigOf(launch);
  if (from === undefined) {
    if (existsSync(path))
      throw new TurnstileError("usage", `${path} already exists. Edit it, or write another with --config FILE.`);
    writeSettingsFile(path, commentedExample());
    print(`Wrote ${path}`);
    return EXIT.ok;
  }

  const { origin, addition, leftOut } = convertFile(expandPath(from, launch.cwd, launch.env));
  extendConfig(path, addition, `Converted from ${origin}.`);
  if (leftOut.length > 0) warn(`Left out, because nothing here matches: ${leftOut.join(", ")}.`);
  const added = [
    ...Object.keys(addition.profiles ?? {}).map((name) => `profile ${name}`),
    ...Object.keys(addition.commands ?? {}).map((name) => `/${name}`),
  ];
  print(`Added ${added.join(", ")} to ${path}`);
  return EXIT.ok;
}

/** The example with every setting commented out, so that the file changes nothing until it is edited. */
function commentedExample(): string {
  return readFileSync(createRequire(import.meta.url).resolve("#example-config"), "utf8").replace(/^(?=[^#\n])/gm, "# ");
}
