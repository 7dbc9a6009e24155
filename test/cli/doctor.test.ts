import { expect, test } from "vitest";
import { call, chunk, DONE, httpError, say, stream } from "../support/provider.ts";
import { API_KEY, createWorld, type World } from "../support/world.ts";

const reads = call("Read", { file_path: "notes/door.txt" });
const answer = (usage: object) =>
  stream(chunk({ content: "It is " }), chunk({ content: "marigold." }, "stop"), { usage }, DONE);
const cached = answer({ prompt_tokens: 1500, completion_tokens: 5, prompt_tokens_details: { cached_tokens: 1400 } });

async function examine(world: World) {
  const { code, stdout } = await world.cli(["doctor", "--json"]);
  const faults = JSON.parse(stdout).filter(({ status }) => status !== "ok");
  return { code, ...Object.fromEntries(faults.map(({ check, status, text }) => [check, `${status}: ${text}`])) };
}

test("a sound setup passes every check", async () => {
  const world = await createWorld();
  world.play([reads, cached]);
  const { code, stdout } = await world.cli(["doctor"]);
  const checks = [
    "config",
    "ripgrep",
    "git",
    "sandbox",
    "profile",
    "model",
    "window",
    "streaming",
    "tool calls",
    "tool results",
    "cache",
  ];
  expect(stdout.trimEnd().split("\n")).toEqual(checks.map((check) => expect.stringMatching(`^ok +${check} `)));
  expect([code, world.provider.faults]).toEqual([0, []]);
});

test("a window larger than the server's fails, and says how to raise it", async () => {
  const world = await createWorld();
  world.provider.pages["/props"] = { default_generation_settings: { n_ctx: 4096 } };
  world.play([reads, cached]);
  expect(await examine(world)).toEqual({ code: 1, window: expect.stringMatching(/^fail.*only 4096.*llama-server -c/) });
});

test("a model that calls no tool, on a server that neither streams nor caches, gets a remedy for each", async () => {
  const world = await createWorld();
  world.play([say("No."), say("No.")]);
  expect(await examine(world)).toEqual({
    code: 1,
    streaming: expect.stringMatching(/^warn.*proxy/),
    "tool calls": expect.stringMatching(/^fail.*--jinja/),
    "tool results": expect.stringMatching(/^warn.*template/),
    cache: expect.stringMatching(/^warn.*prompt caching/),
  });
});

test("a server that counts far too few tokens is suspected of dropping text", async () => {
  const world = await createWorld();
  world.play([reads, answer({ prompt_tokens: 100 })]);
  expect(await examine(world)).toEqual({ code: 0, cache: expect.stringMatching(/dropping text/) });
});

test("a wrong model name is answered with the server's own", async () => {
  const world = await createWorld();
  world.configure({ model: "scriptd" });
  world.play([httpError(404, { error: `model 'scriptd' not found for ${API_KEY}` })]);
  const report = await examine(world);
  expect(report).toEqual({ code: 1, model: expect.stringMatching(/no model "scriptd".*It lists: scripted\./) });
  expect(report.model).not.toContain(API_KEY);
});

test("a missing model file and a missing ripgrep are named", async () => {
  const world = await createWorld();
  world.files({
    [`${world.state}/config.toml`]:
      'sandbox = "off"\ntools.ripgrep_path = "/no/rg"\nprofiles.a.model = "/no/coder.gguf"',
  });
  expect(await examine(world)).toEqual({
    code: 1,
    ripgrep: expect.stringMatching(/^fail.*\/no\/rg/),
    model: expect.stringMatching(/^fail.*\/no\/coder\.gguf/),
  });
});

test("a bad config exits 2 and names the key, and no model at all says how to get one", async () => {
  const world = await createWorld();
  world.configure({ colour: "red" });
  expect(await examine(world)).toEqual({ code: 2, config: expect.stringContaining("colour") });
  world.files({ [`${world.state}/config.toml`]: 'sandbox = "off"' });
  expect(await examine(world)).toEqual({ code: 1, profile: expect.stringContaining("--model") });
});

test("instructions that are cut, a hopeless skill and an MCP server that does not start each get a warning", async () => {
  const world = await createWorld();
  world.configure({ context_tokens: 8192 });
  world.files({
    "AGENTS.md": "Be brief.\n".repeat(2000),
    ".agents/skills/ship/SKILL.md": "No front matter.",
    [`${world.state}/mcp.json`]: JSON.stringify({ mcpServers: { ghost: { command: "/no/such/server" } } }),
  });
  world.play([reads, cached]);
  expect(await examine(world)).toEqual({
    code: 0,
    instructions: expect.stringMatching(/^warn.*AGENTS\.md was cut/),
    skills: expect.stringMatching(/^warn.*ship\/SKILL\.md is skipped/),
    MCP: expect.stringMatching(/^warn.*"ghost" did not start/),
  });
});
