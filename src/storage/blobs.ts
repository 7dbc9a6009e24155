/** Content by its hash, kept in the session's database so that it is synced, forked and deleted with it. */
import { createHash } from "node:crypto";
import type { Database } from "better-sqlite3";
import type { Blobs } from "../domain/files.ts";
import { damaged, guarded } from "./faults.ts";
import type { Site } from "./layout.ts";

const hashOf = (bytes: Uint8Array): string => createHash("sha256").update(bytes).digest("hex");

export function blobsIn(database: Database, site: Site): Blobs {
  return {
    put: (bytes) =>
      guarded(site, () => {
        const hash = hashOf(bytes);
        database.prepare("INSERT OR IGNORE INTO blobs VALUES (?, ?)").run(hash, bytes);
        return hash;
      }),
    get: (hash) =>
      guarded(site, () => {
        const bytes = database.prepare<[string], Buffer>("SELECT bytes FROM blobs WHERE hash = ?").pluck().get(hash);
        // Undo writes these bytes over the user's file, and SQLite has no checksums of its own.
        if (!bytes || hashOf(bytes) !== hash) throw damaged(site, "a stored file is missing or altered");
        return bytes;
      }),
  };
}

export function copyBlobs(source: Database, target: Blobs): void {
  for (const bytes of source.prepare<[], Buffer>("SELECT bytes FROM blobs").pluck().iterate()) target.put(bytes);
}
