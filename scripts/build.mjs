// Bundles the command into dist/.
import { readFileSync, rmSync } from "node:fs";
import { build } from "esbuild";

const ENTRIES = { turnstile: "src/cli/main.ts", "gguf-worker": "src/llm/gguf/worker.ts" };

// What every run loads is bundled, because one file loads faster than hundreds. The rest loads on demand.
const BUNDLED = ["xstate", "zod", "commander", "openai", "smol-toml", "uuid", "picomatch", "eventsource-parser"];
const { dependencies } = JSON.parse(readFileSync("package.json", "utf8"));

rmSync("dist", { recursive: true, force: true });
await build({
  entryPoints: ENTRIES,
  outdir: "dist",
  bundle: true,
  splitting: true,
  format: "esm",
  platform: "node",
  target: "node20",
  external: Object.keys(dependencies).filter((name) => !BUNDLED.includes(name)),
  banner: { js: 'import { createRequire as _cr } from "node:module"; const require = _cr(import.meta.url);' },
  logLevel: "warning",
});
