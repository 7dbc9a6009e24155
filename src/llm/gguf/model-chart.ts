/** The life of a local model's process, and the queue of requests for it. */
import { assign, fromCallback, fromPromise, setup } from "xstate";
import type { Report, Result, Work } from "./messages.ts";
import type { WorkerProcess } from "./worker-process.ts";

export const IDLE_MS = 10 * 60_000;
const SAVE_MS = 60_000;

export interface Job {
  work: Work;
  signal: AbortSignal;
  report: Report;
  resolve(result: Result): void;
  reject(error: unknown): void;
}

export interface ModelInput {
  /** Downloads if it must, starts the process and loads the model. */
  load(signal: AbortSignal): Promise<WorkerProcess>;
}

interface ModelContext extends ModelInput {
  worker?: WorkerProcess;
  queue: Job[];
  current?: Job;
  closing: boolean;
}

type ModelEvent = { type: "submit"; job: Job } | { type: "withdraw"; job: Job } | { type: "close" } | { type: "exit" };

/** Rejects only if the job cost the process its life. */
async function serve({ worker, current: job }: ModelContext): Promise<void> {
  if (!worker || !job) return;
  await worker.ask(job.work, job.report, job.signal).then(job.resolve, job.reject);
  if (!worker.alive) throw new Error("The model's process ended");
}

function rejectAll(jobs: Job[], error: unknown): void {
  for (const job of jobs) job.reject(error);
}

export const localModelChart = setup({
  types: { context: {} as ModelContext, events: {} as ModelEvent, input: {} as ModelInput },
  actors: {
    load: fromPromise<WorkerProcess, ModelInput>(({ input, signal }) => input.load(signal)),
    serve: fromPromise<void, ModelContext>(({ input }) => serve(input)),
    save: fromPromise<unknown, ModelContext>(async ({ input }) => input.worker?.ask({ type: "save" }, () => {})),
    stop: fromPromise<unknown, ModelContext>(async ({ input }) => input.worker?.kill()),
    watch: fromCallback<ModelEvent, ModelContext>(({ input, sendBack }) => {
      input.worker?.ended.then(() => sendBack({ type: "exit" }));
    }),
  },
  actions: {
    takeNext: assign(({ context: { queue } }) => ({ current: queue[0], queue: queue.slice(1) })),
    clearQueue: assign({ queue: [] }),
  },
  guards: {
    hasWork: ({ context }) => context.queue.length > 0,
    hasNoWork: ({ context }) => context.queue.length === 0,
    isClosing: ({ context }) => context.closing,
  },
  delays: { idle: IDLE_MS, saveLimit: SAVE_MS },
}).createMachine({
  id: "localModel",
  context: ({ input }) => ({ ...input, queue: [], closing: false }),
  on: {
    submit: { actions: assign(({ context, event }) => ({ queue: [...context.queue, event.job], closing: false })) },
    withdraw: {
      actions: assign(({ context, event }) => ({ queue: context.queue.filter((job) => job !== event.job) })),
    },
    close: { actions: assign({ closing: true }) },
  },
  initial: "unloaded",
  states: {
    unloaded: { tags: "down", always: { guard: "hasWork", target: "loading" } },
    loading: {
      invoke: {
        src: "load",
        input: ({ context }) => context,
        onDone: { target: "loaded", actions: assign({ worker: ({ event }) => event.output }) },
        onError: {
          target: "crashed",
          actions: [({ context, event }) => rejectAll(context.queue, event.error), "clearQueue"],
        },
      },
      always: { guard: "hasNoWork", target: "unloaded" },
    },
    loaded: {
      invoke: { src: "watch", input: ({ context }) => context },
      initial: "ready",
      states: {
        ready: {
          always: [
            { guard: "hasWork", target: "working" },
            { guard: "isClosing", target: "#localModel.saving" },
          ],
          after: { idle: "#localModel.saving" },
          on: { exit: "#localModel.crashed" },
        },
        working: {
          entry: "takeNext",
          invoke: { src: "serve", input: ({ context }) => context, onDone: "ready", onError: "#localModel.crashed" },
        },
      },
    },
    saving: {
      invoke: { src: "save", input: ({ context }) => context, onDone: "stopping", onError: "stopping" },
      after: { saveLimit: "stopping" },
    },
    stopping: { invoke: { src: "stop", input: ({ context }) => context, onDone: "unloaded", onError: "unloaded" } },
    crashed: { tags: "down", always: { guard: "hasWork", target: "loading" } },
  },
});
