/** The commands that take a path: `/read` and `/view`. */
import type { SessionStatus } from "../../protocol/values.ts";
import { type Done, request } from "./effects.ts";
import { showPage } from "./reports.ts";
import type { State } from "./state.ts";
import { call } from "./turns.ts";

/** `:3`, `:3-9` or `#L3-L9`, as after an `@path`. Completion leaves a space before them. */
const LINES = / ?(?::|#L)(\d{1,9})(?:[-–]L?(\d{1,9}))?$/;

export function read(state: State, input: string): State {
  const [, from, to = from] = LINES.exec(input) ?? [];
  const ends = [from, to].map((line) => Math.max(Number(line), 1));
  const range = from && { offset: Math.min(...ends), limit: Math.max(...ends) - Math.min(...ends) + 1 };
  return call(state, `/read ${input}`, "Read", { file_path: pathIn(input), ...range });
}

export function view(state: State, input: string, { session }: SessionStatus): State {
  const path = pathIn(input);
  const done: Done<"files.view"> = (later, display) => showPage(later, path, [{ kind: "display", display }]);
  return request(state, "files.view", { session, path }, { done });
}

/** Completion writes a path as `@path` or `@"a path"`. */
function pathIn(input: string): string {
  return input.replace(LINES, "").replace(/^@?"(.*)"$|^@(.*)$/, "$1$2");
}
