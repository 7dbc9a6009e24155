// Stores and entries for tests that write a session's history by hand.
import { randomUUID } from "node:crypto";
import { join } from "node:path";
import { onTestFinished } from "vitest";
import type { Entry } from "../../src/domain/entries.ts";
import type { Ledger } from "../../src/domain/ledger.ts";
import { openStore, type Store } from "../../src/storage/store.ts";
import { scratch } from "../support/settings.ts";

export const WORKSPACE = "/projects/Shop Front";

export const prompt = (text: string, attachments = []) => ({
  kind: "prompt",
  by: "user",
  text,
  attachments,
  images: [],
});
export const steer = (text: string) => ({ kind: "steer", by: "user", text });
export const reply = (text: string, ...calls: [string, object][]) => ({
  kind: "reply",
  by: "model",
  text,
  calls: calls.map(([tool, values], index) => ({ id: `call-${index}`, tool, arguments: values })),
});
export const result = (tool: string, text: string, rest = {}) => ({
  kind: "result",
  tool,
  ok: true,
  text,
  summary: "done",
  ...rest,
});
export const asked = (title: string) => ({ kind: "asked", question: { id: "q", title }, plan: { title } });
export const decided = (answer: object) => ({ kind: "decided", by: "user", question: "q", answer });
export const compacted = (state = {}) => ({ kind: "compacted", state, before: 9, after: 3, swapped: 1, retired: 0 });
export const ended = (text = "Done.", rest = {}) => ({
  kind: "ended",
  result: { outcome: "answered", by: "model", text, changed: [], check: "skipped", ...rest },
});

/** Numbers the bodies as the core does, and appends them together. */
export function write(ledger: Ledger, ...bodies: { kind: string }[]) {
  let { seq, turn } = ledger.recent(0, 1)[0] ?? { seq: 0, turn: 0 };
  const entries = bodies.map((body) => {
    if (body.kind === "prompt") turn += 1;
    return { seq: ++seq, id: randomUUID(), at: Date.now(), turn, by: "runtime", ...body } as Entry;
  });
  ledger.append(entries, { sync: false });
  return entries;
}

export function testStore() {
  const home = join(scratch(), "home");
  return { home, store: openStore(home) };
}

/** A new session that is closed with the test. */
export function owned(store: Store, workspace = WORKSPACE) {
  const ledger = store.create(workspace);
  onTestFinished(() => ledger.close());
  return ledger;
}

/** A closed session of one turn. */
export function finished(store: Store, text = "Hello", workspace = WORKSPACE) {
  const ledger = store.create(workspace);
  write(ledger, prompt(text), ended());
  ledger.close();
  return { id: ledger.session, folder: ledger.folder, database: join(ledger.folder, "ledger.sqlite") };
}

export function thrownBy(action: () => unknown) {
  try {
    action();
  } catch (error) {
    return { code: error.code, message: error.message };
  }
}
