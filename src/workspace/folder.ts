/** What a folder holds, less what searches skip. */
import { type Dirent, readdirSync } from "node:fs";
import { join } from "node:path";
import type { Settings } from "../domain/settings.ts";
import { absolutePath, secretFilter } from "./paths.ts";
import { walkFiles } from "./ripgrep.ts";

/** Folders first, each ending in `/`; then files, with a link ending in `@`. `path` is as `PathFact.path` gives it. */
export async function listFolder(path: string, settings: Settings, signal?: AbortSignal): Promise<string[]> {
  const absolute = absolutePath(path, settings);
  const entries = readdirSync(absolute, { withFileTypes: true });
  const start = path === "." ? 0 : join(path, "/").length;
  const searched = new Set<string>();
  // Only the first name of each path matters, so none is kept, however large the tree.
  const keep = (file: string): boolean => !searched.add(file.slice(start).split("/", 1).join());
  const { stopped } = await walkFiles(settings, { paths: [path], keep, signal });

  const isSecret = secretFilter(settings);
  const isShown = (entry: Dirent): boolean => {
    if (searched.has(entry.name)) return true;
    if (entry.name === ".git" || isSecret(join(path, entry.name))) return false;
    // ripgrep names neither links nor empty folders, so its silence about them does not mean that they are ignored.
    return (
      stopped !== undefined || entry.isSymbolicLink() || (entry.isDirectory() && isEmpty(join(absolute, entry.name)))
    );
  };
  const shown = entries.filter(isShown);
  const folders = shown.filter((entry) => entry.isDirectory()).map((entry) => `${entry.name}/`);
  const files = shown
    .filter((entry) => !entry.isDirectory())
    .map((entry) => entry.name + (entry.isSymbolicLink() ? "@" : ""));
  return [...folders.sort(), ...files.sort()];
}

function isEmpty(folder: string): boolean {
  try {
    return readdirSync(folder).length === 0;
  } catch {
    return true;
  }
}
