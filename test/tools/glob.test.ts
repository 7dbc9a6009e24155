import { expect, test } from "vitest";
import { globTool } from "../../src/tools/glob.ts";
import { workspaceWith } from "../support/files.ts";

const NAMES = [
  "top.js",
  "src/a.js",
  "src/a b/é.ts",
  "app/[id]/page.tsx",
  "app/(shop)/a.tsx",
  ".github/ci.yml",
  "out/x.js",
  ".env",
];
const FILES = { ...Object.fromEntries(NAMES.map((name) => [name, ""])), ".gitignore": "out/\n" };

test.each([
  [{ pattern: "*.js" }, "src/a.js\ntop.js"],
  [{ pattern: "./*.js" }, "top.js"],
  [{ pattern: "src/**/*.{js,ts}" }, "src/a b/é.ts\nsrc/a.js"],
  [{ pattern: "a b/*", path: "src" }, "src/a b/é.ts"],
  [{ pattern: "src/*.js", path: "src" }, "src/a.js"],
  [{ pattern: "app/[id]/*" }, "app/[id]/page.tsx"],
  [{ pattern: "app/(shop)/*.(ts|tsx)" }, "app/(shop)/a.tsx"],
  [{ pattern: ".github/" }, ".github/ci.yml"],
  [{ pattern: "../*.js", path: "src" }, "top.js"],
  [{ pattern: "*.js", offset: 1 }, "top.js"],
])("%j lists its files in order", async (input, expected) => {
  expect((await workspaceWith(FILES).call(globTool, input)).text).toBe(expected);
});

test("no pattern brings back what is ignored or secret", async () => {
  const { call, path } = workspaceWith(FILES);
  for (const pattern of ["out/*", path("out/*"), ".env"])
    expect((await call(globTool, { pattern })).summary).toBe("0 files");
  expect((await call(globTool, { pattern: path("src/*.js") })).text).toBe("src/a.js");
});

test("a pattern that leaves the workspace tells the policy so", async () => {
  const { plan, call, settings } = workspaceWith({ "../home/a.txt": "", "../home/deep/b.txt": "" });
  expect((await plan(globTool, { pattern: "~/*.txt" })).reads).toMatchObject([
    { path: settings.userHome, zone: "outside" },
  ]);
  expect((await call(globTool, { pattern: "../home/*.txt" })).text).toBe(`${settings.userHome}/a.txt`);
});
