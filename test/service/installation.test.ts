import { execFile } from "node:child_process";
import { chmodSync, cpSync, readFileSync, realpathSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { promisify } from "node:util";
import { expect, test } from "vitest";
import { installationOf } from "../../src/service/installation.ts";
import { say } from "../support/provider.ts";
import { scratch, writeFiles } from "../support/settings.ts";
import { until, type World } from "../support/world.ts";
import { held, localClient, serve, service, serviceWorld } from "./clients.ts";

const PACKAGE = "lib/node_modules/turnstile-agent";

function argumentsFor(source?: string) {
  const prefix = scratch();
  if (source) writeFiles(prefix, { [`${PACKAGE}/installed-from`]: `${source}\n` });
  return installationOf(join(prefix, PACKAGE, "dist/turnstile.js")).newest;
}

/** The built command as a global install, with an npm that only notes its arguments, and whose `install` exits as told. */
function installed(t: World, npmExit = 0) {
  const [root, bin, noted] = [join(t.root, PACKAGE), join(t.root, "bin"), join(t.root, "noted")];
  for (const name of ["dist", "package.json"]) cpSync(name, join(root, name), { recursive: true });
  symlinkSync(realpathSync("node_modules"), join(root, "node_modules"));
  t.files({
    [join(root, "installed-from")]: "git+https://me:secret@git.example/turnstile.git#0123abc\n",
    [join(bin, "npm")]: `#!/bin/sh\necho "$@" >> "${noted}"\n[ $1 = pack ] && touch new.tgz || exit ${npmExit}\n`,
  });
  chmodSync(join(bin, "npm"), 0o755);
  const env = { ...t.env, PATH: `${bin}:${t.env.PATH}` };
  function start(...args: string[]) {
    const said = { text: "" };
    const child = execFile(process.execPath, [join(root, "dist/turnstile.js"), ...args], { env });
    child.stderr.on("data", (text) => (said.text += text));
    return { said, code: new Promise((ended) => child.on("close", ended)) };
  }
  return { start, noted };
}

test("an update comes from where the install came from, and a registry is never a guess", () => {
  expect(argumentsFor("git+ssh://git@git.example/me/turnstile.git#0123abc")).toEqual([
    "git+ssh://git@git.example/me/turnstile.git",
  ]);
  expect(argumentsFor("https://files.example/turnstile.tgz")).toEqual(["https://files.example/turnstile.tgz"]);
  expect(argumentsFor("https://packages.example/npm/turnstile-agent/-/turnstile-agent-0.1.0.tgz")).toEqual([
    "--registry",
    "https://packages.example/npm",
    "turnstile-agent@latest",
  ]);
  for (const unknown of [undefined, "turnstile-agent", "0.1.0", "--registry=x"])
    expect(() => argumentsFor(unknown)).toThrow("Nothing says where");
  expect(() => argumentsFor(`file:${scratch()}/gone.tgz`)).toThrow("is gone");
});

test("npm installs it from a git URL, and update brings each newer commit from there", async () => {
  const t = await serviceWorld();
  const [source, prefix] = [t.workspace, join(t.outside, "my prefix")];
  const { name, type, bin, files, imports, scripts } = JSON.parse(readFileSync("package.json", "utf8"));
  // The real scripts, with a build that only copies, and a stand-in for the tool that it would need.
  cpSync("scripts", join(source, "scripts"), { recursive: true });
  cpSync("dist", join(source, "built"), { recursive: true, filter: (path) => !path.includes(".cache") });
  t.files({
    "scripts/build.mjs": 'import { cpSync } from "node:fs"; cpSync("built", "dist", { recursive: true });',
    "node_modules/esbuild/index.js": "",
    "src/main.ts": "",
    "package-lock.json": "{}",
  });
  function release(version: string) {
    t.files({ "package.json": JSON.stringify({ name, version, type, bin, files, imports, scripts }) });
    t.git("add", ".");
    t.git("commit", "-qm", version);
  }
  const env = { ...t.env, npm_config_offline: "true", npm_config_audit: "false", npm_config_update_notifier: "false" };
  const run = (program: string, ...args: string[]) => promisify(execFile)(program, args, { cwd: t.outside, env });
  const read = (file: string) => readFileSync(join(prefix, PACKAGE, file), "utf8");

  release("1.0.0");
  await run("npm", "install", "--global", "--prefix", prefix, `git+file://${source}`);
  release("2.0.0");
  await run(join(prefix, "bin/turnstile"), "update");
  expect(JSON.parse(read("package.json")).version).toBe("2.0.0");
  expect(read("installed-from")).toContain(`git+file://${source}`);
});

test("a clone is not updated", async () => {
  const t = await serviceWorld();
  expect(await t.cli(["update"])).toMatchObject({ code: 2, stderr: expect.stringContaining("git pull") });
});

test.each([0, 1])("it waits for an idle service, and starts it again when npm exits %i", async (npmExit) => {
  const t = await serviceWorld();
  const reply = held(say("In time."));
  t.play([reply.step]);
  const { start, noted } = installed(t, npmExit);
  await start("serve", "--background").code;
  const { pid } = await service(t);
  const client = await localClient(t);
  await client.prompt("Do it.");
  await reply.asked();

  const update = start("update");
  await until("the wait", () => update.said.text.includes("Waiting"));
  expect(readFileSync(noted, "utf8")).toMatch(/^pack git\+https:..me:secret@git.example.turnstile.git .*\n$/);
  reply.release();
  expect(await update.code).toBe(npmExit);
  expect((await client.hears("result")).outcome).toBe("answered");
  expect(readFileSync(noted, "utf8")).toMatch(new RegExp(`install --global --prefix ${t.root} \\S+/new.tgz`));
  expect(update.said.text).not.toContain("secret");
  expect((await serve(t, ["--status"])).pid).not.toBe(pid);
});

test("once its files are replaced a service takes no new client, and a run goes on without it", async () => {
  const t = await serviceWorld();
  t.play([say("Alone.")]);
  await installed(t).start("serve", "--background").code;
  cpSync("dist/turnstile.js", join(t.root, PACKAGE, "dist/turnstile.js"));
  expect((await t.turn("answered", "Say it.")).stderr).toContain("serve --restart");
});
