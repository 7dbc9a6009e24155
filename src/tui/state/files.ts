/** The commands that take a path: `/read` and `/view`. */
import { LINES, rangeOf, readingOf } from "../../protocol/line-range.ts";
import type { SessionStatus } from "../../protocol/values.ts";
import { type Done, request } from "./effects.ts";
import { showPage } from "./reports.ts";
import type { State } from "./state.ts";
import { call } from "./turns.ts";

/** Completion leaves a space before them. */
const FINAL_LINES = new RegExp(` ?${LINES}$`);

export function read(state: State, input: string): State {
  const [, from, to] = FINAL_LINES.exec(input) ?? [];
  return call(state, `/read ${input}`, "Read", readingOf(pathIn(input), rangeOf(from, to)));
}

export function view(state: State, input: string, { session }: SessionStatus): State {
  const path = pathIn(input);
  const done: Done<"files.view"> = (later, display) => showPage(later, path, [{ kind: "display", display }]);
  return request(state, "files.view", { session, path }, { done });
}

/** Completion writes a path as `@path` or `@"a path"`. */
function pathIn(input: string): string {
  return input.replace(FINAL_LINES, "").replace(/^@?"(.*)"$|^@(.*)$/, "$1$2");
}
