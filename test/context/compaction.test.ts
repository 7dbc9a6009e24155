import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { ModelError } from "../../src/domain/model.ts";
import { openStore } from "../../src/storage/store.ts";
import { recallToolkit } from "../../src/tools/recall/toolkit.ts";
import { call, calls, createCore, read, say, write } from "../support/core.ts";
import { callTool, testContext } from "../support/settings.ts";
import { STRICT } from "../support/world.ts";

const AUTO = { approval: "auto" };
const ADDRESS = /ctx:\/\/message\/([0-9a-f-]{36})/g;
const tokensIn = ({ system, tools, messages }) => Buffer.byteLength(JSON.stringify([system, tools, messages])) / 4;
const parts = (count, lines = 20) =>
  Object.fromEntries(
    Array.from({ length: count }, (_, file) => [
      `part/${file}.txt`,
      `row of part ${file}, with some 漢字 in it\n`.repeat(lines),
    ]),
  );
const readsThenDone = (count) => (_, round) => (round < count ? read(`part/${round}.txt`) : say("Done."));

const action = fc.oneof(
  fc.nat(5).map((file) => (serial) => read(`size/${file}.txt`, { offset: 1 + (serial % 3) })),
  fc
    .integer({ min: 1, max: 200 })
    .map((lines) => (serial) => write(`out/${serial}.txt`, `written ${serial}\n`.repeat(lines))),
);
const history = fc.array(
  fc.record({
    words: fc.integer({ min: 1, max: 400 }),
    rounds: fc.array(fc.array(action, { minLength: 1, maxLength: 4 }), { maxLength: 12 }),
    answer: fc.integer({ min: 1, max: 300 }),
  }),
  { minLength: 2, maxLength: 5 },
);

test("for any history and window, each request is valid and fits, and what left it comes back exactly", async () => {
  let compactions = 0;
  const property = fc.asyncProperty(fc.integer({ min: 4096, max: 20_000 }), history, async (window, turns) => {
    const core = await createCore(
      { gate: "off", tools: "core", context_tokens: window, max_output_tokens: undefined },
      AUTO,
    );
    for (let file = 0; file <= 5; file += 1)
      core.world.files({ [`size/${file}.txt`]: `a row of file ${file}, "quoted" é漢\n`.repeat(4 ** file + 3) });
    const client = await core.open();
    const shown = new Map();
    let serial = 0;
    for (const [at, { words, rounds, answer }] of turns.entries()) {
      const prompt = `Task ${at}: ${"word ".repeat(words)}end`;
      core.play([...rounds.map((round) => calls(...round.map((make) => make(serial++)))), say("so ".repeat(answer))]);
      expect((await client.turn(prompt, { mode: "task" })).outcome).toBe("answered");
      for (const request of core.requests) {
        expect(tokensIn(request) + request.maxOutputTokens).toBeLessThanOrEqual(window);
        expect(request.text).toContain(prompt);
        for (const { role, callId, text } of request.messages)
          if (role === "tool" && !text.match(ADDRESS)) shown.set(callId, text);
      }
    }
    compactions += client.of("compacted").length;

    // The same ledger gives the same request, whether it was folded live or is opened afresh.
    const { session: copy } = await client.ask("session.fork");
    core.play(() => say("Here."));
    await client.turn("Again.", { mode: "task" });
    await (await core.open({}, { target: { id: copy } })).turn("Again.", { mode: "task" });
    const [live, reopened] = core.requests.map(({ system, tools, messages }) => ({ system, tools, messages }));
    expect(reopened).toEqual(live);

    await core.host.close();
    const store = openStore(core.world.state);
    const ledger = store.open(client.session);
    const results = ledger.recent(0, 100_000).filter(({ kind, callId }) => kind === "result" && shown.has(callId));
    ledger.close();
    const get = recallToolkit(store.archive, client.session)
      .tools({})
      .find(({ name }) => name === "RecallGet");
    const context = testContext({ room: 1_000_000 });
    const recall = async (id) => callTool(get, { source: `ctx://message/${id}` }, context);
    for (const { id, callId } of results) expect((await recall(id)).text).toContain(shown.get(callId));
    for (const [, id] of JSON.stringify(live.messages).matchAll(ADDRESS)) expect((await recall(id)).ok).toBe(true);
  });
  await fc.assert(property, { seed: 6, numRuns: 20, endOnFailure: true });
  expect(compactions).toBeGreaterThan(20);
});

