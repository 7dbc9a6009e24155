// Fetches the packages that the scout's questions are about, each with its registry's own client, and keeps them.
import { execFileSync } from "node:child_process";
import { cpSync, existsSync, mkdirSync, mkdtempSync, readdirSync, realpathSync, renameSync, rmSync } from "node:fs";
import { homedir, tmpdir, userInfo } from "node:os";
import { join } from "node:path";

export const CACHE = join(realpathSync(tmpdir()), `turnstile-bench-${userInfo().uid}`);

/** Each leaves the package's files in the folder `package`, under the folder that `run` works in. */
const CLIENTS = {
  npm(name, version, run) {
    run("tar", "xzf", run("npm", "pack", "--loglevel=error", `${name}@${version}`));
  },
  pypi(name, version, run, folder) {
    run("python3", "-m", "pip", "download", "--no-deps", "--only-binary=:all:", `${name}==${version}`);
    run("python3", "-m", "zipfile", "-e", readdirSync(folder)[0], "package");
  },
  go(name, version, run) {
    run("cp", "-R", JSON.parse(run("go", "mod", "download", "-json", `${name}@${version}`)).Dir, "package");
    run("chmod", "-R", "u+w", "package");
  },
  cargo(name, version, run, folder) {
    run("cargo", "info", `${name}@${version}`);
    const sources = join(process.env.CARGO_HOME ?? join(homedir(), ".cargo"), "registry/src");
    const unpacked = readdirSync(sources).map((registry) => join(sources, registry, `${name}-${version}`));
    cpSync(unpacked.find(existsSync), join(folder, "package"), { recursive: true });
  },
  maven(name, version, run, folder) {
    run("mvn", "-q", "dependency:copy", `-Dartifact=${name}:${version}:jar:sources`, "-DoutputDirectory=.");
    run("python3", "-m", "zipfile", "-e", readdirSync(folder)[0], "package");
  },
};

/** The folder for `registry:name@version`, or for `registry:name@version/sub/folder`. */
export function corpus(spec) {
  const [, registry, name, version, inside] = /^(\w+):(.+)@([^/]+)(.*)$/.exec(spec);
  const folder = join(CACHE, `${registry}-${name.replace(/\W/g, "-")}-${version}`);
  if (!existsSync(folder)) {
    mkdirSync(CACHE, { recursive: true });
    const staging = mkdtempSync(join(CACHE, "part-"));
    const run = (command, ...args) =>
      execFileSync(command, args, { cwd: staging, encoding: "utf8", stdio: "pipe" }).trim();
    try {
      CLIENTS[registry](name, version, run, staging);
      renameSync(join(staging, "package"), folder);
    } finally {
      rmSync(staging, { recursive: true, force: true });
    }
  }
  return join(folder, inside);
}
