/** Tells by its shape alone whether a word of an answer names a file. */

export const MAY_BE_PATH = /[./]|file|README|LICENSE/;
const SOURCE_FILE =
  /[^./]\.(?:[cm]?[jt]sx?|pyi?|rs|go|java|kt|scala|swift|rb|php|cs|cc|cpp|cxx|hpp|lua|dart|exs?|zig|vue|svelte|sh|md|rst|toml|ya?ml|txt)$|\w{3}(?<!this|self)\.[ch]$/;
/** These endings are members too: `res.json`, `console.log`, `node.html`. */
const DATA_FILE = /[^./]\.(?:json[cl5]?|html?|s?css|xml|sql|csv|ini|cfg|conf|lock|log|proto|gradle|mod|[chm])$/;
const OTHER_FILE = /(?:[\p{L}\d]{2}\.[a-z][a-z\d]{0,9}|^\.[a-z][\w.-]{3,}|^(?:[A-Z][a-z]+file|README|LICENSE))$/u;
const ENV_FILE = /(?:^|\/)\.env(?:\.\w+)?$/;
const PRODUCT =
  /(?:^|\/)(?:node|vue|next|nuxt|nest|react|express|angular|ember|three|d3|chart|moment)\.js$|^llama\.cpp$/i;
const HOST = /^(?:[\w-]+\.)+(?:com|org|net|io|dev|ai)(?:\/|$)|^[\d./]+$/;

export function mayBeFile(written: string): boolean {
  return MAY_BE_PATH.test(written) && !HOST.test(written) && /\p{L}/u.test(written);
}

export function kindOf(written: string, hasLine: boolean): "file" | "perhaps" | "no file" {
  const nested = written.includes("/");
  if (PRODUCT.test(written) && !hasLine && !/^[a-z.]+\/.*[a-z]/.test(written)) {
    return /[A-Z]/.test(written) ? "no file" : "perhaps";
  }
  // An import specifier, a member, two names with a slash between, or a library such as Alpine.js.
  if (
    !hasLine &&
    /^\.\.\/|^@|^(?:this|self)\.\w+\.|\.[a-z]+\/|^[A-Z][a-z]+\.js$|^\.[^/]*$/.test(written) &&
    /\.[a-z]{1,4}$/.test(written)
  ) {
    return nested || OTHER_FILE.test(written) ? "perhaps" : "no file";
  }
  if (SOURCE_FILE.test(written) || (hasLine && ENV_FILE.test(written))) return "file";
  if (DATA_FILE.test(written)) return hasLine || written.indexOf("/") > 0 ? "file" : "perhaps";
  if (nested) return hasLine && OTHER_FILE.test(written) ? "file" : "perhaps";
  return OTHER_FILE.test(written) ? "perhaps" : "no file";
}
