/** Says what the turn is doing, how far it has got, for how long, and how to stop it. */
import type { EventOf } from "../../protocol/events.ts";
import type { Activity } from "../state/activity.ts";
import { isStoppable, type State } from "../state/state.ts";
import { ACCENT, ACTIVE, clip, hang, joined, type Line, lineWidth, MUTED, spaces, span } from "./text.ts";
import { bytes, count, duration, percent, plural } from "./words.ts";
import { wrap } from "./wrap.ts";

export const TICK_MS = 125;
const SPINNER = "⠋⠙⠹⠸⠼⠴⠦⠧⠇⠏";
const BAR = 16;
const ERROR_ROWS = 3;

const STATES: Record<string, string> = {
  entering: "Getting the tools ready",
  scouting: "Searching the workspace",
  preparing: "Preparing the request",
  compacting: "Compacting the context",
  generating: "Waiting for the model",
  acting: "Working",
  checking: "Checking the answer",
  verifying: "Running the check",
  correcting: "Sending the model back",
  settling: "Finishing",
  undoing: "Undoing",
};
const PHASES = { download: "Downloading", load: "Loading the model", prompt: "Reading the prompt" };
const CHANNELS = { text: "Writing", reasoning: "Thinking", call: "Writing a tool call" };

/** `aside` stands below the rest. */
type Report = { doing: string; extent?: Line; aside?: string };

export function activityLines(state: State, activity: Activity, width: number): Line[] {
  const { doing, extent = [], aside } = reportOf(state, activity, width);
  const spinner = span(`${SPINNER[Math.floor(state.now / TICK_MS) % SPINNER.length]} `, ACCENT);
  const way = isStoppable(state) ? " · Esc stops" : "";
  const clock = [span(` · ${duration((state.now - activity.startedAt) / 1000)}${way}`, MUTED)];
  const head = [spinner, span(doing)];
  const whole = [...joined([head, extent]), ...clock];
  const rows: Line[] =
    lineWidth(whole) <= width
      ? [whole]
      : [[...clip(head, width - lineWidth(clock)), ...clock], ...(extent.length > 0 ? [[spaces(2), ...extent]] : [])];
  const remarks = aside ? wrap([span(aside, { dim: true, italic: true })], width - 2) : [];
  return [...rows, ...hang(remarks.slice(0, activity.retry ? ERROR_ROWS : 1), [spaces(2)])];
}

/** The states that the chart has just passed through, with the current one lit. */
export function trailLine({ trail, step }: Activity, width: number): Line {
  const inner = step ? [span(` (${step.replace(/[A-Z]/g, " $&").toLowerCase()})`, ACCENT)] : [];
  const states = trail.map((name, index) =>
    index === trail.length - 1 ? [span(name, ACTIVE), ...inner] : [span(name, MUTED)],
  );
  const tails = states.map((_, from) => joined(states.slice(from), span(" → ", MUTED)));
  return tails.find((line) => lineWidth(line) <= width) ?? [];
}

function reportOf(
  state: State,
  { trail, step, retry, progress, writing, sent, tool }: Activity,
  width: number,
): Report {
  const work = trail.at(-1);
  const note = (text: string): Line => [span(text, MUTED)];
  if (step === "stopping") return { doing: "Stopping" };
  if (retry) {
    const doing = `Retrying in ${duration(Math.ceil((retry.dueAt - state.now) / 1000))}`;
    return { doing, extent: note(`${retry.attempt} of ${retry.attempts}`), aside: retry.error };
  }
  if (writing) {
    const doing = CHANNELS[writing.channel];
    if (writing.channel === "text") return { doing };
    const aside = writing.channel === "reasoning" ? lastWords(writing.latest, width - 4) : undefined;
    return { doing, extent: note(plural(writing.characters, "character")), aside };
  }
  if (progress) return { doing: PHASES[progress.phase], extent: progress.total > 0 ? progressLine(progress) : [] };
  if (sent) return { doing: "Waiting for the model", extent: note(`${plural(sent, "token")} sent`) };
  if (work === "acting" && tool) return { doing: `Running ${tool}` };
  return { doing: STATES[work ?? ""] ?? state.pending ?? STATES[state.status?.activity ?? ""] ?? "Working" };
}

function lastWords(text: string, length: number): string {
  const words = text.replace(/\s+/g, " ").trim();
  return words.length > length ? `… ${words.slice(-length).replace(/^\S* /, "")}` : words;
}

function progressLine({ phase, done, total }: EventOf<"progress">): Line {
  const filled = total > 0 ? Math.max(0, Math.min(BAR, Math.round((BAR * done) / total))) : 0;
  const amounts = {
    download: `${bytes(done)} of ${bytes(total)}`,
    load: percent(done, total),
    prompt: `${count(done)} of ${count(total)}`,
  };
  return [span("━".repeat(filled), ACCENT), span(`${"─".repeat(BAR - filled)} ${amounts[phase]}`, MUTED)];
}
