/** The figures of an evaluation, one set for each gate. */
import type { GateName, Outcome } from "../protocol/values.ts";
import type { Kind } from "./choices.ts";
import { bootstrap, type Estimate, median, type Share, shareOf } from "./statistics.ts";
import type { Trial } from "./trial.ts";

/** A figure is null when there is nothing to take it from. */
export interface Score {
  gate: GateName;
  right: Record<Kind, Share | null>;
  /** Of all lookups, those that delivered an answer that was not right. */
  wrong_lookups: Share | null;
  /** Of all lookups, those that delivered an invented citation. */
  invented_lookups: Share | null;
  invented_citations: number;
  /** Turns that the runtime ended in its own words. */
  runtime_endings: Partial<Record<Outcome, number>>;
  valid_calls: Share | null;
  median_lookup_requests: Estimate | null;
  /** Leaves out the tokens that came from a cache. */
  prompt_tokens_per_right: Estimate | null;
  seconds_per_right: Estimate | null;
}

type Measure = (trial: Trial) => number | boolean;

export function scoresOf(trials: readonly Trial[]): Score[] {
  const gates = [...new Set(trials.map(({ gate }) => gate))];
  return gates.map((gate) =>
    scoreOf(
      gate,
      trials.filter((trial) => trial.gate === gate),
    ),
  );
}

function scoreOf(gate: GateName, trials: readonly Trial[]): Score {
  const ofKind = (kind: Kind): Trial[] => trials.filter((trial) => trial.kind === kind);
  const share = (kind: Kind, holds: Measure): Share | null => shareOf(sum(ofKind(kind), holds), ofKind(kind).length);
  const perRight = (cost: Measure): Estimate | null =>
    bootstrap(trials, (sample) => sum(sample, cost) / sum(sample, isRight));
  const [validCalls, calls] = [sum(trials, (trial) => trial.valid_calls), sum(trials, (trial) => trial.calls)];
  const endings: Score["runtime_endings"] = {};
  for (const { outcome, delivered } of trials) if (!delivered) endings[outcome] = (endings[outcome] ?? 0) + 1;
  return {
    gate,
    right: { lookup: share("lookup", isRight), recall: share("recall", isRight), edit: share("edit", isRight) },
    wrong_lookups: share("lookup", ({ delivered, right }) => delivered && !right),
    invented_lookups: share("lookup", ({ invented }) => invented.length > 0),
    invented_citations: sum(trials, ({ invented }) => invented.length),
    runtime_endings: endings,
    valid_calls: shareOf(validCalls, calls),
    median_lookup_requests: bootstrap(ofKind("lookup"), (sample) => median(sample.map(({ usage }) => usage.requests))),
    prompt_tokens_per_right: perRight(({ usage }) => usage.input_tokens - usage.cached_tokens),
    seconds_per_right: perRight(({ seconds }) => seconds),
  };
}

const isRight: Measure = ({ right }) => right;

function sum(trials: readonly Trial[], measure: Measure): number {
  return trials.reduce((total, trial) => total + Number(measure(trial)), 0);
}
