import { Readable } from "node:stream";
import fc from "fast-check";
import { expect, test } from "vitest";
import { linesOf } from "../../src/service/lines.ts";

test("lines come whole, wherever the stream is cut", async () => {
  const line = fc.string({ unit: fc.constantFrom("a", "é", "語", "😀"), minLength: 1 });
  const property = fc.asyncProperty(fc.array(line), fc.integer({ min: 1, max: 9 }), async (lines, size) => {
    const bytes = Buffer.from(lines.map((each) => `${each}\n\r\n`).join(""));
    const chunks = Array.from({ length: Math.ceil(bytes.length / size) }, (_, at) =>
      bytes.subarray(at * size, (at + 1) * size),
    );
    const read = [];
    for await (const each of linesOf(Readable.from(chunks), () => 1000)) read.push(each.trimEnd());
    expect(read).toEqual(lines);
  });
  await fc.assert(property, { seed: 3 });
});
