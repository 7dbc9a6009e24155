/** The environment variables that set config keys. */
import type { Launch } from "../protocol/values.ts";
import { checked } from "./parse.ts";
import { Config, ProfileConfig } from "./schema.ts";

type Reading = (written: string) => unknown;
type Variables = Record<string, [key: string, read: Reading]>;

// What does not convert is passed on as written, for the schema to refuse.
const text: Reading = (written) => written;
const number: Reading = (written) => (/^-?\d+(\.\d+)?$/.test(written) ? Number(written) : written);
const flag: Reading = (written) => {
  if (/^(true|1|yes|on)$/i.test(written)) return true;
  return /^(false|0|no|off)$/i.test(written) ? false : written;
};

export const VARIABLES: Variables = {
  TURNSTILE_PROFILE: ["default_profile", text],
  TURNSTILE_APPROVAL: ["approval", text],
  TURNSTILE_SANDBOX: ["sandbox", text],
  TURNSTILE_MAX_ITERATIONS: ["max_iterations", number],
  TURNSTILE_BASH_TIMEOUT_MS: ["tools.bash_timeout_ms", number],
  TURNSTILE_BASH_MAX_TIMEOUT_MS: ["tools.bash_max_timeout_ms", number],
  TURNSTILE_GREP_TIMEOUT_MS: ["tools.grep_timeout_ms", number],
  TURNSTILE_GREP_MAX_BYTES: ["tools.grep_max_bytes", number],
  TURNSTILE_RIPGREP_PATH: ["tools.ripgrep_path", text],
  TURNSTILE_MCP_TIMEOUT_MS: ["tools.mcp_timeout_ms", number],
  TURNSTILE_MCP_MAX_CHARS: ["tools.mcp_max_chars", number],
  TURNSTILE_WEB_REFINE_CHARS: ["tools.web_refine_chars", number],
  TURNSTILE_CHROMIUM_PATH: ["tools.chromium_path", text],
  TURNSTILE_EXA_BASE_URL: ["tools.exa_base_url", text],
  EXA_API_KEY: ["tools.exa_api_key", text],
};

export const PROFILE_VARIABLES: Variables = {
  TURNSTILE_BACKEND: ["backend", text],
  TURNSTILE_BASE_URL: ["base_url", text],
  TURNSTILE_MODEL: ["model", text],
  TURNSTILE_API_KEY: ["api_key", text],
  TURNSTILE_CONTEXT_TOKENS: ["context_tokens", number],
  TURNSTILE_MAX_OUTPUT_TOKENS: ["max_output_tokens", number],
  TURNSTILE_GATE: ["gate", text],
  TURNSTILE_THREADS: ["threads", number],
  TURNSTILE_STREAM: ["stream", flag],
  TURNSTILE_REPLAY_REASONING: ["replay_reasoning", flag],
};

export function configFromEnv(env: Launch["env"]): Config {
  return checked(Config, valuesOf(VARIABLES, env), (key) => variableFor(key, VARIABLES));
}

export function profileFromEnv(env: Launch["env"]): ProfileConfig {
  return checked(ProfileConfig, valuesOf(PROFILE_VARIABLES, env), (key) => variableFor(key, PROFILE_VARIABLES));
}

export function variableFor(key: string, variables: Variables): string {
  return Object.keys(variables).find((name) => variables[name]?.[0] === key) ?? key;
}

/** An empty variable counts as unset. */
function valuesOf(variables: Variables, env: Launch["env"]): Record<string, unknown> {
  const values: Record<string, unknown> = {};
  for (const [name, [dotted, read]] of Object.entries(variables)) {
    const written = env[name]?.trim();
    if (!written) continue;
    const [key = dotted, inner] = dotted.split(".");
    values[key] = inner ? Object.assign({ [inner]: read(written) }, values[key]) : read(written);
  }
  return values;
}
