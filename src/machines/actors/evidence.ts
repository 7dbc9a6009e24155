/** Gathers from the disk the facts by which an answer is judged. */
import type { Workspace } from "../../domain/files.ts";
import { type Finding, findingOf, type Located } from "../../rules/citations.ts";
import { GATES } from "../../rules/gates.ts";
import { type Mention, mentionsIn } from "../../rules/mentions.ts";
import { sightingsIn } from "../../rules/sight.ts";
import type { Ports } from "../ports.ts";

const MOST_NAMESAKES = 50;

export async function findingsIn({ rig, journal }: Ports, answer: string, signal: AbortSignal): Promise<Finding[]> {
  const { checks } = GATES[rig.gate];
  if (checks === "nothing") return [];
  const checksPaths = checks === "paths" && journal.turn.terms.route === "lookup";
  const isElsewhere = ({ written }: Mention): boolean =>
    /^[/~]/.test(written) && !written.startsWith(rig.settings.workspace);
  const mentions = mentionsIn(answer).filter((each) => each.line !== undefined || (checksPaths && !isElsewhere(each)));

  const seen = new Set(sightingsIn(journal.state.window).map(({ path }) => path));
  const places = new Map<string, Omit<Located, "mention">>();
  const findings = new Map<string, Finding>();
  for (const mention of mentions) {
    const place = places.get(mention.written) ?? (await locate(rig.workspace, mention.written, seen, signal));
    places.set(mention.written, place);
    const finding = findingOf({ mention, ...place }, journal.state.window);
    if (finding) findings.set(`${finding.quote}\n${finding.line}`, finding);
  }
  return [...findings.values()];
}

async function locate(
  workspace: Workspace,
  written: string,
  seen: ReadonlySet<string>,
  signal: AbortSignal,
): Promise<Omit<Located, "mention">> {
  const { files, folder } = await workspace.locate(written, signal);
  // A bare name can be both a file at the root and the deeper one that was shown.
  const shown = [...seen].filter((path) => path.endsWith(`/${written}`) || files.includes(path));
  const paths = [...new Set([...shown, ...files.slice(0, MOST_NAMESAKES)])];
  const versioned = paths.map(async (path) => ({
    path,
    version: seen.has(path) ? await workspace.version(path) : undefined,
  }));
  return { folder, files: await Promise.all(versioned) };
}

/** What earlier turns read is evidence while it is in the window and unchanged. */
export async function isGrounded({ rig, journal }: Ports): Promise<boolean> {
  if (journal.turn.informed) return true;
  const read = sightingsIn(journal.state.window).filter(({ via }) => via !== "search");
  for (const { path, version } of read.toReversed()) {
    if ((await rig.workspace.version(path)) === version) return true;
  }
  return false;
}
