/** The search and reading that the runtime does for a question before the model is asked. */
import * as z from "zod";
import type { Plan, RunContext, Tool, ToolOutput } from "../../domain/tool.ts";

const ScoutInput = z.object({
  question: z.string(),
  /** For a task: passages that merely share its words would mislead, so a file or symbol that it names must be there. */
  namedOnly: z.boolean().optional(),
});
type ScoutInput = z.infer<typeof ScoutInput>;

/** What a prompt is about comes at its start; the rest may be megabytes of pasted log. */
const OPENING = 2000;

export const scoutTool: Tool<ScoutInput, ScoutInput> = {
  name: "Scout",
  effect: "read",
  internal: true,
  description: "Finds and shows the passages that best answer a question about the workspace.",
  input: ScoutInput,

  async plan({ question, namedOnly }: ScoutInput): Promise<Plan<ScoutInput>> {
    return {
      effect: "read",
      title: "Scout the workspace",
      payload: { question: question.slice(0, OPENING), namedOnly },
    };
  },

  async run({ payload }: Plan<ScoutInput>, context: RunContext): Promise<ToolOutput> {
    const { survey } = await import("./survey.ts");
    return survey(payload.question, context, payload.namedOnly);
  },
};
