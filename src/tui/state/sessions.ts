/** Opening, switching, forking and deleting sessions. */
import type { Result, Target } from "../../protocol/commands.ts";
import { TurnstileError } from "../../protocol/errors.ts";
import type { SessionSummary } from "../../protocol/values.ts";
import { ago, homeRelative, plural } from "../view/words.ts";
import type { Earlier } from "./blocks.ts";
import { emit, fail, request, say } from "./effects.ts";
import { hear, withStatus } from "./events.ts";
import { confirm, showMenu } from "./menus.ts";
import { initialState, type State, type Step } from "./state.ts";
import { append, EMPTY_TRANSCRIPT, notice, record } from "./transcript.ts";

type Opened = Result<"session.open">;
type Choose = (state: State, session: SessionSummary) => State;

/** The first session. If it cannot be opened there is nothing to show, so the error ends the program. */
export function begin(state: State, target: Target): State {
  const done: Step = (opened) => {
    const { status } = opened;
    if (!status) return opened;
    const remembering = request(
      opened,
      "prompts.list",
      { session: status.session },
      {
        done: (later, { prompts }) => ({
          ...later,
          editor: { ...later.editor, history: [...prompts, ...later.editor.history] },
        }),
      },
    );
    return inspectSetup(status.turns === 0 ? offerEarlier(remembering) : remembering);
  };
  return attach(state, target, done, (later, error) => emit(later, { kind: "abort", error }));
}

export function inspectSetup(state: State): State {
  return request(state, "setup.inspect", { launch: state.launch }, { done: (later, setup) => ({ ...later, setup }) });
}

function switchTo(state: State, target: Target, done: Step = (same) => same): State {
  return attach(state, target, done, fail);
}

/** The model and the approval mode carry over. A check belongs to its session. */
export function clear(state: State, done?: Step): State {
  const { check: _, ...chosen } = state.chosen;
  return switchTo({ ...state, chosen }, "new", done);
}

/** Opens the current session again, from the last event seen, with the config as it now stands. */
export function reopen(state: State, done?: Step): State {
  return state.status ? switchTo(state, { id: state.status.session }, done) : state;
}

/** A session in which nothing had happened yet may not have outlived the service. */
export function reconnect(state: State): State {
  if (!state.status) return state;
  return attach(
    state,
    { id: state.status.session },
    (same) => same,
    (later, error) =>
      error instanceof TurnstileError && error.code === "unknown_session"
        ? switchTo({ ...later, status: undefined }, "new")
        : fail(later, error),
  );
}

export function resume(state: State, id: string): State {
  return pick(state, "Resume a session", id, (later, session) => {
    if (session.id === later.status?.session) return later;
    // It remembers its own profile and check.
    const { approval } = later.chosen;
    return switchTo({ ...later, chosen: approval ? { approval } : {} }, { id: session.id });
  });
}

export function fork(state: State, session: string): State {
  return request(
    state,
    "session.fork",
    { session },
    {
      pending: "Forking the session",
      done: (later, copy) =>
        switchTo(later, { id: copy.session }, (forked) =>
          say(forked, "This is a fork. /resume goes back to the original."),
        ),
    },
  );
}

export function deleteSession(state: State, id: string, confirmed: boolean): State {
  return pick(state, "Delete a session", id, (picked, session) => {
    const remove: Step = (later) =>
      request(
        later,
        "session.delete",
        { session: session.id },
        { done: (gone) => say(gone, `Deleted “${session.title}”.`) },
      );
    const proceed: Step = (later) => (later.status?.session === session.id ? clear(later, remove) : remove(later));
    if (confirmed && id) return proceed(picked);
    return confirm(
      picked,
      `Delete “${session.title}” and its transcript for good?`,
      { no: "Keep it", yes: "Delete it" },
      proceed,
    );
  });
}

