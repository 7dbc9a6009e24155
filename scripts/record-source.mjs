// `postinstall`: notes where a global install came from, for `turnstile update`. npm tells this script, and keeps no record.
import { writeFileSync } from "node:fs";

const { npm_package_resolved: source = "", npm_config_global: global, npm_config_location: location } = process.env;

// A linked checkout has no source: npm gives "null" for it.
if ((global === "true" || location === "global") && source.includes(":")) {
  writeFileSync(new URL("../installed-from", import.meta.url), `${source}\n`, { mode: 0o600 });
}
