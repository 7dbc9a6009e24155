/** Lists sessions. There is no shared index to fall out of step: each summary is a few lookups in its own database. */
import { existsSync, statSync } from "node:fs";
import type { Database } from "better-sqlite3";
import { gist } from "../domain/excerpt.ts";
import { messageOf } from "../protocol/errors.ts";
import type { SessionSummary } from "../protocol/values.ts";
import { readDatabase } from "./database.ts";
import type { Site } from "./layout.ts";
import { lastMarked, originOf, selectEntries } from "./rows.ts";

const LONGEST_TITLE = 80;

/** Newest first. `workspace` is given to the sessions that cannot say their own. */
export function summariesOf(sites: readonly Site[], workspace = ""): SessionSummary[] {
  return sites
    .flatMap((site) => summaryOf(site, workspace) ?? [])
    .sort((a, b) => b.updated.localeCompare(a.updated) || b.id.localeCompare(a.id));
}

/** A session with a fault can be the newest, so that continuing reports it and never slips into an older one. */
export function newestOf(sites: readonly Site[], waiting: boolean): string | undefined {
  return sites
    .map((site) => ({ site, used: lastUsed(site) }))
    .sort((a, b) => b.used - a.used || b.site.id.localeCompare(a.site.id))
    .find(({ site }) => {
      const summary = summaryOf(site, "");
      return waiting ? summary?.waiting : summary;
    })?.site.id;
}

/** The event log is written with every entry and, unlike the database's files, never by a reader. */
function lastUsed(site: Site): number {
  const options = { throwIfNoEntry: false };
  return (statSync(site.log, options) ?? statSync(site.database, options))?.mtimeMs ?? 0;
}

function summaryOf(site: Site, workspace: string): SessionSummary | undefined {
  // Looked at first: a session that has logged nothing may be in the making, and is then not yet readable.
  const begun = existsSync(site.log);
  try {
    return readDatabase(site, (database) => summarise(site.id, database));
  } catch (error) {
    if (!begun || !existsSync(site.log)) return undefined;
    const updated = new Date(lastUsed(site)).toISOString();
    return { id: site.id, workspace, title: "", updated, turns: 0, waiting: false, fault: messageOf(error) };
  }
}

function summarise(id: string, database: Database): SessionSummary | undefined {
  const [first] = selectEntries(database, "WHERE mark = 'prompt' ORDER BY seq LIMIT 1");
  const last = database
    .prepare<[], { at: number; turn: number }>("SELECT at, turn FROM entries ORDER BY seq DESC LIMIT 1")
    .get();
  if (first?.kind !== "prompt" || !last) return undefined;
  const { workspace, created } = originOf(database);
  return {
    id,
    workspace,
    title: gist(first.text, LONGEST_TITLE),
    // A fork is newer than its entries.
    updated: new Date(Math.max(last.at, created)).toISOString(),
    turns: last.turn,
    waiting: lastMarked(database, "asked") > Math.max(lastMarked(database, "decided"), lastMarked(database, "ended")),
  };
}
