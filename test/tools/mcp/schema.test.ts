import fc from "fast-check";
import { expect, test } from "vitest";
import { cleanSchema } from "../../../src/tools/mcp/schema.ts";

const DETAIL = { depth: 8, words: 200, choices: 10 };
const property = (schema: unknown, $defs = {}) =>
  cleanSchema({ properties: { p: schema }, $defs }, DETAIL).properties.p;

test("arguments are always an object with properties", () => {
  expect(cleanSchema({ $schema: "x", additionalProperties: false }, DETAIL)).toEqual({
    type: "object",
    properties: {},
  });
});

test.for([
  [{ type: "string", maxLength: 100_000, title: "P" }, { type: "string" }],
  [
    { type: "string", description: "An id", pattern: "^\\d+$", default: "1" },
    { type: "string", description: "An id (pattern: ^\\d+$; default: 1)" },
  ],
  [
    { type: "integer", minimum: 1, maximum: Number.MAX_SAFE_INTEGER },
    { type: "integer", minimum: 1 },
  ],
  [{ type: "array" }, { type: "array", items: {} }],
  [{ items: [{ type: "string" }] }, { type: "array", items: { anyOf: [{ type: "string" }] } }],
  [{ oneOf: [{ const: "a" }, { type: "null" }] }, { anyOf: [{ enum: ["a"] }, { type: "null" }] }],
  [{ type: "any", required: true }, {}],
  [{ $ref: "https://example.test/schema" }, {}],
  [true, {}],
])("%j is offered as %j", ([written, offered]) => {
  expect(property(written)).toEqual(offered);
});

test("a parameter that is named like a keyword is kept", () => {
  const schema = {
    type: "object",
    properties: { pattern: { type: "string" }, $ref: { type: "string" } },
    required: ["pattern"],
  };
  expect(cleanSchema(schema, DETAIL)).toEqual(schema);
});

test("references are written out, and one to itself allows anything", () => {
  const node = { type: "object", properties: { next: { $ref: "#/$defs/node" } } };
  expect(property({ $ref: "#/$defs/node" }, { node })).toEqual({ type: "object", properties: { next: {} } });
  expect(property({ allOf: [{ $ref: "#/$defs/s" }], description: "d" }, { s: { type: "string" } })).toEqual({
    type: "string",
    description: "d",
  });
});

test("a choice at the top becomes optional parameters", () => {
  const oneOf = ["a", "b"].map((key) => ({ properties: { [key]: { type: "string" } }, required: [key] }));
  expect(cleanSchema({ oneOf }, DETAIL)).toEqual({
    type: "object",
    properties: { a: { type: "string" }, b: { type: "string" } },
  });
});

test("references that double at every level stay bounded", () => {
  const level = (at: number) => ({ anyOf: [{ $ref: `#/$defs/${at + 1}` }, { $ref: `#/$defs/${at + 1}` }] });
  const $defs = Object.fromEntries(Array.from({ length: 60 }, (_, at) => [at, level(at)]));
  expect(JSON.stringify(property({ $ref: "#/$defs/0" }, $defs)).length).toBeLessThan(100_000);
});

test("whatever a server sends comes out as a schema with no keyword that is refused", () => {
  const keyword = fc.constantFrom(
    "type",
    "properties",
    "items",
    "anyOf",
    "oneOf",
    "allOf",
    "$ref",
    "required",
    "enum",
    "additionalProperties",
    "maxLength",
    "p",
  );
  const leaf = fc.constantFrom("object", "array", "#", "#/properties/p", "p", null, true, 5);
  const junk = fc.object({ key: keyword, values: [leaf], maxDepth: 5 });
  const check = (schema: Record<string, unknown>) => {
    const {
      type,
      description,
      enum: _,
      properties = {},
      required,
      items,
      anyOf = [],
      additionalProperties,
      ...rest
    } = schema;
    expect(rest).toEqual({});
    for (const inner of [...Object.values(properties), ...anyOf, items, additionalProperties])
      if (typeof inner === "object") check(inner);
  };
  fc.assert(
    fc.property(junk, (schema) => check(cleanSchema(schema, DETAIL))),
    { seed: 8, numRuns: 500 },
  );
});
