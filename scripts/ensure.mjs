// Installs and builds whatever is missing or stale. With --build-only, as `prepare` runs it, nothing native is compiled.
import { spawnSync } from "node:child_process";
import { existsSync, lstatSync, readdirSync, readFileSync, realpathSync, statSync, unlinkSync } from "node:fs";
import { dirname, join } from "node:path";
import { fileURLToPath } from "node:url";

const ROOT = fileURLToPath(new URL("..", import.meta.url));
/** @type {(...names: string[]) => string} */
const inRoot = (...names) => join(ROOT, ...names);
/** @type {(lockfile: string) => Record<string, { version?: string, optional?: boolean, devOptional?: boolean }>} */
const packagesOf = (lockfile) => (existsSync(lockfile) ? JSON.parse(readFileSync(lockfile, "utf8")).packages : {});

/** @returns {boolean} */
function isInstalled() {
  // npm writes this record last, so an interrupted install has none.
  const installed = packagesOf(inRoot("node_modules", ".package-lock.json"));
  const wanted = Object.entries(packagesOf(inRoot("package-lock.json"))).filter(
    ([path, { optional, devOptional }]) => path && !optional && !devOptional,
  );
  if (wanted.some(([path, { version }]) => installed[path]?.version !== version)) return false;
  // A native module is built for one version of Node.
  return spawnSync(process.execPath, ["-e", 'require("better-sqlite3")(":memory:")'], { cwd: ROOT }).status === 0;
}

/** @returns {boolean} */
function isBuilt() {
  const built = statSync(inRoot("dist", "turnstile.js"), { throwIfNoEntry: false });
  /** @type {(folder: string) => string[]} */
  const filesIn = (folder) =>
    readdirSync(inRoot(folder), { recursive: true, encoding: "utf8" }).map((name) => join(folder, name));
  const inputs = [...filesIn("src"), ...filesIn("scripts"), "package.json", "package-lock.json"];
  return built !== undefined && inputs.every((name) => statSync(inRoot(name)).mtimeMs <= built.mtimeMs);
}

/** @type {(...args: string[]) => void} */
function npm(...args) {
  // Inside `npm install --global`, npm would otherwise take this install for a global one too.
  const outer = /^npm_config_(global|location|prefix|local_prefix|omit|dry_run)$/i;
  const env = Object.fromEntries(Object.entries(process.env).filter(([name]) => !outer.test(name)));
  // With Node's own headers, node-gyp need not download them.
  const prefix = dirname(dirname(realpathSync(process.execPath)));
  if (existsSync(join(prefix, "include", "node", "node.h"))) env.npm_config_nodedir ??= prefix;
  run(
    "npm",
    [...args, "--include=dev", "--no-audit", "--no-fund"],
    env,
    "Native modules need python3, make and a C++ compiler.",
  );
}

/** @type {(command: string, args: string[], env: NodeJS.ProcessEnv, remedy: string) => void} */
function run(command, args, env, remedy) {
  // Standard output is the answer's, and standard input the prompt's.
  if (spawnSync(command, args, { cwd: ROOT, env, stdio: ["ignore", 2, 2] }).status === 0) return;
  console.error(`error: \`${[command, ...args].join(" ")}\` failed. ${remedy}`);
  process.exit(1);
}

/**
 * To install a git URL globally, npm has a second npm prepare a temporary clone. That one inherits --global by mistake,
 * and swaps the half-unpacked install for a link to the clone, which is then deleted (npm/cli#3692).
 * @returns {{ link: string, prefix: string } | undefined}
 */
function strayLink() {
  const { _PACOTE_NO_PREPARE_: isClone, npm_config_global_prefix: prefix, npm_package_name: name } = process.env;
  const link = isClone && prefix && name && join(prefix, "lib", "node_modules", name);
  return link && existsSync(link) && realpathSync(link) === realpathSync(ROOT) ? { link, prefix } : undefined;
}

const stray = strayLink();
if (stray) unlinkSync(stray.link);

// A linked node_modules belongs to another checkout.
const isLinked = lstatSync(inRoot("node_modules"), { throwIfNoEntry: false })?.isSymbolicLink();

if (process.argv[2] === "--build-only") {
  if (!isLinked && !existsSync(inRoot("node_modules", "esbuild"))) npm("install", "--no-save", "--ignore-scripts");
} else if (!isLinked && !isInstalled()) {
  console.error("Installing dependencies. This takes a few minutes, once.");
  npm("ci");
}
if (!isBuilt()) run(process.execPath, ["scripts/build.mjs"], process.env, "Its errors are above.");
// This puts back the dependencies that went with the swap. The first npm runs their scripts.
if (stray) npm("install", "--global", "--prefix", stray.prefix, "--install-links", "--ignore-scripts", ROOT);
