/** Lets a tool put one question to the session's model, apart from its history. */
import { PRESSURE } from "../context/budget.ts";
import { BYTES_PER_TOKEN, scaleOf } from "../context/size.ts";
import { headWithin, weightOf } from "../domain/excerpt.ts";
import { budgetFor } from "../machines/actors/measure.ts";
import type { Ports } from "../machines/ports.ts";
import type { Consult } from "./toolbox.ts";

/** Text past what the window can hold is cut. */
export function consultOf(ports: Ports): Consult {
  return async (system, text, signal) => {
    const { rig, journal } = ports;
    if (!rig.model) throw new Error("No model is set up.");
    const budget = budgetFor(ports);
    const room = (budget.input * PRESSURE * BYTES_PER_TOKEN) / Math.max(scaleOf(journal.state), 1) - weightOf(system);
    const request = {
      session: `${journal.ledger.session}.aside`,
      system,
      tools: [],
      surface: [],
      messages: [{ role: "user", text: headWithin(text, room) } as const],
      maxOutputTokens: budget.output,
    };
    const reply = await rig.model.generate(request, { signal, blobs: journal.ledger.blobs, report: () => {} });
    return reply.text;
  };
}
