import { fork } from "node:child_process";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import type { Profile } from "../../../src/domain/settings.ts";
import { scratch } from "../../support/settings.ts";
import { beside, peer, started } from "./servers.ts";

const EVERYTHING = peer("server-everything");
const SEEING = { vision: true } as Profile;

async function listening(transport: "streamableHttp" | "sse", port = 0) {
  const execArgv = ["--require", beside("loopback-only.cjs")];
  const child = fork(EVERYTHING, [transport], { execArgv, env: { PORT: String(port) }, stdio: "ignore" });
  onTestFinished(() => void child.kill("SIGKILL"));
  const [bound] = await once(child, "message");
  expect(bound.address).toBe("127.0.0.1");
  return { child, port: bound.port, url: `http://127.0.0.1:${bound.port}/${transport === "sse" ? "sse" : "mcp"}` };
}

test.for([
  ["stdio", async () => ({ command: process.execPath, args: [EVERYTHING] })],
  ["Streamable HTTP", async () => ({ type: "http", url: (await listening("streamableHttp")).url })],
  ["SSE", async () => ({ type: "sse", url: (await listening("sse")).url })],
  ["SSE that the entry does not name", async () => ({ url: (await listening("sse")).url })],
] as const)("server-everything gives text, images, progress and errors over %s", async ([, entry]) => {
  const { warnings, call } = await started({ all: await entry() }, { profile: SEEING });
  expect(warnings).toEqual([]);
  expect(await call("mcp__all__echo", { message: "héllo" })).toMatchObject({ ok: true, text: "Echo: héllo" });
  expect((await call("mcp__all__get-tiny-image")).images).toMatchObject([{ mime: "image/png" }]);
  expect((await call("mcp__all__get-resource-links", { count: 1 })).text).toContain("demo://resource/");
  expect((await call("mcp__all__get-sum", { a: "one" })).text).toContain("expected number");

  const reports: string[] = [];
  const report = (text: string) => reports.push(text);
  await call("mcp__all__trigger-long-running-operation", { duration: 0.2, steps: 2 }, { report });
  expect(reports).toContain("1/2\n");
});

test.for(["streamableHttp", "sse"] as const)(
  "a server that dies during a call over %s fails the call, and is met again when it is back",
  async (transport) => {
    const { child, port, url } = await listening(transport);
    const { call } = await started({ all: { url } });
    const gone = once(child, "exit");
    const report = () => child.kill("SIGKILL");
    const broken = await call("mcp__all__trigger-long-running-operation", { duration: 600, steps: 6000 }, { report });
    expect(broken.ok).toBe(false);
    expect(broken.text).toMatch(/"all" failed.*outcome is unknown/);
    await gone;
    await listening(transport, port);
    expect((await call("mcp__all__echo", { message: "back" })).text).toBe("Echo: back");
  },
);

test("a server gets the user's environment and its entry's, but a provider's key only by naming it", async () => {
  const entry = { command: process.execPath, args: [EVERYTHING], env: { NAMED: `\${OTHER_API_KEY}` } };
  const childEnv = { EDITOR: "ed" };
  const env = { ...childEnv, OPENAI_API_KEY: "kept-back", OTHER_API_KEY: "handed-over" };
  const { text } = await (await started({ all: entry }, { env, childEnv })).call("mcp__all__get-env");
  expect(JSON.parse(text)).toMatchObject({ EDITOR: "ed", NAMED: "handed-over" });
  expect(text).not.toContain("kept-back");
});

test("server-filesystem writes and reads in the folder that it was given, and nowhere else", async () => {
  const [given, other] = [scratch(), scratch()];
  const { call } = await started({ fs: { command: process.execPath, args: [peer("server-filesystem"), given] } });
  const path = join(given, "note.txt");
  await call("mcp__fs__write_file", { path, content: "rhubarb" });
  expect(readFileSync(path, "utf8")).toBe("rhubarb");
  expect((await call("mcp__fs__read_text_file", { path })).text).toBe("rhubarb");
  expect((await call("mcp__fs__list_directory", { path: other })).ok).toBe(false);
});
