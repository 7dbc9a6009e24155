/** Lets a tool put one question to the session's model, apart from its history. */
import { attachmentRoom } from "../context/budget.ts";
import { head } from "../domain/excerpt.ts";
import { budgetFor } from "../machines/actors/measure.ts";
import type { Ports } from "../machines/ports.ts";
import type { Consult } from "./toolbox.ts";

/** Text past what the window can hold is cut. */
export function consultOf(ports: Ports): Consult {
  return async (system, text, signal) => {
    const { rig, journal } = ports;
    if (!rig.model) throw new Error("No model is set up.");
    const budget = budgetFor(ports);
    const request = {
      session: `${journal.ledger.session}.aside`,
      system,
      tools: [],
      surface: [],
      messages: [{ role: "user", text: head(text, attachmentRoom(budget, journal.state) * 1.5) } as const],
      maxOutputTokens: budget.output,
    };
    const reply = await rig.model.generate(request, { signal, blobs: journal.ledger.blobs, report: () => {} });
    return reply.text;
  };
}
