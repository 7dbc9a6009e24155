/** Whether a call's arguments can be used, and what to tell the model when they cannot. */
import { isPlaceholder } from "../domain/entries.ts";
import type { ToolCall } from "../domain/model.ts";
import type { Tool } from "../domain/tool.ts";
import type { Refused } from "./gates.ts";

const FAULTS: Record<NonNullable<ToolCall["fault"]>, string> = {
  cut_off:
    "Not run: the call was cut off before its end. Write in parts: a short Write first, then an Edit for each further part.",
  malformed: "Not run: the arguments were not a JSON object. Send the call again.",
};

export function refusalOfForm({ fault, arguments: input }: ToolCall): Refused | undefined {
  if (fault) return { refused: "invalid", text: FAULTS[fault] };
  // A small model imitates its own earlier calls, as compaction has left them.
  const copied = ["content", "new_string", "command"].find((name) => isPlaceholder(input[name]));
  if (!copied) return undefined;
  return { refused: "invalid", text: `Not run: ${copied} is only a placeholder. Send the real text.` };
}

export function inputOf(tool: Tool, call: ToolCall): { input: unknown } | Refused {
  // Models fill in the optional parameters that they do not want with null.
  const given = Object.entries(call.arguments).filter(([, value]) => value !== null || tool.parameters);
  const parsed = tool.input.safeParse(Object.fromEntries(given));
  if (parsed.success) return { input: parsed.data };
  const faults = parsed.error.issues
    .slice(0, 5)
    .map(({ path, message }) => `${path.join(".") || "arguments"}: ${message}`);
  return { refused: "invalid", text: `Not run: bad arguments for ${tool.name}. ${faults.join("; ")}.` };
}
