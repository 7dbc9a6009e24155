import { join } from "node:path";
import { expect, test } from "vitest";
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
