// What the ledger costs as a session ages: a round's two commits, opening, and recall.
import { randomUUID } from "node:crypto";
import { load, median, scratch, timed } from "./apparatus.mjs";

const [YOUNG, OLD, SAMPLES, ROUNDS_A_COMPACTION] = [200, 5000, 15, 20];

const { openStore, recallToolkit } = await load("src/storage/store.ts", "src/tools/recall/toolkit.ts");
const store = openStore(scratch());

async function usualTime(action, samples = SAMPLES) {
  const times = [];
  while (times.length < samples) times.push(await timed(action));
  return median(times);
}

async function costsAt(rounds) {
  const workspace = `/workspace-${rounds}`;
  const ledger = store.create(workspace);
  let [seq, round] = [0, 0];
  const append = (body) =>
    ledger.append([{ seq: ++seq, id: randomUUID(), at: Date.now(), turn: 1, by: "model", ...body }], { sync: false });
  const oneRound = () => {
    append({ kind: "reply", text: "", calls: [{ id: "a", tool: "Read", arguments: { file_path: `${round}.txt` } }] });
    append({
      kind: "result",
      tool: "Read",
      ok: true,
      summary: "40 lines",
      text: `entry ${round} of the audit\n`.repeat(40),
    });
    if (++round % ROUNDS_A_COMPACTION === 0) append({ kind: "compacted", state: { window: "x".repeat(12_000) } });
  };
  append({ kind: "prompt", text: "The password hint is marmalade.", attachments: [], images: [] });
  while (round < rounds - 100) oneRound();
  const costs = { "a round": await usualTime(oneRound, 100) };
  ledger.close();
  const [search, , recollect] = recallToolkit(store.archive, ledger.session).tools();
  const context = { room: 4000, inWindow: () => false };
  costs["newest and open"] = await usualTime(() => store.open(store.newest(workspace, { waiting: false })).close());
  costs.RecallSearch = await usualTime(() => search.run({ payload: { query: "marmalade" } }, context));
  costs["the scout's recall"] = await usualTime(() => recollect.run({ payload: { question: "The hint?" } }, context));
  return costs;
}

await costsAt(YOUNG + 100);
const [young, old] = [await costsAt(YOUNG), await costsAt(OLD)];
const rounded = (value) => Number(value.toFixed(2));
const rowOf = (name) => ({
  [`ms at ${YOUNG} rounds`]: rounded(young[name]),
  [`ms at ${OLD}`]: rounded(old[name]),
  ratio: rounded(old[name] / young[name]),
});
console.table(Object.fromEntries(Object.keys(young).map((name) => [name, rowOf(name)])));
console.log(`A new session, made and discarded: ${rounded(await usualTime(() => store.create("/new").close()))} ms`);
