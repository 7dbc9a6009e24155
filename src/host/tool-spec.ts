/** A tool as the model is told of it. Every byte here is in every request. */
import * as z from "zod";
import type { ToolSpec } from "../domain/model.ts";
import type { Toolset } from "../domain/settings.ts";
import type { Tool } from "../domain/tool.ts";
import type { JsonObject } from "../protocol/values.ts";

/** A bad value gets a result that names the bound, which costs less than sending every bound each time. */
const UNSENT = [
  "minimum",
  "maximum",
  "exclusiveMinimum",
  "minLength",
  "maxLength",
  "minItems",
  "maxItems",
  "default",
] as const;

export function specOf(tool: Tool, toolset: Toolset): ToolSpec {
  const { name, core } = tool;
  const parameters = tool.parameters ?? schemaOf(tool.input);
  if (toolset === "full" || typeof core !== "object") return { name, description: tool.description, parameters };

  const all = parameters.properties as Record<string, JsonObject>;
  const kept = core.parameters.map((parameter) => [parameter, { ...all[parameter], description: undefined }]);
  return { name, description: core.description, parameters: { ...parameters, properties: Object.fromEntries(kept) } };
}

function schemaOf(input: z.ZodType): JsonObject {
  const { $schema, ...schema } = z.toJSONSchema(input, {
    io: "input",
    override({ jsonSchema }): void {
      for (const keyword of UNSENT) delete jsonSchema[keyword];
    },
  });
  return schema;
}
