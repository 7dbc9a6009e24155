/** One turn, from prompt to outcome. The chart owns order, waiting and cancellation; its steps decide. */
import { effect, step, turnSetup } from "./turn-setup.ts";
import { NO_USAGE } from "./turn-types.ts";

export const turnChart = turnSetup.createMachine({
  id: "turn",
  context: ({ input }) => ({
    ...input,
    usage: NO_USAGE,
    compacted: false,
    retries: 0,
    backoffMs: 0,
    batch: [],
    stopping: false,
  }),
  on: { attendance: { actions: "takeAttendance" }, consulted: { actions: "countRequest" } },
  initial: "active",
  states: {
    active: {
      type: "parallel",
      after: { timeout: { guard: "hasTimeout", actions: "timeOut" } },
      states: {
        work: {
          on: { cancel: { target: "#settling", actions: "noteCancel" } },
          initial: "entering",
          states: {
            entering: step("enter", {
              scout: "scouting",
              ready: "preparing",
              direct: "acting",
              answered: "acting.deciding",
              ended: "#settling",
            }),

            scouting: step("scout", { ready: "preparing", ended: "#settling" }),

            preparing: {
              id: "preparing",
              ...step("prepare", {
                fits: "generating",
                pressed: "compacting",
                changed: "verifying",
                ended: "#settling",
              }),
            },

            compacting: {
              id: "compacting",
              initial: "swapping",
              states: {
                swapping: step("swap", { relieved: "#preparing", insufficient: "retiring" }),
                retiring: step("retire", { relieved: "#preparing", full: "#failing" }),
              },
            },

            generating: {
              entry: "renewRetries",
              initial: "streaming",
              states: {
                streaming: step("generate", {
                  calls: "#acting",
                  answer: "#checking",
                  transient: "backoff",
                  exhausted: "awaitingRetry",
                  overflow: "#compacting",
                  fatal: "#failing",
                }),
                backoff: { after: { backoff: "streaming" } },
                awaitingRetry: {
                  exit: "dropQuestion",
                  always: { guard: "isUnattended", target: "#failing" },
                  on: {
                    answer: [
                      { guard: { type: "answerIs", params: "retry" }, target: "streaming", actions: "renewRetries" },
                      { description: "given up", target: "#failing" },
                    ],
                  },
                },
              },
            },

            acting: {
              id: "acting",
              initial: "planning",
              states: {
                planning: step("plan", {
                  allowed: "executing",
                  needsApproval: "awaitingApproval",
                  needsReply: "awaitingAnswer",
                  refused: "next",
                }),
                awaitingApproval: {
                  always: { guard: "isUnattended", description: "parked", target: "#settling", actions: "noteParking" },
                  on: { answer: { target: "deciding", actions: "takeAnswer" } },
                },
                deciding: step("decide", { approved: "executing", redirected: "next", ended: "#settling" }),
                awaitingAnswer: {
                  exit: "dropQuestion",
                  always: { guard: "isUnattended", target: "executing" },
                  on: { answer: { target: "executing", actions: "takeAnswer" } },
                },
                executing: effect("execute", { done: "next" }),
                next: step("advance", {
                  more: "planning",
                  round: "#preparing",
                  repeating: "#correcting",
                  changed: "#verifying",
                  ended: "#settling",
                }),
              },
            },

            checking: {
              id: "checking",
              ...step("check", {
                changed: "verifying",
                unread: "acting",
                flawed: "correcting",
                steered: "preparing",
                ended: "#settling",
              }),
            },

            // The model or its window has failed, but what it changed is still checked for the receipt.
            failing: {
              id: "failing",
              always: [{ guard: "isCheckDue", target: "verifying" }, { target: "#settling" }],
            },

            verifying: {
              id: "verifying",
              ...effect("verify", { flawed: "correcting", steered: "preparing", ended: "#settling" }),
            },

            correcting: { id: "correcting", ...step("correct", { told: "preparing" }) },
          },
        },

        evidence: {
          initial: "search",
          states: {
            search: { always: { guard: "hasCandidates", target: "read" } },
            read: { always: { guard: "hasEvidence", target: "answer" } },
            answer: {},
          },
        },
      },
    },

    settling: { id: "settling", ...step("settle", { settled: "done" }) },
    done: { id: "done", type: "final" },
  },
});
