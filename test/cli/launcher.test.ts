import { execFile } from "node:child_process";
import { cpSync, readdirSync, realpathSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { promisify } from "node:util";
import { expect, test } from "vitest";
import { say } from "../support/provider.ts";
import { createWorld } from "../support/world.ts";

test("a command's code cache is written by its own work, never by help or another command", async () => {
  const t = await createWorld();
  const dist = join(t.outside, "dist");
  for (const name of ["dist/turnstile.js", "dist/program.cjs", "package.json"]) cpSync(name, join(t.outside, name));
  symlinkSync(realpathSync("node_modules"), join(t.outside, "node_modules"));
  async function cachesAfter(...args: string[]) {
    await promisify(execFile)(process.execPath, [join(dist, "turnstile.js"), ...args], {
      cwd: t.workspace,
      env: t.env,
    });
    return readdirSync(dist).flatMap((name) => /-(\w+)\.cache$/.exec(name)?.[1] ?? []);
  }

  expect(await cachesAfter("run", "--help")).toEqual([]);
  expect(await cachesAfter("--version")).toEqual([]);
  expect(await cachesAfter("chart")).toEqual(["chart"]);
  t.play([say("Hello.")]);
  expect(await cachesAfter("run", "Say hello.")).toEqual(["chart", "run"]);
});
