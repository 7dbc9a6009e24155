import fc from "fast-check";
import { expect, test } from "vitest";
import { withThinkingApart } from "../../src/llm/thinking.ts";
import { understood } from "../support/model.ts";

const TAGGED = [
  "<think>a < b</think>Hi",
  "\n<thinking>\na < b\n</thinking>\n\nHi",
  "[THINK]a < b[/THINK]Hi",
  "<|channel>thought\na < b<channel|>Hi",
];

test.each([
  ...TAGGED,
  "a < b\n</think>\n\nHi",
  "a < b</think>Hi",
  "<|channel|>analysis<|message|>a < b<|end|><|start|>assistant<|channel|>final<|message|>Hi<|return|>",
])("reasoning is no part of the answer: %j", (text) => {
  expect(understood({ text })).toMatchObject({ text: "Hi", reasoning: "a < b" });
});

test("a call may follow a closer with no opener, or hold one", () => {
  const call = '<tool_call>{"name": "Grep", "arguments": {"pattern": "a</think>b"}}</tool_call>';
  for (const before of ["", "Hm.\n</think>\n"]) {
    expect(understood({ text: before + call })).toMatchObject({
      text: "",
      calls: [{ arguments: { pattern: "a</think>b" } }],
    });
  }
});

test("a closer that the server left behind is no part of the answer", () => {
  expect(understood({ reasoning: "Hm.", text: "</think>\n\nHi" })).toMatchObject({ text: "Hi", reasoning: "Hm." });
});

test("reasoning that was never closed leaves an empty answer", () => {
  expect(understood({ text: "<think>a < b" })).toMatchObject({ text: "", reasoning: "a < b" });
});

test.each([
  "It strips <think>…</think> blocks.",
  "It looks for `</think>` in the reply.",
  "It looks for </think> in the reply.",
  "The closer is:\n```\n</think>\n```",
])("an answer about the tags keeps them: %j", (text) => {
  expect(understood({ text })).toMatchObject({ text, reasoning: "" });
});

test("streamed reasoning goes to its own channel wherever the pieces break", () => {
  const property = fc.property(fc.constantFrom(...TAGGED), fc.integer({ min: 1, max: 12 }), (text, size) => {
    const streamed = { text: "", reasoning: "" };
    const report = withThinkingApart((event) => {
      streamed[event.channel] += event.text;
    });
    for (let at = 0; at < text.length; at += size)
      report({ type: "delta", channel: "text", text: text.slice(at, at + size) });
    expect([streamed.reasoning.trim(), streamed.text.trim()]).toEqual(["a < b", "Hi"]);
  });
  fc.assert(property, { seed: 7, numRuns: 200 });
});
