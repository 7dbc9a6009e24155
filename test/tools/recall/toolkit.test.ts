import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { addressOf } from "../../../src/domain/entries.ts";
import { recallToolkit } from "../../../src/tools/recall/toolkit.ts";
import {
  compacted,
  ended,
  finished,
  owned,
  prompt,
  reply,
  result,
  steer,
  testStore,
  write,
} from "../../storage/sessions.ts";
import { callTool, testContext } from "../../support/settings.ts";

function session(...bodies) {
  const { store } = testStore();
  const ledger = owned(store);
  const entries = write(ledger, ...bodies);
  const tools = recallToolkit(store.archive, ledger.session).tools({});
  const context = testContext({ inWindow: () => false });
  const caller = (name: string) => {
    const tool = tools.find((each) => each.name === name);
    return (input: object, changes = {}) => callTool(tool, input, { ...context, ...changes });
  };
  const [search, get, recollect] = ["RecallSearch", "RecallGet", "Recollect"].map(caller);
  return { store, ledger, addresses: entries.map(({ id }) => addressOf(id)), search, get, recollect };
}

const addressesIn = ({ text }) => text.match(/ctx:\/\/message\/[\w-]+/g) ?? [];

describe("RecallSearch", () => {
  test.each([
    ["字", "漢字"],
    ["a-b.ts", "A-B.TS"],
    ["привет", "ПРИВЕТ"],
    ["ΟΔΟΣ", "οδοσήμανση"],
    ["istanbul", "İstanbul"],
    ["🙂", "🙂"],
    ['50%_"\\d+\n(', '50%_"\\d+\n('],
  ])("finds %j and shows it in its surroundings", async (query, written) => {
    const text = `${"İ😀".repeat(900)} before ${written} after ${"😀".repeat(900)}`;
    const { search, addresses } = session(
      prompt("Go"),
      reply("", ["Write", { content: text }]),
      result("Read", "50xx"),
    );
    const found = await search({ query });
    expect(found.text).toContain(`${addresses[1]} (model, turn 1)`);
    expect(found.text).toContain(`before ${written} after`);
    expect(found.text).not.toMatch(/\p{Cs}/u);
    expect(found).toMatchObject({ summary: "1 match", evidence: { recalled: true } });
  });

  test("takes a query of any length", async () => {
    const query = "long words ".repeat(20_000);
    expect((await session(prompt(query)).search({ query })).summary).toBe("1 match");
  });

  test("puts the user's words first, can be filtered, and never finds itself", async () => {
    const { search, addresses } = session(
      prompt("Go", [{ name: "log", text: "plum" }]),
      result("Bash", "plum"),
      ended(),
      prompt("Again"),
      steer("plum"),
      reply("plum"),
      reply("", ["RecallSearch", { query: "plum" }]),
      result("RecallSearch", "plum"),
      result("Recollect", "plum"),
      compacted({ lastReply: "plum" }),
    );
    const hits = async (filter) =>
      addressesIn(await search({ query: "plum", ...filter })).map((a) => addresses.indexOf(a));
    expect(await hits({})).toEqual([4, 0, 5, 1]);
    expect(await hits({ from: "user" })).toEqual([4, 0]);
    expect(await hits({ tool: "bash" })).toEqual([1]);
    expect(await hits({ turn: 2, offset: 1, limit: 1 })).toEqual([5]);
  });

  test("pages through every match within the room", async () => {
    const results = Array.from({ length: 25 }, () => result("Read", "plum ".repeat(200)));
    const { search, addresses } = session(prompt("Go"), ...results);
    const seen = [];
    for (let offset = 0; !Number.isNaN(offset); ) {
      const page = await search({ query: "plum", offset }, { room: 1500 });
      expect(page.text.length).toBeLessThanOrEqual(1500);
      seen.push(...addressesIn(page));
      offset = Number(/offset (\d+)/.exec(page.text)?.[1]);
    }
    expect(seen).toEqual(addresses.slice(1).reverse());
  });

  test("finding nothing is no evidence", async () => {
    const found = await session(prompt("Go")).search({ query: "plum" });
    expect([found.ok, found.evidence]).toEqual([true, undefined]);
  });
});

