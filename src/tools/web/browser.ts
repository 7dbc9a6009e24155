/** Runs a page's scripts in an installed Chromium, and gives the HTML that they built. */
import { existsSync } from "node:fs";
import { delimiter, isAbsolute, join } from "node:path";
import type { Browser, Route } from "playwright-core";
import type { Settings } from "../../domain/settings.ts";
import { type Download, download, type Elsewhere, LARGEST_PAGE } from "./download.ts";

export interface Rendered {
  kind: "rendered";
  html: string;
}

interface Visit {
  signal: AbortSignal;
  isNearby(url: string): boolean;
}

const PROGRAMS = [
  "chromium",
  "chromium-browser",
  "google-chrome",
  "google-chrome-stable",
  "/Applications/Google Chrome.app/Contents/MacOS/Google Chrome",
  "/Applications/Chromium.app/Contents/MacOS/Chromium",
];
const QUIET = [
  "--disable-gpu",
  "--disable-quic",
  "--disable-background-networking",
  "--disable-component-update",
  "--disable-sync",
];
/** A page that polls never falls idle, and is read as it stands after this long. */
const SETTLE_MS = 8000;
const TEXT_BEARING = ["script", "stylesheet", "xhr", "fetch"];

export function findChromium({ tools, env }: Settings): string | undefined {
  const folders = (env.PATH ?? "").split(delimiter).filter(isAbsolute);
  return (tools.chromiumPath ? [tools.chromiumPath] : PROGRAMS)
    .flatMap((program) => (isAbsolute(program) ? program : folders.map((folder) => join(folder, program))))
    .find(existsSync);
}

export async function render(
  page: Download,
  program: string,
  settings: Settings,
  visit: Visit,
): Promise<Rendered | Elsewhere> {
  const { chromium } = await import("playwright-core");
  const launching = chromium.launch({
    executablePath: program,
    args: QUIET,
    env: settings.childEnv,
    // Chromium's sandbox does not start as root.
    chromiumSandbox: process.getuid?.() !== 0,
    handleSIGINT: false,
    handleSIGTERM: false,
    handleSIGHUP: false,
  });
  const { signal } = visit;
  const stopped = new Promise<never>((_, reject) => {
    if (signal.aborted) reject(signal.reason);
    signal.addEventListener("abort", () => reject(signal.reason));
  });
  try {
    return await Promise.race([launching.then((browser) => load(browser, page, visit)), stopped]);
  } finally {
    const closing = launching.then((browser) => browser.close()).catch(() => {});
    if (!signal.aborted) await closing;
  }
}

async function load(browser: Browser, first: Download, { signal, isNearby }: Visit): Promise<Rendered | Elsewhere> {
  const context = await browser.newContext({ serviceWorkers: "block", acceptDownloads: false });
  const tab = await context.newPage();
  const { host } = new URL(first.url);
  let leave: (to: Elsewhere) => void;
  const left = new Promise<Elsewhere>((resolve) => {
    leave = resolve;
  });
  // A page may take scripts and data from other public hosts, but is no way into this machine's network.
  const mayReach = (url: string): boolean => new URL(url).host === host || !isNearby(url);

  // The browser follows redirects without asking, so documents come through our own download.
  async function answer(route: Route): Promise<void> {
    const request = route.request();
    const url = request.url();
    if (!request.isNavigationRequest()) {
      return TEXT_BEARING.includes(request.resourceType()) && mayReach(url) ? route.continue() : route.abort();
    }
    if (request.frame() !== tab.mainFrame()) return route.abort();
    const isFirst = url === first.url.replace(/#.*/, "");
    const isHere = new URL(url).host === host;
    const next = isFirst ? first : isHere ? await download(url, signal) : ({ kind: "elsewhere", url } as const);
    if (next.kind === "elsewhere") return leave(next);
    return route.fulfill({ status: next.status, contentType: "text/html; charset=utf-8", body: next.text ?? "" });
  }
  await context.route("**", (route) => answer(route).catch(() => route.abort().catch(() => {})));
  await context.routeWebSocket(/./, (socket) => socket.close());

  async function settled(): Promise<Rendered> {
    await tab.goto(first.url, { waitUntil: "commit" });
    await tab.waitForLoadState("networkidle", { timeout: SETTLE_MS }).catch(() => {});
    return { kind: "rendered", html: (await tab.content()).slice(0, LARGEST_PAGE) };
  }
  return Promise.race([left, settled()]);
}
