import { lstatSync, rmSync, statSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { loadSettings } from "../../src/config/load.ts";
import { createWorld } from "../support/world.ts";

const TINKER = JSON.stringify({
  default: "gpt.5",
  memory: {},
  profiles: {
    plain: {
      model: "a",
      apiBase: "http://one.test/v1",
      apiKey: "k",
      contextWindowTokens: 8000,
      maxSupportedOutputTokens: 8000,
    },
    "gpt.5": {
      model: "b",
      api: "responses",
      apiBase: "https://two.test/v1",
      apiKey: "tinker-key-0123456",
      contextWindowTokens: 128_000,
      maxSupportedOutputTokens: 8192,
      reasoning: { supportedEfforts: ["low", "high"], defaultEffort: "high" },
      stream: false,
      inputModalities: ["text", "image"],
      toolResultModalities: ["text"],
    },
  },
});

async function unconfigured() {
  const t = await createWorld();
  const config = join(t.state, "config.toml");
  rmSync(config);
  return { t, config, settings: () => loadSettings(t.launch()) };
}

test("init writes a private, commented config that changes nothing, and never overwrites one", async () => {
  const { t, config, settings } = await unconfigured();
  const before = settings();
  expect(await t.cli(["init"])).toMatchObject({ code: 0, stdout: `Wrote ${config}\n` });
  expect(t.read(config)).toContain('# approval = "review"');
  expect(settings()).toEqual(before);
  expect(statSync(config).mode & 0o777).toBe(0o600);
  expect(await t.cli(["init"])).toMatchObject({ code: 2, stderr: expect.stringContaining("already exists") });
});

test("Tinker's models become profiles, and what has no counterpart is named", async () => {
  const { t, settings } = await unconfigured();
  t.files({ "models.json": `\ufeff// Mine.\n${TINKER.replace(/}$/, ",}")}` });
  expect(await t.cli(["init", "--from", "models.json"])).toMatchObject({
    code: 0,
    stderr: expect.stringContaining("memory"),
  });
  expect(settings().profiles[0]).toMatchObject({ backend: "chat", contextTokens: 8000, maxOutputTokens: undefined });
  expect(settings().profile).toMatchObject({
    name: "gpt.5",
    backend: "responses",
    apiKey: "tinker-key-0123456",
    maxOutputTokens: 8192,
    reasoning: { efforts: ["low", "high"], default: "high" },
    stream: false,
    vision: true,
    toolImages: false,
  });
});

test("thunk's config becomes a profile, with its model found from the old file's folder", async () => {
  const { t, settings } = await unconfigured();
  const text =
    '[llm]\nprovider = "llama_cpp"\n[llama_cpp]\nmodel_path = "data/m.gguf"\ngpu_layers = 0\nmax_tokens = 512\n';
  t.files({ "old/config.toml": text });
  expect((await t.cli(["init", "--from", "old/config.toml"])).code).toBe(0);
  expect(settings().profile).toMatchObject({
    backend: "gguf",
    model: t.path("old/data/m.gguf"),
    gpuLayers: 0,
    maxOutputTokens: 512,
  });
});

test("a converted cap that would fill the window is left to scale with it", async () => {
  const { t, settings } = await unconfigured();
  t.files({ "old.toml": '[llama_cpp]\nmodel_path = "m.gguf"\ncontext_tokens = 2048\nmax_tokens = 2048\n' });
  await t.cli(["init", "--from", "old.toml"]);
  expect(settings().profiles[0]).toMatchObject({ contextTokens: 2048, maxOutputTokens: undefined });
});

test("converting adds to a config, keeps its text and its link, and refuses a name that is taken", async () => {
  const { t, config, settings } = await unconfigured();
  const mine = '# Mine.\r\n[profiles.mine]\r\nbackend = "mock" # for now';
  const commands = JSON.stringify({
    version: 1,
    slashCommands: [{ name: "ship", description: "Ship", prompt: 'Say "go".\nPush.' }],
  });
  t.files({ "dotfiles.toml": mine, ".tinker.json": commands, "models.json": TINKER });
  symlinkSync(t.path("dotfiles.toml"), config);
  for (const file of [".tinker.json", "models.json"]) expect((await t.cli(["init", "--from", file])).code).toBe(0);
  const extended = t.read(config);
  expect(extended.startsWith(mine) && lstatSync(config).isSymbolicLink()).toBe(true);
  expect(settings()).toMatchObject({
    profile: { name: "mine" },
    commands: [{ name: "ship", prompt: 'Say "go".\nPush.' }],
  });

  expect(await t.cli(["init", "--from", ".tinker.json"])).toMatchObject({
    code: 2,
    stderr: expect.stringContaining("commands.ship"),
  });
  expect(t.read(config)).toBe(extended);
});

test.each([
  ['{"name":"a package"}', "nothing to convert"],
  ['{"profiles":{"a":{"apiKey": tinker-key}}}', "in.json:1: this is not valid JSON"],
  ['{"profiles":{"a":{"model":"m"}}}', "profiles.a.apiBase is missing"],
])("%s is refused, and nothing is written", async (text, words) => {
  const { t, config } = await unconfigured();
  t.files({ "in.json": text });
  const { code, stderr } = await t.cli(["init", "--from", "in.json"]);
  expect([code, t.exists(config), stderr.includes("tinker-key")]).toEqual([2, false, false]);
  expect(stderr).toContain(words);
});
