/**
 * One owner a session, and one service a home. Node has no file locks, so this borrows SQLite's: a write transaction on an empty database.
 * The system drops it when the process dies, and SQLite also keeps two connections in one process apart.
 */
import { truncateSync } from "node:fs";
import Sqlite from "better-sqlite3";
import { TurnstileError } from "../protocol/errors.ts";
import { codeOf } from "./faults.ts";
import type { Site } from "./layout.ts";

export interface Lock {
  release(): void;
}

/** `otherwise` is what the user might do in place of waiting. */
export function takeLock(site: Site, otherwise = ""): Lock {
  const lock = tryLock(site.lock);
  if (lock) return lock;
  throw new TurnstileError(
    "busy",
    `Session ${site.id} is busy: another Turnstile has it open. Let that one finish or close it${otherwise}.`,
  );
}

/** Undefined while another holds it. */
export function tryLock(path: string): Lock | undefined {
  const holder = new Sqlite(path, { timeout: 0 });
  try {
    // With no journal file, the lock can be had on a full disk, which is when sessions need deleting.
    holder.exec("PRAGMA journal_mode = MEMORY; BEGIN IMMEDIATE");
    return { release: () => holder.close() };
  } catch (error) {
    holder.close();
    if (codeOf(error) === "SQLITE_BUSY") return undefined;
    if (codeOf(error) !== "SQLITE_NOTADB") throw error;
    // Whatever damaged the folder must not keep the session from being deleted.
    truncateSync(path);
    return tryLock(path);
  }
}
