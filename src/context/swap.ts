/** Compaction's first step: the bulk of old messages gives way to an address that RecallGet resolves. */
import { placeholderFor } from "../domain/entries.ts";
import { gist } from "../domain/excerpt.ts";
import type { Message, ToolCall } from "../domain/model.ts";
import type { Item } from "../domain/state.ts";
import { itemOf } from "./items.ts";

/** Shorter text is hardly longer than its placeholder. */
const LONG_ARGUMENT = 240;
const LONG_REPLY = 1200;
const GIST = 60;

/** The item without its bulk, or the same item when that would free nothing. It no longer proves that a file is seen. */
export function swapped(item: Item): Item {
  if (item.swapped) return item;
  const light = itemOf(item, item.kind, lighter(item.message, item));
  return light.size < item.size ? { ...light, swapped: true } : item;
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
