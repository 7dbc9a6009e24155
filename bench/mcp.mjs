// What extensions cost: the share of an 8k window that MCP tools take, and start-up with and without them.
// Usage: node bench/mcp.mjs [ROUNDS]
import assert from "node:assert/strict";
import { execFile } from "node:child_process";
import { mkdirSync, mkdtempSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { promisify } from "node:util";
import { build } from "esbuild";
import { call, say, startProvider } from "../test/support/provider.mjs";
import { COMMAND, inRepository, median, scratch } from "./apparatus.mjs";

const WINDOW = 8192;
const ROUNDS = Number(process.argv[2] ?? 15);
const root = scratch();
const provider = await startProvider();

/** Servers of 50 tools each, of about 150 tokens a tool. */
function servers(count) {
  const field = { type: "string", description: "The identifier of the record, as a listing gives it. ".repeat(2) };
  const inputSchema = { type: "object", properties: { id: field, owner: field, note: field } };
  const all = Array.from({ length: count }, (_, at) => ({
    name: `update_record_${at}`,
    description: "Updates one record.",
    inputSchema,
  }));
  const entries = Array.from({ length: Math.ceil(count / 50) }, (_, at) => {
    const args = [
      inRepository("test/tools/mcp/scripted-server.mjs"),
      JSON.stringify({ tools: all.slice(at * 50, at * 50 + 50) }),
    ];
    return [`shop${at}`, { command: process.execPath, args }];
  });
  return Object.fromEntries(entries);
}

/** Gives a function that runs one turn in a home of its own. */
function setUp(mcpServers, window = WINDOW) {
  const home = mkdtempSync(join(root, "home-"));
  const cwd = join(home, "workspace");
  mkdirSync(cwd);
  if (mcpServers) writeFileSync(join(home, "mcp.json"), JSON.stringify({ mcpServers }));
  const env = {
    PATH: process.env.PATH,
    HOME: cwd,
    TURNSTILE_HOME: home,
    TURNSTILE_DISCOVER: "",
    TURNSTILE_BASE_URL: provider.url,
    TURNSTILE_MODEL: "scripted",
    TURNSTILE_CONTEXT_TOKENS: String(window),
  };
  return async (script = [say("Hello.")], command = COMMAND) => {
    provider.play(script);
    const began = performance.now();
    await promisify(execFile)(process.execPath, [command, "run", "--yolo", "Carry on."], { cwd, env });
    return { ms: provider.requests[0].at - began, tools: provider.requests.at(-1).body.tools };
  };
}

const tokensOf = (tools) => {
  const ofMcp = tools.filter((tool) => /^(mcp__|LoadTools)/.test(tool.function.name));
  return Math.ceil(Buffer.byteLength(JSON.stringify(ofMcp)) / 4);
};

async function windowShares() {
  const loads = Array.from({ length: 20 }, (_, at) => call("LoadTools", { query: `update_record_${at}` }));
  const rows = {};
  for (const count of [20, 200, 1000]) {
    const turn = setUp(servers(count));
    const offered = tokensOf((await turn()).tools);
    assert(offered <= WINDOW / 10, `${count} tools take more than a tenth of the window`);
    rows[`${count} tools`] = {
      "every schema": tokensOf((await setUp(servers(count), 10_000_000)()).tools),
      "offered at 8k": offered,
      "% of 8k": Number(((100 * offered) / WINDOW).toFixed(1)),
      "after 20 loads": tokensOf((await turn([...loads, say("Done.")])).tools),
    };
  }
  console.log("Tokens in each request, at four bytes a token");
  console.table(rows);
}

/** The same command with the extensions' toolkits left in or cut out, in dist/ so that it finds the same packages. */
async function bundle(isCut) {
  const empty =
    "const none = () => ({ tools: () => [] }); export { none as mcpToolkit, none as skillsToolkit, none as webToolkit };";
  const cut = (bundler) =>
    bundler.onLoad({ filter: /tools\/(mcp|skills|web)\/toolkit\.ts$/ }, () => ({ contents: empty }));
  const { dependencies, devDependencies } = JSON.parse(readFileSync(inRepository("package.json"), "utf8"));
  const outdir = scratch(inRepository("dist"));
  await build({
    entryPoints: [inRepository("src/cli/main.ts")],
    outdir,
    bundle: true,
    splitting: true,
    format: "esm",
    platform: "node",
    external: Object.keys({ ...dependencies, ...devDependencies }).filter(
      (each) => !["xstate", "zod", "openai"].includes(each),
    ),
    plugins: isCut ? [{ name: "cut", setup: cut }] : [],
  });
  return join(outdir, "main.js");
}

async function startUp() {
  const [without, whole] = [await bundle(true), await bundle(false)];
  const cases = [
    ["built without extensions", setUp(), without],
    ["none configured", setUp(), whole],
    ["one stdio server", setUp(servers(20)), whole],
  ];
  const times = cases.map(() => []);
  for (let round = 0; round < ROUNDS; round++) {
    for (const [at, [, turn, command]] of cases.entries()) times[at].push((await turn(undefined, command)).ms);
  }
  const medians = times.map(median);
  const row = (ms) => ({ ms: Math.round(ms), ratio: Number((ms / medians[0]).toFixed(2)) });
  console.log(`Time to the first request, median of ${ROUNDS}`);
  console.table(Object.fromEntries(cases.map(([name], at) => [name, row(medians[at])])));
}

try {
  await windowShares();
  await startUp();
} finally {
  provider.close();
}
