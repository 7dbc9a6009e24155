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
// V8 caches only the functions that have run, so turns keep a cache of their own.
const cachePath = beside(`${PROGRAM_HASH}-${process.argv[2] === "run" ? "run" : "other"}.cache`);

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
if (!cachedData || script.cachedDataRejected) process.on("exit", (code) => code === 0 && saveCache(script));
script.runInThisContext()(createRequire(filename), filename);
