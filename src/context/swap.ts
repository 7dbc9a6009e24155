/** Compaction's first step: the bulk of old messages gives way to an address that RecallGet resolves. */

import { placeholderFor } from "../domain/entries.ts";
import { gist, headWithin } from "../domain/excerpt.ts";
import type { Message, ToolCall } from "../domain/model.ts";
import type { Item } from "../domain/state.ts";
import { itemOf } from "./items.ts";
import { BYTES_PER_TOKEN } from "./size.ts";

/** Shorter text is hardly longer than its placeholder. */
const LONG_ARGUMENT = 240;
const LONG_REPLY = 1200;
const GIST = 60;

/** The item without its bulk, or the same item when that would free nothing. It no longer proves that a file is seen. */
export function swapped(item: Item): Item {
  const light = itemOf(item, item.kind, lighter(item.message, item));
  return light.size < item.size ? { ...light, swapped: true } : item;
}

/** As `swapped`, but it keeps as much of a text's start as fits in `size`, for the model may not have seen it yet. */
export function trimmed(item: Item, size: number): Item {
  const light = swapped(item);
  const { message } = item;
  if (message.role === "assistant" || light === item || size <= light.size) return light;
  const start = headWithin(message.text, (size - light.size - 1) * BYTES_PER_TOKEN);
  const text = `${start}…\n${placeholderFor(item.id)}`;
  return { ...itemOf(item, item.kind, { ...light.message, text }), swapped: true };
}

function lighter(message: Message, { id, kind }: Item): Message {
  switch (message.role) {
    case "tool":
      return { ...message, text: placeholderFor(id), images: undefined };
    case "user":
      return { role: "user", text: `${gist(message.text, kind === "prompt" ? GIST * 2 : GIST)} ${placeholderFor(id)}` };
    case "assistant": {
      const text =
        message.text.length > LONG_REPLY ? `${gist(message.text, GIST * 4)} ${placeholderFor(id)}` : message.text;
      const calls = message.calls.map((call) => lighterCall(call, id));
      return { role: "assistant", text, calls, ...(message.replay?.verbatim ? {} : { replay: message.replay }) };
    }
  }
}

function lighterCall(call: ToolCall, id: string): ToolCall {
  const pairs = Object.entries(call.arguments).map(([name, value]) => {
    const isLong = JSON.stringify(value).length > LONG_ARGUMENT;
    return [name, isLong ? placeholderFor(id) : value];
  });
  return { ...call, arguments: Object.fromEntries(pairs) };
}
