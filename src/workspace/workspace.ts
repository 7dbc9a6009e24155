/** The `Workspace` port, on the real disk. */
import { type Stats, statSync } from "node:fs";
import { normalize } from "node:path";
import type { Blobs, Workspace } from "../domain/files.ts";
import type { Settings } from "../domain/settings.ts";
import { TurnstileError } from "../protocol/errors.ts";
import { headOf } from "./git.ts";
import { absolutePath, pathFact } from "./paths.ts";
import { listFiles } from "./ripgrep.ts";
import { undoChanges } from "./undo.ts";
import { versionOf } from "./version.ts";

export function openWorkspace(settings: Settings, blobs: Blobs): Workspace {
  return {
    version: async (path) => versionOf(absolutePath(path, settings)),

    async locate(written, signal) {
      const { path } = pathFact(written, settings);
      const stats = statsOf(absolutePath(path, settings));
      if (stats) return { files: stats.isFile() ? [path] : [], folder: stats.isDirectory() };
      const ending = normalize(`/${written}`).normalize();
      const keep = (file: string): boolean => `/${file}`.normalize().endsWith(ending);
      return { files: await listFiles(settings, { keep, signal }), folder: false };
    },

    async revert(changes, heads) {
      const head = heads.length > 0 ? await headOf(settings) : undefined;
      if (heads.some((earlier) => earlier !== head)) {
        throw new TurnstileError(
          "failed",
          "Nothing was undone: git's HEAD has moved since. Use git to take the changes back.",
        );
      }
      undoChanges(changes, blobs, settings);
    },
  };
}

/** Any word in an answer may be tried as a path, so one that cannot be a name is merely not found. */
function statsOf(absolute: string): Stats | undefined {
  try {
    return statSync(absolute);
  } catch {
    return undefined;
  }
}
