import iconv from "iconv-lite";
import { expect, test } from "vitest";
import { editTool } from "../../src/tools/edit.ts";
import { versionOf } from "../../src/workspace/version.ts";
import { workspaceWith } from "../support/files.ts";

// Each file is written as Latin-1, so that a character stands for a byte.
test.each([
  ["CRLF is kept", "a\r\nb\r\nc\r\n", "a\nb", "x\ny\nz", "x\r\ny\r\nz\r\nc\r\n"],
  ["CRLF that the model sent is not", "a\nb\n", "a\r\nb", "x\r\ny", "x\ny\n"],
  ["mixed line ends are kept", "a\r\nb\nc\r\nd\n", "a\nb\nc\nd", "A\nb\nc\nD", "A\r\nb\nc\r\nD\n"],
  ["each changed line keeps its own end", "a\r\nb\nc\r\nd\n", "a\nb\nc\nd", "A\nB\nC\nD", "A\r\nB\nC\r\nD\n"],
  ["lines that end in a lone CR stay so", "a\rb\rc\r", "a␍b", "x\ny␍z", "x\ry\rz\rc\r"],
  ["a control character is matched by its symbol", "\x1b[1m\n\f\n", "␛[1m\n␌", "␛[2m\n␌", "\x1b[2m\n\f\n"],
  ["a symbol for a control that the file lacks is only a symbol", "a\n", "a", "␛", "\xe2\x90\x9b\n"],
  ["a BOM and a missing final newline are kept", "\xef\xbb\xbfa=1\nb=2", "b=2", "b=3", "\xef\xbb\xbfa=1\nb=3"],
  ["Latin-1 on the same line is kept", "\xe9\xe9\x80 a=1 # caf\xe9", "a=1", "a=2", "\xe9\xe9\x80 a=2 # caf\xe9"],
  [
    "Latin-1 that the model repeats is kept",
    "a\n# caf\xe9\nb\n",
    "a\n# caf\ufffd\nb",
    "x\n# caf\ufffd\ny",
    "x\n# caf\xe9\ny\n",
  ],
  ["dollar patterns are plain text", "p X q\n", "X", "$& $$ $1", "p $& $$ $1 q\n"],
  [
    "a tab sent as spaces stays a tab",
    "all:\n\techo a\n",
    "    echo a",
    "    echo b\n    echo c",
    "all:\n\techo b\n\techo c\n",
  ],
  ["a new level is a tab too", "\tgo()\n", "  go()", "  if (a)\n    go()", "\tif (a)\n\t\tgo()\n"],
  ["spaces sent as tabs stay spaces", "  go()\n", "\tgo()", "\tif (a)\n\t\tgo()", "  if (a)\n    go()\n"],
  [
    "a block sent unindented is put back",
    "  if a:\n    b\n",
    "if a:\n  b",
    "if a:\n  if c:\n    b\nd",
    "  if a:\n    if c:\n      b\n  d\n",
  ],
  [
    "two spaces sent for four become four",
    "if a:\n    b\n",
    "if a:\n  b",
    "if a:\n  if c:\n    b",
    "if a:\n    if c:\n        b\n",
  ],
  ["a line sent too shallow keeps its depth", "      a\n", "  a", "  b\n  c", "      b\n      c\n"],
  [
    "a bare first line does not shift the rest",
    "  a {  \n    b\n  }\n",
    "a {\n    b",
    "a {\n    b\n  } {",
    "  a {  \n    b\n  } {\n  }\n",
  ],
  ["trailing blanks are passed over and kept", "a  \nb\t\nc\n", "a\nb\nc", "A\nb\nC", "A  \nb\t\nC\n"],
  [
    "parts of lines match across indentation",
    "x = f(1,\n\t2) + 3\n",
    "f(1,\n  2)",
    "g(1,\n  4)",
    "x = g(1,\n\t4) + 3\n",
  ],
  ["a loosely matched line is removed whole", "a\n\tb\nc\n", "  b\n", "", "a\nc\n"],
  ["a final newline that the file lacks is not added", "a\nb", "b\n", "c\n", "a\nc"],
  ["copied line numbers are dropped", "a\n  b\nc\n", "2|   b\n3| c", "2|   B\n  new\n3| c", "a\n  B\n  new\nc\n"],
  ["text that only looks numbered is matched as it is", "1| a\na\n", "1| a", "1| b", "1| b\na\n"],
])("%s", async (_, before, old_string, new_string, after) => {
  const { call, read } = workspaceWith({ f: Buffer.from(before, "latin1") });
  await call(editTool, { file_path: "f", old_string, new_string });
  expect(read("f", "latin1")).toBe(after);
});

test.each(["utf16le", "utf16be", "utf32le", "utf32be"])("%s stays so", async (encoding) => {
  const bytes = (text: string) => iconv.encode(text, encoding, { addBOM: true });
  const { call, read } = workspaceWith({ f: bytes("😀\r\né 😀\r\n") });
  await call(editTool, { file_path: "f", old_string: "é 😀", new_string: "é 😁\n漢" });
  expect(read("f", "hex")).toBe(bytes("😀\r\né 😁\r\n漢\r\n").toString("hex"));
});

test("an edit that would lose undecodable bytes is refused", async () => {
  const { call } = workspaceWith({ f: Buffer.from("a \xe9 b", "latin1") });
  await expect(call(editTool, { file_path: "f", old_string: "a \ufffd b", new_string: "x \ufffd y" })).rejects.toThrow(
    "not UTF-8",
  );
});

