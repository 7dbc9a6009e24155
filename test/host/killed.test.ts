// The built command, really killed or out of disk.
import { execFile } from "node:child_process";
import { readdirSync, watch } from "node:fs";
import { promisify } from "node:util";
import { expect, test } from "vitest";
import { call, say } from "../support/provider.ts";
import { COMMAND, createWorld, until } from "../support/world.ts";

test("an approval outlives a kill -9 of the process that asked for it", async () => {
  const t = await createWorld();
  t.play([call("Write", { file_path: "a.txt", content: "quince\n" }), say("Done.")]);
  // `run` would park and leave, so the process is an editor's, which waits for the answer.
  const { child, ran, done } = t.start(["acp", "--local"], { keepStdin: true });
  const send = (id, method, params) => child.stdin.write(`${JSON.stringify({ jsonrpc: "2.0", id, method, params })}\n`);
  send(1, "initialize", { protocolVersion: 1, clientCapabilities: {} });
  send(2, "session/new", { cwd: t.workspace, mcpServers: [] });
  await until("a session", () => ran.stdout.includes("sessionId"));
  const [, sessionId] = /"sessionId":"(.+?)"/.exec(ran.stdout);
  send(3, "session/prompt", { sessionId, prompt: [{ type: "text", text: "Carry on." }] });
  await until("the question", () => ran.stdout.includes("session/request_permission"));
  child.kill("SIGKILL");
  expect([(await done).signal, t.exists("a.txt")]).toEqual(["SIGKILL", false]);

  expect((await t.run("More.", "--continue")).code).toBe(2);
  t.ended("answered", await t.cli(["approve", "--json"]));
  expect([t.read("a.txt"), t.requests.length]).toEqual(["quince\n", 2]);
});

test("a kill -9 during a write leaves the file whole, the model told the truth, and nothing behind", async () => {
  const t = await createWorld();
  t.configure({}, { approval: "auto" });
  const rest = "a row that makes the write take a while\n".repeat(200_000);
  t.files({ "big.txt": `before\n${rest}` });
  const edit = call("Edit", { file_path: "big.txt", old_string: "before", new_string: "after" });
  t.play([call("Read", { file_path: "big.txt", limit: 1 }), edit, { pieces: [], hang: true }]);
  const { child, done } = t.start(["run", "Carry on."]);
  // macOS also tells of what changed just before the watch began.
  const watcher = watch(t.workspace, (_, name) => name?.endsWith(".tmp") && child.kill("SIGKILL"));
  expect((await done).signal).toBe("SIGKILL");
  watcher.close();

  t.play([say("Here.")]);
  await t.turn("answered", "Still there?", "--continue", "--mode", "task");
  const isApplied = t.requests[0].text.includes("Edited big.txt");
  expect(t.requests[0].text.includes("big.txt was not changed")).toBe(!isApplied);
  expect(t.read("big.txt") === `${isApplied ? "after" : "before"}\n${rest}`).toBe(true);
  expect(readdirSync(t.workspace).sort()).toEqual([".git", "big.txt"]);
  expect((await t.cli(["undo"])).code).toBe(isApplied ? 0 : 2);
  expect(t.read("big.txt") === `before\n${rest}`).toBe(true);
});

test("a disk too full to keep a file for undo fails the turn, and the file is left as it was", async () => {
  const t = await createWorld();
  t.configure({}, { approval: "auto" });
  t.files({ "big.txt": `before\n${"a row\n".repeat(600_000)}` });
  const edit = call("Edit", { file_path: "big.txt", old_string: "before", new_string: "after" });
  t.play([call("Read", { file_path: "big.txt", limit: 1 }), edit, say("Done.")]);
  const limited = ["-c", 'ulimit -f 2000; exec "$@"', "sh", process.execPath, COMMAND, "run", "Carry on."];
  const ran = await promisify(execFile)("sh", limited, { cwd: t.workspace, env: t.env }).catch((error) => error);
  expect(ran).toMatchObject({ code: 1, stderr: expect.stringContaining("Free some space") });
  expect(t.read("big.txt").slice(0, 6)).toBe("before");
  t.play([say("Here.")]);
  await t.turn("answered", "Carry on.", "--continue");
});

test("a kill -9 during a command that only reads keeps its output so far", async () => {
  const t = await createWorld();
  t.files({ "log.txt": "first-light\n" });
  t.play([call("Bash", { command: "cat log.txt; sleep 60" }), say("Noted.")]);
  const { child, done } = t.start(["run", "Carry on."]);
  const logs = () => readdirSync(t.state, { recursive: true }).filter((name) => /tasks\/.*\.log$/.test(name));
  await until("the output", () => logs().some((name) => t.read(`${t.state}/${name}`).includes("first-light")));
  child.kill("SIGKILL");
  await done;
  await t.turn("answered", "What happened?", "--continue");
  expect(t.requests[1].text).toMatch(/first-light\s+\[Outcome unknown/);
});
