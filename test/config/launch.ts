// A launch in folders of its own, for tests that load settings without the command.
import { join } from "node:path";
import { loadSettings } from "../../src/config/load.ts";
import type { Preferences } from "../../src/domain/entries.ts";
import type { Flags, Launch } from "../../src/protocol/values.ts";
import { scratch, writeFiles } from "../support/settings.ts";

export const USER = "state/config.toml";
export const PROJECT = "ws/turnstile.toml";

/** `files` are relative to the root, which holds `ws`, `state` and `home`. */
export function place(files: Record<string, string | Uint8Array> = {}, env: Record<string, string> = {}) {
  const root = scratch();
  const path = (name: string) => join(root, name);
  writeFiles(root, { "ws/.git/HEAD": "", ...files });
  const launch = (flags: Flags = {}): Launch => ({
    cwd: path("ws"),
    env: { HOME: path("home"), TURNSTILE_HOME: path("state"), TURNSTILE_DISCOVER: "", ...env },
    flags,
  });
  return {
    path,
    launch,
    write: (more: Record<string, string>) => writeFiles(root, more),
    load: (flags?: Flags, remembered?: Preferences) => loadSettings(launch(flags), remembered),
  };
}
