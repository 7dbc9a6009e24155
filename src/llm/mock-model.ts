/** A model that echoes, for trying the interface. */
import type { Model } from "../domain/model.ts";

/** An echo of a huge prompt would fill the window with itself. */
const MOST_ECHOED = 2000;

export function createMockModel(): Model {
  return {
    window: async () => undefined,
    async generate(request, { signal, report }) {
      signal.throwIfAborted();
      const said = request.messages.findLast((message) => message.role === "user")?.text ?? "";
      const text = `You said: ${said.slice(0, MOST_ECHOED)}`;
      report({ type: "delta", channel: "text", text });
      return { text, reasoning: "", calls: [], truncated: false };
    },
    close: async () => {},
  };
}
