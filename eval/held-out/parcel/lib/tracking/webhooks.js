import { createHmac } from "node:crypto";

const WAITS_MINUTES = [1, 5, 30, 120, 720];

function signatureOf(secret, body, now) {
  return `t=${now},v1=${createHmac("sha256", secret).update(`${now}.${body}`).digest("hex")}`;
}

export function enqueue(state, shop, event) {
  state.outbox.push({ shop, body: JSON.stringify(event), tries: 0, due: 0 });
}

/** Schedules another try, or gives up on a shop that never answers. */
function postpone(state, message, now) {
  const wait = WAITS_MINUTES[message.tries++];
  if (wait === undefined) state.deadLetters.push(message);
  else state.outbox.push({ ...message, due: now + wait * 60_000 });
}

export async function flushOutbox(state, post, now) {
  const due = state.outbox.filter((message) => message.due <= now);
  state.outbox = state.outbox.filter((message) => message.due > now);
  for (const message of due) {
    const { url, secret } = state.shops.get(message.shop);
    const accepted = await post(url, message.body, signatureOf(secret, message.body, now)).catch(() => false);
    if (!accepted) postpone(state, message, now);
  }
}
