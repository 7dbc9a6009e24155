/** Converts the config files of Tinker and thunk. */
import { dirname, resolve } from "node:path";
import * as z from "zod";
import { TurnstileError } from "../protocol/errors.ts";
import type { Addition } from "./extend.ts";
import { checked, parseToml } from "./parse.ts";
import { Config } from "./schema.ts";
import { readSettingsFile } from "./settings-file.ts";

interface Conversion {
  /** Whose file it was, in words. */
  origin: string;
  addition: Addition;
  /** Its keys that have no counterpart. */
  leftOut: string[];
}

const anything = z.unknown().optional();
const Modalities = z.array(z.string()).optional();

const TinkerModels = z.looseObject({
  default: z.string().optional(),
  profiles: z.record(
    z.string(),
    z.looseObject({
      model: z.string(),
      api: z.enum(["chat-completions", "responses"]).optional(),
      apiBase: z.string(),
      apiKey: anything,
      contextWindowTokens: z.int().optional(),
      maxSupportedOutputTokens: z.int().optional(),
      reasoning: z.object({ supportedEfforts: anything, defaultEffort: anything }).optional(),
      includeReasoningContent: anything,
      stream: anything,
      inputModalities: Modalities,
      toolResultModalities: Modalities,
    }),
  ),
});

const TinkerCommands = z.looseObject({
  version: anything,
  slashCommands: z.array(z.object({ name: z.string(), description: anything, prompt: z.string() })),
});

const thunkSampling = { context_tokens: z.int().optional(), max_tokens: z.int().optional(), temperature: anything };
const Thunk = z.looseObject({
  llm: z.object({ provider: z.string().optional() }).optional(),
  llama_cpp: z
    .looseObject({
      ...thunkSampling,
      model_path: z.string().optional(),
      gpu_layers: anything,
      batch_tokens: anything,
      show_native_logs: anything,
    })
    .optional(),
  openai: z.looseObject({ ...thunkSampling, model: z.string().optional(), base_url: z.string().optional() }).optional(),
  commands: z
    .record(z.string(), z.object({ tool: z.string(), args: z.record(z.string(), z.unknown()).optional() }))
    .optional(),
});

export function convertFile(path: string): Conversion {
  const text = readSettingsFile(path);
  if (text === undefined) throw new TurnstileError("usage", `There is no file at ${path}. Check the path.`);
  const isJson = text.trimStart().startsWith("{");
  const data = isJson ? parseJson(text, path) : parseToml(text, path);
  const read = <Value>(schema: z.ZodType<Value>): Value => checked(schema, data, (key) => `${path}: ${key}`);

  let draft: Draft | undefined;
  if (isJson && "profiles" in data) draft = fromTinkerModels(read(TinkerModels));
  else if (isJson && "slashCommands" in data) draft = fromTinkerCommands(read(TinkerCommands));
  else if (!isJson && ("llm" in data || "llama_cpp" in data)) draft = fromThunk(read(Thunk), dirname(path));
  if (!draft || Object.keys({ ...draft.config.profiles, ...draft.config.commands }).length === 0) {
    throw new TurnstileError(
      "usage",
      `${path} has nothing to convert. Give Tinker's models.json or .tinker.json, or thunk's config.toml.`,
    );
  }
  // Going through JSON drops the keys that have no value.
  const addition = checked(Config, JSON.parse(JSON.stringify(draft.config)), (key) => `${path}: the value for ${key}`);
  return { origin: draft.origin, addition, leftOut: draft.leftOut };
}

interface Draft extends Omit<Conversion, "addition"> {
  config: { default_profile?: string; profiles?: Record<string, object>; commands?: Record<string, object> };
}

function fromTinkerModels(file: z.infer<typeof TinkerModels>): Draft {
  const entries = Object.entries(file.profiles);
  const profiles = entries.map(([name, profile]) => {
    const { contextWindowTokens: window, maxSupportedOutputTokens: output, reasoning } = profile;
    const converted = {
      backend: profile.api === "responses" ? "responses" : "chat",
      base_url: profile.apiBase,
      model: profile.model,
      api_key: profile.apiKey || undefined,
      context_tokens: window,
      // Tinker's figure is the most that the model supports, which may be the whole window. Here it is reserved.
      max_output_tokens: window && output && output > window / 2 ? undefined : output,
      stream: profile.stream,
      replay_reasoning: profile.includeReasoningContent,
      vision: profile.inputModalities?.includes("image"),
      tool_images: profile.toolResultModalities?.includes("image"),
      reasoning: reasoning && { efforts: reasoning.supportedEfforts, default: reasoning.defaultEffort },
    };
    return [name, converted];
  });
  const known = TinkerModels.shape.profiles.valueType;
  return {
    origin: "Tinker's models.json",
    config: {
      default_profile: file.default && file.default in file.profiles ? file.default : undefined,
      profiles: Object.fromEntries(profiles),
    },
    leftOut: [
      ...strangers(file, TinkerModels),
      ...entries.flatMap(([name, profile]) => strangers(profile, known, `profiles.${name}.`)),
    ],
  };
}

function fromTinkerCommands(file: z.infer<typeof TinkerCommands>): Draft {
  const commands = Object.fromEntries(file.slashCommands.map(({ name, ...command }) => [name, command]));
  return { origin: "Tinker's .tinker.json", config: { commands }, leftOut: strangers(file, TinkerCommands) };
}

function fromThunk(file: z.infer<typeof Thunk>, folder: string): Draft {
  const { llm, llama_cpp: local, openai, commands } = file;
  const profiles: Record<string, object> = {};
  if (local?.model_path) {
    profiles.local = {
      backend: "gguf",
      model: local.model_path.startsWith("~/") ? local.model_path : resolve(folder, local.model_path),
      context_tokens: local.context_tokens,
      max_output_tokens: local.max_tokens,
      temperature: local.temperature,
      gpu_layers: local.gpu_layers,
      batch_tokens: local.batch_tokens,
      native_logs: local.show_native_logs,
    };
  }
  if (openai?.model) {
    profiles.openai = {
      backend: "chat",
      base_url: openai.base_url ?? "https://api.openai.com/v1",
      model: openai.model,
      api_key_env: "OPENAI_API_KEY",
      context_tokens: openai.context_tokens,
      max_output_tokens: openai.max_tokens,
      temperature: openai.temperature,
    };
  }
  const provider = llm?.provider ?? "mock";
  if (provider === "mock") profiles.mock = { backend: "mock" };
  const chosen = provider === "llama_cpp" ? "local" : provider;
  return {
    origin: "thunk's config.toml",
    config: { default_profile: chosen in profiles ? chosen : undefined, profiles, commands },
    leftOut: [
      ...strangers(file, Thunk),
      ...strangers(local, Thunk.shape.llama_cpp.unwrap(), "llama_cpp."),
      ...strangers(openai, Thunk.shape.openai.unwrap(), "openai."),
    ],
  };
}

function strangers(table: object | undefined, schema: { shape: object }, prefix = ""): string[] {
  return Object.keys(table ?? {}).flatMap((key) => (key in schema.shape ? [] : prefix + key));
}

function parseJson(text: string, path: string): Record<string, unknown> {
  try {
    return JSON.parse(text);
  } catch {
    // The parser's own message quotes the file, which holds keys.
    throw new TurnstileError("config", `${path} is not valid JSON. Mend it, and try again.`);
  }
}
