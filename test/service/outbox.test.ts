import { Writable } from "node:stream";
import { expect, test } from "vitest";
import { BEHIND, Outbox, TOO_FAR_BEHIND } from "../../src/service/outbox.ts";

const text = "x".repeat(100_000);
const delta = { session: "s", event: { type: "delta", channel: "text", text } } as const;
const steer = { session: "s", seq: 1, event: { type: "steer", text } } as const;
const unread = () => new Writable({ write() {} });

test("a client that stops reading first misses what is streamed, and is cut off before it costs much", () => {
  const socket = unread();
  const outbox = new Outbox(socket);
  for (let count = 0; count < 1000; count += 1) outbox.publish(delta);
  expect(socket.writableLength).toBeLessThan(BEHIND + 2 * text.length);
  expect(socket.destroyed).toBe(false);
  let most = 0;
  for (let count = 0; count < 1000; count += 1) {
    outbox.publish(steer);
    most = Math.max(most, socket.writableLength);
  }
  expect(socket.destroyed).toBe(true);
  expect(most).toBeLessThan(TOO_FAR_BEHIND + 2 * text.length);
});

test("a client is not cut off for asking for a long history", () => {
  const socket = unread();
  const outbox = new Outbox(socket);
  outbox.send({ id: 1, result: "x".repeat(TOO_FAR_BEHIND + 1) });
  outbox.publish(steer);
  expect(socket.destroyed).toBe(false);
});
