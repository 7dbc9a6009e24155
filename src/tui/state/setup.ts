/** What a workspace needs settled, offered one thing at a time: trust, a model, and a check. */
import type { Params, Setup } from "../../protocol/commands.ts";
import { reopen } from "./attach.ts";
import { fail, request, say } from "./effects.ts";
import { showUnasked } from "./menus.ts";
import { GETTING_MODEL, type Option, type State } from "./state.ts";
import { send } from "./turns.ts";

/** Anything else that is typed at the choice of a model is a prompt. */
const MODEL_NAME = /^\s*(hf:|[/~.])|\.gguf$/i;

export function inspectSetup(state: State): State {
  return request(state, "setup.inspect", { launch: state.launch }, { done: (later, setup) => ({ ...later, setup }) });
}

/** Each offer is made once a run. Typing a prompt passes it by, and leaves it for next time. */
export function offerNext(state: State, setup: Setup): State {
  if (setup.trust) return offerTrust({ ...state, setup: { ...setup, trust: null } }, setup.trust);
  if (setup.models.length > 0) return offerModels({ ...state, setup: { ...setup, models: [] } }, setup.models);
  const settled = { ...state, setup: undefined };
  return setup.check ? offerCheck(settled, setup.check) : settled;
}

export function offerModels(state: State, models: Setup["models"]): State {
  const options = models.map(({ id, label, detail }): Option => {
    return { label, detail, choose: (later) => chooseModel(later, { offer: id }, models) };
  });
  const none: Option = {
    label: "No model for now",
    detail: "questions still find places in the code",
    choose: (later) => say(later, "/model sets one up whenever you like."),
  };
  return showUnasked(state, {
    title: "Choose a model",
    options: [...options, none],
    selected: 0,
    placeholder: "Or type the path of a .gguf file",
    onText: (later, text) =>
      MODEL_NAME.test(text) ? chooseModel(later, { path: text.trim() }, models) : send(later, text),
  });
}

function chooseModel(state: State, choice: Params<"setup.model">["choice"], models: Setup["models"]): State {
  return request(
    state,
    "setup.model",
    { launch: state.launch, choice },
    {
      pending: GETTING_MODEL,
      done: (later) => reopen(later, (ready) => say(ready, "The model is set up, and the choice is saved.")),
      failed: (later, error) => offerModels(fail(later, error), models),
    },
  );
}

function offerTrust(state: State, { digest, text }: NonNullable<Setup["trust"]>): State {
  // What was trusted may name a model or a check, so the other offers are worked out again.
  const accept = (later: State): State =>
    request(
      { ...later, setup: undefined },
      "setup.trust",
      { launch: later.launch, digest },
      {
        pending: "Saving",
        done: (trusted) => reopen(say(trusted, "Trusted, until those files change."), inspectSetup),
      },
    );
  return showUnasked(state, {
    title: "Trust this workspace's files?",
    preview: {
      kind: "review",
      title: "This workspace has settings of its own",
      reason: "They can run code on your machine, and are ignored until you trust them.",
      display: { format: "text", text },
    },
    options: [
      { label: "Not now", detail: "go on without them", choose: (same) => same },
      { label: "Trust them", detail: "this exact content", choose: accept },
    ],
    selected: 0,
  });
}

function offerCheck(state: State, command: string): State {
  const answer = (later: State, given: string | null): State =>
    request(
      later,
      "setup.check",
      { launch: later.launch, command: given },
      { pending: "Saving", done: (saved) => reopen(saved) },
    );
  return showUnasked(state, {
    title: `Run “${command}” after each turn that changes files?`,
    options: [
      { label: "Yes", detail: "a failure goes back to the model", choose: (later) => answer(later, command) },
      { label: "No", detail: "/check sets one later", choose: (later) => answer(later, null) },
    ],
  });
}
