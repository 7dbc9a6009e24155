import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import type { GgufProfile } from "../../../src/domain/settings.ts";
import { specOf } from "../../../src/host/tool-spec.ts";
import { createGgufModel } from "../../../src/llm/gguf/gguf-model.ts";
import { tinyGguf } from "../../support/tiny-gguf.ts";
import { peer, scripted, started, tool } from "./servers.ts";

test("a GGUF model is held to an MCP tool's schema, and the server accepts its call", async () => {
  const inputSchema = {
    properties: { shade: { $ref: "#/$defs/shade" }, id: { type: "string", pattern: "^(?!x)\\d+$", maxLength: 1500 } },
    required: ["shade"],
    $defs: { shade: { oneOf: [{ const: "teal" }, { const: "rust" }] } },
  };
  const { offered, call, settings, context } = await started({
    all: { command: process.execPath, args: [peer("server-everything")] },
    odd: scripted({ tools: [tool("paint.it", { inputSchema })] }),
  });
  const path = join(settings.userHome, "tiny.gguf");
  writeFileSync(path, tinyGguf({ eager: true }));
  const profile = { backend: "gguf", model: path, threads: 1, gpuLayers: 0, cacheBytes: 0 } as GgufProfile;
  const model = createGgufModel(profile, settings);
  onTestFinished(() => model.close());

  for (const [name, result] of [
    ["mcp__odd__paint_it", /^ran paint.it with \{"shade":"(teal|rust)"\}$/],
    ["mcp__all__get-structured-content", /temperature/],
  ] as const) {
    const tools = offered().flatMap((each) => (each.name === name ? specOf(each, "core") : []));
    const messages = [{ role: "user", text: "Go." } as const];
    const request = { session: name, system: "", tools, surface: [name], messages, maxOutputTokens: 200 };
    const [made] = (await model.generate(request, context)).calls;
    expect((await call(made.tool, made.arguments)).text).toMatch(result);
  }
});
