/** The proxy that the environment names for an HTTPS address. */
import type { Launch } from "../protocol/values.ts";

export function proxyFor(address: string, env: Launch["env"]): string | undefined {
  const written = (env.https_proxy || env.HTTPS_PROXY)?.trim();
  const url = new URL(address);
  const exceptions = (env.no_proxy || env.NO_PROXY || "").toLowerCase().split(/[\s,]+/);
  if (!written || url.protocol !== "https:" || exceptions.some((entry) => covers(entry, url))) return undefined;
  return written.includes("://") ? written : `http://${written}`;
}

/** An entry is `*`, or a host with all below it, with or without a port. */
function covers(entry: string, { hostname, port }: URL): boolean {
  const suffix = entry.replace(/^\*?\.?/, ".");
  return entry === "*" || [`.${hostname}`, `.${hostname}:${port || 443}`].some((host) => host.endsWith(suffix));
}
