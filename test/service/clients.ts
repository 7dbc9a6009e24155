// A world with its own service, and clients for it: the product's, and a bare one that sends whatever it is given.
import { once } from "node:events";
import type { Socket } from "node:net";
import { createInterface } from "node:readline";
import { expect, onTestFinished } from "vitest";
import type { Target } from "../../src/protocol/commands.ts";
import type { Connection } from "../../src/protocol/connection.ts";
import type { Envelope, Event, EventOf } from "../../src/protocol/events.ts";
import type { Flags, Launch } from "../../src/protocol/values.ts";
import { ensureService, findService, reachLocally } from "../../src/service/local.ts";
import { createWorld, type StartOptions, until, type World } from "../support/world.ts";

/** Whichever service runs in its home when the test ends is killed. */
export async function serviceWorld() {
  const t = await createWorld();
  endServiceOf(t.state);
  return t;
}

export function endServiceOf(home: string) {
  onTestFinished(async () => {
    const found = await findService(home);
    if (found) process.kill(found.status.pid, "SIGKILL");
    await found?.link.ended;
  });
}

export async function serve(t: World, flags = ["--background"], options?: StartOptions) {
  const ran = await t.cli(["serve", ...flags], options);
  expect(ran.code, ran.stderr).toBe(0);
  return JSON.parse(ran.stdout);
}

/** Starts one unless one runs. It spares a test the command's own start. */
export async function service(t: World, env = {}) {
  const { link, status } = await ensureService(t.state, { ...t.env, ...env });
  await link.close();
  return status;
}

export async function localClient(t: World, flags?: Flags) {
  return watch((await reachLocally(t.state, t.env)({ mayStart: true })).connection, t.launch(flags));
}

/** Keeps all that a connection hears. */
export function watch(connection: Connection, launch: Launch) {
  const heard: Envelope[] = [];
  connection.subscribe((envelope) => heard.push(envelope));
  onTestFinished(() => connection.close());
  const all = <Type extends Event["type"]>(type: Type) =>
    heard.map(({ event }) => event).filter((event): event is EventOf<Type> => event.type === type);
  const client = {
    connection,
    heard,
    all,
    async hears<Type extends Event["type"]>(type: Type, count = 1) {
      await until(`${type} number ${count}`, () => all(type).length >= count);
      return all(type)[count - 1];
    },
    async question() {
      await until("a question", () => all("status").at(-1)?.status.question);
      return all("status").at(-1).status.question.id as string;
    },
    open: (target: Target = "new", after?: number) =>
      connection.request("session.open", { launch, target, interactive: true, after }),
    /** Begins a turn in a new session, and gives its id. */
    async prompt(text: string) {
      const { session } = (await client.open()).status;
      await connection.request("turn.prompt", { session, text });
      return session;
    },
  };
  return client;
}

export function bare(socket: Socket) {
  const replies = [];
  socket.on("error", () => {});
  onTestFinished(() => void socket.destroy());
  const lines = createInterface({ input: socket }).on("error", () => {});
  lines.on("line", (line) => {
    const message = JSON.parse(line);
    if ("id" in message) replies.push(message);
  });
  const client = {
    socket,
    closed: once(socket, "close").catch(() => {}),
    async send(line: string | Buffer) {
      socket.write(line);
      await until("a reply", () => replies.length > 0);
      return replies.shift();
    },
    ask: (method: string, params?: unknown) =>
      client.send(`${JSON.stringify({ jsonrpc: "2.0", id: 1, method, params })}\n`),
  };
  return client;
}

/** A scripted reply that comes when the test lets it. */
export function held(reply: object) {
  const gate = { isAsked: false, release: () => {} };
  const released = new Promise((resolve) => {
    gate.release = () => resolve(reply);
  });
  return {
    step() {
      gate.isAsked = true;
      return released;
    },
    asked: () => until("the model's request", () => gate.isAsked),
    release: gate.release,
  };
}
