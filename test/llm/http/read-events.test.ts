import { PassThrough } from "node:stream";
import fc from "fast-check";
import { expect, test } from "vitest";
import { ChatReader } from "../../../src/llm/http/chat-reply.ts";
import { readEvents } from "../../../src/llm/http/read-events.ts";
import { ResponsesReader } from "../../../src/llm/http/responses-reply.ts";
import { callsIn, understood } from "../../support/model.ts";
import { chunk } from "../../support/provider.ts";

const SEEDED = { seed: 7, numRuns: 150 };
const sizes = fc.array(fc.integer({ min: 1, max: 40 }), { minLength: 1 });
const words = fc.string({ unit: "grapheme" }).map((text) => `é${text}😀`);

function split(whole, lengths: number[]) {
  const pieces = [];
  for (let at = 0; at < whole.length; at += pieces.at(-1).length)
    pieces.push(whole.slice(at, at + lengths[pieces.length % lengths.length]));
  return pieces;
}

const APIS = {
  chat: {
    reader: () => new ChatReader(() => {}, []),
    events: (text: string, json: string, lengths: number[]) => [
      ...split(text, lengths).map((content) => chunk({ content })),
      chunk({ tool_calls: [{ index: 0, id: "a", function: { name: "Write" } }] }),
      ...split(json, lengths).map((part) => chunk({ tool_calls: [{ index: 0, function: { arguments: part } }] })),
      chunk({}, "tool_calls"),
    ],
  },
  responses: {
    reader: () => new ResponsesReader(() => {}, 1000),
    events: (text: string, json: string, lengths: number[]) => [
      ...split(text, lengths).map((delta) => ({ type: "response.output_text.delta", delta })),
      {
        type: "response.output_item.done",
        item: { type: "function_call", call_id: "a", name: "Write", arguments: json },
      },
      { type: "response.completed", response: {} },
    ],
  },
};

const wire = (events: object[], eol = "\n") =>
  Buffer.from(events.map((each) => `: ping${eol}data: ${JSON.stringify(each)}${eol}${eol}`).join(""));

async function read(reader, pieces: Buffer[]) {
  const response = new PassThrough().setEncoding("utf8");
  const reading = readEvents(response, reader, () => {});
  reading.catch(() => {});
  await new Promise(setImmediate);
  for (const piece of pieces) response.write(piece);
  response.end();
  await reading;
  return understood(reader.reply());
}

test.each(Object.entries(APIS))("a %s reply is understood the same however it is split", async (_, api) => {
  const eols = fc.constantFrom("\n", "\r\n", "\r");
  const property = fc.asyncProperty(words, words, sizes, sizes, eols, async (text, content, deltas, packets, eol) => {
    const events = api.events(`<think>${text}</think>${text}`, JSON.stringify({ content }), deltas);
    const reply = await read(api.reader(), split(wire(events, eol), packets));
    expect([reply.reasoning, reply.text, callsIn(reply)]).toEqual([text, text, [["Write", { content }]]]);
  });
  await fc.assert(property, SEEDED);
});

test.each(Object.entries(APIS))("a %s stream that ends early gives no reply", async (_, api) => {
  const property = fc.asyncProperty(words, sizes, fc.nat(), async (content, deltas, cut) => {
    const bytes = wire(api.events("Hi", JSON.stringify({ content }), deltas));
    await expect(read(api.reader(), [bytes.subarray(0, cut % (bytes.length - 2))])).rejects.toThrow();
  });
  await fc.assert(property, SEEDED);
});

test.each(Object.entries(APIS))("a cut-off call that %s labels complete is never runnable", async (_, api) => {
  const property = fc.asyncProperty(words, sizes, fc.nat(), async (content, deltas, cut) => {
    const json = JSON.stringify({ file_path: "a", content });
    const events = api.events("", json.slice(0, 1 + (cut % (json.length - 1))), deltas);
    expect(callsIn(await read(api.reader(), [wire(events)]))).toEqual([["Write", "cut_off"]]);
  });
  await fc.assert(property, SEEDED);
});
