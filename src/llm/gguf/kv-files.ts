/** Saved KV caches on disk: whole or absent, and within a size cap. A cache is only a saving, so callers ignore failures. */
import { createHash } from "node:crypto";
import { existsSync } from "node:fs";
import { appendFile, mkdir, open, readdir, rename, rm, stat, utimes, writeFile } from "node:fs/promises";
import { dirname, join } from "node:path";

/** Ends every whole file. llama.cpp aborts on one that a power cut left short, and ignores bytes past its own. */
const SEAL = Buffer.from("turnstile-kv");
const ABANDONED_MS = 24 * 60 * 60 * 1000;

export class KvFiles {
  readonly #folder: string;
  readonly #key: string;
  readonly #mostBytes: number;

  /** `key` names the model and the engine, since another model's state of the same shape would load silently. */
  constructor(home: string, key: string, mostBytes: number) {
    this.#folder = join(home, "cache", "kv");
    this.#key = key;
    this.#mostBytes = mostBytes;
  }

  sessionFile(session: string): string {
    return join(this.#folder, "sessions", `${encodeURIComponent(session)}.${this.#key}.kv`);
  }

  sharedFile(tokens: readonly number[]): string {
    const hash = createHash("sha256").update(Uint32Array.from(tokens)).digest("hex").slice(0, 16);
    return join(this.#folder, "shared", `${hash}.${this.#key}.kv`);
  }

  /** Whether the file is there and whole. Asking counts as a use, which keeps it from eviction. */
  async has(file: string): Promise<boolean> {
    if (!existsSync(file)) return false;
    const handle = await open(file);
    try {
      const { size } = await handle.stat();
      const { buffer } = await handle.read(Buffer.alloc(SEAL.length), 0, SEAL.length, Math.max(0, size - SEAL.length));
      await utimes(file, new Date(), new Date());
      return buffer.equals(SEAL);
    } finally {
      await handle.close();
    }
  }

  /** Deleting a session deletes its reservation too, so a later `save` cannot bring its text back. */
  async reserve(file: string): Promise<void> {
    if (this.#mostBytes === 0) return;
    await mkdir(dirname(file), { recursive: true, mode: 0o700 });
    await writeFile(partialOf(file), "", { mode: 0o600 });
  }

  async release(file: string): Promise<void> {
    await rm(partialOf(file), { force: true });
  }

  /** Fills a reservation. */
  async save(file: string, write: (path: string) => Promise<{ fileSize: number }>): Promise<void> {
    const partial = partialOf(file);
    if (!existsSync(partial)) return;
    try {
      const { fileSize } = await write(partial);
      if (fileSize + SEAL.length > this.#mostBytes) return;
      await appendFile(partial, SEAL);
      await rename(partial, file);
    } finally {
      await this.release(file);
    }
    await this.#evict();
  }

  /** The least recently used go first. */
  async #evict(): Promise<void> {
    const names = (await readdir(this.#folder, { recursive: true })).filter((name) => /\.(kv|partial)$/.test(name));
    const paths = names.map((name) => join(this.#folder, name));
    const files = await Promise.all(paths.map(async (path) => ({ path, stats: await stat(path) })));
    let kept = 0;
    for (const { path, stats } of files.sort((a, b) => b.stats.mtimeMs - a.stats.mtimeMs)) {
      const stays = path.endsWith(".kv")
        ? kept + stats.size <= this.#mostBytes
        : Date.now() - stats.mtimeMs < ABANDONED_MS;
      if (!stays) await rm(path, { force: true });
      else if (path.endsWith(".kv")) kept += stats.size;
    }
  }
}

function partialOf(file: string): string {
  return `${file}.${process.pid}.partial`;
}
