/** AskUser: a question that only the person can answer. */
import * as z from "zod";
import { gist } from "../domain/excerpt.ts";
import type { Plan, RunContext, Tool, ToolOutput } from "../domain/tool.ts";

const Input = z.object({
  question: z.string().trim().min(1),
  options: z.array(z.string().trim().min(1)).max(10).optional(),
});
type Input = z.infer<typeof Input>;

const UNATTENDED =
  "No user is attached to answer. Choose the most reasonable option yourself, and say in your answer what you assumed.";

export const askUserTool: Tool<Input, null> = {
  name: "AskUser",
  effect: "read",
  description: "Ask the user a question that you cannot settle yourself, with options if there are any.",
  input: Input,

  async plan({ question, options = [] }: Input): Promise<Plan<null>> {
    const title = `Ask: ${question.split("\n", 1)[0]}`;
    return { effect: "read", title, question: { text: question, options }, solitary: true, payload: null };
  },

  async run(_plan: Plan<null>, { reply }: RunContext): Promise<ToolOutput> {
    if (reply === undefined) return { ok: true, text: UNATTENDED, summary: "nobody to ask" };
    if (reply.trim() === "") return { ok: true, text: "The user gave no answer.", summary: "no answer" };
    return { ok: true, text: `The user answered: ${reply}`, summary: `answer: ${gist(reply, 100)}` };
  },
};
