import { mkdirSync, symlinkSync } from "node:fs";
import { dirname, join } from "node:path";
import { expect, test } from "vitest";
import { pathFact } from "../../src/workspace/paths.ts";
import { workspaceWith } from "../support/files.ts";

test("a path is judged by where it really leads, even before it exists", () => {
  const { settings, path } = workspaceWith({ "src/a.js": "" });
  const outside = join(dirname(settings.workspace), "workspace-2");
  mkdirSync(outside);
  symlinkSync(outside, path("door"));
  symlinkSync("../workspace-2/not/yet.txt", path("dangling"));
  symlinkSync("loop", path("loop"));
  const place = (written: string, base?: string) => {
    const fact = pathFact(written, settings, base);
    return [fact.path, fact.zone];
  };
  expect(place(path("src/./a.js"))).toEqual(["src/a.js", "workspace"]);
  expect(place("")).toEqual([".", "workspace"]);
  expect(place("../b.js", path("src"))).toEqual(["b.js", "workspace"]);
  expect(place("loop")).toEqual(["loop", "workspace"]);
  expect(place("door/new/a.txt")).toEqual([join(outside, "new/a.txt"), "outside"]);
  expect(place("absent/../door/a.txt")).toEqual([join(outside, "a.txt"), "outside"]);
  expect(place("dangling")).toEqual([join(outside, "not/yet.txt"), "outside"]);
  expect(place("door/../x")).toEqual([join(dirname(outside), "x"), "outside"]);
  expect(place("~/notes")).toEqual([join(settings.userHome, "notes"), "outside"]);
});

test("secret and guarded names are known in any case, and samples are no secret", () => {
  const { settings } = workspaceWith({});
  const secrets = [".env", ".ENV", "app/.env.local", "prod.env", "id_ed25519", "tls/server.KEY", "~/.ssh/config"];
  const plain = [".env.example", ".env.local.sample", "example.env", "id_rsa.pub", "src/env.ts", ".environment.ts"];
  expect([...secrets, ...plain].filter((name) => pathFact(name, settings).secret)).toEqual(secrets);
  const guarded = [".git", ".GIT/hooks/pre-commit", "sub/.git/config", "Turnstile.toml", ".mcp.json"];
  expect([...guarded, ".gitignore", ".github/ci.yml"].filter((name) => pathFact(name, settings).guarded)).toEqual(
    guarded,
  );
});

test("a link hides neither a secret nor a guarded file", () => {
  const { settings, path } = workspaceWith({ ".env": "", "dev.txt": "", "shared.toml": "" });
  symlinkSync(".env", path("notes.txt"));
  symlinkSync("dev.txt", path(".env.local"));
  symlinkSync("shared.toml", path("turnstile.toml"));
  expect(pathFact("notes.txt", settings).secret).toBe(true);
  expect(pathFact(".env.local", settings).secret).toBe(true);
  expect(pathFact("shared.toml", settings).guarded).toBe(true);
});

test("of Turnstile's home only memory and task logs are open, even inside the workspace", () => {
  const { settings: base, path } = workspaceWith({});
  const settings = { ...base, home: path("state") };
  for (const name of [
    "state/memory/notes/a.md",
    "state/projects/p/sessions/s/tasks/task-1.log",
    "~/.agents/skills/a/SKILL.md",
  ]) {
    expect(pathFact(name, settings)).toMatchObject({ zone: "own", secret: false });
  }
  for (const name of ["state/config.toml", "state/memory-2", "state/projects/p/sessions/s/ledger.db"]) {
    expect(pathFact(name, settings)).toMatchObject({ secret: true, guarded: true });
  }
});

test("a path deeper than any system allows is got through, and a link after it is still followed", () => {
  const { settings, path } = workspaceWith({ "src/a.js": "" });
  symlinkSync("src", path("door"));
  const detour = "a/".repeat(200_000) + "../".repeat(200_000);
  expect(pathFact(`${detour}door/a.js`, settings).path).toBe("src/a.js");
});
