/** An error as a server sent it, in whatever shape. */
import type { IncomingHttpHeaders } from "node:http";
import { isObject, objectOf, parseJson } from "../../domain/loose-json.ts";

/** Enough for any real error, and a bound on the time that patterns take. */
const MOST_READ = 16_000;
const DEEPEST = 8;

export class Refusal extends Error {
  /** The HTTP status, or the one that an error inside a stream names. */
  readonly status: number | undefined;
  readonly headers: IncomingHttpHeaders;
  /** The message and then the whole body, with its codes and details, for patterns to match. */
  readonly detail: string;

  constructor(body: unknown, status?: number, headers: IncomingHttpHeaders = {}) {
    super(messageIn(body, 0).slice(0, MOST_READ));
    this.status = status ?? statusIn(body);
    this.headers = headers;
    const whole = typeof body === "string" ? body : JSON.stringify(body);
    this.detail = `${this.message}\n${whole.slice(0, MOST_READ)}`;
  }
}

/** The innermost message: `error` may be a string, an object, a list, or JSON inside a string. */
function messageIn(body: unknown, depth: number): string {
  if (depth > DEEPEST) return "";
  if (Array.isArray(body)) return messageIn(body[0], depth + 1);
  if (typeof body === "string") {
    const nested = parseJson(body);
    return (typeof nested === "object" && messageIn(nested, depth + 1)) || body;
  }
  if (!isObject(body)) return "";
  // OpenRouter says only "Provider returned error", and keeps the provider's words in `metadata.raw`.
  const places = [
    objectOf(body.metadata).raw,
    isObject(body.error) && body.error,
    body.message,
    body.error,
    body.detail,
    body.msg,
  ];
  return places.map((place) => messageIn(place, depth + 1)).find(Boolean) ?? JSON.stringify(body);
}

function statusIn(body: unknown): number | undefined {
  const outer = objectOf(body);
  const { code, status } = isObject(outer.error) ? outer.error : outer;
  return [code, status].map(Number).find((number) => number >= 400 && number < 600);
}
