import { expect, test } from "vitest";
import { createCore, hang } from "../support/core.ts";
import { until } from "../support/world.ts";

test("a person who joins in mid-reply is given what has streamed, and the list marks the session as running", async () => {
  const core = await createCore();
  core.play([
    (request, options) => {
      options.report({ type: "delta", channel: "reasoning", text: "Hm." });
      for (const text of ["Sow ", "in ", "March"]) options.report({ type: "delta", channel: "text", text });
      return hang(request, options);
    },
  ]);
  const first = await core.open();
  const listed = async () => (await first.ask("session.list", { launch: core.world.launch({}) })).sessions;
  const join = () => core.open({}, { target: { id: first.session }, interactive: true });
  await first.ask("turn.prompt", { text: "Plan the beds." });
  await until("the draft", () => first.of("delta").length === 4);

  expect((await join()).of("delta")).toMatchObject([{ text: "Hm." }, { text: "Sow in March" }]);
  expect(await listed()).toMatchObject([{ running: true }]);

  await first.ending(() => first.ask("turn.cancel"));
  await until("rest", () => first.status().activity === "idle");
  expect((await join()).of("delta")).toEqual([]);
  expect(await listed()).toMatchObject([{ running: false }]);
});
