/** Turns the signals that ask a process to stop into an orderly cancel. */
import { EXIT } from "./exit-codes.ts";
import { showProgress } from "./output.ts";

const SIGNALS = ["SIGINT", "SIGTERM", "SIGHUP"] as const;
/** A parent such as npm passes on the signal that the terminal has already sent, so one Ctrl+C may arrive twice. */
const ECHO_MS = 300;

/** While `work` runs, the first signal aborts the signal that it is given, and a second one exits at once. */
export async function interruptible<Value>(work: (signal: AbortSignal) => Promise<Value>): Promise<Value> {
  const controller = new AbortController();
  let first: number | undefined;
  const onSignal = (): void => {
    showProgress("");
    first ??= performance.now();
    if (performance.now() - first > ECHO_MS) process.exit(EXIT.cancelled);
    controller.abort();
  };
  for (const name of SIGNALS) process.on(name, onSignal);
  try {
    return await work(controller.signal);
  } finally {
    for (const name of SIGNALS) process.off(name, onSignal);
  }
}
