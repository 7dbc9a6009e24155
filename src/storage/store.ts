/** Everything that is kept about sessions under one home. */
import { rmSync } from "node:fs";
import { v7 as uuid } from "uuid";
import type { Archive, Memory } from "../domain/archive.ts";
import type { Ledger } from "../domain/ledger.ts";
import type { SessionSummary } from "../protocol/values.ts";
import { newestOf, summariesOf } from "./catalog.ts";
import { readDatabase } from "./database.ts";
import { guarded } from "./faults.ts";
import { historyIn } from "./history.ts";
import { cacheFilesOf, expandId, findSite, memoryFolder, projectFolder, type Site, siteIn, sitesOf } from "./layout.ts";
import { createLedger, openLedger } from "./ledger.ts";
import { takeLock } from "./lock.ts";
import { memoryIn } from "./memory.ts";
import { type Prompts, promptsIn } from "./prompts.ts";
import { entriesFrom, originOf } from "./rows.ts";
import { transcriptHeading, transcriptOf } from "./transcript.ts";

/** Any method may throw `storage`, and those that take an id `unknown_session`. */
export interface Store {
  /** The session is listed once it has a prompt. Closed without one, it leaves nothing. */
  create(workspace: string): Ledger;
  /** Takes ownership, or throws `busy`. */
  open(id: string): Ledger;
  /** Newest first; with no workspace, those of all. */
  list(workspace?: string): SessionSummary[];
  /** The session last used; with `waiting`, the last used in which an approval waits. */
  newest(workspace: string, options: { waiting: boolean }): string | undefined;
  /** The whole id of the one session whose id starts or ends so. */
  expand(abbreviation: string): string;
  /** Copies the turns that have ended, even while the session is owned. Returns the copy's id. */
  fork(id: string): string;
  /** Throws `busy` while the session is owned. */
  delete(id: string): void;
  transcript(id: string): string;
  prompts(workspace: string): Prompts;
  archive: Archive;
  memory: Memory;
}

/** Touches nothing until it is used. */
export function openStore(home: string): Store {
  const find = (id: string): Site => guarded(home, () => findSite(home, id));
  return {
    create: (workspace) => createLedger(newSite(home, workspace), workspace),
    open: (id) => openLedger(find(id)),
    list: (workspace) => guarded(home, () => summariesOf(sitesOf(home, workspace), workspace)),
    newest: (workspace, { waiting }) => guarded(home, () => newestOf(sitesOf(home, workspace), waiting)),
    expand: (abbreviation) => guarded(home, () => expandId(home, abbreviation)),
    fork: (id) => fork(home, find(id)),
    delete: (id) => remove(home, find(id)),
    transcript: (id) => transcript(find(id)),
    prompts: (workspace) => promptsIn(projectFolder(home, workspace)),
    archive: {
      read(session, use) {
        const site = find(session);
        return readDatabase(site, (database) => use(historyIn(database, site.id)));
      },
    },
    memory: memoryIn(memoryFolder(home)),
  };
}

function newSite(home: string, workspace: string): Site {
  return siteIn(projectFolder(home, workspace), uuid());
}

function fork(home: string, site: Site): string {
  return readDatabase(site, (source) => {
    const { workspace } = originOf(source);
    const ledger = createLedger(newSite(home, workspace), workspace);
    try {
      ledger.copy(source, site.id);
      return ledger.session;
    } finally {
      ledger.close();
    }
  });
}

function remove(home: string, site: Site): void {
  guarded(site, () => {
    const lock = takeLock(site);
    try {
      // The folder goes last, so that a deletion that was interrupted can be asked for again.
      const paths = [site.record, ...cacheFilesOf(home, site.id), site.folder];
      for (const path of paths) rmSync(path, { recursive: true, force: true });
    } finally {
      lock.release();
    }
  });
}

function transcript(site: Site): string {
  return readDatabase(
    site,
    (database) => transcriptHeading(site.id, originOf(database).workspace) + transcriptOf(entriesFrom(database, 1)),
  );
}
