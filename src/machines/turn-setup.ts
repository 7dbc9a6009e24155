/** The turn chart's vocabulary: its guards, actions and delays, and the shape of a state that runs one step. */
import { assign, type DoneActorEvent, type ErrorActorEvent, fromPromise, raise, setup } from "xstate";
import { messageOf } from "../protocol/errors.ts";
import { LONGEST_TIMER_MS } from "../protocol/limits.ts";
import { ending } from "../rules/endings.ts";
import {
  type StepName,
  type TurnContext,
  type TurnEvent,
  type TurnInput,
  type Verdict,
  type Verdicts,
  withRequest,
} from "./turn-types.ts";

export const CANCELLED = ending("cancelled", "Cancelled.");
/** How long an effect may take to stop before the turn ends without its result. */
const STOP_DEADLINE_MS = 3000;

const unprovided = fromPromise<Verdict, TurnContext>(() => Promise.reject(new Error("This step was not provided.")));

const verdictIn = (event: object): Verdict => (event as DoneActorEvent<Verdict>).output;

export const turnSetup = setup({
  types: {} as { context: TurnContext; events: TurnEvent; input: TurnInput },
  actors: {} as Record<StepName, typeof unprovided>,
  guards: {
    verdict: ({ event }, kind: string) => verdictIn(event).kind === kind,
    answerIs: ({ event }, kind: string) => event.type === "answer" && event.answer.kind === kind,
    isUnattended: ({ context }) => !context.attended,
    isStopping: ({ context }) => context.stopping,
    hasTimeout: ({ context }) => context.timeoutMs !== undefined,
    // These three read the fold, so they are provided with the steps.
    isCheckDue: () => false,
    hasCandidates: () => false,
    hasEvidence: () => false,
  },
  actions: {
    takeNotes: assign(({ event }) => verdictIn(event).notes ?? {}),
    takeAnswer: assign(({ event }) => (event.type === "answer" ? { answer: event.answer } : {})),
    takeAttendance: assign(({ event }) => (event.type === "attendance" ? { attended: event.attended } : {})),
    countRequest: assign(({ context, event }) =>
      event.type === "consulted" ? { usage: withRequest(context.usage, event.usage) } : {},
    ),
    dropQuestion: assign({ question: undefined }),
    renewRetries: assign({ retries: 0 }),
    noteCancel: assign(({ event }) => ({
      stopping: true,
      ending: (event.type === "cancel" && event.ending) || CANCELLED,
    })),
    noteError: assign(({ context, event }) => ({
      ending: context.stopping
        ? context.ending
        : ending("failed", messageOf((event as object as ErrorActorEvent).error)),
    })),
    noteParking: assign({ ending: ending("awaiting_approval", "") }),
    timeOut: raise(({ context }) => ({
      type: "cancel" as const,
      ending: ending("stuck", `Stopped: the time limit of ${(context.timeoutMs ?? 0) / 1000} s has passed.`),
    })),
    /** Aborts the running effect without leaving its state, so that its result is still heard. Provided with the steps. */
    interrupt: () => {},
  },
  delays: {
    backoff: ({ context }) => context.backoffMs,
    timeout: ({ context }) => Math.min(context.timeoutMs ?? LONGEST_TIMER_MS, LONGEST_TIMER_MS),
    stopDeadline: STOP_DEADLINE_MS,
  },
});

type Branches<Name extends StepName> = Record<Verdicts[Name], string>;
type StateConfig = Parameters<typeof turnSetup.createStateConfig>[0];
type Invoke = Extract<NonNullable<StateConfig["invoke"]>, { src: unknown }>;

/** Every verdict needs a branch. The last is unguarded, so it is always the one that does least. */
function invocation<Name extends StepName>(src: Name, branches: Branches<Name>, first: object[] = []): Invoke {
  const onDone = Object.entries<string>(branches).map(([kind, target], at, all) => ({
    ...(at < all.length - 1 && { guard: { type: "verdict", params: kind } }),
    description: kind,
    target,
    actions: "takeNotes",
  }));
  const input = ({ context }: { context: TurnContext }): TurnContext => context;
  const onError = { target: src === "settle" ? "#done" : "#settling", actions: "noteError" };
  return { id: src, src, input, onDone: [...first, ...onDone], onError } as Invoke;
}

/** A state that runs one step, and branches on its verdict. */
export function step<Name extends StepName>(src: Name, branches: Branches<Name>): { invoke: Invoke } {
  return { invoke: invocation(src, branches) };
}

/** A step with an effect on the world. A cancel does not leave it at once, but waits in `stopping` for the effect to end. */
export function effect<Name extends StepName>(src: Name, branches: Branches<Name>): StateConfig {
  return {
    invoke: invocation(src, branches, [{ guard: "isStopping", description: "stopped", target: "#settling" }]),
    initial: "running",
    states: {
      running: { on: { cancel: { target: "stopping", actions: "noteCancel" } } },
      stopping: { entry: "interrupt", on: { cancel: {} }, after: { stopDeadline: "#settling" } },
    },
  };
}
