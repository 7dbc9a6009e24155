/** A loaded model, and what can be asked of it. It lives in the worker process. */
import { createHash } from "node:crypto";
import { availableParallelism } from "node:os";
import { getLlama, type LlamaContextSequence, LlamaLogLevel, type Token } from "node-llama-cpp";
import { ModelError, type ModelReply, type ModelRequest } from "../../domain/model.ts";
import { decode, type Sampling } from "./decoder.ts";
import { type Feeding, KvCache } from "./kv-cache.ts";
import { KvFiles } from "./kv-files.ts";
import type { EngineOptions, Report } from "./messages.ts";
import { fingerprintOf } from "./model-file.ts";
import { type Prompt, Prompter, type PromptRequest } from "./prompt.ts";
import { sample } from "./sampler.ts";
import { type Vocabulary, vocabularyOf } from "./vocabulary.ts";

/** The library drops old tokens when its context fills, so it is kept a little larger than the window. */
const CONTEXT_SLACK = 64;
/** A prompt that leaves less room than this for the reply does not fit. */
const LEAST_REPLY = 64;
const THINKING_TOKENS = 512;
/** Cancel waits for one batch. A CPU gains nothing from a large one, and a GPU does. */
const BATCH_TOKENS = { cpu: 128, gpu: 512 };
/** Each holds a copy of a recurrent model's state. */
const CHECKPOINTS = 4;

export async function loadEngine(options: EngineOptions, report: Report): Promise<Engine> {
  const { path, profile, window } = options;
  const contextSize = window + CONTEXT_SLACK;
  const progress = (share: number): void =>
    report({ type: "progress", phase: "load", done: Math.round(share * 100), total: 100 });
  progress(0);
  const llama = await getLlama({
    build: "never",
    gpu: profile.gpuLayers === 0 ? false : "auto",
    progressLogs: false,
    logLevel: profile.nativeLogs ? LlamaLogLevel.info : LlamaLogLevel.error,
    logger: (_, message) => console.error(message.trimEnd()),
  });
  // The library's default is at least four threads, which is hundreds of times slower on fewer cores.
  llama.maxThreads = profile.threads ?? Math.max(1, Math.min(llama.cpuMathCores, availableParallelism()));
  const model = await llama.loadModel({
    modelPath: path,
    gpuLayers: profile.gpuLayers ?? { fitContext: { contextSize } },
    onLoadProgress: (share) => progress(share * 0.95),
  });
  if (window > model.trainContextSize) {
    const text = `context_tokens is ${window}, but this model was trained on ${model.trainContextSize}. It may ramble past that.`;
    report({ type: "warning", text });
  }
  const context = await model.createContext({
    contextSize,
    threads: llama.maxThreads,
    batchSize: profile.batchTokens ?? BATCH_TOKENS[llama.gpu ? "gpu" : "cpu"],
    failedCreationRemedy: false,
  });
  const sequence = context.getSequence({ checkpoints: { max: CHECKPOINTS } });
  const engine = new Engine(options, sequence, await fingerprintOf(path), report);
  progress(1);
  return engine;
}

export class Engine {
  readonly #options: EngineOptions;
  readonly #sequence: LlamaContextSequence;
  readonly #vocabulary: Vocabulary;
  readonly #prompter: Prompter;
  readonly #cache: KvCache;
  readonly #report: Report;

  constructor(options: EngineOptions, sequence: LlamaContextSequence, key: string, report: Report) {
    const { model, context } = sequence;
    const warn = (text: string): void => report({ type: "warning", text });
    const engine = JSON.stringify([key, model.llama.llamaCppRelease.release, model.llama.gpu]);
    const stateKey = createHash("sha256").update(engine).digest("hex").slice(0, 16);
    const template = model.fileInfo.metadata.tokenizer.chat_template;
    this.#options = options;
    this.#sequence = sequence;
    this.#report = report;
    this.#vocabulary = vocabularyOf(model);
    this.#prompter = new Prompter({ key: `gguf:${key}`, template, vocabulary: this.#vocabulary, warn });
    const files = new KvFiles(options.home, stateKey, options.profile.cacheBytes);
    this.#cache = new KvCache(sequence, files, context.batchSize, warn);
  }

