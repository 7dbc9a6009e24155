// How each contender is set up against the scripted server, started, and asked to read a file.
import { execFileSync } from "node:child_process";
import { existsSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { tmpdir, userInfo } from "node:os";
import { dirname, join } from "node:path";
import { call } from "../../test/support/provider.mjs";
import { COMMAND, inRepository } from "../apparatus.mjs";

const PROMPT = "Carry on.";
const PEERS = join(tmpdir(), `turnstile-bench-${userInfo().uid}`, "peers");
const [PI, CODEX] = ["@earendil-works/pi-coding-agent", "@openai/codex"];
const installed = (...path) => join(PEERS, "node_modules", ...path);
const versionOf = (name) => JSON.parse(readFileSync(installed(name, "package.json"), "utf8")).version;

export function put(path, text) {
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(path, text);
}

/** Outside the repository, and once. pi needs Node 22. */
export function installPeers() {
  if (existsSync(installed(".package-lock.json"))) return;
  mkdirSync(PEERS, { recursive: true, mode: 0o700 });
  const packages = ["node@22", `${PI}@latest`, `${CODEX}@latest`];
  execFileSync("npm", ["install", "--prefix", PEERS, "--loglevel=error", ...packages], { stdio: ["ignore", 2, 2] });
}

export const bare = ({ url }) => ({
  name: "bare Node client",
  command: [process.execPath, inRepository("bench/overhead/bare-client.mjs"), url],
  read: (file_path) => call("Read", { file_path }),
});

export function turnstile({ url, home }, window = 200_000, ...flags) {
  const config = join(home, `turnstile-${window}.toml`);
  put(
    config,
    `[profiles.bench]\nbackend = "chat"\nbase_url = "${url}"\nmodel = "scripted"\ncontext_tokens = ${window}\n`,
  );
  return {
    name: "Turnstile",
    command: [process.execPath, COMMAND, "run", "--config", config, "--json", ...flags, PROMPT],
    read: (file_path) => call("Read", { file_path }),
  };
}

export function pi({ url, home }) {
  const bench = {
    baseUrl: url,
    api: "openai-completions",
    apiKey: "none",
    models: [{ id: "scripted", contextWindow: 200_000 }],
  };
  put(join(home, ".pi/agent/models.json"), JSON.stringify({ providers: { bench } }));
  const flags = ["--offline", "--provider", "bench", "--model", "scripted", "--print", PROMPT];
  return {
    name: `pi ${versionOf(PI)}`,
    command: [installed(".bin/node"), installed(".bin/pi"), ...flags],
    read: (path) => call("read", { path }),
  };
}

/** Codex has no tool for reading, so its round includes starting `cat`. */
export function codex({ url, home }) {
  const config = `model = "scripted"
model_provider = "bench"
model_context_window = 200000
sandbox_mode = "danger-full-access"
check_for_update_on_startup = false
analytics = { enabled = false }
model_providers.bench = { name = "bench", base_url = "${url}", wire_api = "responses" }
`;
  put(join(home, ".codex/config.toml"), config);
  return {
    name: `Codex ${versionOf(CODEX)}`,
    command: [process.execPath, installed(".bin/codex"), "exec", PROMPT],
    read: (path) => call("exec_command", { cmd: `cat ${path}`, login: false }),
  };
}
