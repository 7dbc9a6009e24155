/** Walks a script without running it, to find every program that it may run and every file that it names. */
import { accessSync, constants } from "node:fs";
import type { Parser } from "web-tree-sitter";
import type { PathFact } from "../../../domain/files.ts";
import type { Settings } from "../../../domain/settings.ts";
import type { CommandPart, ParsedCommand, Word } from "../../../domain/shell.ts";
import { destroys, runsDownload } from "../../../rules/commands/destructive.ts";
import { type Listing, listingOf } from "../../../rules/commands/listings.ts";
import { layersOf } from "../../../rules/commands/matching.ts";
import { operandsOf } from "../../../rules/commands/operands.ts";
import { programName } from "../../../rules/commands/options.ts";
import { isHarmlessVariable, isReadOnly } from "../../../rules/commands/readers.ts";
import { type Feed, unwrap } from "../../../rules/commands/wrappers.ts";
import { parserFor } from "../../../workspace/parsers.ts";
import { realPath } from "../../../workspace/paths.ts";
import { expand, expandWhole, type Surroundings } from "./expansion.ts";
import { isStream, NamedPaths, sampleOf } from "./named-paths.ts";
import type { SimpleCommand, Step } from "./script.ts";
import { parseScript } from "./statements.ts";
import { isSpecial, Variables } from "./variables.ts";

export interface Findings {
  command: ParsedCommand;
  reads: PathFact[];
  writes: PathFact[];
  readOnly: boolean;
}

/** The folders that the shell may be in after a step, if it succeeded and if it failed. */
interface Exits {
  ok: string[];
  failed: string[];
}

/** One program's words, and the wrappers that led to it. */
interface Call {
  words: Word[];
  folder: string;
  spellings: Word[][];
  layers: Word[][];
  /** No wrapper so far has an effect of its own. */
  harmless: boolean;
  /** It is one of several readings of a launcher's words: it can be denied or destructive, but need not be allowed. */
  guessed: boolean;
  swept: string[];
  input?: Word;
  upstream?: SimpleCommand;
}

const MOST_STEPS = 5000;
const MOST_FOLDERS = 16;
const MOST_LAYERS = 100;
const MOST_UNROLLED = 200;
const FINDS_FILES = /^(PWD|GLOBIGNORE|CDPATH)(=|$)/;

const union = (...lists: string[][]): string[] => [...new Set(lists.flat())];
const staying = (folders: string[]): Exits => ({ ok: folders, failed: folders });
const either = ({ ok, failed }: Exits): string[] => union(ok, failed);

export async function surveyCommand(text: string, folder: string, settings: Settings): Promise<Findings> {
  return new Survey(text, await parserFor("bash"), settings).run(folder);
}

class Survey {
  readonly #command: ParsedCommand;
  readonly #parser: Parser;
  readonly #settings: Settings;
  readonly #paths: NamedPaths;
  readonly #parts = new Map<string, CommandPart>();
  readonly #variables: Variables;
  /** Paths that stand for others too, and so say nothing of what would run if they were taken for code. */
  readonly #samples = new Set<Word>();
  #changesNothing = true;
  #steps = 0;

  constructor(text: string, parser: Parser, settings: Settings) {
    this.#command = { text, parts: [] };
    this.#parser = parser;
    this.#settings = settings;
    this.#paths = new NamedPaths(settings);
    this.#variables = new Variables(settings.childEnv.HOME ?? settings.userHome);
  }