  count(request: ModelRequest): number {
    return this.#prompt(request).tokens.length;
  }

  async warm(request: Pick<ModelRequest, "session" | "system" | "tools">, signal: AbortSignal): Promise<void> {
    const { shared } = this.#prompt({ ...request, messages: [{ role: "user", text: "." }] });
    if (shared.length < this.#options.window) await this.#cache.warm(request.session, shared, this.#feeding(signal));
  }

  async generate(request: ModelRequest, signal: AbortSignal): Promise<ModelReply> {
    const prompt = this.#prompt(request);
    const maxTokens = this.#roomAfter(prompt, request.maxOutputTokens);
    const began = performance.now();
    // The last token is evaluated by the sampler, which needs its logits.
    const fed = prompt.tokens.slice(0, -1);
    const cached = await this.#cache.prepare(request.session, fed, prompt.shared, this.#feeding(signal));
    const prepared = performance.now();
    const { tokens, sampled, ...reply } = await decode({
      vocabulary: this.#vocabulary,
      dialect: prompt.format.layout.dialect,
      thinking: prompt.format.thinking,
      startsThinking: prompt.thinking,
      tools: request.tools,
      surface: request.surface,
      openings: request.openings,
      grammar: this.#options.grammar,
      maxTokens,
      // Thoughts never take more than half of the reply.
      thinkingTokens: Math.min(this.#thinkingTokens(request), Math.floor(maxTokens / 2)),
      sample: (written, sampling) => this.#sample(prompt.tokens.concat(written), sampling, signal),
      report: (channel, text) => this.#report({ type: "delta", channel, text }),
    });
    const usage = {
      input_tokens: prompt.tokens.length,
      cached_tokens: cached,
      output_tokens: sampled,
      prompt_speed: speed(fed.length - cached, prepared - began),
      decode_speed: speed(sampled, performance.now() - prepared),
    };
    // Half a call would fill the window and teach the model nothing, so it is rendered afresh with no arguments.
    return { ...reply, usage, replay: reply.calls.some((call) => call.fault) ? undefined : prompt.replayOf(tokens) };
  }

  save(): Promise<void> {
    return this.#cache.leave();
  }

  #prompt(request: PromptRequest): Prompt {
    const effort = request.effort ?? this.#options.profile.reasoning?.default;
    return this.#prompter.build({ ...request, effort }, this.#thinkingTokens(request) > 0);
  }

  #thinkingTokens({ effort = this.#options.profile.reasoning?.default }: PromptRequest): number {
    return effort === "none" ? 0 : (this.#options.profile.thinkingTokens ?? THINKING_TOKENS);
  }

  #roomAfter({ tokens }: Prompt, wanted: number): number {
    const { window } = this.#options;
    const room = Math.min(wanted, window - tokens.length);
    if (room >= Math.min(wanted, LEAST_REPLY)) return room;
    const message = `The prompt takes ${tokens.length} tokens of a window of ${window}. Shorten it, or raise context_tokens.`;
    throw new ModelError({ kind: "overflow", window }, message);
  }

  #feeding(signal: AbortSignal): Feeding {
    return { signal, progress: (done, total) => this.#report({ type: "progress", phase: "prompt", done, total }) };
  }

  async *#sample(tokens: Token[], sampling: Sampling, signal: AbortSignal): AsyncGenerator<Token> {
    for await (const token of sample(this.#sequence, tokens, sampling, this.#options.profile.temperature)) {
      signal.throwIfAborted();
      yield token;
    }
  }
}

function speed(tokens: number, milliseconds: number): number | undefined {
  return tokens > 0 ? (1000 * tokens) / milliseconds : undefined;
}
