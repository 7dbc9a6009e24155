/** ViewImage: shows an image file to a model with vision. */
import * as z from "zod";
import type { Tool } from "../domain/tool.ts";
import { importImage } from "../workspace/images.ts";
import { absolutePath, pathFact } from "../workspace/paths.ts";

const Input = z.object({ file_path: z.string().min(1) });

export const viewImageTool: Tool<z.infer<typeof Input>, { path: string }> = {
  name: "ViewImage",
  effect: "read",
  description: "Look at a PNG, JPEG or WebP image.",
  input: Input,
  core: true,

  async plan({ file_path }, { settings }) {
    const fact = pathFact(file_path, settings);
    return { effect: "read", title: `View ${fact.path}`, reads: [fact], payload: { path: fact.path } };
  },

  async run({ payload: { path } }, { settings, blobs }) {
    if (pathFact(path, settings).path !== path) throw new Error(`${path} now leads elsewhere. Call ViewImage again.`);
    const image = await importImage(absolutePath(path, settings), blobs);
    const size = `${image.width}×${image.height}`;
    return { ok: true, text: `The image ${path} (${size}) is attached.`, summary: size, images: [image] };
  },
};
