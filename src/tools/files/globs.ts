/** Globs as models write them. */
import { join } from "node:path";
import picomatch from "picomatch";
import { failure } from "./target.ts";

const LONGEST_GLOB = 4096;
/** `app/(shop)/page.tsx` is a path, though picomatch reads a group there. */
const ROUTE_FOLDER = /(?<![?*+@!\\])\(([^()|\\]*)\)/g;

/**
 * Tests recorded paths. As in an ignore file, a glob with no slash matches a name at any depth and `!` negates;
 * one with a slash may start from the searched folder or from the workspace.
 */
export function globFilter(glob: string, folder: string): (path: string) => boolean {
  const negated = /^!(?!\()/.test(glob);
  if (glob.length > LONGEST_GLOB) throw failure(`A glob may have ${LONGEST_GLOB} characters. Give a shorter one.`);
  const body = (negated ? glob.slice(1) : glob).normalize().replace(ROUTE_FOLDER, "\\($1\\)");
  const anchored = /\/./.test(body) ? body : `**/${body}`;
  const matches = picomatch(anchored.endsWith("/") ? `${anchored}**` : anchored, { dot: true, posix: true });
  const start = folder === "." ? 0 : join(folder, "/").length;
  return (path) => (matches(path.slice(start).normalize()) || matches(path.normalize())) !== negated;
}
