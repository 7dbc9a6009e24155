import { execFileSync } from "node:child_process";
import { mkdirSync, symlinkSync, truncateSync, unlinkSync } from "node:fs";
import iconv from "iconv-lite";
import { expect, test } from "vitest";
import { readTool } from "../../src/tools/read.ts";
import { versionOf } from "../../src/workspace/version.ts";
import { workspaceWith } from "../support/files.ts";

test("a file comes as numbered lines, and counts as seen at its version", async () => {
  const { call, path } = workspaceWith({ "a.txt": "one\r\n\nthree" });
  const { text, evidence } = await call(readTool, { file_path: "a.txt", offset: 0, limit: 0 });
  expect(text).toBe("1| one\n2| \n3| three");
  const version = versionOf(path("a.txt"));
  expect(evidence?.sightings).toEqual([{ path: "a.txt", version, via: "read", lines: [[1, 3]], total: 3 }]);
});

test("following each result's offset gives every line once, within the room", async () => {
  const lines = Array.from({ length: 50_000 }, (_, index) => `é漢😀 line ${index}`);
  const { call } = workspaceWith({ "a.txt": lines.join("\r\n") }, { room: 1 << 20 });
  let got: string[] = [];
  for (let offset = 1; offset; ) {
    const { text } = await call(readTool, { file_path: "a.txt", offset });
    expect(Buffer.byteLength(text)).toBeLessThan((256 << 10) + 200);
    got = got.concat([...text.matchAll(/^\d+\| (.*)$/gm)].map((match) => match[1]));
    offset = Number(/offset=(\d+)/.exec(text)?.[1]);
  }
  expect(got.join("\n") === lines.join("\n")).toBe(true);
});

test("a range says how to go on, and one past the end says how long the file is", async () => {
  const { call } = workspaceWith({ "a.txt": "a\nb\nc\nd\n", empty: "" });
  const { text } = await call(readTool, { file_path: "a.txt", offset: 2, limit: 2 });
  expect(text).toBe("2| b\n3| c\n[Lines 2-3 of 4. Go on with offset=4.]");
  await expect(call(readTool, { file_path: "a.txt", offset: 5 })).rejects.toThrow("only 4 lines");
  expect((await call(readTool, { file_path: "empty" })).evidence?.sightings?.[0].total).toBe(0);
});

test("a 600 MB line is shown by its start, and the file does not count as wholly seen", async () => {
  const { call, path } = workspaceWith({ huge: "a".repeat(1 << 20) }, { room: 1000 });
  truncateSync(path("huge"), 600 << 20);
  const { text, evidence } = await call(readTool, { file_path: "huge" });
  expect(text).toMatch(/^1\| a+\n\[Line 1 is too long/);
  expect(text.length).toBeLessThanOrEqual(1000);
  expect(evidence?.sightings).toMatchObject([{ total: undefined, version: versionOf(path("huge")) }]);
});

test.each(["utf8", "utf16le", "utf16be", "utf32le", "utf32be"])("%s is read by its BOM", async (encoding) => {
  const { call } = workspaceWith({ a: iconv.encode("é😀\r\nb\r\n", encoding, { addBOM: true }) });
  expect((await call(readTool, { file_path: "a" })).text).toBe("1| é😀\n2| b");
});

test("binary data gets a notice, and a pipe a refusal", async () => {
  const { call, path } = workspaceWith({ "zip.txt": "PK\x03\x04\0\0" });
  execFileSync("mkfifo", [path("pipe")]);
  expect(await call(readTool, { file_path: "zip.txt" })).toEqual({
    ok: true,
    text: expect.stringMatching(/binary/),
    summary: "binary",
  });
  await expect(call(readTool, { file_path: "pipe" })).rejects.toThrow("pipe is a device, a pipe");
});

test("a missing file suggests those of its name", async () => {
  const { call } = workspaceWith({ "src/Tax.js": "", "docs/tax.md": "" });
  await expect(call(readTool, { file_path: "lib/tax.js" })).rejects.toThrow("Did you mean src/Tax.js?");
  await expect(call(readTool, { file_path: "tax.ts" })).rejects.toThrow("docs/tax.md or src/Tax.js");
  await expect(call(readTool, { file_path: "src/Tax.js/x" })).rejects.toThrow("does not exist");
});

test("a folder is listed without what is ignored, secret or denied, and is no evidence", async () => {
  const files = {
    ".gitignore": "out/\n*.log\n",
    "out/a": "",
    "a.log": "",
    ".env": "",
    ".git/HEAD": "",
    "src/x/y/é.js": "",
    "hr/pay": "",
  };
  const { call, path, settings } = workspaceWith(files);
  settings.deny = ["Read(hr/**)"];
  mkdirSync(path("empty"));
  symlinkSync("src", path("link"));
  const { text, evidence } = await call(readTool, { file_path: "." });
  expect([text.split("\n").slice(1), evidence]).toEqual([["empty/", "src/", ".gitignore", "link@"], undefined]);
  expect((await call(readTool, { file_path: "src/x/" })).text).toBe("src/x is a folder with 1 entry.\ny/");
});

test("a file that became a link after planning is not followed", async () => {
  const { plan, path, context } = workspaceWith({ a: "", ".env": "KEY=1" });
  const planned = await plan(readTool, { file_path: "a" });
  unlinkSync(path("a"));
  symlinkSync(".env", path("a"));
  await expect(readTool.run(planned as never, context)).rejects.toThrow("leads somewhere else");
});
