/** Tells a person, on standard error, what a turn is doing and what it did. */
import { gist } from "../domain/excerpt.ts";
import type { Event, EventOf } from "../protocol/events.ts";
import { subjectOf } from "../protocol/subject.ts";
import type { TurnResult } from "../protocol/values.ts";
import { counted } from "../workspace/text.ts";
import { showProgress, tell } from "./output.ts";

const SUBJECT_WIDTH = 100;
const BAR_WIDTH = 20;

/** Returns a listener for one turn's events. */
export function createNarrator(): (event: Event) => void {
  const subjects = new Map<string, string>();
  let written = 0;
  return (event) => {
    switch (event.type) {
      case "tool_call":
        // The runtime's own searches are given the prompt, which the person has just typed.
        if (event.by !== "runtime" || !("question" in event.arguments))
          subjects.set(event.id, gist(subjectOf(event.arguments), SUBJECT_WIDTH));
        return showProgress(`running ${event.tool.replace(/[^\w.-]/g, "")}`);
      case "tool_result": {
        const call = [event.tool, subjects.get(event.id)].filter(Boolean).join(" ");
        subjects.delete(event.id);
        return tell(`${event.ok ? "·" : "✗"} ${call}${event.summary && ` (${gist(event.summary, SUBJECT_WIDTH)})`}`);
      }
      case "request":
        written = 0;
        return showProgress("waiting for the model");
      case "delta":
        written += event.text.length;
        return showProgress(`${event.channel === "reasoning" ? "thinking" : "writing"} (${count(written)} characters)`);
      case "progress":
        return showProgress(progressText(event));
      case "correction":
        return tell(`↩ ${event.text}`);
      case "retry":
        return tell(
          `↻ ${event.error} (retry ${event.attempt} of ${event.attempts} in ${Math.ceil(event.delay_ms / 1000)} s)`,
        );
      case "compacted":
        return tell(`· Compacted the context from ${count(event.before)} to ${count(event.after)} tokens`);
      default:
        return;
    }
  };
}

export function progressText({ phase, done, total }: EventOf<"progress">): string {
  const share = total > 0 ? Math.min(1, done / total) : 0;
  const bar = `[${"#".repeat(Math.round(share * BAR_WIDTH)).padEnd(BAR_WIDTH, "-")}]`;
  switch (phase) {
    case "download":
      return `downloading ${bar} ${count(done / 1e6)} of ${count(total / 1e6)} MB`;
    case "load":
      return total > 0 ? `loading the model ${bar} ${Math.round(share * 100)}%` : "the server is loading the model";
    case "prompt":
      return `reading the prompt ${bar} ${count(done)} of ${count(total)} tokens`;
  }
}

/** What the runtime knows of a turn, whatever the model said. */
export function receiptOf(result: TurnResult): string[] {
  const { outcome, changed, commands, check, citations, usage } = result;
  const cited = (verified: boolean): string =>
    [
      ...new Set(
        citations
          .filter((each) => each.verified === verified)
          .map(({ path, line }) => (line ? `${path}:${line}` : path)),
      ),
    ].join(", ");
  const lines = [
    outcome !== "answered" && outcome !== "failed" && `Outcome: ${outcome.replace("_", " ")}`,
    changed.length > 0 && `Changed: ${changed.join(", ")}`,
    ...commands.map(
      ({ command, exit_code }) =>
        `Ran: ${gist(command, SUBJECT_WIDTH)} (${exit_code === null ? "stopped, or went on as a task" : `exit ${exit_code}`})`,
    ),
    check !== "skipped" && `Check: ${check}`,
    cited(true) && `Verified: ${cited(true)}`,
    cited(false) && `Unverified: ${cited(false)}`,
    Boolean(result.shown?.length) &&
      `${cited(false) ? "" : "No line cited. "}The model was shown: ${result.shown?.join(", ")}`,
    outcome === "answered" && !result.grounded && "Not grounded: nothing was read for this answer",
    result.truncated && "Cut off: the answer reached max_output_tokens, or kept repeating itself",
    usage.requests > 0 &&
      `Tokens: ${count(usage.input_tokens)} in (${count(usage.cached_tokens)} cached), ${count(usage.output_tokens)} out, ` +
        counted(usage.requests, "request"),
  ];
  return lines.flatMap((line) => line || []);
}

/** `toLocaleString` would load ICU's number data, which takes longer than a round. */
function count(value: number): string {
  return String(Math.round(value)).replace(/\B(?=(\d{3})+$)/g, ",");
}
