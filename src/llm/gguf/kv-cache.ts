/** Brings the model's one sequence to a prompt by the cheapest way: what it holds, then the disk, then evaluation. */
import { rm } from "node:fs/promises";
import type { LlamaContextSequence, Token } from "node-llama-cpp";
import { messageOf } from "../../protocol/errors.ts";
import type { KvFiles } from "./kv-files.ts";
import { commonLength } from "./prompt.ts";

export interface Feeding {
  signal: AbortSignal;
  progress(done: number, total: number): void;
}

export class KvCache {
  readonly #sequence: LlamaContextSequence;
  readonly #files: KvFiles;
  readonly #chunk: number;
  readonly #warn: (text: string) => void;
  /** Whose tokens the sequence holds. */
  #session?: string;
  #unsaved = false;

  /** A prompt is fed `chunk` tokens at a time, since evaluation can be neither watched nor stopped. */
  constructor(sequence: LlamaContextSequence, files: KvFiles, chunk: number, warn: (text: string) => void) {
    this.#sequence = sequence;
    this.#files = files;
    this.#chunk = chunk;
    this.#warn = warn;
  }

  /** Gets ready for a session, unless that would push another out. */
  async warm(session: string, shared: Token[], feeding: Feeding): Promise<void> {
    if (this.#session !== undefined) return;
    await this.#enter(session);
    if (commonLength(shared, this.#sequence.contextTokens) < shared.length) await this.#reach(shared, shared, feeding);
  }

  /** Leaves the sequence holding exactly `tokens`, and returns how many of them needed no evaluation. */
  async prepare(session: string, tokens: Token[], shared: Token[], feeding: Feeding): Promise<number> {
    await this.#enter(session);
    this.#unsaved = true;
    return this.#reach(tokens, commonLength(shared, tokens) === shared.length ? shared : [], feeding);
  }

  /** A session is saved when it leaves memory, not each round: a state can be a gigabyte. */
  async leave(): Promise<void> {
    if (this.#session === undefined) return;
    const file = this.#files.sessionFile(this.#session);
    await this.#tolerate(() => (this.#unsaved ? this.#save(file) : this.#files.release(file)));
    this.#session = undefined;
    this.#unsaved = false;
  }

  async #enter(session: string): Promise<void> {
    if (session === this.#session) return;
    await this.leave();
    this.#session = session;
    const file = this.#files.sessionFile(session);
    await this.#tolerate(() => this.#files.reserve(file));
    await this.#restore(file);
  }

  async #reach(tokens: Token[], shared: Token[], { signal, progress }: Feeding): Promise<number> {
    const sequence = this.#sequence;
    // A cache that cannot be cut back (recurrent layers, a sliding window) falls to its last checkpoint, or to nothing.
    await sequence.adaptStateToTokens(tokens, false);
    const sharedFile = this.#files.sharedFile(shared);
    if (sequence.nextTokenIndex < shared.length) await this.#restore(sharedFile);
    const cached = sequence.nextTokenIndex;
    const feed = async (end: number): Promise<void> => {
      for (let at = sequence.nextTokenIndex; at < end; at = sequence.nextTokenIndex) {
        signal.throwIfAborted();
        progress(at - cached, tokens.length - cached);
        await sequence.evaluateWithoutGeneratingNewTokens(tokens.slice(at, Math.min(end, at + this.#chunk)));
      }
    };
    if (cached < shared.length) {
      await feed(shared.length);
      await this.#tolerate(() => this.#files.reserve(sharedFile).then(() => this.#save(sharedFile)));
    }
    await feed(tokens.length);
    if (cached < tokens.length) progress(tokens.length - cached, tokens.length - cached);
    await sequence.takeCheckpoint();
    return cached;
  }

  #save(file: string): Promise<void> {
    return this.#files.save(file, (path) => this.#sequence.saveStateToFile(path));
  }

  async #restore(file: string): Promise<void> {
    await this.#tolerate(async () => {
      if (!(await this.#files.has(file))) return;
      // Loading would keep the checkpoints of the tokens that it replaces.
      await this.#sequence.clearHistory();
      // It fails when the state is too long for a window that has since been made smaller.
      await this.#sequence.loadStateFromFile(file, { acceptRisk: true }).catch(() => rm(file, { force: true }));
    });
  }

  async #tolerate(work: () => Promise<void>): Promise<void> {
    await work().catch((error) => this.#warn(`The prompt cache on disk cannot be used: ${messageOf(error)}`));
  }
}
