/** Collects the files that a command names, as facts for the approval policy. */
import { type Dirent, readdirSync } from "node:fs";
import { basename, join } from "node:path";
import type { PathFact } from "../../../domain/files.ts";
import type { Settings } from "../../../domain/settings.ts";
import { matchesWildcards } from "../../../rules/commands/matching.ts";
import type { NameFilter, Operands } from "../../../rules/commands/operands.ts";
import { absolutePath, isWithin, pathFact, realPath, recordedPath, secretFilter } from "../../../workspace/paths.ts";
import { exists } from "./expansion.ts";

export type Access = "reads" | "writes";

const STREAM = /^(-|\/dev\/(null|zero|u?random|tty|stdin|stdout|stderr|fd\/\d+))$/;
const MOST_ENTRIES_SEARCHED = 1000;

export const isStream = (path: string): boolean => STREAM.test(path);

export class NamedPaths {
  readonly #facts = { reads: new Map<string, PathFact>(), writes: new Map<string, PathFact>() };
  readonly #settings: Settings;

  constructor(settings: Settings) {
    this.#settings = settings;
  }

  list(access: Access): PathFact[] {
    return [...this.#facts[access].values()];
  }

  add(access: Access, written: string, folder: string): void {
    if (!isStream(written)) this.#keep(access, pathFact(written, this.#settings, folder));
  }

  addOperands(access: Access, { files, guesses, sources = [], descends }: Operands, folder: string): void {
    const known = files.filter((file) => file !== null);
    for (const file of known) this.add(access, file, folder);
    for (const source of sources) this.add("reads", source, folder);
    for (const guess of guesses) this.#addGuess(access, guess, folder);
    if (descends === undefined) return;
    for (const file of known) {
      const secret = this.#secretUnder(this.#real(file, folder), descends);
      if (secret) this.add("reads", secret, folder);
    }
  }

  /** Whether losing this path, with all that it holds, would lose the workspace, its repository or the home. */
  isVital(written: string, folder: string): boolean {
    const { workspace, userHome } = this.#settings;
    const real = this.#real(written, folder);
    return [join(workspace, ".git"), realPath(userHome)].some((vital) => isWithin(real, vital));
  }

  #real(written: string, folder: string): string {
    return absolutePath(pathFact(written, this.#settings, folder).path, this.#settings);
  }

  #keep(access: Access, fact: PathFact): void {
    this.#facts[access].set(`${fact.path}\0${fact.secret}${fact.guarded}`, fact);
  }

  /** `/api/users` is no path where there is no `/api`, nor is `process.env` a secret where there is no such file. */
  #addGuess(access: Access, text: string, folder: string): void {
    const root = /^\/+[^/]*/.exec(text)?.[0];
    if (isStream(text) || (root !== undefined && !exists(root))) return;
    const fact = pathFact(text, this.#settings, folder);
    const onlyByName = fact.secret && fact.zone === "workspace" && !basename(fact.path).startsWith(".env");
    if (!onlyByName || exists(absolutePath(fact.path, this.#settings))) this.#keep(access, fact);
  }

  /** Nearest the top first, and only so far: the cost must not grow with the repository. */
  #secretUnder(top: string, { only, except }: NameFilter): string | undefined {
    const isSecret = secretFilter(this.#settings);
    const loose = only.map((glob) => basename(glob).replace(/\[.*\]|\{.*\}|\?/gs, "*"));
    const folders = [top];
    let seen = 0;
    for (const folder of folders) {
      for (const entry of entriesOf(folder)) {
        const path = join(folder, entry.name);
        if (entry.isDirectory() && entry.name !== ".git" && entry.name !== "node_modules") folders.push(path);
        const matches = (glob: string): boolean => matchesWildcards(glob, entry.name);
        const shown = entry.isFile() && loose.some(matches) && !except.some(matches);
        if (shown && isSecret(recordedPath(path, this.#settings))) return path;
        seen += 1;
      }
      if (seen > MOST_ENTRIES_SEARCHED) break;
    }
    return undefined;
  }
}

function entriesOf(folder: string): Dirent[] {
  try {
    return readdirSync(folder, { withFileTypes: true });
  } catch {
    // A file, or a folder that the command cannot read either.
    return [];
  }
}
