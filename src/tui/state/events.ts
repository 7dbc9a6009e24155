/** What each event from the core changes. */
import type { Envelope, Event } from "../../protocol/events.ts";
import type { SessionStatus } from "../../protocol/values.ts";
import { begun, follow } from "./activity.ts";
import { syncQuestion } from "./questions.ts";
import type { State } from "./state.ts";
import { record } from "./transcript.ts";

export function hear(state: State, envelope: Envelope): State {
  if (state.held && envelope.session !== null) return { ...state, held: [...state.held, envelope] };
  if (envelope.session !== null && envelope.session !== state.status?.session) return state;
  const { event, seq = state.seq } = envelope;
  const { now, activity = begun(now) } = state;
  const transcript = record(state.transcript, event, (now - activity.startedAt) / 1000);
  return react({ ...state, seq, transcript, activity: follow(activity, event, now) }, event);
}

export function withStatus(state: State, status: SessionStatus): State {
  return syncQuestion({ ...state, status });
}

function react(state: State, event: Event): State {
  switch (event.type) {
    case "status":
      return withStatus(state, event.status);
    case "usage":
      return { ...state, usage: event };
    default:
      return state;
  }
}
