/** Finds markers in text that is still being written. */

const BARE_CALL = /^(\s*(?:```(?:json)?\s*)?\{\s*(?:"type":\s*"function",\s*)?"name":\s*")([^"]*)"/;
/** Room for a fence, a brace and the longest tool name. */
const BARE_CALL_HEAD = 120;

export function firstMarker(text: string, markers: readonly string[]): { marker: string; at: number } | undefined {
  return markers
    .map((marker) => ({ marker, at: text.indexOf(marker) }))
    .filter(({ at }) => at >= 0)
    .sort((a, b) => a.at - b.at)[0];
}

/** How much of the text is sure not to become a marker. */
export function settledLength(text: string, markers: readonly string[]): number {
  for (let at = 0; at < text.length; at++) {
    const tail = text.slice(at);
    if (markers.some((marker) => marker.startsWith(tail))) return at;
  }
  return text.length;
}

/** The name in a reply that starts as one JSON object, bare or fenced. */
export function bareCallIn(text: string): { tool: string; nameAt: number } | undefined {
  const [, head, tool] = BARE_CALL.exec(text) ?? [];
  return head === undefined || tool === undefined ? undefined : { tool, nameAt: head.length };
}

export function mayBeBareCall(text: string): boolean {
  return text.length < BARE_CALL_HEAD && /^\s*(\{|`{1,3}$|```[json]*\s*(\{|$))/.test(text);
}
