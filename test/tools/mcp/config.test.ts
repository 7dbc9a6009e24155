// biome-ignore-all lint/suspicious/noTemplateCurlyInString: these are the file format's own variables
import { expect, test } from "vitest";
import { readMcpConfig } from "../../../src/tools/mcp/config.ts";

const env = { TOKEN: "t0$&", EMPTY: "", NESTED: "${TOKEN}" };
const read = (...texts: string[]) =>
  readMcpConfig({
    env,
    workspace: "/ws",
    userHome: "/me",
    mcpFiles: texts.map((text, at) => ({ path: `file${at}`, text })),
  });
const entry = (written: unknown) => read(JSON.stringify({ mcpServers: { s: written } }));
const URL = "https://example.test/mcp";

test.for([
  '{"mcpServers": {"s": {"command": "x"}}}',
  '{"inputs": [], "servers": {"s": {"type": "stdio", "command": "x", "gallery": true}}}',
  '{"$schema": "a", "s": {"command": "x"}}',
  '// mine\r\n{"mcpServers": {/* one */ "_comment": "hi", "s": {"command": "x", "args": null,},},}',
])("%s is read", (text) => {
  const { servers, warnings } = read(text);
  expect([...servers]).toEqual([["s", { transport: "stdio", command: "x", args: [], cwd: "/ws", env: {} }]]);
  expect(warnings).toEqual([]);
});

test.for([
  [{ url: URL }, "http"],
  [{ serverUrl: URL }, "http"],
  [{ type: "streamable-http", url: URL }, "http"],
  [{ transport: "streamableHttp", url: URL }, "http"],
  [{ transport: { type: "SSE" }, url: URL }, "sse"],
] as const)("%j is reached over %s", ([written, transport]) => {
  expect(entry(written).servers.get("s")).toEqual({ transport, url: URL, headers: {} });
});

test.for([
  ["a${TOKEN}b", "at0$&b"],
  ["${env:TOKEN}", "t0$&"],
  ["${UNSET:-http://a:1}", "http://a:1"],
  ["${EMPTY:-x}", "x"],
  ["${UNSET:-}", ""],
  ["${UNSET:-${userHome}/x}", "/me/x"],
  ["${NESTED}", "${TOKEN}"],
  ["${workspaceFolder}${/}src", "/ws/src"],
  ["~/notes", "/me/notes"],
  ["$TOKEN", "$TOKEN"],
  [8080, "8080"],
])("the argument %s becomes %s", ([written, expected]) => {
  expect(entry({ command: "x", args: [written] }).servers.get("s")).toMatchObject({ args: [expected] });
});

test("an unset variable in env is empty, with a warning, since such keys are often optional", () => {
  const { servers, warnings } = entry({ command: "x", env: { KEY: "${UNSET}" } });
  expect(servers.get("s")).toMatchObject({ env: { KEY: "" } });
  expect(warnings).toEqual([expect.stringContaining("UNSET is not set")]);
});

test.for([
  [{ command: "x", args: ["${UNSET}/"] }, "UNSET is not set"],
  [{ url: "${input:address}" }, "use an environment variable"],
  [{ command: "x", args: "-y" }, "args: expected array"],
  [{ type: "ws", url: URL }, "must be stdio, http or sse"],
  [{ url: "localhost:3000" }, "starts with http"],
  [{}, 'needs a "command"'],
  ["npx x", "expected object"],
] as const)("%j is not started, and the warning says why", ([written, why]) => {
  const { servers, warnings } = read(JSON.stringify({ mcpServers: { bad: written, good: { command: "x" } } }));
  expect([...servers.keys()]).toEqual(["good"]);
  expect(warnings).toEqual([expect.stringMatching(/^MCP server "bad" in file0 is not started/)]);
  expect(warnings[0]).toContain(why);
});

test("the later file wins, and may switch a server off", () => {
  const { servers, disabled } = read(
    '{"a": {"command": "1"}, "b": {"command": "1"}}',
    '{"a": {"command": "2"}, "b": {"disabled": true}}',
  );
  expect([...servers]).toMatchObject([["a", { command: "2" }]]);
  expect(disabled).toEqual(["b"]);
});

test("a broken file is named with its line, and costs no other file its servers", () => {
  const { servers, warnings } = read('{"a": {"command": "1"}}', '{"b": {"command": "1"}\n"c": {}}', "[]", " ");
  expect([...servers.keys()]).toEqual(["a"]);
  expect(warnings).toEqual([
    expect.stringMatching(/^file1 .*line 2: comma expected/),
    expect.stringMatching(/^file2 should have/),
  ]);
});

test("a file nested past what can be parsed says so", () => {
  expect(read("[".repeat(500_000)).warnings).toEqual(["file0 is nested too deeply. Its servers are not started."]);
});
