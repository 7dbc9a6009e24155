/** Where this copy is installed, and how npm gets a newer one from the same source. */
import { existsSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import manifest from "#package" with { type: "json" };
import { TurnstileError } from "../protocol/errors.ts";

export interface Installation {
  prefix: string;
  /** The file that says where it came from, and what that says. */
  record: { path: string; text: string };
  /** For a person, without credentials. */
  source: string;
  /** The arguments that name its newest version to npm. */
  newest: string[];
}

const REINSTALL = "Install it again with `npm install --global --install-links SOURCE`.";

/** `command` is the real path of the script that runs. */
export function installationOf(command: string): Installation {
  const root = dirname(dirname(command));
  const suffix = join("/lib", "node_modules", manifest.name);
  if (!root.endsWith(suffix)) {
    const remedy = "Update it the way that it came: in a clone, with `git pull` and `npm run build`.";
    throw new TurnstileError("usage", `${root} is not a global install of npm's. ${remedy}`);
  }
  const record = join(root, "installed-from");
  const source = existsSync(record) ? readFileSync(record, "utf8").trim() : "";
  const newest = newestFrom(source);
  // A registry's package of this name may be anybody's, so it is never a fallback.
  if (!newest) throw new TurnstileError("usage", `Nothing says where ${root} was installed from. ${REINSTALL}`);
  if (source.startsWith("file:") && !existsSync(source.slice("file:".length))) {
    throw new TurnstileError("usage", `It was installed from ${source}, which is gone. ${REINSTALL}`);
  }
  return {
    prefix: root.slice(0, -suffix.length) || "/",
    record: { path: record, text: `${source}\n` },
    source: source.replace(/\/\/[^/]*@/, "//").replace(/[?#].*/, ""),
    newest,
  };
}

function newestFrom(source: string): string[] | undefined {
  // npm pins the commit that it found. Without the pin it takes the default branch.
  if (/^git(\+\w+)?:\/\//.test(source)) return [source.replace(/#.*/, "")];
  if (source.startsWith("file:/")) return [source];
  if (!/^https?:\/\//.test(source)) return undefined;
  const inRegistry = source.indexOf(`/${manifest.name}/-/${manifest.name}-`);
  return inRegistry < 0 ? [source] : ["--registry", source.slice(0, inRegistry), `${manifest.name}@latest`];
}
