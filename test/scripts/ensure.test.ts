import { spawnSync } from "node:child_process";
import { chmodSync, cpSync, existsSync, readFileSync, rmSync, symlinkSync, utimesSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { scratch, writeFiles } from "../support/settings.ts";

const lockOf = (version: string) =>
  JSON.stringify({ packages: { "": {}, "node_modules/better-sqlite3": { version } } });

/** A clone with the real scripts, whose npm and build only note that they ran. */
function clone() {
  const root = scratch();
  cpSync("scripts", join(root, "scripts"), { recursive: true });
  writeFiles(root, {
    "package.json": '{"type":"module"}',
    "package-lock.json": lockOf("1"),
    "src/main.ts": "",
    "scripts/build.mjs": `import * as fs from "node:fs";
      fs.appendFileSync("log", "build\\n");
      fs.mkdirSync("dist", { recursive: true });
      fs.writeFileSync("dist/turnstile.js", "console.log(process.cwd(), process.argv[2], process.env.npm_config_prefix)");`,
    "bin/npm": `#!/bin/sh
      echo "npm $1" | tee -a log
      mkdir -p node_modules/better-sqlite3
      echo "module.exports = () => {}" > node_modules/better-sqlite3/index.js
      cp package-lock.json node_modules/.package-lock.json`,
  });
  chmodSync(join(root, "bin/npm"), 0o755);
  const env = { PATH: `${join(root, "bin")}:${process.env.PATH}` };

  /** The steps that ensure.mjs took. */
  function ensure() {
    const log = join(root, "log");
    rmSync(log, { force: true });
    expect(spawnSync(process.execPath, ["scripts/ensure.mjs"], { cwd: root, env, encoding: "utf8" })).toMatchObject({
      status: 0,
      stdout: "",
    });
    return existsSync(log) ? readFileSync(log, "utf8").trim().split("\n") : [];
  }
  return { root, env, ensure };
}

test("a fresh clone installs and builds once, and afterwards only what is stale", () => {
  const { root, ensure } = clone();
  expect(ensure()).toEqual(["npm ci", "build"]);
  expect(ensure()).toEqual([]);
  utimesSync(join(root, "dist/turnstile.js"), 0, 0);
  expect(ensure()).toEqual(["build"]);
  writeFiles(root, { "node_modules/better-sqlite3/index.js": 'throw new Error("built for another Node")' });
  expect(ensure()).toEqual(["npm ci"]);
  writeFiles(root, { "package-lock.json": lockOf("2") });
  expect(ensure()).toContain("npm ci");
});

test("a linked node_modules is never installed into", () => {
  const { root, ensure } = clone();
  symlinkSync(scratch(), join(root, "node_modules"));
  expect(ensure()).toEqual(["build"]);
});

test("npm start runs the command in the user's own folder, without npm's variables", () => {
  const { root, env, ensure } = clone();
  ensure();
  const mine = scratch();
  const options = { cwd: root, env: { ...env, INIT_CWD: mine, npm_config_prefix: root }, encoding: "utf8" } as const;
  expect(spawnSync(process.execPath, ["scripts/start.mjs", "run"], options).stdout).toBe(`${mine} run undefined\n`);
});
