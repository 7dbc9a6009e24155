import { expect, test } from "vitest";
import { askUserTool } from "../../src/tools/ask-user.ts";
import { updatePlanTool } from "../../src/tools/update-plan.ts";
import { callTool, testContext } from "../support/settings.ts";

test("UpdatePlan hands the whole plan to the session", async () => {
  const plan = [
    { step: "Read the code", status: "completed" },
    { step: "Fix it", status: "in_progress" },
  ];
  expect(await callTool(updatePlanTool, { plan }, testContext())).toMatchObject({ plan, summary: "1 of 2 steps done" });
  expect(updatePlanTool.input.safeParse({ plan: [{ step: " ", status: "pending" }] }).success).toBe(false);
});

test("AskUser gives the model the reply, or says that nobody is attached", async () => {
  const input = { question: "Which one?", options: ["a", "b"] };
  expect((await askUserTool.plan(input, testContext())).question).toEqual({ text: "Which one?", options: ["a", "b"] });
  expect((await callTool(askUserTool, input, testContext({ reply: "b" }))).text).toBe("The user answered: b");
  expect((await callTool(askUserTool, input, testContext())).text).toMatch(/No user is attached/);
});
