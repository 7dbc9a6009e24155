/** A command's output on disk. Nothing of it is kept in memory, and no provider key is written. */
import {
  closeSync,
  createReadStream,
  existsSync,
  fstatSync,
  linkSync,
  openSync,
  readSync,
  rmSync,
  writeFileSync,
} from "node:fs";
import { redact } from "../../domain/secrets.ts";
import { printable } from "../../protocol/printable.ts";

const NEWLINE = 10;

export class LogWriter {
  /** How many bytes have been written. */
  size = 0;
  readonly #path: string;
  /** In Latin-1, so that output which is not UTF-8 passes through unharmed. */
  readonly #secrets: string[];
  /** The end of the output so far, when a secret starts that way. */
  #held: Buffer = Buffer.alloc(0);

  constructor(path: string, secrets: readonly string[]) {
    this.#path = path;
    this.#secrets = secrets.map((secret) => Buffer.from(secret).toString("latin1")).filter(isRedacted);
    writeFileSync(path, "", { mode: 0o600 });
  }

  write(chunk: Buffer): void {
    let bytes = this.#held.length > 0 ? Buffer.concat([this.#held, chunk]) : chunk;
    if (this.#secrets.some((secret) => bytes.includes(secret, 0, "latin1"))) {
      bytes = Buffer.from(redact(bytes.toString("latin1"), this.#secrets), "latin1");
    }
    const safe = bytes.length - Math.max(0, ...this.#secrets.map((secret) => overlap(bytes, secret)));
    this.#held = Buffer.from(bytes.subarray(safe));
    this.#append(bytes.subarray(0, safe));
  }

  flush(): void {
    this.#append(this.#held);
    this.#held = Buffer.alloc(0);
  }

  /** No descriptor is kept, since a child left in the background may write at any time, or never again. */
  #append(bytes: Buffer): void {
    if (bytes.length === 0) return;
    writeFileSync(this.#path, bytes, { flag: "a" });
    this.size += bytes.length;
  }
}

function isRedacted(secret: string): boolean {
  return redact(secret, [secret]) !== secret;
}

/** How many of the last bytes are the start of the secret. */
function overlap(bytes: Buffer, secret: string): number {
  const tail = bytes.toString("latin1", Math.max(0, bytes.length - secret.length));
  for (let at = 0; at < tail.length; at++) if (secret.startsWith(tail.slice(at))) return tail.length - at;
  return 0;
}

/** Gives a log a second name. Returns the name that can be used, which is the first on a disk without hard links. */
export function alias(path: string, name: string): string {
  try {
    rmSync(name, { force: true });
    linkSync(path, name);
    return name;
  } catch {
    return path;
  }
}

export function readable(bytes: Buffer): string {
  return printable(bytes.toString().replace(/\r+\n?/g, "\n"));
}

export function readRange(path: string, from: number, length: number): { bytes: Buffer; size: number } {
  if (!existsSync(path)) return { bytes: Buffer.alloc(0), size: 0 };
  const file = openSync(path, "r");
  try {
    const { size } = fstatSync(file);
    const bytes = Buffer.alloc(Math.max(0, Math.min(length, size - from)));
    return { bytes: bytes.subarray(0, readSync(file, bytes, 0, bytes.length, from)), size };
  } finally {
    closeSync(file);
  }
}

/** The whole log if it fits in `room`, else its start and its end around what `notice` says of the rest. */
export function excerpt(path: string, room: number, notice: (cut: number, shown?: string) => string): string {
  const { bytes, size } = readRange(path, 0, room);
  if (size <= room) return readable(bytes).trimEnd();
  // The end of a command's output is where it says what went wrong.
  const share = Math.max(60, room - notice(size).length - 2);
  const start = bytes.subarray(0, Math.floor(share / 3));
  const end = readRange(path, size - (share - start.length), share - start.length).bytes;
  const lastBreak = start.lastIndexOf(NEWLINE);
  const firstBreak = end.indexOf(NEWLINE);
  const head = lastBreak > start.length / 2 ? start.subarray(0, lastBreak) : start;
  const tail = firstBreak >= 0 && firstBreak < end.length / 2 ? end.subarray(firstBreak + 1) : end;
  // A cut may fall inside a character.
  const [first, last] = [
    readable(head).replace(/\uFFFD$/, ""),
    readable(tail)
      .replace(/^\uFFFD+/, "")
      .trimEnd(),
  ];
  return `${first}\n${notice(size - head.length - tail.length, first + last)}\n${last}`;
}

/** Up to `limit` lines from line `offset`, within `room`. `next` is the line to go on from, if there is more. */
export async function readLines(
  path: string,
  { offset, limit, room }: { offset: number; limit: number; room: number },
): Promise<{ text: string; next?: number }> {
  const { bytes, size, from } = await bytesFromLine(path, offset, room);
  let end = 0;
  let lines = 0;
  for (let at = bytes.indexOf(NEWLINE); at >= 0 && lines < limit; at = bytes.indexOf(NEWLINE, end)) {
    end = at + 1;
    lines += 1;
  }
  const isLast = from + bytes.length === size;
  if (lines < limit && isLast) return { text: readable(bytes).trimEnd() };
  if (lines === 0) return { text: `${readable(bytes)} [line cut]`, next: offset + 1 };
  return { text: readable(bytes.subarray(0, end)).trimEnd(), next: from + end < size ? offset + lines : undefined };
}

async function bytesFromLine(
  path: string,
  line: number,
  length: number,
): Promise<{ bytes: Buffer; size: number; from: number }> {
  let from = 0;
  let toSkip = line - 1;
  for await (const chunk of createReadStream(path) as AsyncIterable<Buffer>) {
    let at = 0;
    for (; toSkip > 0 && chunk.includes(NEWLINE, at); toSkip--) at = chunk.indexOf(NEWLINE, at) + 1;
    from += toSkip === 0 ? at : chunk.length;
    if (toSkip === 0) break;
  }
  return { ...readRange(path, from, length), from };
}
