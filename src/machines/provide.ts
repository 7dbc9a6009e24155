/** Gives the charts their steps over one session's ports. */
import { type Actor, fromPromise, type PromiseActorLogic } from "xstate";
import { isCheckDue } from "../rules/answers.ts";
import { phaseOf } from "../rules/gates.ts";
import { advance } from "./actors/advance.ts";
import { check, correct, verify } from "./actors/check.ts";
import { compactByHand, retire, swap } from "./actors/compact.ts";
import { decide } from "./actors/decide.ts";
import { enter } from "./actors/enter.ts";
import { execute } from "./actors/execute.ts";
import { generate } from "./actors/generate.ts";
import { plan } from "./actors/plan.ts";
import { prepare } from "./actors/prepare.ts";
import { scout } from "./actors/scout.ts";
import { recover, settle } from "./actors/settle.ts";
import { undo } from "./actors/undo.ts";
import type { Ports } from "./ports.ts";
import { sessionChart } from "./session-chart.ts";
import { turnChart } from "./turn-chart.ts";
import type { TurnContext, Verdict } from "./turn-types.ts";

export type SessionActor = Actor<typeof sessionChart>;
export type TurnActor = Actor<typeof turnChart>;

type Step = (ports: Ports, context: TurnContext, signal: AbortSignal) => Promise<Verdict>;
type StepLogic = PromiseActorLogic<Verdict, TurnContext>;

export function sessionLogic(ports: Ports): typeof sessionChart {
  return sessionChart.provide({
    actors: {
      turn: turnLogic(ports),
      recover: fromPromise(({ signal }) => recover(ports, signal)),
      undo: fromPromise(() => undo(ports)),
      compact: fromPromise(({ input }) => compactByHand(ports, input.retire)),
    },
    guards: { approvalWaits: () => ports.journal.state.turn?.open[0]?.asked !== undefined },
  });
}

function turnLogic(ports: Ports): typeof turnChart {
  let running = new AbortController();
  /** Its signal aborts when the chart leaves its state. */
  const step = (run: Step): StepLogic => fromPromise(({ input, signal }) => run(ports, input, signal));
  /** Its signal aborts on `interrupt`, while the chart still listens for its verdict. */
  const effect = (run: Step): StepLogic =>
    fromPromise(({ input }) => {
      running = new AbortController();
      return run(ports, input, running.signal);
    });

  return turnChart.provide({
    actors: {
      enter: step(enter),
      scout: step(scout),
      prepare: step(prepare),
      swap: step(swap),
      retire: step(retire),
      generate: step(generate),
      plan: step(plan),
      decide: step(decide),
      execute: effect(execute),
      advance: step(advance),
      check: step(check),
      verify: effect(verify),
      correct: step(correct),
      settle: step(settle),
    },
    guards: {
      isCheckDue: () => isCheckDue(ports.journal.turn),
      hasCandidates: () => phaseOf(ports.journal.state.turn) !== "search",
      hasEvidence: () => phaseOf(ports.journal.state.turn) === "answer",
    },
    actions: { interrupt: () => running.abort() },
  });
}
