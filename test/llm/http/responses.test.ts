import { expect, test } from "vitest";
import { after, callsIn, servedModel } from "../../support/model.ts";
import { call, say, stream } from "../../support/provider.ts";

const done = (item: object) => ({ type: "response.output_item.done", item });
const ending = (response: object, type = "response.completed") => ({ type, response });
const WRITE = { type: "function_call", call_id: "a", name: "Write", arguments: '{"content":"hal"}' };

test.each([true, false])("a round is stateless and replays its reasoning (stream = %s)", async (streams) => {
  const { ask, sent } = await servedModel({ backend: "responses", stream: streams });
  const reply = await ask({ ...call("Read", { file_path: "a" }), text: "Looking.", encryptedReasoning: "OPAQUE" });
  expect([reply.text, callsIn(reply), reply.usage.output_tokens]).toEqual([
    "Looking.",
    [["Read", { file_path: "a" }]],
    20,
  ]);
  await ask(say("Done."), { ...after(reply), effort: "high" });
  expect(sent()).toMatchObject({
    store: false,
    include: ["reasoning.encrypted_content"],
    reasoning: { effort: "high" },
  });
  expect(sent().tools[0]).toMatchObject({ type: "function", name: "Read", strict: false });
  expect(sent().input).toMatchObject([
    { role: "user" },
    { type: "reasoning", encrypted_content: "OPAQUE" },
    { role: "assistant" },
    { type: "function_call", call_id: reply.calls[0].id },
    { type: "function_call_output", call_id: reply.calls[0].id },
  ]);
});

test("reasoning is taken from its finished item, and one that only points to the store is left out", async () => {
  const { ask, sent } = await servedModel({ backend: "responses" });
  const thought = { type: "reasoning", id: "rs_1", summary: [] };
  const said = { type: "message", phase: "commentary", content: [{ text: "Hi" }] };
  const items = [{ ...thought, encrypted_content: "FINAL" }, thought, said];
  await ask(say("Done."), after(await ask(stream(...items.map(done), ending({ output: [thought] })))));
  expect(sent().input.slice(1, -1)).toMatchObject([{ encrypted_content: "FINAL" }, { phase: "commentary" }]);
});

test.each([
  ending({ status: "incomplete" }, "response.incomplete"),
  ending({ status: "completed", usage: { input_tokens: 9, output_tokens: 1000 } }),
])("a call that the cap ended is cut off: %j", async (last) => {
  const { ask } = await servedModel({ backend: "responses" });
  const reply = await ask(stream(done(WRITE), last));
  expect([reply.truncated, callsIn(reply)]).toEqual([true, [["Write", "cut_off"]]]);
});

test.each([
  [[done(WRITE)], "transient"],
  [[done(WRITE), "data: [DONE]\n\n"], "transient"],
  [[{ type: "error", code: "server_error", message: "lost" }], "transient"],
  [[ending({ error: { code: "server_error", message: "lost" } }, "response.failed")], "transient"],
  [[ending({ error: { code: "context_length_exceeded", message: "no" } }, "response.failed")], "overflow"],
  [[{ type: "error", error: { code: "insufficient_quota" } }], "fatal"],
])("a stream of %j is a failure: %s", async (pieces, kind) => {
  const { failure } = await servedModel({ backend: "responses" });
  expect((await failure(stream(...pieces))).fault.kind).toBe(kind);
});
