/** Asks git about the workspace. */
import { execFile } from "node:child_process";
import type { Settings } from "../domain/settings.ts";

export interface GitResult {
  /** Null when git could not be run, or was stopped. */
  code: number | null;
  output: Buffer;
}

export interface GitOptions {
  env?: Record<string, string>;
  input?: string;
  signal?: AbortSignal;
}

const MOST_OUTPUT_BYTES = 1 << 29;

/** Never rejects: a workspace without git is an ordinary one. */
export function git(args: readonly string[], settings: Settings, options: GitOptions = {}): Promise<GitResult> {
  const env = { ...settings.childEnv, GIT_OPTIONAL_LOCKS: "0", ...options.env };
  // Nobody approved this run of git, so it must start no program that the repository names.
  const inert = ["-c", "core.fsmonitor=false", "-c", "core.hooksPath=/dev/null"];
  return new Promise((resolve) => {
    const child = execFile(
      "git",
      [...inert, ...args],
      { cwd: settings.workspace, env, encoding: "buffer", maxBuffer: MOST_OUTPUT_BYTES, signal: options.signal },
      (error, output) => {
        const failure = typeof error?.code === "number" ? error.code : null;
        resolve({ code: error ? failure : 0, output });
      },
    );
    // Git may exit without reading its input; the exit code says why.
    child.stdin?.on("error", () => {}).end(options.input);
  });
}

/** The commit that HEAD names: empty before the first commit, and undefined outside git. */
export async function headOf(settings: Settings): Promise<string | undefined> {
  const { code, output } = await git(["rev-parse", "--quiet", "--verify", "HEAD"], settings);
  return code === 0 || code === 1 ? output.toString().trim() : undefined;
}
