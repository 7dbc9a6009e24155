/** Takes an image file into the session: checked, turned upright, scaled for sending and stored by hash. */
import { readFile, stat } from "node:fs/promises";
import { basename } from "node:path";
import type { Metadata } from "sharp";
import type { Blobs, ImageRef } from "../domain/files.ts";
import { messageOf, TurnstileError } from "../protocol/errors.ts";

const LARGEST_FILE = 20 << 20;
const LONGEST_EDGE = 4096;
const MOST_PIXELS = 4096 * 2160;
const LONGEST_SENT_EDGE = 2048;

const FORMATS = ["png", "jpeg", "webp"] as const;
const USE_A_FORMAT = "Use a PNG, a JPEG or a still WebP.";

const refusal = (path: string, reason: string): TurnstileError =>
  new TurnstileError("usage", `The image ${path} ${reason}`);

async function readImageFile(path: string): Promise<Buffer> {
  const unreadable = (error: NodeJS.ErrnoException): never => {
    const reason = error.code === "ENOENT" ? "does not exist" : `cannot be read (${error.code})`;
    throw refusal(path, `${reason}. Check the path.`);
  };
  const facts = await stat(path).catch(unreadable);
  if (!facts.isFile()) throw refusal(path, `is not a regular file. ${USE_A_FORMAT}`);
  if (facts.size === 0) throw refusal(path, `is empty. ${USE_A_FORMAT}`);
  if (facts.size > LARGEST_FILE) throw refusal(path, "is over the limit of 20 MiB. Use a smaller one.");
  return readFile(path).catch(unreadable);
}

/** sharp reads an animated PNG as its first frame, so its chunks are walked for the one that announces the rest. */
function isAnimatedPng(bytes: Buffer): boolean {
  for (let at = 8; at + 8 <= bytes.length; at += 12 + bytes.readUInt32BE(at)) {
    if (bytes.toString("latin1", at + 4, at + 8) === "acTL") return true;
  }
  return false;
}

function acceptedFormat(path: string, bytes: Buffer, metadata: Metadata): (typeof FORMATS)[number] {
  const { width, height, pages = 1 } = metadata;
  const format = FORMATS.find((each) => each === metadata.format);
  if (!format) throw refusal(path, `is in ${metadata.format.toUpperCase()} format. ${USE_A_FORMAT}`);
  if (pages > 1 || (format === "png" && isAnimatedPng(bytes))) throw refusal(path, `is animated. ${USE_A_FORMAT}`);
  if (Math.max(width, height) > LONGEST_EDGE || width * height > MOST_PIXELS) {
    const limits = `${LONGEST_EDGE} pixels on an edge and ${MOST_PIXELS.toLocaleString("en")} in all`;
    throw refusal(path, `is ${width}×${height}, and the limits are ${limits}. Scale it down or crop it.`);
  }
  return format;
}

/** Throws a `TurnstileError` that names the file and what is wrong with it. */
export async function importImage(path: string, blobs: Pick<Blobs, "put">): Promise<ImageRef> {
  const bytes = await readImageFile(path);
  const { default: sharp } = await import("sharp");
  const damaged = (error: unknown): never => {
    throw refusal(path, `cannot be decoded (${messageOf(error).trim().split("\n")[0]}). ${USE_A_FORMAT}`);
  };
  const image = sharp(bytes, { failOn: "error", limitInputPixels: false });
  const metadata = await image.metadata().catch(damaged);
  const format = acceptedFormat(path, bytes, metadata);
  // Even a small image is decoded: a damaged one in the history would fail every later request.
  const { data, info } = await image
    .autoOrient()
    .resize(LONGEST_SENT_EDGE, LONGEST_SENT_EDGE, { fit: "inside", withoutEnlargement: true })
    .toFormat(format, format === "png" ? {} : { quality: 90 })
    .toBuffer({ resolveWithObject: true })
    .catch(damaged);
  const isUnchanged = info.width === metadata.width && info.height === metadata.height && !metadata.exif;
  const hash = blobs.put(isUnchanged ? bytes : data);
  return { name: basename(path), hash, mime: `image/${format}`, width: info.width, height: info.height };
}
