/** Reads a JSON Schema as the plain shapes that it allows. What it cannot make sense of allows anything. */

import { objectOf } from "../../domain/loose-json.ts";
import type { JsonObject } from "../../protocol/values.ts";

/** One alternative: a single `type`, an `enum`, or neither, which allows any value. */
export interface Shape extends JsonObject {
  type?: string;
  enum?: unknown[];
}

export interface Property {
  key: string;
  schema: unknown;
  required: boolean;
}

/** Choices nest and multiply, so a schema past these is read as allowing anything. */
const MOST_DEPTH = 8;
const MOST_SHAPES = 64;

function listOf(value: unknown): unknown[] {
  return Array.isArray(value) ? value : [];
}

function follow(reference: string, root: JsonObject): unknown {
  const [document, ...steps] = reference.split("/");
  if (document !== "#") return {};
  return steps.reduce<unknown>((at, step) => Object(at)[step.replaceAll("~1", "/").replaceAll("~0", "~")], root);
}

function merge(first: JsonObject, second: JsonObject): JsonObject {
  const merged = { ...first, ...second };
  if (first.properties && second.properties) {
    merged.properties = { ...objectOf(first.properties), ...objectOf(second.properties) };
  }
  if (first.required && second.required) merged.required = [...listOf(first.required), ...listOf(second.required)];
  return merged;
}

/** Multiplies out references and combinations. */
function branchesOf(schema: unknown, root: JsonObject, above: unknown[]): JsonObject[] {
  if (above.length > MOST_DEPTH || above.includes(schema)) return [{}];
  const { $ref, allOf, anyOf, oneOf, ...own } = objectOf(schema);
  const expand = (part: unknown): JsonObject[] => branchesOf(part, root, [...above, schema]);
  const factors = [
    typeof $ref === "string" ? expand(follow($ref, root)) : [],
    ...listOf(allOf).map(expand),
    listOf(anyOf).flatMap(expand),
    listOf(oneOf).flatMap(expand),
  ];
  let branches = [own];
  for (const factor of factors.filter((choices) => choices.length > 0)) {
    if (branches.length * factor.length > MOST_SHAPES) return [{}];
    branches = branches.flatMap((branch) => factor.map((choice) => merge(branch, choice)));
  }
  return branches;
}

export function shapesOf(schema: unknown, root: JsonObject): Shape[] {
  return branchesOf(schema, root, []).flatMap(({ type, enum: choices, ...rest }): Shape[] => {
    const values = "const" in rest ? [rest.const] : listOf(choices);
    if (values.length > 0) return [{ enum: values }];
    const implied = rest.properties ? "object" : rest.items ? "array" : undefined;
    const types = [type ?? implied].flat().filter((name) => typeof name === "string");
    if (types.length === 0) return [{}];
    return [...types, ...(rest.nullable === true ? ["null"] : [])].map((name) => ({ ...rest, type: name }));
  });
}

export function propertiesOf(shape: Shape): Property[] {
  const schemas = objectOf(shape.properties);
  const required = listOf(shape.required).filter((key) => typeof key === "string");
  const keys = new Set([...Object.keys(schemas), ...required]);
  return [...keys].map((key) => ({ key, schema: schemas[key], required: required.includes(key) }));
}

/** Arguments are an object, whatever the schema says. */
export function argumentShapes(parameters: JsonObject): Shape[] {
  return shapesOf({ ...parameters, type: "object" }, parameters).map((shape) => ({ ...shape, type: "object" }));
}

/** Whether a value may be text, and whether it may be anything else but null. */
export function kindsOf(schema: unknown, root: JsonObject): { text: boolean; data: boolean } {
  const types = shapesOf(schema, root).flatMap(
    (shape) => shape.enum?.map((value) => (value === null ? "null" : typeof value)) ?? shape.type ?? ["string", "any"],
  );
  return { text: types.includes("string"), data: types.some((type) => type !== "string" && type !== "null") };
}
