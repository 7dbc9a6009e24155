/** The parameters that servers disagree about: a first guess, and what a refusal teaches. */
import type { HttpProfile } from "../../domain/settings.ts";
import { isOverflow } from "./overflow.ts";
import type { Refusal } from "./refusal.ts";
import type { Habits } from "./wire.ts";

const UNKNOWN_PARAMETER =
  /unsupported|not supported|unknown|unrecogni[sz]ed|unexpected|not permitted|not allowed|extra_forbidden|instead/i;

export function firstHabits({ baseUrl }: HttpProfile): Habits {
  // Ollama ignores the newer name without a word, so the older one is the safe guess everywhere else.
  const isOpenAi = /^https:\/\/[^/]*\.(?:openai|azure)\.com\//.test(baseUrl);
  const capName = isOpenAi ? "max_completion_tokens" : "max_tokens";
  return { capName, streamOptions: true, encryptedReasoning: true, progress: false };
}

/** The change that the refusal asks for, if it names a parameter that can be renamed or left out. */
export function lessonOf({ status, detail }: Refusal, habits: Habits): Partial<Habits> | undefined {
  if ((status !== 400 && status !== 422) || isOverflow(detail) || !UNKNOWN_PARAMETER.test(detail)) return undefined;
  if (habits.streamOptions && detail.includes("stream_options")) return { streamOptions: false };
  if (habits.encryptedReasoning && /encrypted.content is not supported|\binclude\\?["']/i.test(detail)) {
    return { encryptedReasoning: false };
  }
  if (!detail.includes(habits.capName)) return undefined;
  return { capName: habits.capName === "max_tokens" ? "max_completion_tokens" : "max_tokens" };
}
