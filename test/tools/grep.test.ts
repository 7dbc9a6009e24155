import { expect, test } from "vitest";
import { grepTool } from "../../src/tools/grep.ts";
import { versionOf } from "../../src/workspace/version.ts";
import { workspaceWith } from "../support/files.ts";

const SHOP = {
  "README.md": "Call taxFor.\n",
  "src/cart.js": "taxFor(total);\n",
  "src/tax.js": "// taxFor adds tax\r\n\r\nexport function taxFor(amount) {}\r\n",
};

test("matches are grouped by file, the definition first, and count as seen", async () => {
  const { call, path } = workspaceWith(SHOP);
  const { text, evidence } = await call(grepTool, { pattern: "taxFor" });
  expect(text).toBe(
    "src/tax.js\n1| // taxFor adds tax\n3| export function taxFor(amount) {}\n\nsrc/cart.js\n1| taxFor(total);\n\nREADME.md\n1| Call taxFor.",
  );
  expect(evidence?.found?.map(({ path, line }) => `${path}:${line}`)).toEqual([
    "src/tax.js:3",
    "src/cart.js:1",
    "README.md:1",
  ]);
  expect(evidence?.sightings?.[1]).toEqual({
    path: "src/cart.js",
    version: versionOf(path("src/cart.js")),
    via: "search",
    lines: [[1, 1]],
  });
});

test.each([
  [{ pattern: "tax$" }, "src/tax.js\n1| // taxFor adds tax"],
  [{ pattern: "EXPORT", ignore_case: true, context: 1 }, "src/tax.js\n2| \n3| export function taxFor(amount) {}"],
  [{ pattern: "taxFor", path: "src", output_mode: "count" }, "src/tax.js: 2\nsrc/cart.js: 1"],
  [{ pattern: "taxFor", glob: "!*.js", output_mode: "files_with_matches" }, "README.md"],
  [{ pattern: "(?<=Call )tax", path: "README.md" }, "README.md\n1| Call taxFor."],
  [{ pattern: "r.", literal: true }, "README.md\n1| Call taxFor."],
])("the options %j are obeyed", async (input, expected) => {
  expect((await workspaceWith(SHOP).call(grepTool, input)).text).toBe(expected);
});

test("code that is no regex, or means something else as one, is searched for literally", async () => {
  const { call } = workspaceWith({ "a.js": "run(--fast)\n" });
  for (const pattern of ["run(--fast", "run(--fast)"])
    expect((await call(grepTool, { pattern })).text).toMatch(/literally.\na.js\n1\|/);
  expect((await call(grepTool, { pattern: "--fast" })).text).toBe("a.js\n1| run(--fast)");
  await expect(call(grepTool, { pattern: "a\nb" })).rejects.toThrow("one line");
});

test("a phrase that finds nothing is retried as its keyword, unless that aid is off", async () => {
  const { call, settings } = workspaceWith(SHOP);
  const input = { pattern: "where is the calculation taxFor defined" };
  expect((await call(grepTool, input)).text).toMatch(/keyword "taxFor".*\nsrc\/tax.js/);
  settings.aids.keywordRetry = false;
  expect((await call(grepTool, input)).evidence?.found).toEqual([]);
});

test("no glob brings back what is ignored, secret or denied", async () => {
  const { call, settings } = workspaceWith({
    ".gitignore": "out.js\n",
    "out.js": "key",
    ".env": "key",
    "hr/a.js": "key",
  });
  settings.deny = ["Read(hr/**)"];
  for (const glob of ["*", "out.js", ".env", "hr/*"])
    expect((await call(grepTool, { pattern: "key", glob })).summary).toBe("no matches");
});

test("a secret that is named outright goes to the policy, and is then searched", async () => {
  const { call, plan } = workspaceWith({ ".env": "key" });
  expect((await plan(grepTool, { pattern: "key", path: ".env" })).reads).toMatchObject([{ secret: true }]);
  expect((await call(grepTool, { pattern: "key", path: ".env" })).text).toBe(".env\n1| key");
});

test("following each result's offset gives every match once, within the room", async () => {
  const { call } = workspaceWith({ "a.txt": "hit\n".repeat(70), "b.txt": "hit\n".repeat(70) }, { room: 600 });
  const seen: string[] = [];
  for (let offset = 0; !Number.isNaN(offset); ) {
    const { text, evidence } = await call(grepTool, { pattern: "hit", offset });
    expect(text.length).toBeLessThanOrEqual(600);
    for (const { path, lines } of evidence?.sightings ?? []) seen.push(...lines.map(([line]) => `${path}:${line}`));
    offset = Number(/offset=(\d+)/.exec(text)?.[1]);
  }
  expect([seen.length, new Set(seen).size]).toEqual([140, 140]);
});

test("a long line is shown around its match", async () => {
  const { text } = await workspaceWith({ a: `${"é".repeat(900)}needle${"b".repeat(900)}` }).call(grepTool, {
    pattern: "needle",
  });
  expect(text).toMatch(/^a\n1\| …é{60}needleb{174}…$/);
});

test("a search that finds nothing names the files that were too large for it", async () => {
  const { call } = workspaceWith({ ...SHOP, "dump.sql": `medlar\n${"x\n".repeat(17 << 20)}` });
  expect((await call(grepTool, { pattern: "medlar" })).text).toMatch(/Not searched.*32 MiB: dump\.sql/);
  expect((await call(grepTool, { pattern: "medlar", path: "dump.sql" })).text).toContain("1| medlar");
});

test.each([
  [{ path: "a.bin" }, "a.bin is a binary file"],
  [{ path: "a.u32" }, "cannot search UTF-32"],
  [{ glob: "*.ts,*.js" }, "No file was searched"],
])("a search of %j that could find nothing says why", async (input, why) => {
  const { call } = workspaceWith({ "a.bin": "a\0", "a.u32": Buffer.from("fffe000061000000", "hex"), "a.js": "a" });
  expect((await call(grepTool, { pattern: "a", ...input })).text).toContain(why);
});

test("a line is found whatever its BOM, its end and its other bytes", async () => {
  const line = "un café au lait\r\n";
  const { call } = workspaceWith({
    a: Buffer.from(line, "latin1"),
    b: `\ufeff${line}`,
    c: Buffer.from(`\ufeff${line}`, "utf16le"),
  });
  for (const pattern of ["^un caf", "au lait$"])
    expect((await call(grepTool, { pattern })).summary).toBe("3 matches in 3 files");
});

test("the question about a search names its place", async () => {
  expect((await workspaceWith({}).plan(grepTool, { pattern: "key", path: ".env" })).title).toBe("Grep key in .env");
});

test.each(["pattern", "glob"])("a %s too long to search with is refused, with the remedy", async (key) => {
  const input = { pattern: "a", [key]: "a".repeat(200_000) };
  await expect(workspaceWith(SHOP).call(grepTool, input)).rejects.toThrow(/a part of it|a shorter one/);
});
