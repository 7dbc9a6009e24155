import { expect, test } from "vitest";
import { createCore, say } from "../support/core.ts";

test("a rule that names no tool draws a warning, since it would forbid nothing", async () => {
  const core = await createCore({}, { deny: ["Bsh(rm)", "shutdown", "bash(rm)", "Task*", "mcp__db"] });
  expect((await core.open()).opened.warnings).toEqual([
    expect.stringMatching(/"Bsh\(rm\)" names no tool.*Did you mean Bash\?/),
    expect.stringContaining('"shutdown" names no tool'),
  ]);
});

test("a rule may name any tool, even one that is not offered just now", async () => {
  const everything = await createCore({ vision: true }, { tools: { exa_api_key: "not-a-real-key" } });
  everything.world.files({ ".agents/skills/prune/SKILL.md": "---\nname: prune\ndescription: Pruning\n---\nCut.\n" });
  everything.play([say("Hello.")]);
  await (await everything.open()).turn("hi");
  const deny = everything.requests[0].tools.map(({ name }) => name);
  expect(deny).toEqual(expect.arrayContaining(["WebSearch", "Skill", "ViewImage"]));

  const plain = await createCore({}, { deny });
  expect((await plain.open()).opened.warnings).toEqual([]);
});
