/** Joins the fragments of streamed tool calls, however a server numbers and names them. */

import { isObject, objectOf, textOf } from "../../domain/loose-json.ts";
import type { JsonObject } from "../../protocol/values.ts";
import { addPart, type WireCall } from "./wire.ts";

/** Follows JSON as it streams, to know when its outermost object has closed. */
class Nesting {
  closed = false;
  #depth = 0;
  #inString = false;
  #escaped = false;

  add(piece: string): void {
    for (let at = 0; at < piece.length; at += 1) {
      const character = piece[at];
      if (this.#escaped) this.#escaped = false;
      else if (character === "\\") this.#escaped = true;
      else if (character === '"') this.#inString = !this.#inString;
      else if (!this.#inString && (character === "{" || character === "}")) {
        this.#depth += character === "{" ? 1 : -1;
        this.closed = this.#depth <= 0;
      }
    }
  }
}

export interface ChatCall extends WireCall {
  arguments: string;
  nesting: Nesting;
  /** What must go back with the call, such as Gemini's thought signature. */
  fields: JsonObject;
}

export class ChatCalls {
  readonly all: ChatCall[] = [];
  readonly #byIndex = new Map<unknown, ChatCall>();
  readonly #byId = new Map<string, ChatCall>();
  readonly #offered: readonly string[];

  /** `offered` are the names of the request's tools. */
  constructor(offered: readonly string[]) {
    this.#offered = offered;
  }

  /** Returns the text that the fragment added. */
  add(fragment: JsonObject): string {
    const { name: givenName, arguments: given } = objectOf(fragment.function);
    const [id, name] = [textOf(fragment.id), textOf(givenName)];
    const piece = isObject(given) ? JSON.stringify(given) : textOf(given);
    if (!id && !name && !piece && !fragment.extra_content) return "";
    // Some proxies end a streamed call by sending all of it again, and it must not run twice.
    const earlier = this.#byId.get(id);
    if (earlier?.nesting.closed && earlier.name === name && earlier.arguments === piece) return "";

    const call = this.#continued(fragment.index, id, name, piece) ?? this.#open();
    call.id ||= id;
    // A name may come again with every fragment, or in pieces before the arguments.
    const addedName = name !== call.name && !(call.name && call.arguments) ? name : "";
    call.name += addedName;
    call.arguments += piece;
    call.nesting.add(piece);
    if (fragment.extra_content) call.fields = { extra_content: fragment.extra_content };
    this.#byIndex.set(fragment.index, call);
    if (id) this.#byId.set(id, call);
    return addedName + piece;
  }

  #open(): ChatCall {
    const call = { id: "", name: "", arguments: "", nesting: new Nesting(), fields: {} };
    addPart(this.all, call);
    return call;
  }

  /** The call that a fragment goes on with, unless it starts one. */
  #continued(index: unknown, id: string, name: string, piece: string): ChatCall | undefined {
    const known = typeof index === "number" ? this.#byIndex.get(index) : (this.#byId.get(id) ?? this.all.at(-1));
    if (!name) {
      // Some proxies give each fragment a new index, so bare arguments go on with a call that is still open.
      const last = this.all.at(-1);
      return known ?? (id || last?.nesting.closed ? undefined : last);
    }
    if (!known?.name) return known;
    // Ollama and Gemini send every call at index 0, so a name with a new id starts a new call.
    if (id && known.id && id !== known.id) return undefined;
    // A call may have no arguments, so one tool's name after another's is no piece of it.
    if (name !== known.name && [name, known.name].every((each) => this.#offered.includes(each))) return undefined;
    // With no new id to go by, so does a name that comes after whole arguments, unless it only repeats the call's head.
    const isRepeat = name === known.name && !piece.trim() && id === known.id && id !== "";
    return known.nesting.closed && !isRepeat ? undefined : known;
  }
}
