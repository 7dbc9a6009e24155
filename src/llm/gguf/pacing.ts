/** Joins a fast model's tokens into fewer messages. Each one wakes the agent, which takes a core from the model. */
import type { FromWorker } from "./messages.ts";

type Send = (message: FromWorker) => void;
type Delta = Extract<Extract<FromWorker, { type: "event" }>["event"], { type: "delta" }>;

const LEAST_GAP_MS = 100;

/** It needs no timer: held text goes with a later token, or ahead of the message that ends the reply. */
export function paced(send: Send, now: () => number = () => performance.now()): Send {
  let held: Delta | undefined;
  let sentAt = Number.NEGATIVE_INFINITY;

  function flush(): void {
    if (!held) return;
    send({ type: "event", event: held });
    held = undefined;
    sentAt = now();
  }

  return (message) => {
    if (message.type !== "event" || message.event.type !== "delta") {
      flush();
      return send(message);
    }
    if (held?.channel !== message.event.channel) flush();
    held = { ...message.event, text: (held?.text ?? "") + message.event.text };
    if (now() - sentAt >= LEAST_GAP_MS) flush();
  };
}
