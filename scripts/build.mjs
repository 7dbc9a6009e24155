// Bundles the command into dist/: a launcher, the program that it loads, and the GGUF worker.
import { createHash } from "node:crypto";
import { readFileSync, rmSync, writeFileSync } from "node:fs";
import { build } from "esbuild";

// What every run loads is bundled, because one file loads faster than hundreds; so is what `require` cannot load.
const ALWAYS_LOADED = ["xstate", "zod", "commander", "openai", "smol-toml", "uuid", "picomatch", "eventsource-parser"];
const ESM_ONLY = ["@agentclientprotocol/sdk", "@vscode/ripgrep", "linkedom", "marked", "stemmer", "string-width"];
const { dependencies } = JSON.parse(readFileSync("package.json", "utf8"));
const common = { bundle: true, platform: "node", target: "node20", logLevel: "warning" };
const except = (bundled) => Object.keys(dependencies).filter((name) => !bundled.includes(name));

rmSync("dist", { recursive: true, force: true });
await build({
  ...common,
  entryPoints: ["src/llm/gguf/worker.ts"],
  outfile: "dist/gguf-worker.js",
  format: "esm",
  packages: "external",
});

// The program is one function, so that V8 can cache its code. Each module in it still runs only when it is imported.
const { outputFiles } = await build({
  ...common,
  entryPoints: ["src/cli/main.ts"],
  format: "cjs",
  external: [...except([...ALWAYS_LOADED, ...ESM_ONLY]), "canvas"],
  supported: { "dynamic-import": false },
  define: { "import.meta.url": "programUrl" },
  banner: { js: "(function (require, programUrl) {" },
  footer: { js: "})" },
  minifyWhitespace: true,
  write: false,
});
const [{ contents: program }] = outputFiles;
writeFileSync("dist/program.cjs", program);

// Last, because its age says whether the build is stale.
await build({
  ...common,
  entryPoints: ["src/cli/launcher.ts"],
  outfile: "dist/turnstile.js",
  format: "esm",
  define: { PROGRAM_HASH: JSON.stringify(createHash("sha256").update(program).digest("hex").slice(0, 12)) },
});