  run(folder: string): Findings {
    const command = this.#command;
    this.#walk(parseScript(command.text, this.#parser), [folder]);
    command.parts = [...this.#parts.values()];
    if (runsDownload(command.parts.flatMap((part) => part.layers))) command.destructive ??= "it runs what it downloads";
    const readOnly = this.#changesNothing && !command.unparsed && !command.untraced;
    return { command, reads: this.#paths.list("reads"), writes: this.#paths.list("writes"), readOnly };
  }

  #walk(step: Step, folders: string[]): Exits {
    if (++this.#steps > MOST_STEPS || folders.length > MOST_FOLDERS) {
      this.#command.unparsed ??= "it is too long to follow";
      return staying(folders);
    }
    switch (step.kind) {
      case "command": {
        const exits = folders.map((folder) => this.#simpleCommand(step, folder));
        return { ok: union(...exits.map(({ ok }) => ok)), failed: union(...exits.map(({ failed }) => failed)) };
      }
      case "sequence":
        return step.steps.reduce((exits, next) => this.#walk(next, either(exits)), staying(folders));
      case "and": {
        const left = this.#walk(step.left, folders);
        const right = this.#perhaps(step.right, left.ok);
        return { ok: right.ok, failed: union(left.failed, right.failed) };
      }
      case "or": {
        const left = this.#walk(step.left, folders);
        const right = this.#perhaps(step.right, left.failed.length > 0 ? left.failed : left.ok);
        return { ok: union(left.ok, right.ok), failed: right.failed };
      }
      case "subshell":
        this.#variables.inSubshell(() => this.#walk(step.step, folders));
        return staying(folders);
      case "branches": {
        const pass = (from: string[]): string[] =>
          step.steps.reduce((reached, next) => union(reached, either(this.#perhaps(next, reached))), from);
        const once = pass(folders);
        // The second pass sees what the first one assigned.
        const twice = step.repeats ? pass(once) : once;
        if (twice.length > once.length) this.#command.untraced ??= "it changes folder in a loop";
        return staying(twice);
      }
      case "for":
        return staying(union(...folders.map((folder) => this.#loop(step, folder))));
      case "function":
        this.#command.untraced ??= "it defines a function";
        this.#variables.giveUp();
        return staying(union(folders, either(this.#walk(step.body, folders))));
      case "evaluation":
        this.#variables.forgetAll();
        this.#addPart({ spellings: [[null]], layers: [], readOnly: false });
        return staying(folders);
      case "unparsed":
        this.#command.unparsed ??= step.reason;
        return staying(folders);
    }
  }

  #perhaps(step: Step, folders: string[]): Exits {
    return this.#variables.inDoubt(() => this.#walk(step, folders));
  }

  #loop({ name, values, body }: Extract<Step, { kind: "for" }>, folder: string): string[] {
    const words = values.flatMap((value) => expand(value, this.#around(folder)).words);
    const unrolled = words.length <= MOST_UNROLLED && !words.includes(null);
    let reached = [folder];
    for (const word of unrolled ? words : [null]) {
      this.#assign(name, word);
      if (word !== null) this.#variables.bind(name, word);
      reached = this.#walk({ kind: "branches", steps: [body], repeats: !unrolled }, reached).ok;
    }
    this.#variables.forget(name);
    return reached;
  }

  #around(folder: string): Surroundings {
    return {
      folder,
      variable: (name) => this.#variables.valueOf(name, folder),
      printed: (command) => this.#printed(command, folder),
    };
  }

  #printed(command: SimpleCommand | undefined, folder: string): Word[] {
    if (command === undefined || command.assignments.length > 0) return [null];
    const words = command.words.flatMap((phrase) => expand(phrase, this.#around(folder)).words);
    return this.#sample(listingOf(words), folder);
  }

  #sample(listing: Listing | undefined, folder: string): Word[] {
    const paths = sampleOf(listing, folder);
    for (const path of paths) if (path !== null) this.#samples.add(path);
    return paths;
  }

  /** A variable that the shell or a child reads may change what later commands do. */
  #assign(name: string, value: Word): void {
    this.#variables.assign(name, value);
    if (FINDS_FILES.test(name)) this.#command.untraced ??= `it sets ${name}`;
    if (isSpecial(name) || (name in this.#settings.childEnv && !isHarmlessVariable(name))) {
      this.#addPart({ spellings: [[value === null ? null : `${name}=${value}`]], layers: [], readOnly: false });
    }
  }

  #simpleCommand(command: SimpleCommand, folder: string): Exits {
    const around = this.#around(folder);
    for (const { direction, target } of command.redirects) {
      for (const path of expand(target, around).words) this.#redirect(direction, path, folder);
    }
    if (command.words.length === 0) {
      for (const { name, value } of command.assignments) this.#assign(name, expandWhole(value, around));
      return staying([folder]);
    }
    const expansions = command.words.map((phrase) => expand(phrase, around));
    const words = expansions.flatMap((expansion) => expansion.words);
    const input = command.input && expandWhole(command.input, around);
    const assigned = command.assignments.map(({ name, value }) => ({ name, value: expandWhole(value, around) }));
    const guesses = assigned.flatMap(({ name, value }) => (name === "PATH" ? [] : (value ?? [])));
    this.#paths.addOperands("reads", { files: [], guesses }, folder);
    for (const { name } of assigned) this.#variables.forget(name);

    const written = [...assigned.map(({ name, value }) => (value === null ? null : `${name}=${value}`)), ...words];
    const harmless = assigned.every(({ name }) => isHarmlessVariable(name) || (name === "IFS" && words[0] === "read"));
    const swept = expansions.flatMap((expansion) => expansion.swept);
    const spellings = assigned.length > 0 && harmless ? [written, words] : [written];
    const { upstream } = command;
    const exits = this.#call({
      words,
      folder,
      spellings,
      layers: [],
      harmless,
      guessed: false,
      swept,
      input,
      upstream,
    });
    return command.redirects.length > 0 ? { ...exits, failed: union(exits.failed, [folder]) } : exits;
  }

  #redirect(direction: "in" | "out", path: Word, folder: string): void {
    if (path === null) this.#command.untraced ??= "the file of a redirect is computed";
    else if (path === "-" || !isStream(path)) {
      this.#paths.add(direction === "in" ? "reads" : "writes", path === "-" ? "./-" : path, folder);
      if (direction === "in") return;
      this.#command.redirects = true;
      this.#changesNothing = false;
    }
  }

  #call(outer: Call): Exits {
    const { words, folder, guessed } = outer;
    const call = { ...outer, layers: [...outer.layers, ...layersOf(words)] };
    const isVital = (path: string): boolean => [path, ...call.swept].some((each) => this.#paths.isVital(each, folder));
    const destructive = destroys(words, isVital);
    if (destructive) this.#command.destructive ??= destructive;

    const feed: Feed = {
      input: call.input,
      piped: () => this.#printed(call.upstream, folder),
      sample: (listing) => this.#sample(listing, folder),
    };
    const wrapping = ++this.#steps > MOST_STEPS || call.layers.length > MOST_LAYERS ? undefined : unwrap(words, feed);
    const code = wrapping?.kind === "script" ? wrapping.script.split(/\s/) : words.slice(0, 1);
    if (code.some((word) => this.#samples.has(word))) this.#command.unparsed ??= "it runs what a search finds";
    switch (wrapping?.kind) {
      case undefined:
      case "unclear":
        this.#command.unparsed ??= wrapping?.reason ?? "it is too long to follow";
        this.#addCall(call, false);
        return staying([folder]);
      case "prefix": {
        const harmless = call.harmless && wrapping.harmless;
        const spellings = harmless ? [...call.spellings, wrapping.inner] : call.spellings;
        this.#paths.addOperands("reads", operandsOf("", wrapping.own), folder);
        if (wrapping.own.some((word) => word?.includes("HOME"))) this.#variables.forget("HOME");
        // `command cd` moves this shell, and `env cd` does not.
        return staying(union([folder], either(this.#call({ ...call, words: wrapping.inner, spellings, harmless }))));
      }
      case "script": {
        this.#addCall(call, wrapping.harmless);
        const script = parseScript(wrapping.script, this.#parser);
        if (words[0] === "trap" && wrapping.script !== "") this.#variables.giveUp();
        if (wrapping.inline) return staying(union([folder], either(this.#perhaps(script, [folder]))));
        this.#variables.inNewShell(() => this.#walk(script, [folder]));
        return staying([folder]);
      }
      case "besides":
        for (const inner of wrapping.commands) {
          const alone = { words: inner, spellings: [inner], layers: [], harmless: true };
          this.#call({ ...call, ...alone, guessed: guessed || wrapping.guessed });
        }
        return this.#program(call);
      case "none":
        return this.#program(call);
    }
  }

  #program(call: Call): Exits {
    const { words, folder } = call;
    const [program, ...args] = words;
    const name = programName(program ?? "");
    const readOnly = isReadOnly(words);
    const certain = this.#changesNothing;
    this.#addCall(call, readOnly);
    this.#variables.afterBuiltin(words);
    if (name === "shopt" || (name === "export" && args.some((word) => FINDS_FILES.test(word ?? "")))) {
      this.#command.untraced ??= "it changes how the shell finds files";
    }
    if (program === "cd" || program === "pushd" || program === "popd") return this.#changeFolder(call, certain);

    const operands = operandsOf(name, args);
    if (operands.files.includes(null)) this.#command.untraced ??= `the files given to ${name} are computed`;
    const isWhole = (word: Word): boolean =>
      word !== null && this.#samples.has(word) && this.#paths.isVital(word, folder);
    if (!readOnly && name !== "find" && args.some(isWhole)) {
      this.#command.destructive ??= `${name} would act on all of the workspace`;
    }
    this.#paths.add("reads", ".", folder);
    if (!call.guessed) this.#paths.addOperands(readOnly ? "reads" : "writes", operands, folder);
    return staying([folder]);
  }

  /** With `certain`, nothing so far can have changed the disk, so a folder that can be entered now will be. */
  #changeFolder({ words: [program, ...args], folder }: Call, certain: boolean): Exits {
    const operands = args.filter((word) => word !== "--" && word !== "-P");
    const [written = this.#around(folder).variable("HOME") ?? null] = operands;
    if (
      written === null ||
      operands.length > 1 ||
      /^[-+]/.test(written) ||
      (program !== "cd" && operands.length === 0)
    ) {
      this.#command.untraced ??= `where ${program} leads is not known`;
      return staying([folder]);
    }
    const target = realPath(written.startsWith("/") ? written : `${folder}/${written}`);
    this.#paths.add("reads", target, folder);
    return { ok: [target], failed: certain && canEnter(target) ? [] : [folder] };
  }

  #addCall({ spellings, layers, harmless, guessed }: Call, readOnly: boolean): void {
    this.#addPart({ spellings, layers, readOnly: guessed || (readOnly && harmless) });
  }

  #addPart(part: CommandPart): void {
    this.#parts.set(JSON.stringify(part), part);
    if (!part.readOnly) this.#changesNothing = false;
  }
}

function canEnter(folder: string): boolean {
  try {
    accessSync(`${folder}/.`, constants.X_OK);
    return true;
  } catch {
    return false;
  }
}
