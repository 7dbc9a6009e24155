import { mkdirSync, truncateSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import sharp from "sharp";
import { expect, test } from "vitest";
import { importImage } from "../../src/workspace/images.ts";
import { memoryBlobs, scratch } from "../support/settings.ts";

const canvas = (width: number, height: number, background = "red") =>
  sharp({ create: { width, height, channels: 3, background } });

function saved(bytes: Uint8Array | string) {
  const path = join(scratch(), "a picture.png");
  writeFileSync(path, bytes);
  return path;
}

test.each(["png", "jpeg", "webp"] as const)(
  "a small %s is kept byte for byte, whatever it is named",
  async (format) => {
    const [bytes, blobs] = [await canvas(30, 20).toFormat(format).toBuffer(), memoryBlobs()];
    const image = await importImage(saved(bytes), blobs);
    expect(image).toMatchObject({ name: "a picture.png", mime: `image/${format}`, width: 30, height: 20 });
    expect(blobs.get(image.hash)).toEqual(bytes);
  },
);

test("a large image is scaled to a long edge of 2048", async () => {
  const blobs = memoryBlobs();
  const image = await importImage(saved(await canvas(4096, 100).png().toBuffer()), blobs);
  for (const size of [image, await sharp(blobs.get(image.hash)).metadata()])
    expect(size).toMatchObject({ width: 2048, height: 50 });
});

test("a photo is turned upright and loses its EXIF data", async () => {
  const blobs = memoryBlobs();
  const image = await importImage(
    saved(await canvas(30, 20).jpeg().withMetadata({ orientation: 6 }).toBuffer()),
    blobs,
  );
  expect([image.width, image.height, (await sharp(blobs.get(image.hash)).metadata()).exif]).toEqual([
    20,
    30,
    undefined,
  ]);
});

async function animatedPng() {
  const still = await canvas(4, 4).png().toBuffer();
  const control = Buffer.from("000000086163544c0000000200000000f38d9370", "hex");
  return Buffer.concat([still.subarray(0, 33), control, still.subarray(33)]);
}

async function animatedWebp() {
  const frames = await Promise.all(["red", "blue"].map((colour) => canvas(4, 4, colour).png().toBuffer()));
  return sharp(frames, { join: { animated: true } })
    .webp()
    .toBuffer();
}

test.each([
  ["a GIF", () => canvas(4, 4).gif().toBuffer(), /GIF format/],
  ["an animated PNG", animatedPng, /is animated/],
  ["an animated WebP", animatedWebp, /is animated/],
  ["a long edge", () => canvas(4097, 1).png().toBuffer(), /4097×1.*4096/],
  ["too many pixels", () => canvas(3000, 3000).jpeg().toBuffer(), /8,847,360/],
  ["half a file", async () => (await canvas(900, 900).png().toBuffer()).subarray(0, 2000), /cannot be decoded/],
  ["text", () => "hello", /cannot be decoded/],
  ["an empty file", () => "", /is empty/],
])("%s is refused with the reason", async (_, make, reason) => {
  const refused = importImage(saved(await make()), memoryBlobs());
  await expect(refused).rejects.toMatchObject({ code: "usage", message: expect.stringMatching(reason) });
});

test("a file over 20 MiB, a folder and a missing file are refused unread", async () => {
  const [large, folder] = [saved(""), join(scratch(), "folder.png")];
  truncateSync(large, (20 << 20) + 1);
  mkdirSync(folder);
  await expect(importImage(large, memoryBlobs())).rejects.toThrow("20 MiB");
  await expect(importImage(folder, memoryBlobs())).rejects.toThrow("not a regular file");
  await expect(importImage(join(folder, "none.png"), memoryBlobs())).rejects.toThrow("does not exist");
});
