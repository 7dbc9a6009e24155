// An MCP server on stdio that behaves as its one argument, a JSON script, says.
import { spawn } from "node:child_process";
import { appendFileSync, existsSync } from "node:fs";
import { createInterface } from "node:readline";

const { tools = [], pageSize = 50, repeatCursor, silentUntil, banner, stubborn, log } = JSON.parse(process.argv[2]);
const note = (line) => log && appendFileSync(log, `${line}\n`);
const send = (message) => process.stdout.write(`${JSON.stringify({ jsonrpc: "2.0", ...message })}\n`);

note(`pid ${process.pid}`);
if (banner) console.log("Server ready!\n{}");
if (stubborn) {
  process.on("SIGTERM", () => {});
  note(`pid ${spawn("sleep", ["600"]).pid}`);
  setInterval(() => {}, 1000);
}

const methods = {
  async initialize({ protocolVersion }) {
    while (silentUntil && !existsSync(silentUntil)) await new Promise((resolve) => setTimeout(resolve, 20));
    return { protocolVersion, capabilities: { tools: {} }, serverInfo: { name: "scripted", version: "1" } };
  },
  "tools/list"({ cursor = 0 } = {}) {
    const end = Number(cursor) + pageSize;
    const next = end < tools.length ? String(end) : repeatCursor && String(pageSize);
    return { tools: tools.slice(Number(cursor), end), nextCursor: next };
  },
  /** The arguments say what to do: `crash`, `hang`, `offer` other tools, or give back a `result`. */
  "tools/call"({ name, arguments: input }) {
    note(`call ${name}`);
    if (input.crash) {
      console.error(`Error: ${input.crash}\n    at main (server.js:1:1)\n\nNode.js v20`);
      process.exit(3);
    }
    if (input.offer) {
      tools.splice(0, tools.length, ...input.offer);
      send({ method: "notifications/tools/list_changed" });
    }
    if (input.hang) return new Promise(() => {});
    return input.result ?? { content: [{ type: "text", text: `ran ${name} with ${JSON.stringify(input)}` }] };
  },
};

createInterface({ input: process.stdin }).on("line", async (line) => {
  const { id, method, params } = JSON.parse(line);
  if (id === undefined) note(method);
  else send({ id, result: (await methods[method]?.(params)) ?? {} });
});
