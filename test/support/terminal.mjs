// A program on a real PTY, read as a rendered screen. It is JavaScript so that scripts can import it with plain Node.
import { setTimeout as sleep } from "node:timers/promises";
import xterm from "@xterm/headless";
import { spawn } from "node-pty";

export const KEY = {
  enter: "\r",
  tab: "\t",
  esc: "\x1b",
  up: "\x1b[A",
  down: "\x1b[B",
  pageUp: "\x1b[5~",
  pageDown: "\x1b[6~",
  ctrl: (letter) => String.fromCharCode(letter.toUpperCase().charCodeAt(0) - 64),
};

export function startTerminal(program, args, { cwd, env, columns = 100, rows = 30 }) {
  const emulator = new xterm.Terminal({ cols: columns, rows, allowProposedApi: true });
  const pty = spawn(program, args, { cwd, env, cols: columns, rows, name: env.TERM });
  const terminal = {
    emulator,
    pid: pty.pid,
    /** Everything that the program has written. */
    output: "",
    exitCode: undefined,
    screen() {
      const { active } = emulator.buffer;
      const row = (_, at) => active.getLine(active.baseY + at).translateToString(true);
      return Array.from({ length: emulator.rows }, row).join("\n");
    },
    type: (text) => pty.write(text),
    enter: (text) => pty.write(text + KEY.enter),
    /** Like a real terminal, it sends each line end as CR. */
    paste: (text) => pty.write(`\x1b[200~${text.replaceAll("\n", "\r")}\x1b[201~`),
    resize(width, height) {
      emulator.resize(width, height);
      pty.resize(width, height);
    },
    async until(what, condition, ms = 30_000) {
      const deadline = Date.now() + ms;
      while (!condition(terminal.screen())) {
        if (Date.now() > deadline) throw new Error(`Gave up waiting for ${what} on this screen:\n${terminal.screen()}`);
        await sleep(20);
      }
    },
    sees: (...patterns) => terminal.until(patterns.join(" and "), (text) => patterns.every((each) => each.test(text))),
    stop: () => terminal.exitCode ?? pty.kill("SIGKILL"),
  };
  pty.onData((data) => {
    terminal.output += data;
    emulator.write(data);
  });
  pty.onExit(({ exitCode }) => {
    terminal.exitCode = exitCode;
  });
  emulator.onData((reply) => pty.write(reply));
  return terminal;
}
