/** The life of one MCP server. */
import { assign, fromPromise, setup } from "xstate";
import { messageOf } from "../../protocol/errors.ts";
import type { Connection } from "./connection.ts";

export interface ServerInput {
  connect(signal: AbortSignal): Promise<Connection>;
  startLimitMs: number;
}

interface ServerContext extends ServerInput {
  /** The latest. It is kept when the server dies, so that the tools on offer stay the same. */
  connection?: Connection;
  /** Why it last failed or died. */
  trouble?: string;
}

type ServerEvent = { type: "start" } | { type: "stop" };

export const mcpServerChart = setup({
  types: { context: {} as ServerContext, events: {} as ServerEvent, input: {} as ServerInput },
  actors: {
    connect: fromPromise<Connection, ServerContext>(({ input, signal }) => input.connect(signal)),
    watch: fromPromise<string | undefined, ServerContext>(async ({ input }) => input.connection?.lost),
    disconnect: fromPromise<void, ServerContext>(async ({ input }) => input.connection?.close()),
  },
  actions: {
    noteSilence: assign({ trouble: ({ context }) => `it did not answer within ${context.startLimitMs / 1000} s` }),
  },
  delays: { startLimit: ({ context }) => context.startLimitMs },
}).createMachine({
  id: "mcpServer",
  context: ({ input }) => input,
  initial: "starting",
  states: {
    starting: {
      invoke: {
        src: "connect",
        input: ({ context }) => context,
        onDone: { target: "ready", actions: assign({ connection: ({ event }) => event.output }) },
        onError: { target: "failed", actions: assign({ trouble: ({ event }) => messageOf(event.error) }) },
      },
      after: { startLimit: { target: "failed", actions: "noteSilence" } },
      on: { stop: "stopped" },
    },
    ready: {
      invoke: {
        src: "watch",
        input: ({ context }) => context,
        onDone: { target: "died", actions: assign({ trouble: ({ event }) => event.output }) },
        onError: "died",
      },
      on: { stop: "stopping" },
    },
    // Only a need for the server starts it again, so one that always crashes cannot spin.
    died: { on: { start: "starting", stop: "stopped" } },
    failed: { on: { start: "starting", stop: "stopped" } },
    stopping: { invoke: { src: "disconnect", input: ({ context }) => context, onDone: "stopped", onError: "stopped" } },
    stopped: { type: "final" },
  },
});
