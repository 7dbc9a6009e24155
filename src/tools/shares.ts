/** How much of every request a family of tools may take. */
import type { ToolSpec } from "../domain/model.ts";

/** Schemas and lists of names are denser than prose. */
const BYTES_PER_TOKEN = 3.5;

export function bytesIn(tokens: number): number {
  return Math.floor(tokens * BYTES_PER_TOKEN);
}

/** The bytes that a tool adds to a request. */
export function specBytes({ name, description, parameters }: ToolSpec): number {
  return Buffer.byteLength(JSON.stringify({ type: "function", function: { name, description, parameters } })) + 1;
}

/** The largest count up to `most` that fits, or 0. A larger count must never take less room. */
export function largestFitting(most: number, fits: (count: number) => boolean): number {
  let [low, high] = [0, most];
  while (low < high) {
    const middle = Math.ceil((low + high) / 2);
    if (fits(middle)) low = middle;
    else high = middle - 1;
  }
  return low;
}
