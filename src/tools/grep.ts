/** Grep: the lines that match a pattern, grouped by file, source first. */
import * as z from "zod";
import { head } from "../domain/excerpt.ts";
import type { Place, Sighting } from "../domain/files.ts";
import type { Settings } from "../domain/settings.ts";
import type { Tool } from "../domain/tool.ts";
import { absolutePath } from "../workspace/paths.ts";
import { counted, numberLine } from "../workspace/text.ts";
import { versionOf } from "../workspace/version.ts";
import { undenied } from "./files/denied.ts";
import { globFilter } from "./files/globs.ts";
import { pageOf, searchNotices } from "./files/page.ts";
import { type FileHits, type Line, type Query, search } from "./files/search.ts";
import { existing, failure, placeFact } from "./files/target.ts";
import { unsearchedFile, unsearchedInFolder } from "./files/unsearched.ts";
import { standingOf } from "./scout/source.ts";

const Input = z.object({
  pattern: z.string().min(1),
  path: z.string().optional(),
  glob: z.string().optional(),
  literal: z.boolean().optional(),
  ignore_case: z.boolean().optional(),
  context: z.number().int().min(0).optional(),
  output_mode: z.enum(["content", "files_with_matches", "count"]).optional(),
  offset: z.number().int().min(0).optional(),
});
type Input = z.infer<typeof Input>;

interface Search {
  query: Query;
  path: string;
  glob?: string;
  mode: NonNullable<Input["output_mode"]>;
  skip: number;
}

interface Listing {
  lines: string[];
  shown: number;
  total: number;
  sightings: Sighting[];
}

/** The system bounds a program's arguments. */
const LONGEST_PATTERN = 30_000;
const MOST_CONTEXT = 50;
const MOST_FOUND = 50;
const DEFINITION = /^\s*(\w+\s+){0,3}(function|def|class|fn|func|struct|enum|interface|trait)\s|^(export|const|type)\s/;

export const grepTool: Tool<Input, Search> = {
  name: "Grep",
  effect: "read",
  description:
    "Search file contents for a regex, in the file or folder path. glob filters files, such as *.ts. offset skips results.",
  input: Input,
  core: { description: "Search file contents for a name or regex.", parameters: ["pattern", "path", "glob"] },

  async plan(input, { settings }) {
    const pattern = input.pattern.replace(/^[\r\n]+|(?<![\r\n])[\r\n]+$/g, "");
    if (!pattern || /[\n\0]/.test(pattern))
      throw failure("Grep matches within one line of text. Search for one of the lines.");
    if (pattern.length > LONGEST_PATTERN) throw failure("The pattern is too long. Search for a part of it.");
    const root = placeFact(input.path ?? ".", settings);
    const context = Math.min(input.context ?? 0, MOST_CONTEXT);
    const query = { pattern, literal: input.literal ?? false, ignoreCase: input.ignore_case ?? false, context };
    const payload = {
      query,
      path: root.path,
      glob: input.glob,
      mode: input.output_mode ?? "content",
      skip: input.offset ?? 0,
    };
    const title = `Grep ${head(pattern, 200)}${root.path === "." ? "" : ` in ${root.path}`}`;
    return { effect: "read", title, reads: [root], payload };
  },

  async run({ payload: { query, path, glob, mode, skip } }, context) {
    const { settings, signal } = context;
    const isFolder = (await existing(path, context)).isDirectory();
    const [fits, allowed] = [glob && isFolder ? globFilter(glob, path) : undefined, undenied(settings)];
    const keep = (file: string): boolean => (fits?.(file) ?? true) && allowed(file);
    const scope = { paths: [path], keep, signal };
    const { items, stopped, remark } = await search(query, scope, settings);
    const files = sourceFirst(items);

    const room = context.room - (remark?.length ?? 0);
    const listing = mode === "content" ? listLines(files, skip, room, settings) : listPaths(files, skip, room, mode);
    const text = [
      ...(remark ? [remark] : []),
      ...(files.length > 0 ? listing.lines : ["No matches. Try one shorter name, or a wider path."]),
      ...(files.length === 0 && isFolder ? await unsearchedInFolder(scope, settings) : []),
      ...(files.length === 0 && !isFolder ? unsearchedFile(path, settings) : []),
      ...searchNotices(skip, listing.shown, listing.total, stopped),
    ].join("\n");
    const matches = files.reduce((sum, file) => sum + matchesIn(file), 0);
    const summary =
      matches > 0 ? `${counted(matches, "match", "matches")} in ${counted(files.length, "file")}` : "no matches";
    return {
      ok: true,
      text,
      summary,
      evidence: { found: files.slice(0, MOST_FOUND).map(bestPlace), sightings: listing.sightings },
    };
  },
};

function matchesIn(file: FileHits): number {
  return file.lines.filter((line) => line.matches).length;
}

function definitionIn(file: FileHits): Line | undefined {
  return file.lines.find((line) => line.matches && DEFINITION.test(line.text));
}

function bestPlace(file: FileHits): Place {
  return { path: file.path, line: (definitionIn(file) ?? file.lines.find((line) => line.matches))?.number ?? 1 };
}

/** Among files of a kind, those where a match defines something lead. Ties stay in the order of their paths. */
function sourceFirst(files: readonly FileHits[]): FileHits[] {
  return files
    .map((file) => ({ file, standing: standingOf(file.path, []), defines: Number(definitionIn(file) !== undefined) }))
    .sort((a, b) => b.standing - a.standing || b.defines - a.defines)
    .map(({ file }) => file);
}

function listPaths(files: readonly FileHits[], skip: number, room: number, mode: Search["mode"]): Listing {
  const entries = files.map((file) => (mode === "count" ? `${file.path}: ${matchesIn(file)}` : file.path));
  const lines = pageOf(entries, skip, room, String);
  return { lines, shown: lines.length, total: entries.length, sightings: [] };
}

function listLines(files: readonly FileHits[], skip: number, room: number, settings: Settings): Listing {
  const entries = files.flatMap(({ path, lines }) => lines.map((line, index) => ({ path, line, opens: index === 0 })));
  const textOf = ({ path, line, opens }: (typeof entries)[number]): string =>
    `${opens ? `\n${path}\n` : ""}${numberLine(line.number, line.text)}`;
  // A page that starts within a file names it again.
  const page = pageOf(entries, skip, room - (entries[skip]?.path.length ?? 0), textOf);

  const lines: string[] = [];
  const sightings: Sighting[] = [];
  for (const { path, line } of page) {
    if (sightings.at(-1)?.path !== path) {
      lines.push(lines.length > 0 ? `\n${path}` : path);
      sightings.push({ path, version: versionOf(absolutePath(path, settings)) ?? "", via: "search", lines: [] });
    }
    lines.push(numberLine(line.number, line.text));
    sightings.at(-1)?.lines.push([line.number, line.number]);
  }
  return { lines, shown: page.length, total: entries.length, sightings };
}
