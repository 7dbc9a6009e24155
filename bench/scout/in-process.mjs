// The scout on its own, bundled from the source, with the room that it has in an 8k window.
import { mkdirSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath, pathToFileURL } from "node:url";
import { build } from "esbuild";
import { CACHE } from "./corpora.mjs";

const ROOM = 6800;
const root = fileURLToPath(new URL("../..", import.meta.url));
const outfile = join(root, "dist/bench/scout.js");

mkdirSync(join(root, "dist/bench"), { recursive: true });
await build({
  entryPoints: [join(root, "src/tools/scout/scout.ts")],
  outfile,
  bundle: true,
  format: "esm",
  platform: "node",
  packages: "external",
});
const { scoutTool } = await import(pathToFileURL(outfile));

export async function scout(workspace, question) {
  const tools = { grepTimeoutMs: 60_000, grepMaxBytes: 20_000_000 };
  const settings = { workspace, home: join(CACHE, "home"), userHome: CACHE, deny: [], childEnv: process.env, tools };
  const context = { settings, room: ROOM, signal: new AbortController().signal };
  return scoutTool.run(await scoutTool.plan({ question }, context), context);
}
