// The built command's TUI in a test's world, started from an interactive shell as a user would start it.
import { execFileSync } from "node:child_process";
import { expect, onTestFinished } from "vitest";
import { startTerminal } from "./terminal.mjs";
import { COMMAND, type World } from "./world.ts";

export { KEY } from "./terminal.mjs";

interface Options {
  args?: string[];
  env?: Record<string, string>;
  columns?: number;
  rows?: number;
  /** What shows that it has started. */
  ready?: RegExp;
}

export async function openTerminal(world: World, { args = ["--local"], env, ready = /ready/, ...size }: Options = {}) {
  const variables = { ...world.env, PS1: "shell> ", ...env };
  const terminal = startTerminal("sh", ["-i"], { cwd: world.workspace, env: variables, ...size });
  onTestFinished(() => void terminal.stop());
  await terminal.sees(/shell>/);
  terminal.enter(`modes=$(stty -g); ${[process.execPath, COMMAND, ...args].map((word) => `'${word}'`).join(" ")}`);
  await terminal.sees(ready);

  return Object.assign(terminal, {
    signal: (name: string) => process.kill(Number(execFileSync("pgrep", ["-P", `${terminal.pid}`])), name),

    /** Waits for the shell to have the terminal again, just as it was, and gives the command's exit status. */
    async restored() {
      await terminal.until("the shell", () => terminal.emulator.buffer.active.type === "normal");
      await terminal.sees(/shell>\s*$/);
      terminal.enter('echo "status=$?"; [ "$modes" = "$(stty -g)" ] && echo "tty"-same');
      await terminal.sees(/status=\d+\ntty-same\nshell>\s*$/);
      const modes = { bracketedPasteMode: false, mouseTrackingMode: "none", wraparoundMode: true };
      expect(terminal.emulator.modes).toMatchObject(modes);
      expect(terminal.output.lastIndexOf("\x1b[?25h")).toBeGreaterThan(terminal.output.lastIndexOf("\x1b[?25l"));
      return Number([...terminal.screen().matchAll(/status=(\d+)/g)].at(-1)?.[1]);
    },
  });
}
