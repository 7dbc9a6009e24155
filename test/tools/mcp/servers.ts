// MCP servers for tests, and a toolkit that has started them.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { onTestFinished } from "vitest";
import type { Settings } from "../../../src/domain/settings.ts";
import type { RunContext } from "../../../src/domain/tool.ts";
import { mcpToolkit } from "../../../src/tools/mcp/toolkit.ts";
import { callTool, scratch, testContext, testSettings } from "../../support/settings.ts";

export const beside = (path: string) => fileURLToPath(new URL(path, import.meta.url));
export const peer = (name: string) => beside(`../../../node_modules/@modelcontextprotocol/${name}/dist/index.js`);

export const tool = (name: string, more: object = {}) => ({ name, inputSchema: { type: "object" }, ...more });

export function scripted(script: object = {}) {
  const args = [beside("scripted-server.mjs"), JSON.stringify({ tools: [tool("echo")], ...script })];
  return { command: process.execPath, args };
}

export const mcpFiles = (mcpServers: object) => [{ path: "mcp.json", text: JSON.stringify({ mcpServers }) }];

/** What a scripted server notes of its life. */
export function serverLog() {
  const log = join(scratch(), "log");
  const read = () => readFileSync(log, { encoding: "utf8", flag: "a+" });
  return { log, read, pids: () => [...read().matchAll(/pid (\d+)/g)].map(([, pid]) => Number(pid)) };
}

export async function started(servers: object, changes: Partial<Settings> & { window?: number } = {}) {
  const { window = 200_000, ...rest } = changes;
  const settings = testSettings({ mcpFiles: mcpFiles(servers), ...rest });
  const toolkit = mcpToolkit(scratch());
  onTestFinished(() => toolkit.close());
  const context = testContext({ settings });
  const warnings = await toolkit.prepare(settings, window);
  const offered = () => toolkit.tools(context.memo).filter(({ unlisted }) => !unlisted);
  return {
    toolkit,
    settings,
    context,
    warnings,
    offered,
    names: () => offered().map(({ name }) => name),
    prepare: () => toolkit.prepare(settings, window),
    async call(name: string, input: object = {}, more: Partial<RunContext> = {}) {
      const called = toolkit.tools(context.memo).find((each) => each.name === name);
      const output = await callTool(called, input, { ...context, ...more });
      context.memo = { ...context.memo, ...output.remember };
      return output;
    },
  };
}
