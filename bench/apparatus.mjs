// What the benchmarks share: places in the repository, scratch folders, modules bundled from source, and medians.
import { mkdirSync, mkdtempSync, realpathSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath, pathToFileURL } from "node:url";
import { build } from "esbuild";

export const inRepository = (path) => fileURLToPath(new URL(`../${path}`, import.meta.url));

export const COMMAND = inRepository("dist/turnstile.js");

/** A new folder, which goes away when the process ends. */
export function scratch(parent = tmpdir()) {
  mkdirSync(parent, { recursive: true });
  const folder = realpathSync(mkdtempSync(join(parent, "turnstile-bench-")));
  process.on("exit", () => rmSync(folder, { recursive: true, force: true }));
  return folder;
}

/** The exports of these TypeScript modules. Their bundle lies in dist/, to find the packages and the GGUF worker. */
export async function load(...paths) {
  const outfile = join(scratch(inRepository("dist")), "bundle.js");
  const contents = paths.map((path) => `export * from "./${path}";`).join("");
  await build({
    stdin: { contents, resolveDir: inRepository("") },
    outfile,
    bundle: true,
    platform: "node",
    format: "esm",
    packages: "external",
  });
  return import(pathToFileURL(outfile));
}

export const median = (values) => values.toSorted((a, b) => a - b)[values.length >> 1];

/** In milliseconds. */
export async function timed(work) {
  const began = performance.now();
  await work();
  return performance.now() - began;
}
