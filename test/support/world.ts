// One test's world: a fresh workspace, home and scripted server, and ways to drive the built command in them.
import { execFileSync, spawn } from "node:child_process";
import { existsSync, mkdirSync, readFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { fileURLToPath } from "node:url";
import { stringify } from "smol-toml";
import { expect, onTestFinished } from "vitest";
import { OUTCOME_EXITS } from "../../src/cli/exit-codes.ts";
import type { Flags, Launch, Outcome, TurnResult } from "../../src/protocol/values.ts";
import { testProvider } from "./provider.ts";
import { scratch, writeFiles } from "./settings.ts";

export const COMMAND = fileURLToPath(new URL("../../dist/turnstile.js", import.meta.url));
export const API_KEY = "test-key-5d1e8b40";
export const STRICT = { gate: "strict", context_tokens: 8192, max_output_tokens: 1024 };
/** Strict with the scout off, so that the model's own calls meet the gates. */
export const STRICT_UNAIDED = { ...STRICT, scout: false };

export interface Ran {
  code: number | null;
  signal: string | null;
  stdout: string;
  stderr: string;
  /** The lines of a turn under --json, and its `result`. */
  events: ({ type: string } & Record<string, unknown>)[];
  result?: TurnResult & { session: string };
}

export interface StartOptions {
  stdin?: string | Uint8Array;
  keepStdin?: boolean;
  env?: Record<string, string | undefined>;
  cwd?: string;
}

export async function until(what: string, condition: () => unknown, ms = 30_000) {
  const deadline = Date.now() + ms;
  while (!(await condition())) {
    if (Date.now() > deadline) throw new Error(`Gave up waiting for ${what}`);
    await sleep(20);
  }
}

export type World = Awaited<ReturnType<typeof createWorld>>;

/** It goes away with the test. `state` is TURNSTILE_HOME, and `home` the user's. */
export async function createWorld() {
  const root = scratch();
  const [workspace, home, state, outside] = ["ws", "home", "state", "outside"].map((name) => join(root, name));
  for (const folder of [workspace, home, state, outside]) mkdirSync(folder, { mode: 0o700 });
  const provider = await testProvider();
  const env: Record<string, string> = {
    PATH: process.env.PATH,
    HOME: home,
    TURNSTILE_HOME: state,
    LANG: "C.UTF-8",
    TERM: "xterm-256color",
    // No test may reach a server that it did not start.
    TURNSTILE_DISCOVER: "",
    HF_ENDPOINT: new URL(provider.url).origin,
  };

  const world = {
    root,
    workspace,
    home,
    state,
    outside,
    env,
    provider,
    play: provider.play,
    get requests() {
      return provider.requests;
    },
    path: (name: string) => resolve(workspace, name),
    exists: (name: string) => existsSync(world.path(name)),
    read: (name: string) => readFileSync(world.path(name), "utf8"),
    /** Names are relative to the workspace, or absolute. */
    files: (files: Record<string, string | Uint8Array>) =>
      writeFiles("/", Object.fromEntries(Object.entries(files).map(([name, content]) => [world.path(name), content]))),
    git: (...args: string[]) =>
      execFileSync("git", ["-c", "user.name=t", "-c", "user.email=t@example.com", ...args], {
        cwd: workspace,
        env,
        encoding: "utf8",
        stdio: "pipe",
      }),
    /** For a host in the test's own process. */
    launch: (flags: Flags = {}): Launch => ({ cwd: workspace, env, flags }),

    /** Writes the user's config: one profile on the scripted server, changed by `profile`, and the keys in `top`. */
    configure(profile: Record<string, unknown> = {}, top: Record<string, unknown> = {}) {
      const usual = { backend: "chat", base_url: provider.url, model: "scripted", api_key: API_KEY };
      const test = { ...usual, context_tokens: 200_000, max_output_tokens: 4096, ...profile };
      const general = { default_profile: "test", sandbox: "off", retry: { attempts: 2, base_ms: 1 }, ...top };
      provider.window = test.context_tokens ?? Number.POSITIVE_INFINITY;
      writeFiles(state, { "config.toml": stringify({ ...general, profiles: { test, ...(top.profiles as object) } }) });
    },

    /** Starts the command. `ran` fills as it runs, and `done` gives it once the command has ended. */
    start(args: string[], { stdin, keepStdin, env: extra, cwd = workspace }: StartOptions = {}) {
      const child = spawn(process.execPath, [COMMAND, ...args], { cwd, env: { ...env, ...extra } });
      onTestFinished(() => void child.kill("SIGKILL"));
      const ran: Ran = { code: null, signal: null, stdout: "", stderr: "", events: [] };
      for (const name of ["stdout", "stderr"] as const) {
        child[name].setEncoding("utf8").on("data", (text) => {
          ran[name] += text;
        });
      }
      child.stdin.on("error", () => {});
      if (!keepStdin) child.stdin.end(stdin);
      const done = new Promise<void>((closed) => child.on("close", () => closed())).then(() => {
        Object.assign(ran, { code: child.exitCode, signal: child.signalCode });
        expect(ran.stderr, "a stack trace reached the user").not.toMatch(/^\s+at .+:\d+:\d+\)?$/m);
        if (args.includes("--json") && ["run", "approve", "reject"].includes(args[0]) && !ran.signal) {
          ran.events = ran.stdout.split("\n").flatMap((line) => (line ? [JSON.parse(line)] : []));
          ran.result = ran.events.findLast(({ type }) => type === "result") as unknown as Ran["result"];
        }
        return ran;
      });
      return { child, ran, done };
    },

    cli: (args: string[], options?: StartOptions) => world.start(args, options).done,
    run: (prompt: string, ...flags: string[]) => world.cli(["run", "--json", ...flags, prompt]),
    /** Runs one turn and asserts its outcome. */
    turn: async (outcome: Outcome, prompt: string, ...flags: string[]) =>
      world.ended(outcome, await world.run(prompt, ...flags)),

    ended(outcome: Outcome, ran: Ran) {
      expect(provider.faults, "the server refused a request").toEqual([]);
      expect(ran.result?.outcome, ran.result?.text ?? ran.stderr).toBe(outcome);
      expect(ran.code).toBe(OUTCOME_EXITS[outcome]);
      return ran as Required<Ran>;
    },
  };
  world.git("init", "-q");
  world.configure();
  return world;
}
