import fc from "fast-check";
import { expect, test } from "vitest";
import { argumentsOf } from "../../../src/llm/calls/arguments.ts";
import { fuzzing } from "../../support/fuzz.ts";

const objects = fc
  .dictionary(fc.string(), fc.jsonValue({ maxDepth: 2 }), { maxKeys: 3 })
  .map((value) => JSON.stringify(value));

test.each([
  ["{'a': 'it\\'s', 'b': [1, 2,],}", { a: "it's", b: [1, 2] }],
  ["{a: True, b: None} ", { a: true, b: null }],
  ['{"a": "two\nlines"}', { a: "two\nlines" }],
  ['{"pattern": "\\bid\\d+\\."}', { pattern: "\\bid\\d+\\." }],
  ['{"a": 1, // why\n "b": 2}', { a: 1, b: 2 }],
  ['```json\n{"a": 1}\n```', { a: 1 }],
  ['{}{"a": 1}', { a: 1 }],
  ['{"a": 1}}', { a: 1 }],
  ['"{\\"a\\": 1}"', { a: 1 }],
  ["", {}],
  ["null", {}],
  [undefined, {}],
])("sloppy but whole arguments are understood: %j", (written, meant) => {
  expect(argumentsOf(written)).toEqual({ arguments: meant });
});

test.each([
  "[1]",
  '{"a": "say "hi" twice"}',
  '{"a": 1}{"a": 2}',
  '{"a": }',
  "read the file now",
  `{"a":${"[".repeat(1e5)}`,
])("what can only be guessed at is malformed: %#", (written) => {
  expect(argumentsOf(written)).toEqual({ arguments: {}, fault: "malformed" });
});

test("arguments that were cut anywhere are never repaired", () => {
  const property = fc.property(objects, (json) => {
    for (let length = 1; length < json.length; length += 1) {
      expect(argumentsOf(json.slice(0, length)), json.slice(0, length)).toEqual({ arguments: {}, fault: "cut_off" });
    }
  });
  fc.assert(property, fuzzing(60));
});

test("the tolerant reader gives every value that strict JSON would", () => {
  const property = fc.property(objects, (json) => {
    expect(argumentsOf(`{value: ${json},}`)).toEqual({ arguments: { value: JSON.parse(json) } });
  });
  fc.assert(property, fuzzing(300));
});
