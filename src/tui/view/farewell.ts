/** What is left on the user's own screen after quitting: what goes on without them, and how to come back. */
import type { SessionStatus } from "../../protocol/values.ts";

/** `command` starts this interface again. A turn outlasts it unless it is `alone`, with no service. */
export function farewell(status: SessionStatus | undefined, command: string, alone: boolean): string {
  if (!status || status.turns === 0) return "";
  const back = `To come back: ${command} --session ${status.session}\n`;
  if (status.question?.kind === "approval") return `An approval waits. ${back}`;
  if (status.activity !== "running") return back;
  return `${alone ? "The turn was stopped." : "The turn goes on in the service."} ${back}`;
}
