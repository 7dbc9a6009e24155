/** How a window is shared out. Every share scales with it, so that 8k works with no tuning. */
import type { SessionState } from "../domain/state.ts";
import { BYTES_PER_TOKEN, scaleOf } from "./size.ts";

export interface Budget {
  window: number;
  /** Reserved for the reply. */
  output: number;
  /** What a request may take. */
  input: number;
}

/** The share of the input budget at which compaction starts. */
export const PRESSURE = 0.8;

const MOST_DEFAULT_OUTPUT = 32_768;
const ONE_RESULT = 0.25;
const ALL_RESULTS = 0.5;
const MOST_RESULT_TOKENS = 25_000;
const SCOUT_CHARS_PER_WINDOW_TOKEN = 0.83;
const MOST_SCOUT_CHARS = 20_000;

export function budgetOf(configured: { window: number; maxOutputTokens?: number }, state: SessionState): Budget {
  const window = Math.min(configured.window, state.learntWindow ?? Number.POSITIVE_INFINITY);
  const scaled = Math.min(Math.floor(window / 4), MOST_DEFAULT_OUTPUT);
  // A cap that was chosen for a larger window must not crowd out the prompt.
  const most = window < configured.window ? scaled : Math.floor(window / 2);
  const output = Math.min(configured.maxOutputTokens ?? scaled, most);
  return { window, output, input: window - output };
}

/** The characters that one result may take, when a reply made this many calls. */
export function resultRoom(budget: Budget, state: SessionState, calls: number): number {
  const share = Math.min(ONE_RESULT, ALL_RESULTS / Math.max(calls, 1));
  return charactersIn(Math.min(budget.input * share, MOST_RESULT_TOKENS), state);
}

/** The characters that the text attached to one prompt may take. */
export function attachmentRoom(budget: Budget, state: SessionState): number {
  return charactersIn(budget.input * ALL_RESULTS, state);
}

/** About 2,000 tokens at 8k. It stops growing early, because more passages bury the right one. */
export function scoutRoom(budget: Budget): number {
  return Math.min(Math.floor(budget.window * SCOUT_CHARS_PER_WINDOW_TOKEN), MOST_SCOUT_CHARS);
}

/**
 * The window to work in after a server refused a request as too long. Unless the server names a
 * smaller one, the estimate was at fault, and stepping below the refused size always gets there.
 */
export function windowAfterOverflow(budget: Budget, refusedTokens: number, named: number | undefined): number {
  if (named !== undefined && named < budget.window && refusedTokens > named / 2) return named;
  return Math.floor(Math.min(named ?? budget.window, budget.window, refusedTokens + budget.output) * PRESSURE);
}

function charactersIn(tokens: number, state: SessionState): number {
  return Math.floor((tokens * BYTES_PER_TOKEN) / Math.max(scaleOf(state), 1));
}
