/** Changes a file's text and no other byte: its BOM, its line ends and what does not decode all stay as they are. */
import { isUtf8 } from "node:buffer";
import type { diffLines } from "diff";
import { TurnstileError } from "../protocol/errors.ts";
import { breaksIn, decode, type Encoding, encode, encodingOf, withLineFeeds } from "./text.ts";

/** Its offsets are into `withLineFeeds(decode(bytes))`, and a line feed in `text` stands for the file's own line end. */
export interface Splice {
  from: number;
  to: number;
  text: string;
}

const UNDECODED = "\ufffd";
const DIFF_TIME_MS = 1000;

/** The splices come in order and do not overlap. */
export async function spliceBytes(bytes: Buffer, splices: readonly Splice[]): Promise<Buffer> {
  const cursor = new Cursor(bytes);
  const { diffLines } = await import("diff");
  // No character takes more than four bytes, nor a line end more than two characters.
  const added = splices.reduce((sum, { text }) => sum + (text.length + breaksIn(text)) * 4, 0);
  const result = Buffer.alloc(bytes.length + added);
  let [size, kept] = [0, 0];
  for (const splice of narrowed(cursor.text, splices, diffLines)) {
    const start = cursor.moveTo(splice.from);
    const text = splice.text.replaceAll("\n", cursor.lineEnd());
    const end = cursor.moveTo(splice.to);
    if (text.includes(UNDECODED) && cursor.encoding.name === "utf8" && !isUtf8(bytes.subarray(start, end))) {
      throw new TurnstileError(
        "failed",
        `The change would rewrite bytes that are not UTF-8 (shown as ${UNDECODED}), and lose them. Use Edit on the text around them.`,
      );
    }
    size += bytes.copy(result, size, kept, start);
    size +=
      cursor.encoding.name === "utf8" ? result.write(text, size) : encode(text, cursor.encoding).copy(result, size);
    kept = end;
  }
  return result.subarray(0, size + bytes.copy(result, size, kept));
}

/** Leaves out what a splice would only write again, since the same text need not mean the same bytes. */
function* narrowed(text: string, splices: readonly Splice[], diff: typeof diffLines): Generator<Splice> {
  const deadline = Date.now() + DIFF_TIME_MS;
  for (const whole of splices) {
    const old = text.slice(whole.from, whole.to);
    const timeout = old.includes("\n") ? deadline - Date.now() : 0;
    const parts = timeout > 0 ? diff(old, whole.text, { timeout }) : undefined;
    let hunk: Splice = parts ? { from: whole.from, to: whole.from, text: "" } : whole;
    for (const { value, added, removed } of parts ?? []) {
      if (added) hunk.text += value;
      else if (removed) hunk.to += value.length;
      else {
        yield withoutSharedEnds(text, hunk);
        hunk = { from: hunk.to + value.length, to: hunk.to + value.length, text: "" };
      }
    }
    yield withoutSharedEnds(text, hunk);
  }
}

function withoutSharedEnds(old: string, { from, to, text }: Splice): Splice {
  const most = Math.min(to - from, text.length);
  const splitsPair = (at: number): boolean => (text.codePointAt(at - 1) ?? 0) > 0xffff;
  let head = 0;
  while (head < most && old[from + head] === text[head]) head += 1;
  if (splitsPair(head)) head -= 1;
  let tail = 0;
  while (tail < most - head && old[to - tail - 1] === text[text.length - tail - 1]) tail += 1;
  if (splitsPair(text.length - tail)) tail -= 1;
  return { from: from + head, to: to - tail, text: text.slice(head, text.length - tail) };
}

/** Walks forward through a file's text and its bytes together. */
class Cursor {
  readonly text: string;
  readonly encoding: Encoding;
  readonly #bytes: Buffer;
  readonly #lineEnds: string[];
  /** The text is its bytes exactly: UTF-8 throughout, with bare line feeds. */
  readonly #isPlain: boolean;
  #offset = 0;
  #line = 0;
  #byte: number;

  constructor(bytes: Buffer) {
    const decoded = decode(bytes);
    this.text = withLineFeeds(decoded);
    this.encoding = encodingOf(bytes);
    this.#bytes = bytes;
    this.#isPlain = this.text.length === decoded.length && this.encoding.name === "utf8" && isUtf8(bytes);
    this.#lineEnds = this.#isPlain ? [] : (decoded.match(/\r?\n/g) ?? []);
    this.#byte = this.encoding.bom.length;
  }

  /** Returns the place among the bytes. */
  moveTo(offset: number): number {
    const passed = this.text.slice(this.#offset, offset);
    if (this.#isPlain) this.#byte += Buffer.byteLength(passed);
    else
      for (const piece of passed.match(/[^\n\ufffd]+|[\n\ufffd]/g) ?? []) {
        this.#byte += this.#widthOf(piece === "\n" ? this.lineEnd() : piece);
        if (piece === "\n") this.#line += 1;
      }
    this.#offset = offset;
    return this.#byte;
  }

  lineEnd(): string {
    return this.#lineEnds[this.#line] ?? this.#lineEnds.at(-1) ?? "\n";
  }

  #widthOf(piece: string): number {
    if (this.encoding.name !== "utf8") return encode(piece, this.encoding).length;
    if (piece !== UNDECODED) return Buffer.byteLength(piece);
    // One U+FFFD stands for up to three bytes that began a character and did not finish it.
    const standsFor = (width: number): boolean =>
      this.#byte + width <= this.#bytes.length &&
      this.#bytes.toString("utf8", this.#byte, this.#byte + width) === UNDECODED;
    return [3, 2].find(standsFor) ?? 1;
  }
}
