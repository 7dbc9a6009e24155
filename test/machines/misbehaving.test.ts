// What no walk of the chart can show: seeded runs of a misbehaving model and user, on the real ledger.
import fc from "fast-check";
import { expect, test } from "vitest";
import { EMPTY_SESSION, fold } from "../../src/context/fold.ts";
import { ModelError } from "../../src/domain/model.ts";
import { openStore } from "../../src/storage/store.ts";
import { call, calls, createCore, edit, read, say, write } from "../support/core.ts";

const path = fc.constantFrom("src/soil.js", "src/plan.js", "big.txt", "absent.js", "src", "../outside/x");
const oneCall = fc.oneof(
  path.map((each) => read(each)),
  path.map((each) => write(each, "// rewritten\n".repeat(40))),
  path.map((each) => edit(each, "bed", "plot")),
  fc.constantFrom("acidityOf", "nothing at all", "(").map((pattern) => call("Grep", { pattern })),
  fc.constantFrom(call("Teleport", {}), call("Read", {}), {
    calls: [{ tool: "Write", arguments: {}, fault: "cut_off" }],
  }),
);
const reply = fc.oneof(
  { weight: 5, arbitrary: fc.array(oneCall, { minLength: 1, maxLength: 4 }).map((all) => calls(...all)) },
  {
    weight: 2,
    arbitrary: fc.constantFrom("", "Done.", "See src/soil.js:3.", "See ghost.js:9.", "word ".repeat(700)).map(say),
  },
  {
    weight: 1,
    arbitrary: fc.constantFrom("transient", "overflow", "fatal").map((kind) => new ModelError({ kind }, "broken")),
  },
);
const turn = fc.record({
  prompt: fc.constantFrom("Where is acidityOf defined?", "Tidy the soil code.", "read big.txt"),
  mode: fc.constantFrom("auto", "auto", "ask", "plan"),
  replies: fc.array(reply, { minLength: 1, maxLength: 10 }),
  answers: fc.infiniteStream(
    fc.constantFrom({ kind: "approve" }, { kind: "approve" }, { kind: "reject" }, { kind: "reject", reason: "no" }),
  ),
  meddling: fc.record({ at: fc.nat(60), method: fc.constantFrom("turn.cancel", "turn.steer") }),
});

test("whatever the model and the user do, every turn ends, every call gets one result, and nothing changes unapproved", async () => {
  const property = fc.asyncProperty(
    fc.constantFrom("strict", "guided", "off"),
    fc.array(turn, { minLength: 1, maxLength: 4 }),
    async (gate, turns) => {
      const core = await createCore({ gate, tools: "core", context_tokens: 8192 }, { max_iterations: 14 });
      core.world.files({ "big.txt": "a line of some length, to fill the window\n".repeat(400) });
      const client = await core.open();
      for (const { prompt, mode, replies, answers, meddling } of turns) {
        core.play((_, round) => replies[round % replies.length]);
        let heard = 0;
        const stop = client.connection.subscribe(() => {
          if (heard++ === meddling.at)
            setImmediate(() => client.ask(meddling.method, { text: "Also this." }).catch(() => {}));
        });
        await client.turn(prompt, { mode });
        while (client.of("result").at(-1).outcome === "awaiting_approval") {
          const question = client.of("approval").at(-1).id;
          const answer = answers.next().value;
          // A cancel may have got in first, and then it is the cancel that ends the turn.
          await client.ending(() => client.ask("turn.answer", { question, answer }).catch(() => {}));
        }
        stop();
      }
      await core.host.close();

      const ledger = openStore(core.world.state).open(client.session);
      const entries = ledger.recent(0, 100_000);
      const resumed = ledger.active().reduce(fold, EMPTY_SESSION);
      ledger.close();
      const idsOf = (type) => client.of(type).map(({ id }) => id);
      expect(idsOf("tool_result").toSorted()).toEqual(idsOf("tool_call").toSorted());
      expect(entries.filter(({ kind }) => kind === "ended")).toHaveLength(turns.length);
      expect(
        client.of("result").filter(({ text }) => /not expected|not sent|no known reason|already ended/.test(text)),
      ).toEqual([]);
      for (const [at, entry] of entries.entries()) {
        if (entry.kind === "started")
          expect(entries.slice(0, at).findLast(({ kind }) => kind !== "steer")).toMatchObject({
            kind: "decided",
            answer: { kind: "approve" },
          });
      }
      expect(resumed).toEqual(entries.reduce(fold, EMPTY_SESSION));
    },
  );
  await fc.assert(property, { seed: 20, numRuns: 40, endOnFailure: true });
});
