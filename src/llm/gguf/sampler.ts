/** Samples tokens from the sequence, freely or under a grammar. */
import { randomInt } from "node:crypto";
import { type LlamaContextSequence, LlamaGrammarEvaluationState, type Token, TokenBias } from "node-llama-cpp";
import type { Sampling } from "./decoder.ts";

/** Answers and calls copy paths and code, so they are nearly greedy. Thoughts that are sampled that way go in circles. */
const TEMPERATURE: Record<Sampling["channel"], number> = { reasoning: 0.6, text: 0.2, call: 0.2 };

/** Goes on from `tokens`, evaluating only those that the sequence does not hold. */
export async function* sample(
  sequence: LlamaContextSequence,
  tokens: Token[],
  { channel, grammar, banned = [] }: Sampling,
  temperature = TEMPERATURE[channel],
): AsyncGenerator<Token> {
  const { model } = sequence;
  const tokenBias = new TokenBias(model.tokenizer);
  for (const token of banned) tokenBias.set(token, "never");
  const grammarEvaluationState = grammar
    ? new LlamaGrammarEvaluationState({ model, grammar: await model.llama.createGrammar({ grammar }) })
    : undefined;
  await sequence.adaptStateToTokens(tokens.slice(0, -1), false);
  yield* sequence.evaluate(tokens.slice(sequence.nextTokenIndex), {
    temperature,
    topK: 20,
    topP: 0.95,
    minP: 0.05,
    seed: randomInt(2 ** 31),
    tokenBias,
    grammarEvaluationState,
    yieldEogToken: true,
  });
}
