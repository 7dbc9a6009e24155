import { afterEach, beforeEach, expect, test, vi } from "vitest";
import { createActor } from "xstate";
import { IDLE_MS, localModelChart } from "../../../src/llm/gguf/model-chart.ts";

beforeEach(() => void vi.useFakeTimers());
afterEach(() => void vi.useRealTimers());

/** A load takes 100 ms, and an order 10. */
function running(takes = (_order: string) => 10) {
  const log: string[] = [];
  const wait = (ms: number) => new Promise((resolve) => setTimeout(resolve, ms));
  let end = () => {};
  const load = async (signal: AbortSignal) => {
    log.push("load");
    signal.addEventListener("abort", () => log.push("abandon"));
    await wait(100);
    const ended = new Promise<void>((resolve) => {
      end = resolve;
    });
    const ask = ({ type }) => log.push(type) && wait(takes(type));
    return { alive: true, ended, ask, kill: async () => log.push("kill") } as never;
  };
  const actor = createActor(localModelChart, { input: { load } }).start();
  function submit(type: string) {
    const job = {
      work: { type },
      signal: new AbortController().signal,
      report() {},
      resolve() {},
      reject() {},
    } as never;
    actor.send({ type: "submit", job });
    return () => actor.send({ type: "withdraw", job });
  }
  return { actor, log, submit, end: () => end(), state: () => actor.getSnapshot().value };
}

test("nothing loads until it is needed, and ten idle minutes save and unload", async () => {
  const { log, submit, state } = running();
  expect([state(), log]).toEqual(["unloaded", []]);
  submit("count");
  await vi.advanceTimersByTimeAsync(IDLE_MS);
  submit("generate");
  await vi.advanceTimersByTimeAsync(IDLE_MS);
  expect(state()).toEqual({ loaded: "ready" });
  await vi.advanceTimersByTimeAsync(100);
  expect([state(), log]).toEqual(["unloaded", ["load", "count", "generate", "save", "kill"]]);
});

test("a load goes on while anyone waits for it, and is abandoned when nobody does", () => {
  const { log, submit, state } = running();
  const [first, second] = [submit("warm"), submit("count")];
  first();
  expect(state()).toBe("loading");
  second();
  expect([state(), log]).toEqual(["unloaded", ["load", "abandon"]]);
});

test("a request that comes while the model unloads loads it again", async () => {
  const { log, submit } = running();
  submit("count");
  await vi.advanceTimersByTimeAsync(IDLE_MS + 115);
  submit("generate");
  await vi.advanceTimersByTimeAsync(200);
  expect(log).toEqual(["load", "count", "save", "kill", "load", "generate"]);
});

test("closing waits for the order in hand, and not for ever for the save", async () => {
  const { actor, log, submit, state } = running((order) => (order === "save" ? 1e9 : 10));
  submit("generate");
  await vi.advanceTimersByTimeAsync(105);
  actor.send({ type: "close" });
  expect(state()).toEqual({ loaded: "working" });
  await vi.advanceTimersByTimeAsync(IDLE_MS);
  expect([state(), log]).toEqual(["unloaded", ["load", "generate", "save", "kill"]]);
});

test("a process that dies while idle is replaced at the next request", async () => {
  const { submit, state, end } = running();
  submit("count");
  await vi.advanceTimersByTimeAsync(200);
  end();
  await vi.advanceTimersByTimeAsync(1);
  expect(state()).toBe("crashed");
  submit("count");
  expect(state()).toBe("loading");
});
