/** What the service's own process is made of. */
import { createRequire } from "node:module";
import type { Launch } from "../protocol/values.ts";

/** What Node itself needs. Each turn brings its client's environment, so no key has a reason to be here. */
const NEEDED =
  /^(PATH|HOME|USER|LOGNAME|SHELL|TMPDIR|TZ|LANG|LC_\w+|(DY)?LD_LIBRARY_PATH|SSL_CERT_(FILE|DIR)|NODE_(EXTRA_CA_CERTS|USE_\w+)|(HTTPS?|NO)_PROXY)$/i;

export function ownCommand(): string {
  return createRequire(import.meta.url).resolve("#dist/turnstile.js");
}

export function ownEnvironment(home: string, env: Launch["env"]): Launch["env"] {
  return { ...Object.fromEntries(Object.entries(env).filter(([name]) => NEEDED.test(name))), TURNSTILE_HOME: home };
}
