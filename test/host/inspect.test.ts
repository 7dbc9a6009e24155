import { join } from "node:path";
import { expect, test } from "vitest";
import { markdown } from "../../src/tui/view/markdown.ts";
import { createCore } from "../support/core.ts";

test("what a session says of itself follows the config as it now stands", async () => {
  const core = await createCore();
  const client = await core.open();
  core.world.configure({ context_tokens: 32_000 });
  core.world.files({ [join(core.world.state, "mcp.json")]: '{"mcpServers": {"late": {"disabled": true}}}' });
  expect((await client.ask("session.inspect", { topic: "mcp" })).text).toContain("late");
  expect((await client.ask("session.inspect", { topic: "status" })).text).toContain("of 32000 tokens");
});

test("/compact goes by the config as it now stands", async () => {
  const core = await createCore();
  const client = await core.open();
  core.world.configure({ context_tokens: 32_000 });
  await client.ask("session.compact", { retire: false });
  expect(client.status().context.window).toBe(32_000);
});

test("/status wraps beside its labels, and keeps every character of a value", async () => {
  const core = await createCore({}, { check: "a_b_ *c* | `d`" });
  const client = await core.open();
  const { text } = await client.ask("session.inspect", { topic: "status" });
  const lines = markdown(text, 36).map((line) => line.map((span) => span.text).join(""));
  expect(lines.join("\n")).toMatch(/^Check +a_b_ \*c\* \| `d`/m);
  expect(lines.filter((line) => !/^([A-Z][a-z]+ +| {11})\S/.test(line))).toEqual([]);
});