describe("RecallGet", () => {
  test("brings back any text exactly, in pages that fit", async () => {
    const { ledger, get } = session(prompt("Go"));
    const texts = fc.string({ unit: "binary", maxLength: 900, size: "max" });
    const property = fc.asyncProperty(texts, fc.integer({ min: 200, max: 600 }), async (text, room) => {
      const source = addressOf(write(ledger, result("Read", text))[0].id);
      let whole = "";
      for (let offset = 0; !Number.isNaN(offset); ) {
        const page = await get({ source, offset }, { room });
        const [, body, next] = /^[^\n]*\n(.*?)(?:\n\[\d+ more characters\. Continue with offset (\d+)\.\])?$/s.exec(
          page.text,
        );
        expect(page.text.length).toBeLessThanOrEqual(room);
        expect(body).not.toMatch(/\p{Cs}/u);
        whole += body;
        offset = Number(next);
      }
      expect(whole).toBe(text);
    });
    await fc.assert(property, { seed: 5, numRuns: 40 });
  });

  test("gives a call's arguments unescaped, from an address however it was copied", async () => {
    const { get, addresses } = session(prompt("Go"), reply("", ["Write", { content: 'say("hi")\n' }]));
    for (const source of [addresses[1], `[${addresses[1]}]`, addresses[1].slice(-36).toUpperCase()]) {
      expect((await get({ source })).text).toContain('content: say("hi")\n');
    }
  });

  test("a wrong address or offset says what to do", async () => {
    const { get, addresses } = session(prompt("Go"));
    await expect(get({ source: "none" })).rejects.toThrow(/RecallSearch/);
    await expect(get({ source: addresses[0], offset: 2 })).rejects.toThrow(/only 2 characters/);
  });
});

test("another session is read by its id, and a bad id never means this one", async () => {
  const { store, search, get } = session(prompt("The hint is here"));
  const sessionId = finished(store, "The hint is marmalade", "/elsewhere").id;
  const found = await search({ query: "hint", sessionId });
  expect(found.text).toMatch(/\/elsewhere.*marmalade/s);
  const [source] = addressesIn(found);
  expect((await get({ source, sessionId })).text).toContain("marmalade");
  await expect(get({ source })).rejects.toThrow(/No message/);
  for (const bad of ["", "..", sessionId.slice(0, 30), "01890000-0000-7000-8000-000000000000"]) {
    await expect(search({ query: "hint", sessionId: bad })).rejects.toMatchObject({ code: "unknown_session" });
  }
});

describe("Recollect", () => {
  const background = "Here is some background on staging before the work begins.\n".repeat(120);
  const history = () =>
    session(
      prompt(`${background}Remember that the staging password hint is marmalade-4471.\n${background}`),
      prompt("Make the header teal, and deploy on Fridays only."),
      prompt("数据库的端口是5433。"),
      prompt("Carry on."),
      prompt("What was the staging password hint?"),
      result("Bash", "Migration failed: duplicate column invoice_total"),
      ...Array.from({ length: 30 }, (_, index) => result("Read", `function parse${index}(header, file, password) {}`)),
    );

  test.each([
    ["What was the staging password hint?", "marmalade-4471"],
    ["Which colour did I want for the header?", "teal"],
    ["When did I say deploys happen?", "Fridays"],
    ["数据库端口是多少？", "5433"],
    ["Why did the migration fail?", "invoice_total"],
  ])("answers %j with one passage", async (question, fact) => {
    const found = await history().recollect({ question }, { room: 700 });
    expect(found.text).toContain(fact);
    expect(found.text.length).toBeLessThanOrEqual(700);
    expect(addressesIn(found)).toHaveLength(1);
    expect(found.evidence).toEqual({ recalled: true });
  });

  test.each(["Carry on.", "What was it?", "", "Where is the retry limit of the upload file set?", "Rename the file"])(
    "says nothing to %j",
    async (question) => {
      const found = await history().recollect({ question });
      expect([found.text, found.evidence]).toEqual(["", undefined]);
    },
  );

  test("does not repeat what the model can still see", async () => {
    expect((await history().recollect({ question: "The password hint?" }, { inWindow: () => true })).text).toBe("");
  });

  test("gives a later correction ahead of what it corrects", async () => {
    const { recollect } = session(prompt("The server port is 8080."), prompt("The server port is now 9090."));
    expect((await recollect({ question: "What is the server port?" })).text).toMatch(/9090.*8080/s);
  });

  test("finds the user's words behind any amount of tool output", async () => {
    const bulk = Array.from({ length: 30 }, () => result("Read", "filler ".repeat(15_000)));
    const { recollect } = session(prompt("The hint is marmalade."), ...bulk);
    expect((await recollect({ question: "What was the hint?" })).text).toContain("marmalade");
  });
});
