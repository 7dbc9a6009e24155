// Holds the shipped cases to their projects.
import { spawnSync } from "node:child_process";
import { cpSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { loadCases, TEST_FILE, testOf } from "../../src/eval/cases.ts";
import { PARTS } from "../../src/eval/choices.ts";
import { isRightPlace, statesFact, treeOf } from "../../src/eval/judge.ts";
import { scratch } from "../support/settings.ts";

describe.each(PARTS)("the %s cases", (part) => {
  const cases = loadCases(part);

  test("have their own ids, and start with a sample of every kind and project", () => {
    expect(new Set(cases.map(({ id }) => id)).size).toBe(cases.length);
    expect(new Set(cases.slice(0, 12).map(({ kind }) => kind)).size).toBe(3);
    expect(new Set(cases.slice(0, 2).map(({ project }) => project)).size).toBe(2);
  });

  test.each(cases.filter((each) => each.kind === "lookup"))("$id has its fact at its known place", (each) => {
    const [from, to] = each.lines;
    const tree = treeOf(each.project);
    const lines = readFileSync(join(each.project, each.file), "utf8").split("\n");
    expect(to).toBeLessThanOrEqual(tree.get(each.file));
    expect(statesFact(lines.slice(from - 1, to).join("\n"), each.fact)).toBe(true);
    expect(isRightPlace(`It is at ${each.file}:${from}.`, each, tree)).toBe(true);
    expect(isRightPlace(`${each.prompt} In ${each.file}.`, each, tree)).toBe(false);
  });

  test.each(cases.filter((each) => each.kind === "recall"))("$id has its fact in its note alone", (each) => {
    const files = [...treeOf(each.project).keys()].map((path) => readFileSync(join(each.project, path), "utf8"));
    expect(statesFact(each.note, each.fact)).toBe(true);
    expect([each.prompt, ...files].join("\n")).not.toContain(each.fact);
  });

  test.each(cases.filter((each) => each.kind === "edit"))("$id fails its test, and passes it once fixed", (each) => {
    const cwd = scratch();
    cpSync(each.project, cwd, { recursive: true });
    writeFileSync(join(cwd, TEST_FILE), testOf(each));
    const run = () => spawnSync(process.execPath, [TEST_FILE], { cwd, encoding: "utf8" });
    expect(run().stderr).toMatch(/AssertionError|is not a function/);

    const path = join(cwd, each.file);
    writeFileSync(path, readFileSync(path, "utf8").split(each.fix.old).join(each.fix.new));
    expect(run()).toMatchObject({ status: 0, stderr: "" });
  });
});

test("the two parts share no project, and the package ships them", () => {
  const [held, tuning] = PARTS.map((part) => loadCases(part).map(({ id }) => id.split("/")[0]));
  expect(held.filter((name) => tuning.includes(name))).toEqual([]);
  expect(JSON.parse(readFileSync("package.json", "utf8")).files).toContain("eval");
});
