/** How a window is shared between the request and the reply. */
import type { SessionState } from "../domain/state.ts";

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

/** `fixed` is the estimated size of the system prompt and the tools. */
export function budgetOf(
  configured: { window: number; maxOutputTokens?: number },
  state: SessionState,
  fixed: number,
): Budget {
  const window = Math.min(configured.window, state.learntWindow ?? Number.POSITIVE_INFINITY);
  // Compaction cannot shrink the fixed part, so where that fills half of the window, the reply makes room.
  const share = fixed > window / 2 ? 1 / 8 : 1 / 4;
  const scaled = Math.min(Math.floor(window * share), MOST_DEFAULT_OUTPUT);
  // A cap that was chosen for a larger window must not crowd out the prompt.
  const most = window < configured.window ? scaled : Math.floor(window / 2);
  const output = Math.min(configured.maxOutputTokens ?? scaled, most);
  return { window, output, input: window - output };
}

/**
 * The window to work in after a server refused a request as too long. Unless the server names a
 * smaller one, the estimate was at fault, and stepping below the refused size always gets there.
 */
export function windowAfterOverflow(budget: Budget, refusedTokens: number, named: number | undefined): number {
  if (named !== undefined && named < budget.window && refusedTokens > named / 2) return named;
  return Math.floor(Math.min(named ?? budget.window, budget.window, refusedTokens + budget.output) * PRESSURE);
}
