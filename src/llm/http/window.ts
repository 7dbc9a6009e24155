/** Asks a server for the window that it has really loaded, which is often far less than the model was trained for. */

import { objectOf, objectsOf, positiveOf, textOf } from "../../domain/loose-json.ts";
import type { ModelOptions } from "../../domain/model.ts";
import { isNearby } from "../../domain/network.ts";
import type { HttpProfile } from "../../domain/settings.ts";
import type { JsonObject } from "../../protocol/values.ts";
import { modelEntries } from "./listing.ts";
import { accessTo, askJson } from "./transport.ts";

export interface LoadedWindow {
  server: string;
  tokens: number;
}

/** Gets a path from the server's root, or posts the body to it. Empty on any failure. */
type Ask = (path: string, body?: JsonObject) => Promise<JsonObject>;
/** Gives the window, or `NOT_LOADED`. Anything else means that it is another kind of server. */
type Probe = (ask: Ask, model: string) => Promise<unknown>;

const NOT_LOADED = Symbol("not loaded");
const PATIENCE_MS = 2000;
const LOADING_MS = 120_000;

/** What Ollama and LM Studio load a model with on most machines, unless they are told otherwise. */
const DEFAULT_LOADED = 4096;

const llamaServer: Probe = async (ask, model) => {
  const props = await ask("/props");
  // As a router it has a window for each model.
  const own = props.role === "router" ? await ask(`/props?model=${encodeURIComponent(model)}`) : props;
  return objectOf(own.default_generation_settings).n_ctx;
};

const ollama: Probe = async (ask, model) => {
  const { models } = await ask("/api/ps");
  if (!Array.isArray(models)) return undefined;
  const names = [model, `${model}:latest`].map((name) => name.toLowerCase());
  const loaded = objectsOf(models).find((each) => names.includes(textOf(each.name ?? each.model).toLowerCase()));
  if (loaded?.context_length) return loaded.context_length;
  const shown = await ask("/api/show", { model });
  // A cloud model runs elsewhere, with all of its window.
  if (shown.remote_host || /[:-]cloud$/.test(model)) {
    return Object.entries(objectOf(shown.model_info)).find(([key]) => key.endsWith(".context_length"))?.[1];
  }
  return Number(/^num_ctx\s+(\d+)/m.exec(textOf(shown.parameters))?.[1]) || (loaded ? DEFAULT_LOADED : NOT_LOADED);
};

const lmStudio: Probe = async (ask, model) => {
  const models = objectsOf((await ask("/api/v1/models")).models);
  const own = models.find(({ key }) => key === model);
  const named = models.flatMap((each) => objectsOf(each.loaded_instances)).find(({ id }) => id === model);
  const instance = named ?? objectsOf(own?.loaded_instances)[0];
  return instance ? objectOf(instance.config).context_length : own && NOT_LOADED;
};

const LOCAL_PROBES = { "llama-server": llamaServer, Ollama: ollama, "LM Studio": lmStudio };

/** vLLM and SGLang; OpenRouter and Together; Groq; Mistral. */
function listedWindow(entries: JsonObject[], model: string): unknown {
  const entry = entries.find(({ id }) => id === model) ?? {};
  const routed = objectOf(entry.top_provider).context_length;
  return entry.max_model_len ?? routed ?? entry.context_length ?? entry.context_window ?? entry.max_context_length;
}

/**
 * It asks only the profile's own origin, and never rejects. Ollama and LM Studio choose a window as they load a model,
 * so one that is not loaded is taken to get its `last` again, and is loaded now if it has had none.
 */
export async function loadedWindow(
  profile: HttpProfile,
  last: number | undefined,
  { signal, report }: Pick<ModelOptions, "signal" | "report">,
): Promise<LoadedWindow | undefined> {
  let found = await reportedWindow(profile);
  if (found?.tokens === NOT_LOADED && last === undefined) {
    report({ type: "progress", phase: "load", done: 0, total: 0 });
    const smallest = { model: profile.model, messages: [{ role: "user", content: "Hi" }], max_tokens: 1 };
    const patience = new AbortController();
    const timer = setTimeout(() => patience.abort(), LOADING_MS);
    await askerOf(profile, AbortSignal.any([signal, patience.signal]))("/v1/chat/completions", smallest);
    clearTimeout(timer);
    found = (await reportedWindow(profile)) ?? found;
  }
  return found && { ...found, tokens: found.tokens === NOT_LOADED ? (last ?? DEFAULT_LOADED) : found.tokens };
}

function askerOf(profile: HttpProfile, signal: AbortSignal): Ask {
  const root = profile.baseUrl.replace(/(?:\/v1)?(?:\?.*)?$/, "");
  return async (path, body) =>
    objectOf(await askJson(root + path, { ...accessTo(profile), signal, body: body && JSON.stringify(body) }));
}

async function reportedWindow(
  profile: HttpProfile,
): Promise<{ server: string; tokens: number | typeof NOT_LOADED } | undefined> {
  const { baseUrl, model } = profile;
  const asking = new AbortController();
  const timer = setTimeout(() => asking.abort(), PATIENCE_MS);
  const outgoing = { ...accessTo(profile), signal: asking.signal };
  const ask = askerOf(profile, asking.signal);

  // A hosted API has only its list. One that someone runs behind a name of their own is at the root, as it is locally.
  const isOwnServer = isNearby(baseUrl) || !new URL(baseUrl).hostname.startsWith("api.");
  const answers = [
    ...Object.entries(isOwnServer ? LOCAL_PROBES : {}).map(([server, probe]) => ({
      server,
      answer: probe(ask, model),
    })),
    {
      server: "its list of models",
      answer: modelEntries(baseUrl, outgoing).then((entries) => listedWindow(entries, model)),
    },
  ];
  try {
    for (const { server, answer } of answers) {
      if ((await answer) === NOT_LOADED) return { server, tokens: NOT_LOADED };
      const tokens = positiveOf(await answer);
      if (tokens) return { server, tokens: Math.floor(tokens) };
    }
    return undefined;
  } finally {
    clearTimeout(timer);
    asking.abort();
  }
}
