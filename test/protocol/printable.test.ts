import fc from "fast-check";
import { expect, test } from "vitest";
import { printable } from "../../src/protocol/printable.ts";

test("however much text is coloured and linked, only its words are left", () => {
  const line = "\x1b[1;31mred\x1b[0m\t\x1b]8;;http://example.com\x1b\\é\x1b]8;;\x1b\\\r\n";
  expect(printable(line.repeat(500))).toBe("red\té\n".repeat(500));
});

test("no control character but tab and line feed gets through", () => {
  const unit = fc.constantFrom(..."\x1b\x9b\x9d\x07\r\n\0[];1m\\😀");
  fc.assert(
    fc.property(fc.string({ unit, maxLength: 30 }), (text) => !/[^\P{Cc}\t\n]/u.test(printable(text))),
    { seed: 1, numRuns: 1000 },
  );
});

test("an escape as long as a reply, which never ends, becomes plain text", () => {
  const text = ";a".repeat(7_500_000);
  expect(printable(`\x1b]${text}`).endsWith(text.slice(2))).toBe(true);
});
