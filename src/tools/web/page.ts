/** Gets a page's text by the cheapest way that works: a plain fetch, then Chromium, then Exa. */
import type { ToolContext } from "../../domain/tool.ts";
import { messageOf } from "../../protocol/errors.ts";
import { findChromium, render } from "./browser.ts";
import { withDeadline } from "./deadline.ts";
import { type Download, download, type Elsewhere } from "./download.ts";
import { exaContents } from "./exa.ts";
import type { WebPorts } from "./toolkit.ts";

export interface Page {
  kind: "page";
  ok: boolean;
  text: string;
  /** What the model should know of how the text was got. */
  notes: string[];
}

/** A page with scripts and less text than this is taken for a shell that the scripts fill. */
const LEAST_TEXT = 200;
/** So is one where a framework's usual element is still empty, whatever its banner and footer say. */
const EMPTY_MOUNT = /<div id=["']?(root|app|__next|__nuxt)["']?>\s*<\/div>/;
/** Statuses with which sites turn away programs. */
const TURNED_AWAY = [403, 429, 503];

export async function getPage(url: string, ports: WebPorts, context: ToolContext): Promise<Page | Elsewhere> {
  const { settings, signal } = context;
  const got = await withDeadline(signal, (limited) => download(url, limited));
  if (got.kind === "elsewhere") return got;
  const page = await plainPage(got);
  const failed =
    (way: string) =>
    (error: unknown): undefined => {
      signal.throwIfAborted();
      page.notes.push(`${way} failed: ${messageOf(error)}.`);
    };

  const isShell = page.ok && isHtml(got) && awaitsScripts(got.text ?? "", page.text);
  if (isShell) {
    const program = findChromium(settings);
    if (!program) page.notes.push("Scripts may add to this page, and no Chromium was found to run them.");
    const built = program
      ? await withDeadline(signal, (limited) => render(got, program, settings, { ...ports, signal: limited })).catch(
          failed("Chromium"),
        )
      : undefined;
    if (built?.kind === "elsewhere") return built;
    if (built) return { ...page, text: (await markdownOf(built.html, got.url)) || page.text };
  }

  const isUnread = isShell || got.type === "application/pdf" || TURNED_AWAY.includes(got.status);
  if (!isUnread || !settings.tools.exaApiKey || ports.isNearby(url)) return page;
  const text = await withDeadline(signal, (limited) => exaContents(got.url, settings.tools, limited)).catch(
    failed("Reading it through Exa"),
  );
  return text ? { kind: "page", ok: true, text, notes: ["Read through Exa."] } : page;
}

async function plainPage(got: Download): Promise<Page> {
  const { status, type, text, cut, url } = got;
  const notes = [
    status >= 300 && `The server answered HTTP ${status}.`,
    text === undefined && `It is ${type || "binary data"}, not text.`,
    cut && "Only its first 5 MiB were read.",
  ].filter((note) => note !== false);
  const readable = text && isHtml(got) ? await markdownOf(text, url) : (text ?? "");
  return { kind: "page", ok: status < 300 && text !== undefined, text: readable, notes };
}

function awaitsScripts(html: string, readable: string): boolean {
  return /<script|http-equiv=.?refresh/i.test(html) && (readable.length < LEAST_TEXT || EMPTY_MOUNT.test(html));
}

function isHtml({ type, text = "" }: Download): boolean {
  return type ? type.includes("html") : /^\s*<(!doctype html|html)/i.test(text);
}

async function markdownOf(html: string, url: string): Promise<string> {
  return (await import("./markdown.ts")).markdownOf(html, url);
}
