// A workspace with some files in it, and the file tools to call on it.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import type { RunContext, Tool } from "../../src/domain/tool.ts";
import { callTool, testContext, writeFiles } from "./settings.ts";

export function workspaceWith(files: Record<string, string | Uint8Array>, changes: Partial<RunContext> = {}) {
  const context = testContext(changes);
  const { settings } = context;
  writeFiles(settings.workspace, files);
  const path = (name: string) => join(settings.workspace, name);
  return {
    context,
    settings,
    path,
    write: (more: Record<string, string | Uint8Array>) => writeFiles(settings.workspace, more),
    read: (name: string, encoding: BufferEncoding = "utf8") => readFileSync(path(name), encoding),
    plan: (tool: Tool, input: unknown) => tool.plan(tool.input.parse(input), context),
    call: (tool: Tool, input: unknown) => callTool(tool, input, context),
  };
}