function attach(state: State, target: Target, done: Step, failed: (state: State, error: unknown) => State): State {
  const isCurrent = typeof target === "object" && target.id === state.status?.session;
  const launch = { ...state.launch, flags: { ...state.launch.flags, ...state.chosen } };
  const params = { launch, target, interactive: true, after: isCurrent ? state.seq : undefined };
  return request({ ...state, held: [] }, "session.open", params, {
    pending: "Opening the session",
    done: (later, opened) => done(release(adopt(isCurrent ? later : leave(later, opened), opened))),
    failed: (later, error) => failed(release(later), error),
  });
}

/** Detaches from the current session, and keeps only what belongs to the terminal. */
function leave(state: State, { status, history }: Opened): State {
  const { launch, size, mode, now, editor, held, queue, setup, expanded, outbox, chosen } = state;
  const transcript =
    history.length > 0
      ? EMPTY_TRANSCRIPT
      : append(EMPTY_TRANSCRIPT, { kind: "welcome", workspace: homeRelative(status.workspace, launch.env.HOME) });
  const fresh = {
    ...initialState(launch, size, mode),
    now,
    editor,
    held,
    queue,
    setup,
    expanded,
    outbox,
    chosen,
    transcript,
  };
  return state.status ? request(fresh, "session.close", { session: state.status.session }) : fresh;
}

function adopt(state: State, { status, history, warnings }: Opened): State {
  const told = new Set(state.transcript.blocks.map((block) => block.kind === "notice" && block.text));
  const replayed = history.reduce((transcript, { event }) => record(transcript, event), state.transcript);
  const transcript = append(
    replayed,
    ...warnings.filter((text) => !told.has(text)).map((text) => notice("warning", text)),
  );
  const seq = history.findLast((envelope) => envelope.seq !== undefined)?.seq ?? state.seq;
  return withStatus({ ...state, transcript, seq, offline: false, asked: undefined }, status);
}

/** Hears the events that were held back, but for those that the history already had. */
function release(state: State): State {
  const unseen = (state.held ?? []).filter(({ seq }) => seq === undefined || seq > (state.seq ?? -1));
  return unseen.reduce(hear, { ...state, held: undefined });
}

function offerEarlier(state: State): State {
  return withSessions(state, (later, sessions) => {
    const [welcome, ...rest] = later.transcript.blocks;
    if (welcome?.kind !== "welcome") return later;
    const earlier = (session?: SessionSummary): Earlier | undefined =>
      session && { title: session.title, age: ago(session.updated, later.now) };
    const others = sessions.filter(({ id, fault }) => !fault && id !== later.status?.session);
    const waiting = others.find((session) => session.waiting);
    const offer = {
      ...welcome,
      waiting: earlier(waiting),
      last: others[0] === waiting ? undefined : earlier(others[0]),
    };
    return { ...later, transcript: { ...later.transcript, blocks: [offer, ...rest] } };
  });
}

/** With an id, that session. Without one, the user's choice. */
function pick(state: State, title: string, id: string, choose: Choose): State {
  return withSessions(state, (later, sessions) => {
    if (id) {
      const elsewhere = { id, workspace: "", title: id, updated: "", turns: 0, waiting: false };
      return choose(later, sessions.find((session) => session.id === id) ?? elsewhere);
    }
    if (sessions.length === 0) return say(later, "This workspace has no earlier sessions.");
    const options = sessions.map((session) => ({
      label: session.title || session.id,
      detail: describe(session, later),
      choose: (chosen: State) => choose(chosen, session),
    }));
    const selected = Math.max(
      0,
      sessions.findIndex((session) => session.id !== later.status?.session),
    );
    return showMenu(later, { title, options, selected, filters: true, placeholder: "Type to filter" });
  });
}

function withSessions(state: State, done: (state: State, sessions: SessionSummary[]) => State): State {
  return request(
    state,
    "session.list",
    { launch: state.launch },
    {
      done: (later, { sessions }) =>
        done(
          later,
          sessions.filter((session) => session.turns > 0 || session.fault),
        ),
    },
  );
}

function describe(session: SessionSummary, state: State): string {
  if (session.fault) return session.fault;
  const marks = [session.waiting && "approval waiting", session.id === state.status?.session && "this session"];
  return [...marks, ago(session.updated, state.now), plural(session.turns, "turn")].filter(Boolean).join(" · ");
}
