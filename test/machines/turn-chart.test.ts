// Walks every edge of the real turn chart, with each step giving each of its verdicts.
import { describe, expect, test } from "vitest";
import { type AnyStateMachine, createMachine, fromPromise } from "xstate";
import { adjacencyMapToArray, getAdjacencyMap, getStateNodes } from "xstate/graph";
import { turnChart } from "../../src/machines/turn-chart.ts";

const CLIENT_EVENTS = [
  { type: "cancel" },
  ...["approve", "reject", "retry", "give_up", "reply"].map((kind) => ({ type: "answer", answer: { kind } })),
  ...[true, false].map((attended) => ({ type: "attendance", attended })),
];

const pathOf = (value) =>
  typeof value === "string" ? value : Object.entries(value).map(([key, inner]) => `${key}.${pathOf(inner)}`)[0];
const workOf = ({ value }) => pathOf(value.active?.work ?? value);

/** What the active states' own steps and timers can say. */
function ownEvents(snapshot) {
  return snapshot._nodes.flatMap((node) =>
    [...node.transitions].flatMap(([type, transitions]) => {
      if (type.startsWith("xstate.done"))
        return transitions.map(({ description }) => ({ type, output: { kind: description } }));
      return type.startsWith("xstate.") ? [{ type, error: new Error("broken") }] : [];
    }),
  );
}

function edgesOf(chart: AnyStateMachine, evidence = { hasCandidates: false, hasEvidence: false }) {
  const steps = getStateNodes(chart.root).flatMap((node) => node.invoke.map(({ src }) => src));
  const machine = chart.provide({
    actors: Object.fromEntries(steps.map((name) => [name, fromPromise(() => new Promise(() => {}))])),
    guards: {
      isCheckDue: () => true,
      hasCandidates: () => evidence.hasCandidates,
      hasEvidence: () => evidence.hasEvidence,
    },
  });
  const map = getAdjacencyMap(machine, {
    input: { start: { kind: "prompt" }, attended: true, timeoutMs: 1000 },
    events: (snapshot) => (snapshot.status === "done" ? [] : [...CLIENT_EVENTS, ...ownEvents(snapshot)]),
    serializeState: ({ value, context }) => JSON.stringify([value, context.attended, context.stopping]),
    serializeEvent: (event) => JSON.stringify(event),
  });
  return adjacencyMapToArray(map).map(({ state, event, nextState }) => ({
    from: workOf(state),
    to: workOf(nextState),
    on: event.output?.kind ?? event.answer?.kind ?? event.type,
    state,
    nextState,
  }));
}

/** The ways in which the chart starts to run a call. */
const waysToExecute = (edges) => [
  ...new Set(
    edges
      .filter(({ from, to }) => to.includes("executing") && !from.includes("executing"))
      .map(({ from, on }) => `${from} ${on}`),
  ),
];

// A question for the person is itself planned and let through by the policy, and changes nothing.
const isThroughPolicy = (way) =>
  /^acting\.(planning (allowed|needsReply)|deciding approved|awaitingAnswer .*)$/.test(way);

describe("the turn chart", () => {
  const edges = edgesOf(turnChart);

  test("every state in which its work rests can be reached", () => {
    const leaves = getStateNodes(turnChart.root).filter(
      ({ type, path }) =>
        type !== "compound" && type !== "parallel" && path[1] !== "evidence" && path.at(-1) !== "failing",
    );
    const expected = leaves.map(({ path }) => (path[0] === "active" ? path.slice(2) : path).join("."));
    expect(new Set(edges.flatMap(({ from, to }) => [from, to]))).toEqual(new Set(expected));
  });

  test("no edge runs a call but through the approval policy", () => {
    expect(waysToExecute(edges).length).toBeGreaterThan(2);
    expect(waysToExecute(edges).filter((way) => !isThroughPolicy(way))).toEqual([]);
  });

  test("the walk finds a planted bypass", () => {
    const config = structuredClone(JSON.parse(JSON.stringify(turnChart.config)));
    config.states.active.states.work.states.acting.states.awaitingApproval.on.answer.target = "executing";
    const planted = createMachine({ ...config, context: turnChart.config.context }, turnChart.implementations);
    expect(waysToExecute(edgesOf(planted)).filter((way) => !isThroughPolicy(way))).toContain(
      "acting.awaitingApproval reject",
    );
  });

  test("a cancel ends the turn from every state, waiting only for a running effect to stop", () => {
    for (const { from, to } of edges.filter(({ on }) => on === "cancel")) {
      expect(to, from).toMatch(/running$|stopping$/.test(from) ? /stopping$/ : /^settling$/);
    }
    const exits = edges.filter(({ from, to }) => from.endsWith("stopping") && from !== to);
    expect(new Set(exits.map(({ to }) => to))).toEqual(new Set(["settling"]));
    expect(exits.some(({ on }) => on.startsWith("xstate.after.stopDeadline"))).toBe(true);
    for (const { nextState } of exits) expect(["cancelled", "stuck"]).toContain(nextState.context.ending.outcome);
  });

  test("a step that throws ends the turn, and every ending passes through settling", () => {
    for (const { from, to } of edges.filter(({ on }) => on.startsWith("xstate.error"))) {
      expect(to).toBe(from === "settling" ? "done" : "settling");
    }
    expect(new Set(edges.filter(({ to }) => to === "done").map(({ from }) => from))).toEqual(new Set(["settling"]));
  });

  test("with nobody attached, no state waits for a person", () => {
    const alone = edges.filter(({ nextState }) => !nextState.context.attended);
    expect(alone.length).toBeGreaterThan(0);
    expect(alone.filter(({ to }) => to.includes("awaiting"))).toEqual([]);
  });

  test("the time limit stops the turn from every state", () => {
    const timeouts = edges.filter(({ on }) => on.startsWith("xstate.after.timeout"));
    expect(new Set(timeouts.map(({ to }) => to.split(".").at(-1)))).toEqual(new Set(["settling", "stopping"]));
  });

  test.each([
    [false, false, "search"],
    [true, false, "read"],
    [true, true, "answer"],
  ])("with candidates %s and evidence %s, the evidence is at %s", (hasCandidates, hasEvidence, phase) => {
    const phases = edgesOf(turnChart, { hasCandidates, hasEvidence }).flatMap(
      ({ state }) => state.value.active?.evidence ?? [],
    );
    expect(new Set(phases)).toEqual(new Set([phase]));
  });
});