describe("compaction", () => {
  test("goes far down in few steps, keeping the prompt, the plan, the changed files and the newest result", async () => {
    const core = await createCore({ ...STRICT, tools: "full" }, AUTO);
    core.world.files(parts(120));
    const opening = [
      call("UpdatePlan", { plan: [{ step: "Count the newts", status: "in_progress" }] }),
      write("tally.txt"),
    ];
    core.play((request, round) => opening[round] ?? readsThenDone(120)(request, round - 2));
    const client = await core.open();
    await client.turn("Audit the pond.");
    expect(core.requests.at(-1).text).toMatch(/Count the newts[\s\S]*tally\.txt[\s\S]*Audit the pond/);
    for (const [round, { fresh }] of core.requests.slice(3).entries()) expect(fresh).toContain(`row of part ${round},`);
    const steps = client.of("compacted");
    expect(steps.length).toBeLessThan(20);
    expect([steps.some(({ retired }) => retired === 0), steps.some(({ retired }) => retired > 0)]).toEqual([
      true,
      true,
    ]);
  });

  test("lets the runtime recall a retired prompt under strict", async () => {
    const core = await createCore(STRICT);
    core.world.files(parts(40));
    const client = await core.open();
    core.play([say("Noted.")]);
    await client.turn(`${"Some background on the garden.\n".repeat(200)}The shed's lock code is 7731.`);
    core.play(readsThenDone(40));
    await client.turn("Carry on.");
    expect(core.requests.at(-1).text).not.toContain("7731");
    core.play([say("It is 7731.")]);
    expect((await client.turn("What was the lock code of the shed?", { mode: "ask" })).outcome).toBe("answered");
    expect(core.requests[0].fresh).toContain("7731");
  });

  test.each([8192, undefined])("learns the window from a refusal that names %s", async (window) => {
    const core = await createCore();
    core.world.files(parts(80));
    let round = 0;
    core.play((request) =>
      tokensIn(request) > 8192
        ? new ModelError({ kind: "overflow", window }, "too long")
        : readsThenDone(80)(request, round++),
    );
    const client = await core.open();
    expect((await client.turn("Carry on.")).outcome).toBe("answered");
    expect(core.requests.length - round).toBeLessThanOrEqual(2);
    expect(client.status().gate).toBe("guided");
  });

  test("a prompt that cannot fit fails clearly, and costs the session none of its context", async () => {
    const core = await createCore(STRICT);
    const client = await core.open();
    core.play(() => say("The heron is grey."));
    await client.turn("hi");
    expect(await client.turn("many words ".repeat(9000))).toMatchObject({
      outcome: "failed",
      text: expect.stringContaining("window"),
    });
    await client.turn("hi");
    expect([core.requests.length, core.requests[1].text.includes("heron")]).toEqual([2, true]);
  });

  test("every tool and the longest instructions leave room to work at 4k, even with a dense tokenizer", async () => {
    const core = await createCore({ context_tokens: 4096, max_output_tokens: undefined, tools: "full" });
    core.world.files({ ...parts(3), "AGENTS.md": '- Use "double quotes".\n'.repeat(400) });
    const client = await core.open();
    for (const words of [1, 100]) {
      core.play((request, round) => {
        const input_tokens = Math.ceil(tokensIn(request) * 1.25);
        expect(input_tokens + request.maxOutputTokens).toBeLessThanOrEqual(4096);
        return { ...readsThenDone(3)(request, round), usage: { input_tokens, cached_tokens: 0, output_tokens: 1 } };
      });
      expect(await client.turn("Go on. ".repeat(words))).toMatchObject({ text: "Done." });
    }
  });

  test("a window too small for the tools is not blamed on instructions that are not there", async () => {
    const core = await createCore({ context_tokens: 1024, max_output_tokens: undefined, tools: "full" });
    const { text } = await (await core.open()).turn("hi");
    expect(text).toContain('To make room, set tools = "core", raise context_tokens');
  });

  test("usage far below the estimate draws a warning, and is not believed", async () => {
    const core = await createCore();
    const client = await core.open();
    core.play([{ ...say("Done."), usage: { input_tokens: 2048, cached_tokens: 0, output_tokens: 1 } }]);
    await client.turn("many words ".repeat(4000));
    expect(client.of("warning")[0].text).toContain("dropping part of the prompt");
    expect((await client.ask("session.set")).status.context.used).toBeGreaterThan(10_000);
  });
});
