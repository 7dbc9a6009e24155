/** The scout's steps in order: read the question, shortlist files, rank their chunks, pack the best. */
import type { Place } from "../../domain/files.ts";
import type { Settings } from "../../domain/settings.ts";
import type { ToolContext, ToolOutput } from "../../domain/tool.ts";
import { anchorRules, denies, parseRule } from "../../rules/permissions.ts";
import { listFiles } from "../../workspace/ripgrep.ts";
import { counted } from "../../workspace/text.ts";
import { overview } from "./overview.ts";
import { type Packed, pack } from "./packing.ts";
import { queryOf } from "./query.ts";
import { rank } from "./ranking.ts";
import { shortlist } from "./shortlist.ts";

const MOST_PLACES = 8;

export async function survey(question: string, context: ToolContext): Promise<ToolOutput> {
  const { settings, signal, room } = context;
  const keep = undenied(settings);
  const query = queryOf(question, await listFiles(settings, { signal, keep }));
  const passages = query.intent === "overview" ? [] : rank(await shortlist(query, settings, { signal, keep }), query);
  if (passages.length > 0) {
    const places = passages.map(({ source, focus }) => ({ path: source.path, line: (focus[0] ?? 0) + 1 }));
    return outputOf(pack(passages, room), places);
  }
  const packed = query.intent === "overview" ? overview(query, settings, room) : pack([], room);
  const tops = packed.sightings.map(({ path }) => ({ path, line: 1 }));
  return outputOf(packed, tops);
}

/** What a rule keeps from a model's Read is kept from the scout. */
function undenied(settings: Settings): (path: string) => boolean {
  const rules = anchorRules(settings.deny, settings).map(parseRule);
  return (path) => {
    const reads = [{ path, zone: "workspace" as const, secret: false, guarded: false }];
    return !rules.some((rule) => denies(rule, "Read", { effect: "read", title: path, reads, payload: null }));
  };
}

function outputOf({ text, sightings }: Packed, places: Place[]): ToolOutput {
  const found = places.filter((place) => places.find(({ path }) => path === place.path) === place);
  return {
    ok: true,
    text,
    summary: text === "" ? "nothing found" : counted(sightings.length, "file"),
    evidence: { sightings, found: found.slice(0, MOST_PLACES) },
  };
}
