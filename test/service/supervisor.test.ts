import { chmodSync, existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { unitOf } from "../../src/service/units.ts";
import { COMMAND, type World } from "../support/world.ts";
import { serve, serviceWorld } from "./clients.ts";

/** Both supervisors are fakes that note their arguments, and start the service unless it is active, as the real ones do. */
function fakeSupervisors(t: World, instead?: string) {
  const [bin, noted] = [join(t.root, "bin"), join(t.root, "noted")];
  const active = join(t.root, "active");
  const once = `(mkdir "${active}" && { "${process.execPath}" "${COMMAND}" serve; rmdir "${active}"; }) >/dev/null 2>&1 &`;
  const start = `case " $* " in *" enable "*|*" start "*|*" bootstrap "*|*" kickstart "*) ${once} esac`;
  for (const name of ["systemctl", "launchctl"]) {
    t.files({
      [join(bin, name)]: `#!/bin/sh\necho ${name} "$@" >> "${noted}"\n${instead ?? start}\n`,
    });
    chmodSync(join(bin, name), 0o755);
  }
  t.env.PATH = `${bin}:${t.env.PATH}`;
  return () => readFileSync(noted, "utf8").trim().split("\n");
}

test("an installed service is started through its supervisor, until it is uninstalled", async () => {
  const t = await serviceWorld();
  const ran = fakeSupervisors(t);
  const unit = unitOf(t.state, t.env);
  const { pid } = await serve(t, ["--install"], { env: { OPENAI_API_KEY: "sk-not-for-the-unit" } });
  const text = readFileSync(unit.path, "utf8");
  expect(unit.path.startsWith(t.home)).toBe(true);
  expect(text).toContain(t.state);
  expect(text).not.toContain("sk-not-for-the-unit");
  expect(ran()).toEqual(expect.arrayContaining(unit.enable.map((command) => command.join(" "))));

  const before = ran().length;
  expect((await serve(t, ["--restart"])).pid).not.toBe(pid);
  expect((await t.cli(["serve", "--uninstall"])).code).toBe(0);
  expect([...new Set(ran().slice(before))]).toEqual([unit.start.join(" "), unit.disable.join(" ")]);
  expect(existsSync(unit.path)).toBe(false);
  expect((await t.cli(["serve", "--status"])).code).toBe(1);
});

test("a unit that never comes up does not leave the home without a service", async () => {
  const t = await serviceWorld();
  fakeSupervisors(t, "exit 0");
  expect((await serve(t, ["--install"])).running).toBe(true);
});

test("a unit that the supervisor does not take is not left behind", async () => {
  const t = await serviceWorld();
  fakeSupervisors(t, "echo No bus >&2; exit 1");
  expect(await t.cli(["serve", "--install"])).toMatchObject({
    code: 1,
    stderr: expect.stringMatching(/No bus.*--background/),
  });
  expect(existsSync(unitOf(t.state, t.env).path)).toBe(false);
});

test("odd characters in a path reach either supervisor as they are", () => {
  const odd = '/a b/100%/$x/"q"/<&>';
  const textOn = (platform: NodeJS.Platform) =>
    unitOf(odd, { HOME: "/me" }, platform).textFor(["/node", odd], { TURNSTILE_HOME: odd });
  expect(textOn("linux")).toContain(
    'ExecStart="/node" "/a b/100%%/$$x/\\"q\\"/<&>"\nEnvironment="TURNSTILE_HOME=/a b/100%%/$x/\\"q\\"/<&>"',
  );
  expect(textOn("darwin")).toContain(
    '<array><string>/node</string><string>/a b/100%/$x/"q"/&#60;&#38;&#62;</string></array>',
  );
  expect(unitOf(odd, { HOME: "/me" }, "darwin").path).toMatch(/^\/me\/Library\/LaunchAgents\/turnstile-\w+\.plist$/);
});