test.each([
  ["x = 1\ny\nx = 1\n", "x = 1", /more than one place.*\n1\| x = 1\n3\| x = 1$/],
  ["\tx\n\t\tx\n", "  x", /more than one place/],
  ["😀 a\n", "\ud83d", /not in it/],
  ["aaa\n", "aa", /more than one place/],
  ["\tmax = 1\n\tb\n", "x = 1\n  b", /not in it/],
  [
    "let a;\nreturn amount * RATES[region];\n}\n",
    "return amount * RATE[country];",
    /nearest lines:\n2\| return amount \* RATES\[region\];$/,
  ],
  ["let a;\n", "something else entirely", /nor anything like it/],
  ["new\n", "new", /same as/],
])("in %j, %j changes nothing and says why", async (before, old_string, told) => {
  const { call, read } = workspaceWith({ f: before });
  const output = await call(editTool, { file_path: "f", old_string, new_string: "new" });
  expect([output.ok, output.text, output.changes, read("f")]).toEqual([
    false,
    expect.stringMatching(told),
    undefined,
    before,
  ]);
});

test("among many like lines, a miss shows the likest", async () => {
  const f = Array.from({ length: 6000 }, (_, row) => `const value${row} = compute(${row});\n`).join("");
  const input = { file_path: "f", old_string: "const valeu500 = compute(500);\nconst value501 = x", new_string: "" };
  expect((await workspaceWith({ f }).call(editTool, input)).text).toMatch(/lines:\n501\| const value500.*\n502\| .*$/);
});

test("a miss shows a secret's lines only through the policy", async () => {
  const plan = await workspaceWith({ ".env": "TOKEN=hunter2\n" }).plan(editTool, {
    file_path: ".env",
    old_string: "TOKEN=x",
    new_string: "",
  });
  expect(plan).toMatchObject({ effect: "read", reads: [{ secret: true }], needsSight: { extent: "some" } });
});

test("the plan holds the diff and writes nothing; the result shows the new lines", async () => {
  const { plan, call, read, path } = workspaceWith({ f: "a\nb\nc\nd\ne\n" });
  const input = { file_path: "f", old_string: "c", new_string: "C\nC" };
  expect(await plan(editTool, input)).toMatchObject({
    preview: { format: "diff", text: "--- a/f\n+++ b/f\n@@ -1,5 +1,6 @@\n a\n b\n-c\n+C\n+C\n d\n e\n" },
    needsSight: { path: "f", version: versionOf(path("f")), extent: "some" },
  });
  expect(read("f")).toBe("a\nb\nc\nd\ne\n");
  const { text, evidence } = await call(editTool, input);
  expect(text).toBe("Edited f (1 replacement). It now reads:\n2| b\n3| C\n4| C\n5| d");
  expect(evidence?.sightings).toMatchObject([{ via: "write", version: versionOf(path("f")), total: 6 }]);
});

test("replace_all changes every place of a large file, with a bounded result", async () => {
  const { call, read } = workspaceWith({ f: "let x = 1;\r\n".repeat(20_000) }, { room: 1000 });
  const { text, summary } = await call(editTool, {
    file_path: "f",
    old_string: "x",
    new_string: "y",
    replace_all: true,
  });
  expect([read("f") === "let y = 1;\r\n".repeat(20_000), summary]).toEqual([true, "20000 replacements"]);
  expect(text.length).toBeLessThanOrEqual(1000);
});

test("replace_all keeps the mixed line ends inside every place", async () => {
  const lines = (b: string, e: string) => `a ${b}\r\nc\nd\r\n${e} f\n`.repeat(20_000);
  const { call, read } = workspaceWith({ f: lines("b", "e") });
  await call(editTool, { file_path: "f", old_string: "b\nc\nd\ne", new_string: "B\nc\nd\nE", replace_all: true });
  expect(read("f") === lines("B", "E")).toBe(true);
});

test("a change too large to keep mixed line ends is refused", async () => {
  const f = "a\r\nb\n".repeat(300_000);
  const input = { file_path: "f", old_string: f, new_string: `x${f}x` };
  await expect(workspaceWith({ f }).call(editTool, input)).rejects.toThrow("mixed line ends");
});

test("no control character hides part of a change from the diff or the result", async () => {
  const input = { file_path: "f", old_string: "a", new_string: "b\rc\x1b]0;d\x07" };
  const { text, detail } = await workspaceWith({ f: "a\n" }).call(editTool, input);
  for (const shown of [text, detail?.text]) expect(shown).toContain("b␍c␛]0;d␇");
});

test("an empty old_string makes a new file, and never overwrites one", async () => {
  const { call, read } = workspaceWith({});
  const input = { file_path: "f", old_string: "", new_string: "a\n" };
  await call(editTool, input);
  expect(read("f")).toBe("a\n");
  await expect(call(editTool, input)).rejects.toThrow("old_string is empty");
});

test.each([
  ["a.js", "f(1);\ng(2);\n", "g(2)", "g(2", /line 2:\n2\| g\(2;/],
  ["a.py", "def f(a):\n    pass\n", "(a):", "(a:", /line 1/],
  ["a.json", '{\n"a": 1\n}', "1", "1,", /line 3/],
  ["a.js", "f(1);\n", "1", "2", undefined],
  ["a.js", "f(1;\n", "1", "2", undefined],
  ["tsconfig.json", '{"a": 1}', "1", "1 /* why */", undefined],
  ["a.txt", "f(1);\n", ")", "", undefined],
])(
  "in %s holding %j, %j to %j reports only a syntax error that is new",
  async (file_path, before, old_string, new_string, error) => {
    const { plan, settings } = workspaceWith({ [file_path]: before });
    const input = { file_path, old_string, new_string };
    expect((await plan(editTool, input)).breaksSyntax).toEqual(error && expect.stringMatching(error));
    settings.aids.syntaxCheck = false;
    expect((await plan(editTool, input)).breaksSyntax).toBeUndefined();
  },
);
