import { symlinkSync } from "node:fs";
import { join } from "node:path";
import sharp from "sharp";
import { expect, test } from "vitest";
import { viewImageTool } from "../../src/tools/view-image.ts";
import { callTool, scratch, testContext, writeFiles } from "../support/settings.ts";

const dot = () =>
  sharp({ create: { width: 2, height: 1, channels: 3, background: "red" } })
    .png()
    .toBuffer();

test("ViewImage attaches the image and gives its size", async () => {
  const context = testContext();
  writeFiles(context.settings.workspace, { "art/dot.png": await dot() });
  const output = await callTool(viewImageTool, { file_path: "art/dot.png" }, context);
  expect(output).toMatchObject({ ok: true, summary: "2×1", images: [{ name: "dot.png", mime: "image/png" }] });
  expect(context.blobs.get(output.images[0].hash)).toEqual(await dot());
});

test("a link out of the workspace is planned as a read outside it", async () => {
  const [context, outside] = [testContext(), scratch()];
  writeFiles(outside, { "dot.png": await dot() });
  symlinkSync(join(outside, "dot.png"), join(context.settings.workspace, "link.png"));
  expect((await viewImageTool.plan({ file_path: "link.png" }, context)).reads).toMatchObject([{ zone: "outside" }]);
});
