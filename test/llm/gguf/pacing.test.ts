import { expect, test } from "vitest";
import { paced } from "../../../src/llm/gguf/pacing.ts";

const delta = (text, channel = "text") => ({ type: "event", event: { type: "delta", channel, text } });
const DONE = { type: "done" };

function sentWith(gapMs, messages) {
  const sent = [];
  let clock = 0;
  const send = paced(
    (message) => sent.push(message),
    () => clock,
  );
  for (const message of messages) {
    send(message);
    clock += gapMs;
  }
  return sent;
}

test("a slow model's tokens are each sent at once", () => {
  expect(sentWith(150, [delta("a"), delta("b")])).toEqual([delta("a"), delta("b")]);
});

test("a fast model's first token is sent at once, and the rest are joined and none lost", () => {
  const sent = sentWith(40, [...[..."abcdef"].map((text) => delta(text)), DONE]);
  expect(sent).toEqual([delta("a"), delta("bcd"), delta("ef"), DONE]);
});

test("thoughts are never joined to the answer", () => {
  const sent = sentWith(1, [delta("a", "reasoning"), delta("b", "reasoning"), delta("c"), DONE]);
  expect(sent).toEqual([delta("a", "reasoning"), delta("b", "reasoning"), delta("c"), DONE]);
});
