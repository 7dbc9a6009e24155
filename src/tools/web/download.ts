/** A plain GET that is bounded in size and stays on the host that was approved. */
import sniffEncoding from "html-encoding-sniffer";
import manifest from "#package" with { type: "json" };
import { isBinary } from "../../workspace/encoding.ts";

export interface Elsewhere {
  kind: "elsewhere";
  url: string;
}

export interface Download {
  kind: "download";
  /** Where redirects led. */
  url: string;
  status: number;
  /** The media type, in lower case. */
  type: string;
  /** Unset when the content is not text. */
  text?: string;
  cut: boolean;
}

export const LARGEST_PAGE = 5 << 20;
const MOST_REDIRECTS = 10;
const HEADERS = {
  accept: "text/markdown, text/html;q=0.9, */*;q=0.8",
  "user-agent": `Mozilla/5.0 (compatible; Turnstile/${manifest.version})`,
};

export async function download(first: string, signal: AbortSignal): Promise<Download | Elsewhere> {
  let url = new URL(first);
  for (let redirects = 0; redirects <= MOST_REDIRECTS; redirects += 1) {
    const response = await fetch(url, { headers: HEADERS, redirect: "manual", signal });
    const location = response.status >= 300 && response.status < 400 ? response.headers.get("location") : null;
    if (location === null) return read(url.href, response);
    await response.body?.cancel();
    url = new URL(location, url);
    if (url.host !== new URL(first).host) return { kind: "elsewhere", url: url.href };
  }
  throw new Error(`it redirects more than ${MOST_REDIRECTS} times`);
}

async function read(url: string, { status, headers, body }: Response): Promise<Download> {
  const chunks: Uint8Array[] = [];
  let size = 0;
  for await (const chunk of body ?? []) {
    chunks.push(chunk);
    size += chunk.length;
    if (size > LARGEST_PAGE) break;
  }
  const bytes = Buffer.concat(chunks, Math.min(size, LARGEST_PAGE));
  const contentType = headers.get("content-type")?.toLowerCase() ?? "";
  const type = contentType.replace(/\s*;.*/, "");
  const isText = type !== "application/pdf" && (type.startsWith("text/") || !isBinary(bytes));
  const text = isText ? decoded(bytes, /charset=["']?([\w.:-]+)/.exec(contentType)?.[1]) : undefined;
  return { kind: "download", url, status, type, text, cut: size > LARGEST_PAGE };
}

/** By the BOM, the header or the page's own meta tag, as a browser does. */
function decoded(bytes: Buffer, charset: string | undefined): string {
  const encoding = sniffEncoding(bytes, { transportLayerEncodingLabel: charset, defaultEncoding: "UTF-8" });
  // Streaming leaves out a character that the size limit split.
  return new TextDecoder(encoding).decode(bytes, { stream: true });
}
