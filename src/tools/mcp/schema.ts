/**
 * Rewrites a tool's JSON Schema in the part of the language that strict providers and llama.cpp all accept.
 * The server checks the arguments against its own schema, so a constraint that is dropped here still holds.
 */
import { gist } from "../../domain/excerpt.ts";
import { isObject, objectOf, textOf } from "../../domain/loose-json.ts";
import type { JsonObject } from "../../protocol/values.ts";

export interface Detail {
  /** The levels of objects that keep their properties. */
  depth: number;
  /** The longest description, in characters. */
  words: number;
  /** The longest enum. */
  choices: number;
}

interface Walk {
  root: JsonObject;
  detail: Detail;
  /** References multiply as they are written out, so the whole walk has a limit. */
  stepsLeft: number;
}

const MOST_STEPS = 5000;
const MOST_NESTING = 32;
const TYPES: readonly unknown[] = ["string", "number", "integer", "boolean", "array", "object", "null"];
/** llama.cpp spells out a bound digit by digit, and zod gives every integer one of sixteen digits. */
const LARGEST_BOUND = 1e9;

const listOf = (value: unknown): unknown[] => (Array.isArray(value) ? value : []);

export function cleanSchema(root: JsonObject, detail: Detail): JsonObject {
  const walk = { root, detail, stepsLeft: MOST_STEPS };
  const top = flattened(root, walk, []);
  // Providers refuse a choice at the top, so the properties of its branches are all offered, as optional.
  const branches = choicesOf(top).map((branch) => ({ properties: flattened(branch, walk, [root]).properties }));
  return { type: "object", properties: {}, ...members([...branches, top].reduce(merge, {}), walk, [root], 1) };
}

function merge(first: JsonObject, second: JsonObject): JsonObject {
  const merged = { ...first, ...second };
  if (first.properties) merged.properties = { ...objectOf(first.properties), ...objectOf(second.properties) };
  if (first.required) merged.required = [...listOf(first.required), ...listOf(second.required)];
  return merged;
}

function choicesOf({ anyOf, oneOf }: JsonObject): unknown[] {
  return listOf(anyOf ?? oneOf);
}

/** With `$ref` and `allOf` written out. A schema that holds itself allows anything the second time. */
function flattened(schema: unknown, walk: Walk, above: readonly unknown[]): JsonObject {
  walk.stepsLeft -= 1;
  if (walk.stepsLeft < 0 || above.length > MOST_NESTING) return {};
  const { $ref, allOf, ...own } = objectOf(schema);
  const target = typeof $ref === "string" ? follow($ref, walk.root) : undefined;
  const parts = [target, ...listOf(allOf)].filter((part) => part && !above.includes(part));
  return [...parts.map((part) => flattened(part, walk, [...above, schema])), own].reduce(merge, {});
}

function follow(reference: string, root: JsonObject): unknown {
  const [document, ...steps] = reference.split("/");
  const step = (at: unknown, key: string): unknown => Object(at)[key.replaceAll("~1", "/").replaceAll("~0", "~")];
  return document === "#" ? steps.reduce(step, root) : undefined;
}

function clean(written: unknown, walk: Walk, outer: readonly unknown[], level: number): JsonObject {
  const schema = flattened(written, walk, outer);
  const { $ref } = objectOf(written);
  const above = [...outer, written, ...(typeof $ref === "string" ? [follow($ref, walk.root)] : [])];
  const notes = notesOf(schema, walk.detail);
  const choices = choicesOf(schema);
  if (choices.length > 0 && !schema.properties) {
    const shared = { type: schema.type, items: schema.items };
    return { ...notes, anyOf: choices.map((choice) => clean({ ...shared, ...objectOf(choice) }, walk, above, level)) };
  }
  const implied = schema.properties ? "object" : schema.items ? "array" : undefined;
  const types = [schema.type ?? implied].flat().filter((type) => TYPES.includes(type));
  const values = "const" in schema ? [schema.const] : listOf(schema.enum);
  const bounds = ["minimum", "maximum"].filter(
    (key) => Number.isInteger(schema[key]) && Math.abs(Number(schema[key])) < LARGEST_BOUND,
  );
  const items = schema.prefixItems ?? schema.items;
  return {
    ...(types.length > 0 && { type: types.length === 1 ? types[0] : types }),
    ...notes,
    ...(values.length > 0 && values.length <= walk.detail.choices && { enum: values }),
    ...Object.fromEntries(bounds.map((key) => [key, schema[key]])),
    ...(types.includes("array") && {
      items: clean(Array.isArray(items) ? { anyOf: items } : items, walk, above, level),
    }),
    ...(types.includes("object") && level < walk.detail.depth && members(schema, walk, above, level + 1)),
  };
}

function members(schema: JsonObject, walk: Walk, above: readonly unknown[], level: number): JsonObject {
  const written = objectOf(schema.properties);
  const needed = listOf(schema.required).filter((key) => typeof key === "string");
  const keys = [...new Set([...Object.keys(written), ...needed])];
  const others = schema.additionalProperties;
  return {
    ...(keys.length > 0 && {
      properties: Object.fromEntries(keys.map((key) => [key, clean(written[key], walk, above, level)])),
    }),
    ...(needed.length > 0 && { required: [...new Set(needed)] }),
    ...(Boolean(others) && { additionalProperties: isObject(others) ? clean(others, walk, above, level) : true }),
  };
}

/** What a model can use of the keywords that are dropped goes into the description. */
function notesOf(schema: JsonObject, { words }: Detail): JsonObject {
  const hints = ["format", "pattern", "default"]
    .filter((key) => schema[key] !== undefined && schema[key] !== null)
    .map(
      (key) => `${key}: ${typeof schema[key] === "string" && schema[key] ? schema[key] : JSON.stringify(schema[key])}`,
    )
    .filter((hint) => hint.length <= 80);
  const own = textOf(schema.description);
  const description = gist(hints.length > 0 ? `${own} (${hints.join("; ")})` : own, words);
  return words > 0 && description ? { description } : {};
}
