/** Opens a session for a command that does one thing. A server may first have to load its model. */
import type { Target } from "../protocol/commands.ts";
import type { Connection } from "../protocol/connection.ts";
import { TurnstileError } from "../protocol/errors.ts";
import type { Launch, SessionStatus } from "../protocol/values.ts";
import { progressText } from "./narrate.ts";
import { showProgress, warn } from "./output.ts";

const STILL_LOADING =
  "The server was still loading the model at the time limit, so no turn began. Try again, or raise --timeout.";

/** `timeoutMs` bounds only the wait for the model. */
export async function openSession(
  connection: Connection,
  launch: Launch,
  target: Target,
  timeoutMs?: number,
): Promise<SessionStatus> {
  let timer: NodeJS.Timeout | undefined;
  let unsubscribe = (): void => {};
  const overdue = new Promise<never>((_, reject) => {
    unsubscribe = connection.subscribe(({ event }) => {
      if (event.type !== "progress") return;
      showProgress(progressText(event));
      if (timeoutMs) timer ??= setTimeout(() => reject(new TurnstileError("failed", STILL_LOADING)), timeoutMs);
    });
  });
  try {
    const opening = connection.request("session.open", { launch, target, interactive: false, history: false });
    const { status, warnings } = await Promise.race([opening, overdue]);
    for (const warning of warnings) warn(warning);
    return status;
  } finally {
    clearTimeout(timer);
    unsubscribe();
    showProgress("");
  }
}
