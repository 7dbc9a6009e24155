// The licences of the packages in a bundle, which must travel with it.
import { readdirSync, readFileSync } from "node:fs";
import { basename, join } from "node:path";

const PACKAGE_FOLDER = /^.*node_modules\/(@[^/]+\/)?[^/]+/;
const LICENCE_FILE = /^(licen[cs]e|notice|copying)/i;

/**
 * @param {string[]} inputs The paths of the files that were bundled.
 * @returns {string}
 */
export function noticesFor(inputs) {
  const folders = new Set(inputs.flatMap((path) => PACKAGE_FOLDER.exec(path)?.[0] ?? []));
  const notices = new Set([...folders].map(noticeOf).sort());
  return `${["Turnstile's program includes these packages.", ...notices].join(`\n\n${"=".repeat(80)}\n`)}\n`;
}

/** @type {(folder: string) => string} */
function noticeOf(folder) {
  /** @type {(name: string) => string} */
  const read = (name) => readFileSync(join(folder, name), "utf8").trim();
  const { name, version, license, author } = JSON.parse(read("package.json"));
  const texts = readdirSync(folder, { recursive: true, encoding: "utf8" })
    .filter((path) => !path.includes("node_modules") && LICENCE_FILE.test(basename(path)))
    .map(read);
  // A few packages name their licence and ship no text of it.
  if (texts.length === 0) texts.push(`Copyright ${author?.name ?? author}`);
  return [`${name} ${version} (${license})`, ...new Set(texts)].join("\n\n");
}
