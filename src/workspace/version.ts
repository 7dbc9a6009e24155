/** Which content a file has, so that what was seen or planned can be compared with what is there now. */
import { createHash } from "node:crypto";
import { readFileSync, type Stats, statSync } from "node:fs";
import { LIMITS } from "../protocol/limits.ts";

/** The version of a file with these bytes, which is also their blob hash. */
export function hashOf(bytes: Uint8Array): string {
  return createHash("sha256").update(bytes).digest("hex");
}

/** Stands in for the hash of a file too large to edit. */
export function stampOf(stats: Stats): string {
  return `${stats.size}@${stats.mtimeMs}`;
}

/** Undefined when there is no regular file that can be read. */
export function versionOf(absolute: string): string | undefined {
  try {
    const stats = statSync(absolute);
    if (!stats.isFile()) return undefined;
    return stats.size > LIMITS.editedFile ? stampOf(stats) : hashOf(readFileSync(absolute));
  } catch {
    return undefined;
  }
}
