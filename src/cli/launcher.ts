#!/usr/bin/env node
/** Starts the bundled program from V8's code cache, which spares it most of its compiling. */
import { readFileSync, renameSync, writeFileSync } from "node:fs";
import { createRequire } from "node:module";
import { fileURLToPath } from "node:url";
import { Script } from "node:vm";

/** Set by the build. V8 itself would take the cache of any program of the same length. */
declare const PROGRAM_HASH: string;

const beside = (name: string): string => fileURLToPath(new URL(name, import.meta.url));
const filename = beside("program.cjs");
const args = process.argv.slice(2);
// V8 caches only the functions that have run, so each command keeps a cache of its own, and its help writes none.
const command = args[0]?.match(/^[a-z]+$/)?.[0] ?? "interface";
const onlyDescribes = args.some((arg) => ["-h", "--help", "-V", "--version"].includes(arg));
const cachePath = beside(`${PROGRAM_HASH}-${command}.cache`);

function readCache(): Buffer | undefined {
  try {
    return readFileSync(cachePath);
  } catch {
    return undefined;
  }
}

function saveCache(script: Script): void {
  try {
    writeFileSync(`${cachePath}.${process.pid}`, script.createCachedData());
    renameSync(`${cachePath}.${process.pid}`, cachePath);
  } catch {
    // A read-only install only starts more slowly.
  }
}

const cachedData = readCache();
const script = new Script(readFileSync(filename, "latin1"), { filename, cachedData });
if (!onlyDescribes && (!cachedData || script.cachedDataRejected)) {
  process.on("exit", (code) => code === 0 && saveCache(script));
}
script.runInThisContext()(createRequire(filename), filename);
