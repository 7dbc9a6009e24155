import { describe, expect, test } from "vitest";
import { ModelError } from "../../src/domain/model.ts";
import { call, calls, createCore, read, say, write } from "../support/core.ts";

const TEXTS = {
  "latin.txt": "a plain row of words about the garden and its beds\n".repeat(2000),
  "han.txt": "这是一个很长的中文句子用来说明花园和它的苗床\n".repeat(2000),
  "quoted.txt": `${'"\\"\t'.repeat(20)}\n`.repeat(2000),
};
const tokensIn = ({ system, tools, messages }) => Buffer.byteLength(JSON.stringify([system, tools, messages])) / 4;

async function session(window: number) {
  const core = await createCore({ context_tokens: window, max_output_tokens: undefined }, { approval: "auto" });
  core.world.files(TEXTS);
  return { core, client: await core.open() };
}

describe.each([4096, 8192, 32_768])("in a window of %i", (window) => {
  test.each(Object.keys(TEXTS).slice(window > 8192 ? 2 : 0))(
    "the model sees some of %s, however it comes and beside a long prompt",
    async (name) => {
      const { core, client } = await session(window);
      const line = TEXTS[name].split("\n")[0];
      for (const prompt of ["Look.", `Look. ${"word ".repeat(window / 5)}`]) {
        core.play([calls(read(name), read(name)), call("Grep", { pattern: "...", path: name }), say("Done.")]);
        const result = await client.turn(`${prompt} @${name}`, { attachments: [{ name, text: TEXTS[name] }] });
        expect(result.outcome).toBe("answered");
        for (const request of core.requests) {
          const news = request.fresh.split(prompt).at(-1);
          expect([news.includes(line), news.includes("Out of the window")]).toEqual([true, false]);
          expect(tokensIn(request) + request.maxOutputTokens).toBeLessThanOrEqual(window);
        }
      }
    },
  );

  test("a reply with more calls than the window can hold does not end the turn", async () => {
    const { core, client } = await session(window);
    const many = Array.from({ length: Math.min(window / 40, 210) }, (_, at) => read("latin.txt", { offset: at + 1 }));
    core.play([calls(...many), say("Done.")]);
    expect((await client.turn("Survey the beds.")).outcome).toBe("answered");
    expect(core.requests[1].text).toContain("Survey the beds.");
  });
});

test("a short attachment stays with its prompt through a long turn", async () => {
  const { core, client } = await session(8192);
  core.play((_, round) => (round < 30 ? read("latin.txt", { offset: round + 1 }) : say("Done.")));
  await client.turn("Review this.", { attachments: [{ name: "diff", text: `${"+ a row\n".repeat(40)}+ the medlar` }] });
  expect(client.of("compacted").length).toBeGreaterThan(2);
  expect(core.requests.at(-1).text).toContain("the medlar");
});

test("a repeated read is a loop even while the server's counts drift", async () => {
  const { core, client } = await session(32_768);
  core.play((request, round) => {
    const input_tokens = Math.round(tokensIn(request) * (1.3 + round / 100));
    return round < 12 && { ...read("latin.txt"), usage: { input_tokens, cached_tokens: 0, output_tokens: 1 } };
  });
  expect((await client.turn("Look.")).outcome).toBe("stuck");
});

test("a file whose writing has been swapped out cannot be overwritten unread", async () => {
  const { core, client } = await session(8192);
  core.play([write("notes.txt", "a row\n".repeat(200)), say("Done."), write("notes.txt"), say("Done.")]);
  await client.turn("Write it.");
  await client.ask("session.compact", { retire: false });
  await client.turn("Again.");
  expect(core.requests[3].fresh).toContain("not all of notes.txt");
});

test("a placeholder that the model copies from its history is never written", async () => {
  const { core, client } = await session(8192);
  core.play([write("notes.txt", `[Out of the window: ctx://message/${crypto.randomUUID()}]`), say("Done.")]);
  await client.turn("Write it.");
  expect([core.world.exists("notes.txt"), core.requests[1].fresh]).toEqual([false, expect.stringContaining("real")]);
});

test("one absurd count or refusal from a server does not spoil the session", async () => {
  const { core, client } = await session(8192);
  core.play([{ ...say("Hello."), usage: { input_tokens: 900_000, cached_tokens: 0, output_tokens: 1 } }]);
  await client.turn("hi");
  core.play(() => new ModelError({ kind: "overflow", window: 512 }, "too long"));
  expect((await client.turn("hi")).outcome).toBe("failed");
  core.play([say("Hello.")]);
  expect((await client.turn("hi")).outcome).toBe("answered");
});

test("a result that turns out too large keeps its start", async () => {
  const { core, client } = await session(32_768);
  core.play([read("latin.txt"), new ModelError({ kind: "overflow", window: 4096 }, "too long"), say("Done.")]);
  await client.turn("Look.");
  expect(core.requests[2].fresh).toMatch(/^1\| a plain row[\s\S]*\n20\| a plain row[\s\S]*Out of the window/);
  expect(tokensIn(core.requests[2])).toBeLessThan(3072);
});

test("compaction puts no words in the model's mouth, and those of an ending are no answer when it copies them", async () => {
  const { core, client } = await session(8192);
  core.play(() => say(`Noted. ${"so ".repeat(200)}`));
  for (const prompt of ["One.", "Two.", "Three."]) await client.turn(prompt);
  await client.ask("session.compact", { retire: true });
  core.play([new ModelError({ kind: "fatal" }, "broken")]);
  await client.turn("Fail.");
  core.play([({ messages }) => say(messages.at(-2).text), say("Here.")]);
  expect((await client.turn("Four.")).text).toBe("Here.");
  expect(core.requests[0].messages[0].text).toMatch(/One\.\s+\[.*dealt with.*\s+Two\./);
});
