// Bundles the command into dist/.
import { existsSync, readFileSync, rmSync } from "node:fs";
import { build } from "esbuild";

const ENTRIES = { turnstile: "src/cli/main.ts", "gguf-worker": "src/llm/gguf/worker.ts" };

// What every run loads is bundled, because one file loads faster than hundreds. The rest loads on demand.
const BUNDLED = ["xstate", "zod", "commander", "openai", "smol-toml", "uuid", "picomatch", "eventsource-parser"];
const { dependencies } = JSON.parse(readFileSync("package.json", "utf8"));

rmSync("dist", { recursive: true, force: true });
await build({
  entryPoints: Object.fromEntries(Object.entries(ENTRIES).filter(([, source]) => existsSync(source))),
  outdir: "dist",
  bundle: true,
  splitting: true,
  format: "esm",
  platform: "node",
  target: "node20",
  external: Object.keys(dependencies).filter((name) => !BUNDLED.includes(name)),
  banner: { js: 'import { createRequire as _cr } from "node:module"; const require = _cr(import.meta.url);' },
  // A module that is not written yet fails the command that loads it, not the build.
  plugins: [
    {
      name: "unwritten",
      setup: (bundler) =>
        bundler.onResolve({ filter: /^\..*\.ts$/ }, ({ path, resolveDir }) =>
          existsSync(`${resolveDir}/${path}`) ? undefined : { path, external: true },
        ),
    },
  ],
  logLevel: "warning",
});
