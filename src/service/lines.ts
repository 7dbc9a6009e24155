/** Reads a socket a line at a time, holding no more than one line of a bounded length. */
import type { Readable } from "node:stream";
import { BadMessage } from "./wire.ts";

const LINE_FEED = 0x0a;

/** `longest` is asked anew for each line, because a greeting raises it. The stream stays open for a last word. */
export async function* linesOf(stream: Readable, longest: () => number): AsyncGenerator<string> {
  let parts: Buffer[] = [];
  let bytes = 0;
  for await (const chunk of stream.iterator({ destroyOnReturn: false }) as AsyncIterable<Buffer>) {
    for (let start = 0; start < chunk.length; ) {
      const feed = chunk.indexOf(LINE_FEED, start);
      const end = feed < 0 ? chunk.length : feed + 1;
      parts.push(chunk.subarray(start, end));
      bytes += end - start;
      start = end;
      if (bytes > longest()) throw new BadMessage("request", `A message is over the limit of ${longest()} bytes.`);
      if (feed < 0) break;
      const line = Buffer.concat(parts).toString();
      parts = [];
      bytes = 0;
      if (line.trim()) yield line;
    }
  }
}
