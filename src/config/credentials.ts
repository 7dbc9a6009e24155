/** Finds every provider key that a launch knows, and the environment that is safe to give a child. */
import { redact } from "../domain/secrets.ts";
import type { Settings } from "../domain/settings.ts";
import type { Layer } from "./layers.ts";

const WELL_KNOWN = [
  "TURNSTILE_API_KEY",
  "EXA_API_KEY",
  "ANTHROPIC_API_KEY",
  "ANTHROPIC_AUTH_TOKEN",
  "AZURE_OPENAI_API_KEY",
  "CEREBRAS_API_KEY",
  "COHERE_API_KEY",
  "DASHSCOPE_API_KEY",
  "DEEPSEEK_API_KEY",
  "FIREWORKS_API_KEY",
  "GEMINI_API_KEY",
  "GOOGLE_API_KEY",
  "GROQ_API_KEY",
  "HF_TOKEN",
  "HUGGING_FACE_HUB_TOKEN",
  "MISTRAL_API_KEY",
  "MOONSHOT_API_KEY",
  "OLLAMA_API_KEY",
  "OPENAI_API_KEY",
  "OPENROUTER_API_KEY",
  "PERPLEXITY_API_KEY",
  "TINKER_API_KEY",
  "TOGETHER_API_KEY",
  "XAI_API_KEY",
];
const CREDENTIAL_HEADER = /auth|key|token|secret|cookie|password/i;

/** It reads the layers, not their merge, because a key that a later layer replaced is still a key. */
export function credentialsOf(layers: readonly Layer[], env: Settings["env"]): Pick<Settings, "secrets" | "childEnv"> {
  const profiles = layers.flatMap(({ config }) => Object.values(config.profiles ?? {}));
  const variables = new Set([...WELL_KNOWN, ...profiles.flatMap((profile) => profile.api_key_env ?? [])]);
  const headers = profiles
    .flatMap((profile) => Object.entries(profile.headers ?? {}))
    .filter(([name]) => CREDENTIAL_HEADER.test(name));
  const found = [
    ...[...variables].map((name) => env[name]?.trim()),
    ...profiles.map((profile) => profile.api_key),
    ...headers.map(([, value]) => value.replace(/^(Bearer|Basic|Token) +/i, "")),
    ...layers.map(({ config }) => config.tools?.exa_api_key),
  ];
  // Longest first, so that a key which begins with another is removed whole.
  const secrets = [...new Set(found.flatMap((secret) => secret || []))].sort((a, b) => b.length - a.length);
  const safe = Object.entries(env).filter(([name, value]) => !variables.has(name) && redact(value, secrets) === value);
  return { secrets, childEnv: Object.fromEntries(safe) };
}
