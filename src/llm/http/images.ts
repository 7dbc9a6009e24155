/** Decides where a history's images go in a request, and which give way to a note. */
import type { ImageRef } from "../../domain/files.ts";
import { MOST_IMAGES } from "../../domain/images.ts";
import type { Message, ModelOptions } from "../../domain/model.ts";

export const imagesOf = (message: Message): ImageRef[] => (message.role === "assistant" ? [] : (message.images ?? []));

export const dataUrl = (image: ImageRef, blobs: ModelOptions["blobs"]): string =>
  `data:${image.mime};base64,${blobs.get(image.hash).toString("base64")}`;

/** Keeps the newest images, or none for a model without vision, which may have taken over the session. */
function withNewestImages(messages: readonly Message[], vision: boolean): Message[] {
  let surplus = messages.flatMap(imagesOf).length - (vision ? MOST_IMAGES : 0);
  return messages.map((message) => {
    const images = imagesOf(message);
    if (surplus <= 0 || images.length === 0) return message;
    const dropped = images.slice(0, surplus);
    surplus -= dropped.length;
    const notes = dropped.map(({ name }) => `[The image ${name} is not shown.]`);
    return { ...message, text: [message.text, ...notes].join("\n"), images: images.slice(dropped.length) };
  });
}

/** Nothing may come between the results of one reply's calls, so their images follow the last of them. */
function withImagesAfterResults(messages: readonly Message[]): Message[] {
  let waiting: ImageRef[] = [];
  return messages.flatMap((message, at): Message[] => {
    if (message.role !== "tool") return [message];
    const images = [...waiting, ...imagesOf(message)];
    const result = { ...message, images: [] };
    const isLast = messages[at + 1]?.role !== "tool";
    waiting = isLast ? [] : images;
    if (!isLast || images.length === 0) return [result];
    const text = `Images from the tool results above: ${images.map(({ name }) => name).join(", ")}`;
    return [result, { role: "user", text, images }];
  });
}

export function placeImages(
  messages: readonly Message[],
  accepts: { vision: boolean; toolImages: boolean },
): readonly Message[] {
  if (!messages.some((message) => imagesOf(message).length > 0)) return messages;
  const kept = withNewestImages(messages, accepts.vision);
  return accepts.toolImages ? kept : withImagesAfterResults(kept);
}
