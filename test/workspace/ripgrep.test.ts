import { mkdirSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { BadPattern, listFiles, ripgrep } from "../../src/workspace/ripgrep.ts";
import { testSettings, writeFiles } from "../support/settings.ts";

test("listings hold hidden files, but nothing ignored, secret or git's own", async () => {
  const settings = testSettings();
  const names = ["b.js", "a b/é.js", ".github/ci.yml", ".env", ".env.example", "k/id_rsa", "out/x.js", "sub/.git/HEAD"];
  writeFiles(settings.workspace, { ...Object.fromEntries(names.map((name) => [name, "x"])), ".gitignore": "out/\n" });
  expect(await listFiles(settings)).toEqual([".env.example", ".github/ci.yml", ".gitignore", "a b/é.js", "b.js"]);
});

test("an ignore file above a repository hides nothing inside it", async () => {
  const settings = testSettings();
  writeFiles(settings.workspace, { "../.gitignore": "*\n", ".git/HEAD": "", "a.js": "x" });
  expect(await listFiles(settings)).toEqual(["a.js"]);
});

test("a search reaches no secret through a link, an odd name or a home inside the workspace", async () => {
  const base = testSettings();
  const settings = { ...base, home: join(base.workspace, "state") };
  writeFiles(settings.workspace, { ".env": "key", "state/config.toml": "key", ".ssh/a\nb": "key", "-": "key" });
  symlinkSync(".env", join(settings.workspace, "innocent.txt"));
  expect((await ripgrep(settings, ["--regexp=key"])).items).toEqual([{ path: "-", rest: "key" }]);
  expect((await ripgrep(settings, ["--regexp=key"], { paths: ["-"] })).items).toHaveLength(1);
});

test("a search stopped for its size gives the same rows each time", async () => {
  const settings = testSettings();
  settings.tools.grepMaxBytes = 25;
  writeFiles(settings.workspace, Object.fromEntries([..."abcdefghij"].map((name) => [`${name}.txt`, "hit\n"])));
  const { items, stopped } = await ripgrep(settings, ["--regexp=hit"]);
  expect([items.map((row) => row.path), stopped]).toEqual([["a.txt", "b.txt", "c.txt"], "size"]);
});

test("a bad pattern, a missing ripgrep and a cancel are told apart", async () => {
  const settings = testSettings();
  mkdirSync(join(settings.workspace, "empty"));
  expect(await listFiles(settings, { paths: ["empty"] })).toEqual([]);
  await expect(ripgrep(settings, ["--regexp=("])).rejects.toBeInstanceOf(BadPattern);
  await expect(listFiles(settings, { signal: AbortSignal.abort(new Error("Esc")) })).rejects.toThrow("Esc");
  settings.tools.ripgrepPath = join(settings.home, "rg");
  await expect(listFiles(settings)).rejects.toThrow(/Cannot run ripgrep/);
});
