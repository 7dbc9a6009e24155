/** The file and the commands with which systemd or launchd keeps a home's service running. */
import { createHash } from "node:crypto";
import { join } from "node:path";
import { userHomeOf } from "../config/places.ts";
import type { Launch } from "../protocol/values.ts";
import { placesOf } from "./places.ts";

export type Command = [program: string, ...args: string[]];

export interface Unit {
  path: string;
  /** It restarts a service that crashed, and leaves one that was stopped. */
  textFor(command: Command, env: Launch["env"]): string;
  /** To run once the file is written. They leave it running. */
  enable: Command[];
  start: Command;
  disable: Command;
}

export function unitOf(home: string, env: Launch["env"], platform = process.platform): Unit {
  // Each home has a service of its own.
  const name = `turnstile-${createHash("sha256").update(home).digest("hex").slice(0, 8)}`;
  return platform === "darwin" ? launchAgent(name, home, env) : systemdUnit(`${name}.service`, home, env);
}

function systemdUnit(name: string, home: string, env: Launch["env"]): Unit {
  const systemctl = (...args: string[]): Command => ["systemctl", "--user", ...args];
  // `%` starts a specifier anywhere, and `$` a variable in a command's arguments.
  const literal = (text: string): string => text.replaceAll("%", "%%");
  const quoted = (text: string): string => JSON.stringify(literal(text));
  return {
    path: join(env.XDG_CONFIG_HOME || join(userHomeOf(env), ".config"), "systemd", "user", name),
    textFor: ([program, ...args], variables) =>
      [
        "[Unit]",
        "Description=Turnstile's resident service",
        "",
        "[Service]",
        `ExecStart=${quoted(program)} ${args.map((word) => quoted(word.split("$").join("$$"))).join(" ")}`,
        ...Object.entries(variables).map(([variable, value]) => `Environment=${quoted(`${variable}=${value}`)}`),
        `StandardOutput=append:${literal(placesOf(home).log)}`,
        "Restart=on-failure",
        "RestartPreventExitStatus=2",
        "KillMode=mixed",
        "",
        "[Install]",
        "WantedBy=default.target",
        "",
      ].join("\n"),
    enable: [systemctl("daemon-reload"), systemctl("enable", "--now", name)],
    start: systemctl("start", name),
    disable: systemctl("disable", "--now", name),
  };
}

function launchAgent(label: string, home: string, env: Launch["env"]): Unit {
  const path = join(userHomeOf(env), "Library", "LaunchAgents", `${label}.plist`);
  const domain = `gui/${process.getuid?.()}`;
  const escaped = (text: string): string => text.replace(/[&<>]/g, (mark) => `&#${mark.charCodeAt(0)};`);
  const string = (text: string): string => `<string>${escaped(text)}</string>`;
  const entry = (key: string, value: string): string => `<key>${escaped(key)}</key>${value}`;
  const dict = (entries: string[]): string => `<dict>\n${entries.join("\n")}\n</dict>`;
  return {
    path,
    textFor(command, variables): string {
      const settings = dict([
        entry("Label", string(label)),
        entry("ProgramArguments", `<array>${command.map(string).join("")}</array>`),
        entry("EnvironmentVariables", dict(Object.entries(variables).map(([key, value]) => entry(key, string(value))))),
        entry("StandardErrorPath", string(placesOf(home).log)),
        entry("RunAtLoad", "<true/>"),
        entry("KeepAlive", dict([entry("SuccessfulExit", "<false/>")])),
      ]);
      return `<?xml version="1.0" encoding="UTF-8"?>\n<plist version="1.0">\n${settings}\n</plist>\n`;
    },
    enable: [["launchctl", "bootstrap", domain, path]],
    start: ["launchctl", "kickstart", `${domain}/${label}`],
    disable: ["launchctl", "bootout", `${domain}/${label}`],
  };
}
