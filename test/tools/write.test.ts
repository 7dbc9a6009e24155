import fs from "node:fs";
import { syncBuiltinESMExports } from "node:module";
import { expect, onTestFinished, test, vi } from "vitest";
import type { Tool } from "../../src/domain/tool.ts";
import { writeTool as typedTool } from "../../src/tools/write.ts";
import { workspaceWith } from "../support/files.ts";

const writeTool = typedTool as Tool;

function spyOnFs(name: "fsyncSync" | "renameSync") {
  const spy = vi.spyOn(fs, name);
  syncBuiltinESMExports();
  onTestFinished(() => {
    spy.mockRestore();
    syncBuiltinESMExports();
  });
  return spy;
}

test("a new file gets its folders and its content as given, and counts as wholly seen", async () => {
  const { call, plan, read } = workspaceWith({});
  const input = { file_path: `a b/é/${"n".repeat(255)}`, content: "1\r\n2\n" };
  expect((await plan(writeTool, input)).needsSight).toBeUndefined();
  const { evidence, changes } = await call(writeTool, input);
  expect(read(input.file_path)).toBe("1\r\n2\n");
  expect([evidence?.sightings, changes]).toMatchObject([
    [{ via: "write", lines: [[1, 2]], total: 2 }],
    [{ before: null }],
  ]);
});

test("a rewritten file must have been seen whole, and keeps its BOM, line ends and undecodable bytes", async () => {
  const { call, plan, read } = workspaceWith({ f: Buffer.from("\xef\xbb\xbfa\r\ncaf\xe9\r\nb\r\n", "latin1") });
  const input = { file_path: "f", content: "\ufeffx\ncaf\ufffd\ny\nz\n" };
  expect((await plan(writeTool, input)).needsSight?.extent).toBe("all");
  await call(writeTool, input);
  expect(read("f", "latin1")).toBe("\xef\xbb\xbfx\r\ncaf\xe9\r\ny\r\nz\r\n");
});

test.each([
  ["new.js", "f(1);\ng(2;\n", /line 2/],
  ["empty.json", '{"a": 1,}', /line 1/],
  ["new.js", "f(1);\n", undefined],
  ["new.json", "", undefined],
  ["new.cpp", "void f() { DECLARE(a, bool b); }\n", undefined],
])("the syntax of a file with no earlier text is checked: %s holding %j", async (file_path, content, error) => {
  const { breaksSyntax } = await workspaceWith({ "empty.json": "" }).plan(writeTool, { file_path, content });
  expect(breaksSyntax).toEqual(error && expect.stringMatching(error));
});

test("the mode, a symbolic link and a hard link all survive", async () => {
  const { call, read, path } = workspaceWith({ "real.sh": "old\n", one: "old and long\n" });
  fs.chmodSync(path("real.sh"), 0o751);
  fs.symlinkSync("real.sh", path("link.sh"));
  fs.linkSync(path("one"), path("two"));
  for (const file_path of ["link.sh", "one"]) await call(writeTool, { file_path, content: "new\n" });
  expect([read("real.sh"), read("two"), fs.statSync(path("real.sh")).mode & 0o777]).toEqual(["new\n", "new\n", 0o751]);
  expect(fs.readlinkSync(path("link.sh"))).toBe("real.sh");
});

test("an approved write is not applied when the file changed, appeared or moved meanwhile", async () => {
  const { plan, write, read, path, context, settings } = workspaceWith({ old: "a" });
  const plans = await Promise.all(
    ["old", "new", "door/f"].map((file_path) => plan(writeTool, { file_path, content: "b" })),
  );
  write({ old: "mine", new: "mine" });
  fs.symlinkSync(settings.userHome, path("door"));
  for (const each of plans) await expect(writeTool.run(each, context)).rejects.toThrow(/changed after|somewhere else/);
  expect([read("old"), read("new"), fs.readdirSync(settings.userHome)]).toEqual(["mine", "mine", []]);
});

test("folders, binary files and files over the limit are refused", async () => {
  const { call, path } = workspaceWith({ "dir/a": "", bin: "\0", big: "a" });
  fs.truncateSync(path("big"), 33 << 20);
  const refusals = {
    dir: "is a folder",
    "new/": "names a folder",
    bin: "binary",
    big: "32 MiB",
    "dir/a/b": "is a file, not a folder",
  };
  for (const [file_path, why] of Object.entries(refusals))
    await expect(call(writeTool, { file_path, content: "x" })).rejects.toThrow(why);
});

test("a full disk leaves the file as it was, and nothing beside it", async () => {
  const { call, read, path } = workspaceWith({ f: "a" });
  spyOnFs("fsyncSync").mockImplementationOnce(() => {
    throw new Error("no space left on device");
  });
  await expect(call(writeTool, { file_path: "f", content: "b" })).rejects.toThrow("Could not change f: no space left");
  expect([read("f"), fs.readdirSync(path("."))]).toEqual(["a", ["f"]]);
});

test("after a crash a write is found applied, not applied or in conflict, and its draft is cleared away", async () => {
  const { plan, write, path, context } = workspaceWith({ f: "a" });
  const planned = await plan(writeTool, { file_path: "f", content: "b" });
  const renames = spyOnFs("renameSync");
  await writeTool.run(planned, context);
  expect(await writeTool.recover?.(planned, context)).toMatchObject({ ok: true, changes: [{ path: "f" }] });

  const draft = renames.mock.lastCall?.[0] as string;
  fs.writeFileSync(draft, "half");
  write({ f: "a" });
  expect(await writeTool.recover?.(planned, context)).toMatchObject({ ok: false, summary: "not applied" });
  expect(fs.readdirSync(path("."))).toEqual(["f"]);

  write({ f: "c" });
  expect(await writeTool.recover?.(planned, context)).toMatchObject({ ok: false, summary: "conflict" });
});

test.each([
  ["new/.", "names a folder"],
  ["a/b/c", "a is a file, not a folder"],
])("%s is refused before anyone is asked", async (file_path, why) => {
  await expect(workspaceWith({ a: "" }).plan(writeTool, { file_path, content: "x" })).rejects.toThrow(why);
});

test("a file written back as it was shown keeps its control characters and its lone CRs", async () => {
  const { call, read } = workspaceWith({ a: "\x1b[1m\rb\r" });
  await call(writeTool, { file_path: "a", content: "␛[1m␍b␍c\n" });
  expect(read("a")).toBe("\x1b[1m\rb\rc\r");
});
