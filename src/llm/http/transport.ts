/** HTTP over Node's own client: `fetch` takes longer to load than the rest of a start, and gives up after 300 s. */
import type { IncomingMessage, OutgoingHttpHeaders } from "node:http";
import type { HttpProfile } from "../../domain/settings.ts";
import { parseJson } from "../loose-json.ts";

export interface Outgoing {
  headers?: OutgoingHttpHeaders;
  /** With a body the request is a POST. */
  body?: string;
  signal?: AbortSignal;
}

/** A hosted list of models runs to a few megabytes. */
const LARGEST_PAGE = 16 << 20;

export function headersOf({ apiKey, headers }: HttpProfile): OutgoingHttpHeaders {
  return { "user-agent": "turnstile", ...(apiKey && { authorization: `Bearer ${apiKey}` }), ...headers };
}

/** Resolves when the response's headers have come. Redirects are not followed, so a key goes only where it was sent. */
export async function send(url: string, outgoing: Outgoing): Promise<IncomingMessage> {
  const { request } = url.startsWith("https:") ? await import("node:https") : await import("node:http");
  const { body, signal } = outgoing;
  const options = body
    ? { method: "POST", headers: { "content-type": "application/json", ...outgoing.headers }, signal }
    : { headers: outgoing.headers, signal };
  return new Promise((resolve, reject) => {
    let answered = false;
    const sent = request(url, options, (response) => {
      answered = true;
      resolve(response.setEncoding("utf8"));
    });
    sent.on("error", (error: NodeJS.ErrnoException) => {
      // A kept connection that the server had just closed says nothing about the server.
      const wasStale = !answered && sent.reusedSocket && (error.code === "ECONNRESET" || error.code === "EPIPE");
      if (wasStale) resolve(send(url, outgoing));
      else reject(error);
    });
    sent.end(body);
  });
}

/** The body, or as much of it as came within the limit and before the connection broke. */
export async function readText(response: IncomingMessage, limit: number): Promise<string> {
  let text = "";
  try {
    for await (const piece of response) {
      text += piece;
      if (text.length > limit) break;
    }
  } catch {
    // The status already says what happened; the body only adds to it.
  }
  return text;
}

/** Undefined on any failure: for asking a server what it may not know. */
export async function askJson(url: string, outgoing: Outgoing): Promise<unknown> {
  const response = await send(url, outgoing).catch(() => undefined);
  if (!response) return undefined;
  const text = await readText(response, LARGEST_PAGE);
  return response.statusCode === 200 ? parseJson(text) : undefined;
}
