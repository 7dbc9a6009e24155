/** Globs as models write them. */
import { join } from "node:path";
import picomatch from "picomatch";

/**
 * Tests recorded paths. As in an ignore file, a glob with no slash matches a name at any depth and `!` negates;
 * one with a slash may start from the searched folder or from the workspace.
 */
export function globFilter(glob: string, folder: string): (path: string) => boolean {
  const negated = /^!(?!\()/.test(glob);
  const body = (negated ? glob.slice(1) : glob).normalize();
  const anchored = /\/./.test(body) ? body : `**/${body}`;
  const matches = picomatch(anchored.endsWith("/") ? `${anchored}**` : anchored, { dot: true, posix: true });
  const start = folder === "." ? 0 : join(folder, "/").length;
  return (path) => (matches(path.slice(start).normalize()) || matches(path.normalize())) !== negated;
}
