import { join } from "node:path";
import { expect, test } from "vitest";
import { specOf } from "../../../src/host/tool-spec.ts";
import { call as reply, say } from "../../support/provider.ts";
import { createWorld, STRICT } from "../../support/world.ts";
import { mcpFiles, scripted, started, tool } from "./servers.ts";

const WINDOW = 8192;
const VERBS = ["create", "list", "delete", "update", "merge"];
const NOUNS = ["issue", "branch", "invoice", "walrus", "label", "release", "comment", "secret"];

/** Forty tools for each area. */
function catalog(...areas: string[]) {
  const inputSchema = { type: "object", properties: { id: { type: "string", description: "Which one. ".repeat(12) } } };
  const names = areas.flatMap((area) => VERBS.flatMap((verb) => NOUNS.map((noun) => `${verb}_${area}_${noun}`)));
  return scripted({ tools: names.map((name) => tool(name, { description: `Does ${name}.`, inputSchema })) });
}
const TWO_HUNDRED = { hub: catalog("team", "user", "project", "public"), shop: catalog("store") };
const tokensOf = (tools) =>
  JSON.stringify(tools.map((each) => ({ type: "function", function: specOf(each, "core") }))).length / 4;

test("schemas that fit in a tenth of the window are offered whole", async () => {
  expect((await started(TWO_HUNDRED, { window: 400_000 })).names()).toHaveLength(200);
});

test("past that, every tool is listed by name behind the loader", async () => {
  const [loader, ...others] = (await started({ shop: catalog("store") }, { window: WINDOW })).offered();
  expect(others).toEqual([]);
  expect(loader.description.match(/\w+_store_\w+/g)).toHaveLength(40);
});

test("200 tools take at most a tenth of an 8k window, and one left out of the list is found by words", async () => {
  const { offered, names, call } = await started(TWO_HUNDRED, { window: WINDOW });
  expect(tokensOf(offered())).toBeLessThanOrEqual(WINDOW / 10);
  expect(offered()[0].description).toMatch(/mcp__hub__\*: .*to search.*mcp__shop__\*/s);
  await call("LoadTools", { query: "merging a team's branches" });
  expect(names()).toContain("mcp__hub__merge_team_branch");
  expect((await call("LoadTools", { query: "zebra" })).ok).toBe(false);
});

test("loading every tool in turn never takes more than another tenth, and the newest is always there", async () => {
  const { offered, names, call } = await started({ shop: catalog("store") }, { window: WINDOW });
  for (const name of offered()[0].description.match(/\w+_store_\w+/g)) {
    await call("LoadTools", { query: name });
    expect(names().at(-1)).toBe(`mcp__shop__${name}`);
    expect(tokensOf(offered().slice(1))).toBeLessThanOrEqual(WINDOW / 10);
  }
});

test("loading a tool that is already loaded leaves the list as it was", async () => {
  const { offered, call } = await started({ shop: catalog("store") }, { window: WINDOW });
  await call("LoadTools", { query: "mcp__shop__list_store_issue, list_store_label" });
  const before = offered();
  await call("LoadTools", { query: "list_store_issue" });
  expect(before).toHaveLength(3);
  for (const [at, each] of offered().entries()) expect(each).toBe(before[at]);
});

test("one huge schema is told in less detail, and keeps its parameters", async () => {
  const properties = Object.fromEntries(
    NOUNS.map((noun) => [noun, { type: "string", description: "word ".repeat(900) }]),
  );
  const huge = tool("huge", { description: "long ".repeat(5000), inputSchema: { properties, required: ["issue"] } });
  const { offered, call } = await started({ s: scripted({ tools: [huge] }) }, { window: WINDOW });
  await call("LoadTools", { query: "huge" });
  expect(Object.keys(offered()[1].parameters.properties)).toEqual(NOUNS);
  expect(tokensOf(offered())).toBeLessThanOrEqual(WINDOW / 10);
});

test("a tool that fails when it is called without being loaded is loaded", async () => {
  const { names, call } = await started({ shop: catalog("store") }, { window: WINDOW });
  await call("mcp__shop__list_store_issue");
  await call("mcp__shop__list_store_label", { result: { isError: true } });
  expect(names()).toEqual(["LoadTools", "mcp__shop__list_store_label"]);
});

test("under core tools a model loads a tool and calls it, and it is still loaded after a restart", async () => {
  const t = await createWorld();
  t.configure(STRICT);
  t.files({ [join(t.state, "mcp.json")]: mcpFiles(TWO_HUNDRED)[0].text });
  t.play([
    reply("LoadTools", { query: "list_user_walrus" }),
    reply("mcp__hub__list_user_walrus", { id: "7" }),
    say("Done."),
  ]);
  await t.turn("answered", "Carry on.", "--yolo");
  const last = t.requests.at(-1);
  expect(last.fresh).toContain('ran list_user_walrus with {"id":"7"}');
  t.play([say("Here.")]);
  await t.turn("answered", "Carry on.", "--continue");
  expect(t.requests[0].body.tools).toEqual(last.body.tools);
});

test("a model may call a tool straight from the list of names, and the request stays as it was", async () => {
  const t = await createWorld();
  t.configure(STRICT);
  t.files({ [join(t.state, "mcp.json")]: mcpFiles(TWO_HUNDRED)[0].text });
  t.play([reply("mcp__shop__list_store_label", {}), say("Done.")]);
  await t.turn("answered", "Carry on.", "--yolo");
  const [first, second] = t.requests;
  expect(first.tools.filter((name) => name.startsWith("mcp__"))).toEqual([]);
  expect(second.fresh).toContain("ran list_store_label");
  expect(second.body.tools).toEqual(first.body.tools);
});
