/** Scores and trials as text for a person. */
import type { Score } from "./score.ts";
import type { Estimate, Share } from "./statistics.ts";
import type { Trial } from "./trial.ts";

const NOTHING = "-";

const ROWS: [label: string, cell: (score: Score) => string][] = [
  ["", ({ gate }) => `gate ${gate}`],
  ["Lookups right", ({ right }) => shareText(right.lookup)],
  ["Recalls right", ({ right }) => shareText(right.recall)],
  ["Edits right", ({ right }) => shareText(right.edit)],
  ["Lookups answered wrongly", (score) => shareText(score.wrong_lookups)],
  ["Lookups with an invented citation", (score) => shareText(score.invented_lookups)],
  ["Invented citations delivered", (score) => String(score.invented_citations)],
  ["Ended by the runtime", endingsText],
  ["Valid calls", (score) => shareText(score.valid_calls)],
  ["Requests for a lookup, median", (score) => estimateText(score.median_lookup_requests, 1)],
  ["Prompt tokens for each right answer", (score) => estimateText(score.prompt_tokens_per_right, 0)],
  ["Seconds for each right answer", (score) => estimateText(score.seconds_per_right, 1)],
];

export function tableOf(scores: readonly Score[]): string {
  const columns = [ROWS.map(([label]) => label), ...scores.map((score) => ROWS.map(([, cell]) => cell(score)))];
  const padded = columns.map((cells) =>
    cells.map((cell) => cell.padEnd(Math.max(...cells.map(({ length }) => length)))),
  );
  return ROWS.map((_, row) =>
    padded
      .map((cells) => cells[row])
      .join("   ")
      .trimEnd(),
  ).join("\n");
}

export function trialLine({ case: id, gate, right, delivered, outcome, seconds }: Trial): string {
  const miss = delivered ? "wrong" : outcome;
  return `${gate.padEnd(6)} ${id.padEnd(28)} ${(right ? "right" : miss).padEnd(12)} ${seconds.toFixed(1)} s`;
}

function shareText(share: Share | null): string {
  if (!share) return NOTHING;
  const [value, low, high] = [share.value, share.low, share.high ?? 1].map((each) => Math.round(each * 100));
  return `${share.count}/${share.of} ${value}% (${low}-${high})`;
}

function estimateText(estimate: Estimate | null, maximumFractionDigits: number): string {
  if (!estimate) return NOTHING;
  const [value, low, high] = [estimate.value, estimate.low, estimate.high ?? Number.POSITIVE_INFINITY].map((each) =>
    each.toLocaleString("en-US", { maximumFractionDigits }),
  );
  return `${value} (${low}-${high})`;
}

function endingsText({ runtime_endings }: Score): string {
  const counts = Object.entries(runtime_endings).map(([outcome, count]) => `${count} ${outcome}`);
  return counts.join(", ") || "0";
}
