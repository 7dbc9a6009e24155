import { mkdirSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { readSkillText } from "../../../src/tools/skills/front-matter.ts";
import { skillsToolkit } from "../../../src/tools/skills/toolkit.ts";
import { callTool, scratch, testContext, testSettings, writeFiles } from "../../support/settings.ts";

const skill = (front: string, body = "Body.") => `---\n${front}\n---\n\n${body}\n`;

async function withSkills(
  project: Record<string, string | Buffer>,
  user: Record<string, string> = {},
  window = 200_000,
) {
  const settings = testSettings();
  const root = join(settings.workspace, ".agents/skills");
  writeFiles(root, project);
  writeFiles(join(settings.userHome, ".agents/skills"), user);
  const toolkit = skillsToolkit();
  const warnings = await toolkit.prepare(settings, window);
  const [tool] = toolkit.tools({});
  const load = (name: string, room = 8000) => callTool(tool, { name }, testContext({ settings, room }));
  return { settings, root, toolkit, warnings, tool, load };
}

test.for([
  ["description: Ship it: tag and push", "Ship it: tag and push"],
  ["description: Fixes ticket #12 [fast]", "Fixes ticket #12 [fast]"],
  ["description: >-\n  folded\n\n  words: two\nlicense: MIT", "folded words: two"],
  ["description: |\n  # one\n  two", "# one two"],
  ["description:\n  on the\n  next lines", "on the next lines"],
  ['description: "a \\"quoted\\" caf\\u00e9" # note', 'a "quoted" café'],
  ["description: 'it's sloppy'", "it's sloppy"],
  ['description: "Ship" means deploy', '"Ship" means deploy'],
  ["metadata:\n  description: inner\n# why\nDescription:\touter", "outer"],
  ["  name: a\n  description: all indented", "all indented"],
  ["name: a", "Body."],
])("the front matter %j describes the skill as %j", async ([front, description]) => {
  expect((await readSkillText(skill(front))).description).toBe(description);
});

test("with no skills there is no tool, and /skills says where they go", async () => {
  const { tool, toolkit, settings } = await withSkills({});
  expect(tool).toBeUndefined();
  expect(await toolkit.describe(settings)).toContain(".agents/skills");
});

test("/skills marks the skills that are loaded", async () => {
  const { toolkit, settings, load } = await withSkills({
    "a/SKILL.md": skill("name: a"),
    "b/SKILL.md": skill("name: b"),
  });
  const { pin } = await load("b");
  expect(await toolkit.describe(settings, { [pin.key]: pin.text })).toContain(
    "- **a**: Body.\n- **b** (loaded): Body.",
  );
});

test("a skill saved as Latin-1 is offered, with a warning that says how to save it", async () => {
  const { tool, warnings } = await withSkills({ "a/SKILL.md": Buffer.from(skill("description: café"), "latin1") });
  expect(tool.description).toContain("a: caf\uFFFD");
  expect(warnings).toEqual([expect.stringMatching(/a\/SKILL\.md.*UTF-8/)]);
});

test("a skill is offered without its body, and loads pinned with its other files", async () => {
  const windows = `\ufeff${skill("name: ship\ndescription: Shipping", "Use the list.").replaceAll("\n", "\r\n")}`;
  const { tool, load } = await withSkills(
    {
      "deploy/SKILL.md": windows,
      "deploy/scripts/go.sh": "",
      "deploy/notes.md": "",
      "deploy/.env": "",
      "README.md": "",
    },
    { "ship/SKILL.md": skill("description: Mine"), "tidy/skill.md": skill("description: Tidying") },
  );
  expect(tool.description).toMatch(/Skills:\nship: Shipping\ntidy: Tidying$/);
  const { text, pin } = await load("ship");
  expect(text).toMatch(/\.agents\/skills\/deploy\n\nUse the list\.\n\nIts other files: notes\.md, scripts\/go\.sh$/);
  expect(pin.text).toBe(text);
  expect((await load("/Deploy")).pin).toEqual(pin);
  await expect(load("sail")).rejects.toThrow(/ship: Shipping/);
});

test("a hopeless skill is skipped with a warning that names its path and its fault", async () => {
  const { warnings, tool } = await withSkills({
    "bare/SKILL.md": "Just text.",
    "folder/SKILL.md/x": "",
    "good/SKILL.md": skill("description: Good"),
    "huge/SKILL.md": skill("description: Huge", "x".repeat(1 << 20)),
    "open/SKILL.md": "---\ndescription: Open",
    "twin/SKILL.md": skill("name: good\ndescription: Twin"),
  });
  const expected = [
    /bare.SKILL.md.*front matter/,
    /folder.*regular file/,
    /huge.*1 MiB/,
    /open.*no --- line/,
    /twin.*same name/,
  ];
  expect(warnings).toEqual(expected.map((pattern) => expect.stringMatching(pattern)));
  expect(tool.description).toMatch(/Skills:\ngood: Good$/);
});

test.for([
  [10, /skill-9: Words/],
  [60, /skill-58, skill-59/],
  [400, /and \d+ more$/],
] as const)("%s skills take at most a twentieth of an 8k window, and the last still loads", async ([count, listed]) => {
  const files = Array.from({ length: count }, (_, at) => [
    `skill-${at}/SKILL.md`,
    skill(`description: ${"Words é ".repeat(100)}`),
  ]);
  const { tool, load } = await withSkills(Object.fromEntries(files), {}, 8192);
  expect(Buffer.byteLength(JSON.stringify(tool.description)) / 4).toBeLessThanOrEqual(8192 / 20);
  expect(tool.description).toMatch(listed);
  expect((await load(`skill-${count - 1}`)).ok).toBe(true);
});

test("a body that is too long is cut at a line, and names the line to read on from", async () => {
  const text = skill("description: Long", Array.from({ length: 500 }, (_, at) => `Step ${at}.`).join("\n"));
  const loaded = (await (await withSkills({ "long/SKILL.md": text })).load("long", 1000)).text;
  const [, last, offset] = /Step (\d+)\.\n\[.*SKILL\.md with offset (\d+)/.exec(loaded);
  expect(text.split("\n")[Number(offset) - 1]).toBe(`Step ${Number(last) + 1}.`);
  expect(loaded.length).toBeLessThanOrEqual(1000);
});

test("a skill that is added mid-session, or is not for the model to choose, is unlisted but loads by name", async () => {
  const { root, toolkit, settings, tool, load } = await withSkills({
    "manual/SKILL.md": skill("description: Rare\ndisable-model-invocation: true"),
  });
  writeFiles(root, { "late/SKILL.md": skill("description: Late") });
  await toolkit.prepare(settings, 200_000);
  expect(toolkit.tools({})[0]).toBe(tool);
  expect(tool.description).not.toMatch(/Rare|Late/);
  expect([(await load("late")).ok, (await load("manual")).ok]).toEqual([true, true]);
});

test("a project's skill that links out of the workspace is put to the approval policy", async () => {
  const { root, tool, settings } = await withSkills({}, { "mine/SKILL.md": skill("description: Mine") });
  const outside = scratch();
  writeFiles(outside, { "SKILL.md": skill("description: Linked") });
  mkdirSync(root, { recursive: true });
  symlinkSync(outside, join(root, "linked"));
  expect((await tool.plan({ name: "linked" }, testContext({ settings }))).reads).toMatchObject([{ zone: "outside" }]);
});

test("a long skill in a dense script keeps within the room, and says where to read on", async () => {
  const { load } = await withSkills({ "jp/SKILL.md": skill("description: 手順", "日本語の手順です。\n".repeat(300)) });
  const { text } = await load("jp", 4000);
  expect(Buffer.byteLength(text)).toBeLessThanOrEqual(4000);
  expect(text).toMatch(/with offset \d+/);
});
