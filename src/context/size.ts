/** Token estimates. They are rough on purpose: each reply's usage calibrates them. */
import type { ImageRef } from "../domain/files.ts";
import type { Message } from "../domain/model.ts";
import type { Item, SessionState } from "../domain/state.ts";

export const BYTES_PER_TOKEN = 4;
/** Code is denser than prose, so until a server has counted, guess high. */
const FIRST_CALIBRATION = 1.15;
/** No real tokenizer is this far under the estimate. */
const LEAST_CALIBRATION = 0.6;
/** Nor does any make more than a token of each byte. */
const MOST_CALIBRATION = BYTES_PER_TOKEN;
/** No server's window is smaller. */
const SMALLEST_WINDOW = 2048;
const TOKENS_AROUND_A_CALL = 12;
const PIXELS_PER_TOKEN = 750;

export function estimate(value: unknown): number {
  return Math.ceil(Buffer.byteLength(JSON.stringify(value)) / BYTES_PER_TOKEN);
}

const imageSize = ({ width, height }: ImageRef): number => Math.ceil((width * height) / PIXELS_PER_TOKEN);

export function messageSize(message: Message): number {
  if (message.role === "assistant") {
    return estimate({ ...message, replay: undefined }) + message.calls.length * TOKENS_AROUND_A_CALL;
  }
  return (message.images ?? []).reduce((sum, image) => sum + imageSize(image), estimate(message));
}

export function sizeOf(items: readonly Item[]): number {
  return items.reduce((sum, item) => sum + item.size, 0);
}

/** Real tokens for each estimated one. */
export function scaleOf(state: SessionState): number {
  return state.calibration ?? FIRST_CALIBRATION;
}

/** Usage far below the estimate is the only sign that a server dropped part of the prompt. */
export function looksTruncated(counted: number, estimated: number): boolean {
  return estimated > SMALLEST_WINDOW && counted < estimated * LEAST_CALIBRATION;
}

export function calibrationFrom(counted: number, estimated: number): number | undefined {
  const ratio = counted / estimated;
  return ratio >= LEAST_CALIBRATION && ratio <= MOST_CALIBRATION ? ratio : undefined;
}
