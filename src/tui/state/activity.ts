/** Follows the turn chart while it runs: where it has been, where it is, and how far that state has got. */
import type { Event, EventOf } from "../../protocol/events.ts";
import type { EvidencePhase } from "../../protocol/values.ts";

export interface Activity {
  startedAt: number;
  /** This client saw the turn begin, so the clock tells how long it has taken. */
  fromStart?: true;
  /** The chart's last few states, the current one last. */
  trail: string[];
  step?: string;
  evidence?: EvidencePhase;
  /** The size of the request that the model has not begun to answer. */
  sent?: number;
  progress?: EventOf<"progress">;
  /** What the model is writing, how much of it so far, and its last words. */
  writing?: { channel: EventOf<"delta">["channel"]; characters: number; latest: string };
  retry?: EventOf<"retry"> & { dueAt: number };
  tool?: string;
}

const TRAIL = 5;
const LATEST = 200;

export function begun(now: number): Activity {
  return { startedAt: now, trail: [] };
}

export function follow(activity: Activity, event: Event, now: number): Activity {
  const { startedAt, fromStart, trail, step, evidence } = activity;
  const place: Activity = { startedAt, fromStart, trail, step, evidence };
  switch (event.type) {
    case "prompt":
      return { ...activity, fromStart: true };
    case "state": {
      const moved = { step: event.step, evidence: event.evidence };
      if (trail.at(-1) === event.work) return { ...activity, ...moved };
      return { ...place, ...moved, tool: activity.tool, trail: [...trail, event.work].slice(-TRAIL) };
    }
    case "request":
      return { ...place, sent: event.tokens };
    case "progress":
      return { ...activity, progress: event };
    case "delta": {
      const before = activity.writing?.channel === event.channel ? activity.writing : { characters: 0, latest: "" };
      const latest = (before.latest + event.text).slice(-LATEST);
      return {
        ...place,
        writing: { channel: event.channel, characters: before.characters + event.text.length, latest },
      };
    }
    case "retry":
      return { ...place, retry: { ...event, dueAt: now + event.delay_ms } };
    case "tool_call":
      return { ...place, tool: event.tool };
    default:
      return activity;
  }
}
