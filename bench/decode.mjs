// Prompt and decoding speed through the GGUF back end, beside bare node-llama-cpp on the same model and threads.
//   node bench/decode.mjs MODEL.gguf [--threads N] [--runs N] [--tune]
// --tune compares the library's own settings instead: threads, batch size, flash attention and prediction.
import { availableParallelism } from "node:os";
import { resolve } from "node:path";
import { parseArgs } from "node:util";
import { load, median, scratch } from "./apparatus.mjs";

const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: { threads: { type: "string" }, runs: { type: "string", default: "5" }, tune: { type: "boolean" } },
});
const modelPath = positionals[0] ?? process.env.TURNSTILE_BENCH_MODEL;
if (!modelPath) {
  console.log("decode: skipped. Name a GGUF file as the argument, or in TURNSTILE_BENCH_MODEL.");
  process.exit(0);
}

const WINDOW = 4096;
const OUTPUT_TOKENS = 128;
const CODE = `export function totalOf(cart, region) {
  const net = cart.lines.reduce((sum, line) => sum + line.price * line.count, 0);
  const discount = cart.coupon ? Math.min(net, cart.coupon.amount) : 0;
  const shipping = net - discount >= region.freeShippingFrom ? 0 : region.shipping;
  const tax = Math.round((net - discount + shipping) * region.taxRate);
  return { net, discount, shipping, tax, gross: net - discount + shipping + tax };
}
`;
const WRITE = {
  name: "Write",
  description: "Create a file.",
  parameters: {
    type: "object",
    properties: { file_path: { type: "string" }, content: { type: "string" } },
    required: ["file_path", "content"],
  },
};
const user = (text) => ({ role: "user", text });
const FREE = [user(`${CODE.repeat(4)}\nExplain this function at length, line by line.`)];
const ask = (name) => user(`Use the Write tool to create ${name}.`);
const shown = (name) => [
  ask(name),
  { role: "assistant", text: "", calls: [{ id: name, tool: "Write", arguments: { file_path: name, content: CODE } }] },
  { role: "tool", callId: name, tool: "Write", text: "ok" },
];
// Even a very small model makes the call once it has seen two.
const CALL = [...shown("a.js"), ...shown("b.js"), ask("c.js")];

const { getLlama, InputLookupTokenPredictor } = await import("node-llama-cpp");
const llama = await getLlama({ build: "never", logLevel: "error" });
const cores = Math.min(llama.cpuMathCores, availableParallelism());
const threads = Number(values.threads ?? cores);
llama.maxThreads = Math.max(threads, values.tune ? cores : 0);
const model = await llama.loadModel({ modelPath });

/** Tokens a second with nothing around the library. */
async function bare(tokens, outputTokens, { predict, ...settings } = {}) {
  const context = await model.createContext({ contextSize: WINDOW, threads, ...settings });
  const tokenPredictor = predict ? new InputLookupTokenPredictor({ patternLength: { min: 3 } }) : undefined;
  tokenPredictor?.updateInputTokens(tokens);
  const sequence = context.getSequence({ tokenPredictor });
  const began = performance.now();
  await sequence.evaluateWithoutGeneratingNewTokens(tokens.slice(0, -1));
  const prepared = performance.now();
  let decoded = 0;
  for await (const _ of sequence.evaluate(tokens.slice(-1), { yieldEogToken: true }))
    if (++decoded >= outputTokens) break;
  const ended = performance.now();
  await context.dispose();
  return { prompt: (1000 * (tokens.length - 1)) / (prepared - began), decode: (1000 * decoded) / (ended - prepared) };
}

const codeTokens = (count) => model.tokenize(CODE.repeat(40)).slice(0, count);

/** Each trial runs once a round, so that a change in the machine's load falls on all alike. */
async function interleaved(trials) {
  const results = Object.fromEntries(Object.keys(trials).map((name) => [name, []]));
  for (let run = 0; run < Number(values.runs); run++) {
    for (const [name, trial] of Object.entries(trials)) results[name].push(await trial(run));
  }
  return results;
}

function row(speeds, baselines) {
  const ratio = median(speeds.map((speed, run) => speed / baselines[run]));
  return {
    "tokens/s": Math.round(median(speeds)),
    baseline: Math.round(median(baselines)),
    ratio: `${Math.round(100 * ratio)}%`,
  };
}

async function compare() {
  const { createGgufModel } = await load("src/llm/gguf/gguf-model.ts");
  const home = scratch();
  const profile = {
    model: resolve(modelPath),
    contextTokens: WINDOW,
    threads,
    thinkingTokens: 0,
    temperature: 0,
    cacheBytes: 0,
  };
  const ours = createGgufModel(profile, { home, childEnv: process.env, aids: { grammar: true } });
  const pair = (messages, surface) => async (run) => {
    // A new first word leaves nothing in the cache to reuse.
    const request = { session: "bench", system: `${run}${surface} You write code.`, tools: [WRITE], surface, messages };
    const options = { signal: new AbortController().signal, report() {} };
    const { usage, calls } = await ours.generate({ ...request, maxOutputTokens: OUTPUT_TOKENS }, options);
    return { usage, calls, bare: await bare(codeTokens(usage.input_tokens), usage.output_tokens) };
  };
  const { free, call } = await interleaved({ free: pair(FREE, []), call: pair(CALL, ["Write"]) });
  await ours.close();
  const speeds = (runs, phase) =>
    row(
      runs.map(({ usage }) => usage[`${phase}_speed`]),
      runs.map((run) => run.bare[phase]),
    );
  const called = call.filter(({ calls }) => calls.length > 0);
  console.table({
    prompt: speeds(free, "prompt"),
    "decoding, free": { ...speeds(free, "decode"), aim: "95%" },
    "decoding, inside the grammar":
      called.length > 0 ? { ...speeds(called, "decode"), aim: "80%" } : { ratio: "made no call" },
  });
}

async function tune() {
  const variants = {
    default: {},
    "one thread": { threads: 1 },
    "every core": { threads: cores },
    "batch 32": { batchSize: 32 },
    "batch 128": { batchSize: 128 },
    "flash attention on": { flashAttention: true },
    "flash attention off": { flashAttention: false },
    "prediction, while copying": { predict: true },
  };
  // Repeated code makes the model copy, as it does in an edit.
  const trials = Object.entries(variants).map(([name, settings]) => [name, () => bare(codeTokens(640), 64, settings)]);
  const results = await interleaved(Object.fromEntries(trials));
  const ratio = (runs, phase) =>
    row(
      runs.map((run) => run[phase]),
      results.default.map((run) => run[phase]),
    ).ratio;
  const rows = Object.entries(results).map(([name, runs]) => [
    name,
    { prompt: ratio(runs, "prompt"), decoding: ratio(runs, "decode") },
  ]);
  console.table(Object.fromEntries(rows));
}

console.log(`${modelPath}, ${threads} thread(s), ${llama.gpu || "CPU"}, median of ${values.runs}`);
await (values.tune ? tune() : compare());
await llama.dispose();
