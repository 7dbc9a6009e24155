// What a key press and a streamed token cost, from the reducer to the terminal's bytes, as the transcript grows.
import { PassThrough } from "node:stream";
import terminalKit from "terminal-kit";
import { load, median } from "./apparatus.mjs";

const [SAMPLES, STEPS] = [15, 200];

const modules = ["state/state", "state/update", "view/frame", "terminal/painter"];
const { createPainter, frameOf, initialState, isWorking, update } = await load(
  ...modules.map((name) => `src/tui/${name}.ts`),
);

const painter = createPainter(terminalKit.createTerminal({ stdout: new PassThrough() }), true);
const context = { used: 0, window: 8192 };
const status = {
  session: "s",
  workspace: "/garden",
  activity: "running",
  approval: "review",
  context,
  plan: [],
  commands: [],
};
const heard = (event) => ({ type: "event", envelope: { session: "s", event } });
const key = (at) => ({ type: "input", input: { type: "text", text: "some words "[at % 11] } });
const token = (at) => heard({ type: "delta", channel: "text", text: at % 25 === 24 ? "end.\n\n" : "word " });
const after = (state, count, message) =>
  Array.from({ length: count }, (_, at) => message(at)).reduce((now, each) => update(now, each, 0), state);

function withLines(lines) {
  const state = { ...initialState({ env: {} }, { columns: 100, rows: 40 }), status };
  const line = (at) => heard({ type: "tool_call", id: `${at}`, tool: "Read", arguments: { file_path: "src/a.ts" } });
  return after(state, lines, line);
}

function microseconds(start, message, steps) {
  let state = start;
  const began = performance.now();
  for (let at = 0; at < steps; at += 1) {
    state = update(state, message(at), 0);
    painter.paint(frameOf(state));
  }
  return ((performance.now() - began) * 1000) / steps;
}

/** The two are timed in turn, so that a busy machine slows both alike. */
function compare(small, large, message, steps = STEPS) {
  const pairs = Array.from({ length: SAMPLES }, () =>
    [small, large].map((state) => microseconds(state, message, steps)),
  );
  const [short, long] = [0, 1].map((side) => median(pairs.map((pair) => pair[side])));
  return { "short, µs": Math.round(short), "long, µs": Math.round(long), ratio: Number((long / short).toFixed(2)) };
}

const [short, long] = [withLines(100), withLines(10_000)];
console.table({
  "key: 100 and 10,000 lines": compare(short, long, key),
  "token: 100 and 10,000 lines": compare(short, long, token),
  "token: 1,000 and 100,000 into a reply": compare(
    after(short, 1_000, token),
    after(short, 100_000, token),
    token,
    300,
  ),
});

const idle = update(long, heard({ type: "status", status: { ...status, activity: "idle" } }), 0);
painter.paint(frameOf(idle));
const redrawn = painter.paint(frameOf({ ...idle, now: 60_000 }));
console.log(
  `Idle: ${isWorking(idle) ? "a" : "no"} timer runs, and a frame a minute later sends ${redrawn.length} bytes.`,
);
