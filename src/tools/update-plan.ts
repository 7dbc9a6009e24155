/** UpdatePlan: the model's list of steps, which the session keeps through compaction. */
import * as z from "zod";
import type { Plan, Tool, ToolOutput } from "../domain/tool.ts";
import { PlanStep } from "../protocol/values.ts";

const Input = z.object({ plan: z.array(PlanStep.extend({ step: z.string().trim().min(1).max(500) })).max(50) });
type Input = z.infer<typeof Input>;

export const updatePlanTool: Tool<Input, Input> = {
  name: "UpdatePlan",
  effect: "read",
  description: "Track the steps of a long task. Send the whole plan each time.",
  input: Input,

  async plan(input: Input): Promise<Plan<Input>> {
    return { effect: "read", title: "Update the plan", payload: input };
  },

  async run({ payload: { plan } }: Plan<Input>): Promise<ToolOutput> {
    const done = plan.filter(({ status }) => status === "completed").length;
    const summary = plan.length === 0 ? "cleared" : `${done} of ${plan.length} steps done`;
    const steps = plan.map(({ step, status }) => `[${status}] ${step}`).join("\n");
    return { ok: true, text: `Plan: ${summary}.`, summary, detail: { format: "text", text: steps }, plan };
  },
};
