/** What each event from the core changes. */
import type { Envelope, Event } from "../../protocol/events.ts";
import type { Outcome, SessionStatus } from "../../protocol/values.ts";
import { begun, follow } from "./activity.ts";
import { ring } from "./effects.ts";
import { syncQuestion } from "./questions.ts";
import type { State } from "./state.ts";
import { record } from "./transcript.ts";

/** By now the user may be looking elsewhere. */
const LONG_TURN_SECONDS = 30;
const BY_HAND: Outcome[] = ["cancelled", "rejected"];

export function hear(state: State, envelope: Envelope): State {
  if (state.held && envelope.session !== null) return { ...state, held: [...state.held, envelope] };
  if (envelope.session !== null && envelope.session !== state.status?.session) return state;
  const { event, seq = state.seq } = envelope;
  const { now, activity = begun(now) } = state;
  const seconds = (now - activity.startedAt) / 1000;
  const transcript = record(state.transcript, event, activity.fromStart && seconds);
  return react({ ...state, seq, transcript, activity: follow(activity, event, now) }, event, seconds);
}

export function withStatus(state: State, status: SessionStatus): State {
  return syncQuestion({ ...state, status });
}

function react(state: State, event: Event, seconds: number): State {
  switch (event.type) {
    case "status":
      return withStatus(state, event.status);
    case "usage":
      return { ...state, usage: event };
    case "result":
      return seconds >= LONG_TURN_SECONDS && !BY_HAND.includes(event.outcome) ? ring(state) : state;
    default:
      return state;
  }
}
