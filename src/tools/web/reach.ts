/** Where a page's own requests may go. It may take scripts and data from public hosts, but is no way into this network. */
import { lookup } from "node:dns/promises";
import { isNearby } from "../../domain/network.ts";
import { deniesHost } from "../../rules/permissions.ts";

export async function pageMayReach(url: URL, page: URL, deny: readonly string[]): Promise<boolean> {
  if (url.host === page.host) return true;
  if (!/^https?:$/.test(url.protocol) || isNearby(url.href) || deniesHost(deny, "WebFetch", url.host)) return false;
  // A public name may stand for a private address. One that cannot be found here may still be known to a proxy.
  const found = await lookup(url.hostname, { all: true }).catch(() => []);
  return !found.some(({ address, family }) => isNearby(`http://${family === 6 ? `[${address}]` : address}`));
}
