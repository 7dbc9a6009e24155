/** Changes to files as a unified diff for a person, bounded in time and size. */
import type { StructuredPatchHunk } from "diff";
import type { Blobs, FileChange, FileState } from "../domain/files.ts";
import { PERMISSIONS } from "./apply.ts";
import { counted, decode, isBinary, splitLines, withLineFeeds } from "./text.ts";

const DIFF_TIME_MS = 1000;
const CONTEXT_LINES = 3;
const MOST_CHARACTERS = 1 << 20;

/** Changes come oldest first. Each file's are shown as one. */
export async function diffOf(changes: readonly FileChange[], blobs: Pick<Blobs, "get">): Promise<string> {
  const diffs: string[] = [];
  for (const change of netChanges(changes)) diffs.push(await fileDiff(change, blobs));
  return diffs.join("");
}

/** One change for each file that did not end as it began. */
export function netChanges(changes: readonly FileChange[]): FileChange[] {
  const net = new Map<string, FileChange>();
  for (const change of changes) net.set(change.path, { ...(net.get(change.path) ?? change), after: change.after });
  return [...net.values()].filter(({ before, after }) => !sameContent(before, after) || before?.mode !== after?.mode);
}

export function sameContent(a: FileState | null, b: FileState | null): boolean {
  return a?.hash === b?.hash && a?.link === b?.link;
}

async function fileDiff(change: FileChange, blobs: Pick<Blobs, "get">): Promise<string> {
  const { path, before, after } = change;
  const name = (state: FileState | null, side: string): string =>
    state ? `${path.startsWith("/") ? "" : side}${path}` : "/dev/null";
  const modes =
    before && after && before.mode !== after.mode ? [`old mode ${octal(before)}`, `new mode ${octal(after)}`] : [];
  const lines = [...modes, `--- ${name(before, "a/")}`, `+++ ${name(after, "b/")}`].concat(await bodyOf(change, blobs));

  let size = 0;
  const end = lines.findIndex((line) => {
    size += line.length + 1;
    return size > MOST_CHARACTERS;
  });
  if (end >= 0) lines.splice(end, Infinity, `\\ Too long to show: ${counted(lines.length - end, "more line")}`);
  return `${lines.join("\n")}\n`;
}

function octal(state: FileState): string {
  return (state.mode & PERMISSIONS).toString(8);
}

async function bodyOf({ before, after }: FileChange, blobs: Pick<Blobs, "get">): Promise<string[]> {
  if (sameContent(before, after)) return [];
  const bytesOf = (state: FileState | null): Buffer => (state ? blobs.get(state.hash) : Buffer.alloc(0));
  const [oldBytes, newBytes] = [bytesOf(before), bytesOf(after)];
  if (isBinary(oldBytes) || isBinary(newBytes)) return [`\\ Binary: ${oldBytes.length} bytes, then ${newBytes.length}`];
  const [oldText, newText] = [withLineFeeds(decode(oldBytes)), withLineFeeds(decode(newBytes))];
  if (oldText === newText) return [before && after ? "\\ The same text in other bytes" : "\\ Empty file"];

  const { structuredPatch } = await import("diff");
  const patch = structuredPatch("", "", oldText, newText, "", "", { context: CONTEXT_LINES, timeout: DIFF_TIME_MS });
  return (patch?.hunks ?? [coarseHunk(splitLines(oldText), splitLines(newText))]).flatMap((hunk) => [
    `@@ -${rangeOf(hunk.oldStart, hunk.oldLines)} +${rangeOf(hunk.newStart, hunk.newLines)} @@`,
    ...hunk.lines,
  ]);
}

/** An empty range is named by the line before it. */
function rangeOf(start: number, count: number): string {
  return `${count === 0 ? start - 1 : start},${count}`;
}

/** For when the shortest diff takes too long to find: all from the first difference to the last is replaced. */
function coarseHunk(before: string[], after: string[]): StructuredPatchHunk {
  const most = Math.min(before.length, after.length);
  let head = 0;
  while (head < most && before[head] === after[head]) head += 1;
  let tail = 0;
  while (tail < most - head && before.at(-1 - tail) === after.at(-1 - tail)) tail += 1;
  const removed = before.slice(head, before.length - tail).map((line) => `-${line}`);
  const added = after.slice(head, after.length - tail).map((line) => `+${line}`);
  return {
    oldStart: head + 1,
    oldLines: removed.length,
    newStart: head + 1,
    newLines: added.length,
    lines: removed.concat(added),
  };
}
