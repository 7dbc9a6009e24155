/** The message that stands for what was retired: an index of it, and whatever must outlast it. */
import { addressOf } from "../domain/entries.ts";
import { gist } from "../domain/excerpt.ts";
import type { Item, SessionState } from "../domain/state.ts";
import { estimate } from "./size.ts";

const INDEX_LINES = 6;

/** The newest lines of the index, once these items have left. */
export function indexAfter(index: readonly string[], retired: readonly Item[]): string[] {
  const prompts = retired.filter(({ kind }) => kind === "prompt");
  const calls = retired.flatMap(({ message }) => (message.role === "assistant" ? message.calls : []));
  const named = calls
    .slice(-3)
    .map(({ tool, arguments: input }) => gist(`${tool} ${Object.values(input)[0] ?? ""}`, 40));
  const lines = [
    ...prompts.map(({ id, message }) => `Prompt "${gist(message.text, 50)}" ${addressOf(id)}`),
    ...(calls.length > 0 ? [`${calls.length} calls, the last: ${named.join("; ")}`] : []),
  ];
  return [...index, ...lines].slice(-INDEX_LINES);
}

/** `pinRoom` is in estimated tokens. A pin that is still in `kept` is not repeated. */
export function digestText(state: SessionState, kept: readonly Item[], pinRoom: number): string {
  const list = (title: string, lines: readonly string[]): string[] =>
    lines.length > 0 ? [title, ...lines.map((line) => `- ${line}`)] : [];
  const plan = state.plan.map(({ step, status }) => `${status}: ${step}`);
  return [
    "[Older messages have left the window. RecallSearch and RecallGet bring them back.]",
    ...list("Most recently retired:", state.index),
    ...list("The plan:", plan),
    ...(state.changed.length > 0 ? [`Files changed so far: ${state.changed.join(", ")}`] : []),
    ...pinned(state, kept, pinRoom),
  ].join("\n");
}

function pinned({ pins }: SessionState, kept: readonly Item[], room: number): string[] {
  let left = room;
  return Object.entries(pins)
    .filter(([key]) => !kept.some(({ pin }) => pin === key))
    .reverse()
    .map(([key, text]) => {
      if (estimate(text) > left) return `[No room for ${key}: load it again if you need it.]`;
      left -= estimate(text);
      return text;
    })
    .reverse();
}
