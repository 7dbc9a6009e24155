/** A model behind an OpenAI-compatible server, through Chat Completions or Responses. */

import { parseJson } from "../../domain/loose-json.ts";
import { type Model, ModelError, type ModelOptions, type ModelReply, type ModelRequest } from "../../domain/model.ts";
import { isNearby } from "../../domain/network.ts";
import type { HttpProfile } from "../../domain/settings.ts";
import { LIMITS } from "../../protocol/limits.ts";
import { ChatReader } from "./chat-reply.ts";
import { chatRequest } from "./chat-request.ts";
import { Client, responseTo } from "./client.ts";
import { addressOf, modelErrorOf } from "./faults.ts";
import { firstHabits, lessonOf } from "./habits.ts";
import { readEvents, tooLarge } from "./read-events.ts";
import { Refusal } from "./refusal.ts";
import { ResponsesReader } from "./responses-reply.ts";
import { responsesRequest } from "./responses-request.ts";
import { readText } from "./transport.ts";
import { loadedWindow } from "./window.ts";
import type { Draft, Emit, WireReply } from "./wire.ts";

const HOSTED_IDLE_MS = 600_000;
const LARGEST_ERROR = 1 << 20;

export function createHttpModel(profile: HttpProfile, secrets: readonly string[]): Model {
  const client = new Client(profile);
  const habits = firstHabits(profile);
  const source = `${profile.backend} ${addressOf(profile)} ${profile.model}`;
  const replayOf: Draft["replayOf"] = (message) =>
    message.role === "assistant" && message.replay?.source === source ? message.replay.data : {};

  /** Sends the request again at once for each habit that the server asks to change, but for each only once. */
  async function negotiate(request: ModelRequest, options: ModelOptions, changed: string[] = []): Promise<ModelReply> {
    try {
      const draft = { profile, habits, request, replayOf, blobs: options.blobs };
      const { opaque, ...reply } = await exchange(client, draft, options);
      return opaque ? { ...reply, replay: { source, data: opaque } } : reply;
    } catch (error) {
      options.signal.throwIfAborted();
      const lesson = error instanceof Refusal ? lessonOf(error, habits) : undefined;
      const [habit] = Object.keys(lesson ?? {});
      if (!habit || changed.includes(habit)) throw modelErrorOf(error, profile, secrets);
      Object.assign(habits, lesson);
      return negotiate(request, options, [...changed, habit]);
    }
  }

  return {
    async window() {
      const found = await loadedWindow(profile);
      habits.progress = found?.server === "llama-server";
      return found?.tokens;
    },
    generate: (request, options) => negotiate(request, options),
    close: async () => {},
  };
}

/** A signal of the request's own, which also aborts when the server has been silent for too long. */
function watch(profile: HttpProfile, outer: AbortSignal): { signal: AbortSignal; heard(): void; stop(): void } {
  const controller = new AbortController();
  const cancel = (): void => controller.abort(outer.reason);
  // A local server is rightly silent for as long as it loads a model, reads a prompt or holds back a call.
  const idleMs = profile.idleTimeoutMs ?? (isNearby(profile.baseUrl) ? 0 : HOSTED_IDLE_MS);
  const giveUp = (): void => {
    const text = `The server at ${addressOf(profile)} was silent for ${idleMs / 1000} s. If it is only slow, raise idle_timeout_ms.`;
    controller.abort(new ModelError({ kind: "transient" }, text));
  };
  const timer = idleMs > 0 ? setTimeout(giveUp, Math.min(idleMs, 2 ** 31 - 1)) : undefined;
  outer.addEventListener("abort", cancel);
  return {
    signal: controller.signal,
    heard: () => timer?.refresh(),
    stop() {
      clearTimeout(timer);
      outer.removeEventListener("abort", cancel);
    },
  };
}

async function exchange(client: Client, draft: Draft, options: ModelOptions): Promise<WireReply> {
  options.signal.throwIfAborted();
  const { profile, request } = draft;
  const isChat = profile.backend === "chat";
  let bytes = 0;
  let firstAt: number | undefined;
  const emit: Emit = (event) => {
    if (event.type === "delta") {
      firstAt ??= performance.now();
      bytes += Buffer.byteLength(event.text);
      if (bytes > LIMITS.reply) throw tooLarge();
    }
    options.report(event);
  };

  const { signal, heard, stop } = watch(profile, options.signal);
  try {
    const response = await responseTo(
      isChat
        ? client.chat.completions.create(chatRequest(draft), { signal })
        : client.responses.create(responsesRequest(draft), { signal }),
    );
    const status = response.statusCode ?? 0;
    if (status >= 300) {
      const text = await readText(response, LARGEST_ERROR);
      throw new Refusal(parseJson(text) ?? text, status, response.headers);
    }
    const reader = isChat ? new ChatReader(emit, request.tools) : new ResponsesReader(emit, request.maxOutputTokens);
    await readEvents(response, reader, heard);
    options.signal.throwIfAborted();
    return withDecodeSpeed(reader.reply(), performance.now() - (firstAt ?? Number.NaN));
  } catch (error) {
    throw signal.aborted ? signal.reason : error;
  } finally {
    stop();
  }
}

/** A reply that came in one burst says nothing about speed. */
const SHORTEST_TIMED_MS = 100;

function withDecodeSpeed(reply: WireReply, streamedMs: number): WireReply {
  const { usage } = reply;
  if (!usage || usage.decode_speed || !(streamedMs >= SHORTEST_TIMED_MS)) return reply;
  return { ...reply, usage: { ...usage, decode_speed: (usage.output_tokens * 1000) / streamedMs } };
}
