// What the agent itself costs, against one scripted server on loopback: Turnstile, a bare Node client, pi and Codex.
// Usage: node bench/overhead.mjs [--no-peers]. The peers run only where bubblewrap can cut off all but loopback.
import assert from "node:assert/strict";
import { execFileSync, spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { say, startProvider } from "../test/support/provider.mjs";
import { COMMAND, median, scratch } from "./apparatus.mjs";
import { bare, codex, installPeers, pi, put, turnstile } from "./overhead/agents.mjs";

const ISOLATE = ["--dev-bind", "/", "/", "--unshare-net", "--die-with-parent"];
const isIsolated = process.argv.includes("--isolated");
if (!isIsolated && !process.argv.includes("--no-peers")) {
  if (spawnSync("bwrap", [...ISOLATE, "true"]).status === 0) {
    installPeers();
    const again = [...ISOLATE, process.execPath, process.argv[1], "--isolated"];
    process.exit(spawnSync("bwrap", again, { stdio: "inherit" }).status ?? 1);
  }
  console.log("The peers are left out, because bubblewrap does not work here.");
}

const [STARTS, RUNS, ROUNDS, LONG, FILES] = [11, 5, 200, 5000, 500];
const root = scratch();
const [workspace, home] = [join(root, "workspace"), join(root, "home")];
for (let file = 0; file < FILES; file += 1) {
  const lines = Array.from(
    { length: 20 },
    (_, line) => `row ${line} of part ${file} holds the figure ${file * line}\n`,
  );
  put(join(workspace, `part/${file}.txt`), lines.join(""));
}
execFileSync("git", ["init", "-q"], { cwd: workspace });
const provider = await startProvider();
provider.lenient = true;
const place = { url: provider.url, home };

const rounded = (value) => Number(value.toPrecision(3));

function peakMemoryOf(pid) {
  try {
    return Number(/VmHWM:\s+(\d+)/.exec(readFileSync(`/proc/${pid}/status`, "utf8"))[1]) / 1024;
  } catch {
    return Number.NaN;
  }
}

/** One turn of `rounds` reads. A round is the time from the end of one reply to the next request. */
async function turn({ name, command: [program, ...args], read }, rounds) {
  let memory;
  provider.play((request, round) => {
    if (round > 0)
      assert(request.fresh.includes(`row 19 of part ${(round - 1) % FILES} `), `${name} did not read the file`);
    if (round > 0)
      for (const heavy of ["body", "turns", "text", "fresh"]) provider.requests[round - 1][heavy] = undefined;
    if (round < rounds) return read(`part/${round % FILES}.txt`);
    memory = peakMemoryOf(child.pid);
    return say("Done.");
  });
  const began = performance.now();
  const child = spawn(program, args, { cwd: workspace, env: { PATH: process.env.PATH, HOME: home }, stdio: "ignore" });
  const [code] = await once(child, "exit");
  const { requests, faults } = provider;
  assert(
    code === 0 && requests.length === rounds + 1,
    `${name} exited ${code} after ${requests.length} requests. ${faults}`,
  );
  const gaps = requests.slice(1).map(({ at }, index) => at - requests[index].answeredAt);
  return { start: requests[0].at - began, tokens: requests[0].tokens, gaps, memory };
}

/** The median of a figure for each agent, taken in turns so that all meet the same machine. */
async function inTurns(agents, times, rounds, figureOf) {
  const figures = agents.map(() => []);
  for (let time = 0; time < times; time += 1) {
    for (const [at, agent] of agents.entries()) figures[at].push(figureOf(await turn(agent, rounds)));
  }
  return figures.map(median);
}

const agents = [bare, turnstile, ...(isIsolated ? [pi, codex] : [])].map((make) => make(place));
const tokens = await inTurns(agents, 1, 0, (each) => each.tokens);
const starts = await inTurns(agents, STARTS, 0, ({ start }) => start);
const rounds = await inTurns(agents, RUNS, ROUNDS, ({ gaps }) => median(gaps));
const rows = agents.map(({ name }, at) => [
  name,
  {
    "first request, tokens": tokens[at],
    "start, ms": rounded(starts[at]),
    "start, × bare": rounded(starts[at] / starts[0]),
    "round, ms": rounded(rounds[at]),
    "round, × bare": rounded(rounds[at] / rounds[0]),
  },
]);
console.table(Object.fromEntries(rows));
console.log(`With core tools, Turnstile's first request is ${(await turn(turnstile(place, 8192), 0)).tokens} tokens.`);

const long = await turn(turnstile(place, 32_000), LONG);
// The same session is resumed each time: a fresh start beside it would otherwise become the latest.
const listing = [COMMAND, "sessions", "--json"];
const [{ id }] = JSON.parse(execFileSync(process.execPath, listing, { cwd: workspace, env: { HOME: home } }));
const [resumed, fresh] = await inTurns(
  [turnstile(place, 32_000, "--session", id), turnstile(place, 32_000)],
  STARTS,
  0,
  ({ start }) => start,
);
console.table({
  [`after ${LONG} rounds`]: {
    "a round, × an early one": rounded(median(long.gaps.slice(-1000)) / median(long.gaps.slice(200, 1200))),
    "a resume, × a fresh start": rounded(resumed / fresh),
    "peak memory, MiB": rounded(long.memory),
  },
});
provider.close();
