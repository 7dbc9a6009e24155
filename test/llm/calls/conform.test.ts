import { expect, test } from "vitest";
import { callsIn, understood } from "../../support/model.ts";

const meaning = (tool: string, given: object) =>
  callsIn(understood({ calls: [{ id: "a", tool, arguments: { ...given } }] }))[0];

test.each([
  ["read_file", { path: "a" }, "Read", { file_path: "a" }],
  ["list_dir", { path: "src" }, "Read", { file_path: "src" }],
  ["search_code", { query: "a(" }, "Grep", { pattern: "a(", literal: true }],
  ["edit_file", { path: "a", search: "x", replace: "y" }, "Edit", { file_path: "a", old_string: "x", new_string: "y" }],
  ["write_file", { path: "a", contents: "x" }, "Write", { file_path: "a", content: "x" }],
  ["run_shell_command", { cmd: "ls" }, "Bash", { command: "ls" }],
  ["functions.read<|channel|>commentary", { filePath: "a" }, "Read", { file_path: "a" }],
  ["Raed", { file_pth: "a" }, "Read", { file_path: "a" }],
  ["grep", { patern: "a", file_path: "src", "-i": true }, "Grep", { pattern: "a", path: "src", ignore_case: true }],
])("%s with %j is understood as %s", (written, given, tool, meant) => {
  expect(meaning(written, given)).toEqual([tool, meant]);
});

test.each([
  ["Read", { offset: "3", limit: null }, { offset: 3 }],
  ["Read", { arguments: { file_path: ["a"] } }, { file_path: "a" }],
  ["Grep", { pattern: 404, ignore_case: "True" }, { pattern: "404", ignore_case: true }],
  ["Write", { content: { a: 1 } }, { content: '{\n  "a": 1\n}' }],
  ["MemorySearch", { keywords: "tax" }, { keywords: ["tax"] }],
  [
    "UpdatePlan",
    { plan: '[{"step": "a", "status": "In Progress"}]' },
    { plan: [{ step: "a", status: "in_progress" }] },
  ],
  ["mcp__crm__get_user", { id: "7" }, { id: 7 }],
])("the values of %s %j take the schema's types", (tool, given, meant) => {
  expect(meaning(tool, given)).toEqual([tool, meant]);
});

test.each([
  ["Launch", { path: "a" }],
  ["mcp__crm__get_users", { id: "7" }],
  ["mcp__crm__get_user", { id: null }],
  ["Read", { file_path: "a", path: "b" }],
  ["Read", { limit: "5 lines", colour: "red", constructor: 1 }],
  ["Write", { content: "[1, 2]" }],
])("%s with %j is not guessed at", (tool, given) => {
  expect(meaning(tool, given)).toEqual([tool, given]);
});

test.each(["Read", "NoSuchTool"])("arguments of %s that are nested too deeply to be stored are malformed", (tool) => {
  const deep = JSON.parse(`{"a": ${"[".repeat(50_000)}${"]".repeat(50_000)}}`);
  const { calls } = understood({ calls: [{ id: "a", tool, arguments: deep }] });
  expect(calls).toEqual([{ id: "a", tool, arguments: {}, fault: "malformed" }]);
});
