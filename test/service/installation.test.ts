import { execFile, execFileSync } from "node:child_process";
import { chmodSync, cpSync, existsSync, readFileSync, realpathSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { installationOf } from "../../src/service/installation.ts";
import { say } from "../support/provider.ts";
import { scratch, writeFiles } from "../support/settings.ts";
import { until, type World } from "../support/world.ts";
import { held, localClient, serve, serviceWorld } from "./clients.ts";

const PACKAGE = "lib/node_modules/turnstile-agent";

function argumentsFor(source?: string) {
  const prefix = scratch();
  if (source) writeFiles(prefix, { [`${PACKAGE}/installed-from`]: `${source}\n` });
  const { install } = installationOf(join(prefix, PACKAGE, "dist/turnstile.js"));
  return install.slice(install.indexOf(prefix) + 1);
}

/** The built command as a global install, with an npm that only notes its arguments. */
function installed(t: World, npmExit = 0) {
  const [root, bin, noted] = [join(t.root, PACKAGE), join(t.root, "bin"), join(t.root, "noted")];
  for (const name of ["dist", "package.json"]) cpSync(name, join(root, name), { recursive: true });
  symlinkSync(realpathSync("node_modules"), join(root, "node_modules"));
  t.files({
    [join(root, "installed-from")]: "git+https://me:secret@git.example/turnstile.git#0123abc\n",
    [join(bin, "npm")]: `#!/bin/sh\necho "$@" > "${noted}"\nexit ${npmExit}\n`,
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

test("npm's own install records the source, and the arguments bring a newer version from it", () => {
  const root = scratch();
  const [source, prefix] = [join(root, "my source"), join(root, "prefix")];
  const { name, files, scripts } = JSON.parse(readFileSync("package.json", "utf8"));
  const release = (version: string) =>
    writeFileSync(
      join(source, "package.json"),
      JSON.stringify({ name, version, files, scripts: { postinstall: scripts.postinstall } }),
    );
  const npm = (args: string[]) =>
    execFileSync("npm", [...args, "--offline", "--no-audit", "--no-update-notifier"], {
      cwd: root,
      env: { PATH: process.env.PATH, HOME: root },
    });
  cpSync("scripts/record-source.mjs", join(source, "scripts/record-source.mjs"));
  release("1.0.0");
  npm(["install", "--global", "--install-links", "--prefix", prefix, source]);
  release("2.0.0");
  npm(installationOf(join(prefix, PACKAGE, "dist/turnstile.js")).install);
  expect(JSON.parse(readFileSync(join(prefix, PACKAGE, "package.json"), "utf8")).version).toBe("2.0.0");
  expect(existsSync(join(prefix, PACKAGE, "installed-from"))).toBe(true);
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
  const { pid } = await serve(t, ["--status"]);
  const client = await localClient(t);
  await client.prompt("Do it.");
  await reply.asked();

  const update = start("update");
  await until("the wait", () => update.said.text.includes("Waiting"));
  expect(existsSync(noted)).toBe(false);
  reply.release();
  expect(await update.code).toBe(npmExit);
  expect((await client.hears("result")).outcome).toBe("answered");
  expect(readFileSync(noted, "utf8")).toContain(`--prefix ${t.root} git+https://me:secret@git.example/turnstile.git\n`);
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
