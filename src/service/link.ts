/** A client's side of one socket: requests out, replies and events in. */
import type { Socket } from "node:net";
import type { Connection } from "../protocol/connection.ts";
import { TurnstileError } from "../protocol/errors.ts";
import type { Envelope } from "../protocol/events.ts";
import { linesOf } from "./lines.ts";
import {
  type Failure,
  LONGEST_MESSAGE,
  lineOf,
  PROTOCOL,
  type Request,
  type Sent,
  VERSION,
  type WireMethod,
  type WireParams,
  type WireResult,
} from "./wire.ts";

/** Why a link ended. `refused` carries the service's own words. */
export type Ending = { kind: "lost" } | { kind: "stopped" } | { kind: "refused"; error: TurnstileError };

interface Waiter {
  resolve(result: unknown): void;
  reject(error: TurnstileError): void;
}

/** A session's history comes as one message. This is about the most that a string can hold. */
const LONGEST_REPLY = 500 << 20;
/** A service that is suspended or wedged still takes connections. */
const GREETING_MS = 15_000;

const errorOf = ({ data, message }: Failure): TurnstileError => new TurnstileError(data.code, message);

export class Link {
  readonly ended: Promise<Ending>;
  readonly #socket: Socket;
  readonly #waiters = new Map<Request["id"], Waiter>();
  readonly #listeners = new Set<(envelope: Envelope) => void>();
  #ending: Ending = { kind: "lost" };
  #lastId = 0;

  constructor(socket: Socket) {
    this.#socket = socket.on("error", () => {});
    this.ended = this.#read();
  }

  get isOpen(): boolean {
    return !this.#socket.destroyed;
  }

  /** Greets the service, and hangs up if it refuses. */
  async greet(token?: string): Promise<void> {
    try {
      await this.promptly(this.request("hello", { protocol: PROTOCOL, version: VERSION, token }));
    } catch (error) {
      this.#socket.destroy();
      throw error;
    }
  }

  /** For a request that a living service answers at once. */
  async promptly<Value>(reply: Promise<Value>): Promise<Value> {
    const timer = setTimeout(() => {
      const text = "The service does not answer. If it is suspended, resume it or end its process; its log names it.";
      this.#ending = { kind: "refused", error: new TurnstileError("failed", text) };
      this.#socket.destroy();
    }, GREETING_MS);
    return reply.finally(() => clearTimeout(timer));
  }

  async request<M extends WireMethod>(method: M, params: WireParams<M>): Promise<WireResult<M>> {
    if (!this.isOpen) throw this.#unanswered();
    this.#lastId += 1;
    const id = this.#lastId;
    const line = lineOf({ id, method, params });
    if (line.length > LONGEST_MESSAGE) {
      throw new TurnstileError("usage", `That is over the service's limit of ${LONGEST_MESSAGE >> 20} MiB. Send less.`);
    }
    this.#socket.write(line);
    return new Promise<unknown>((resolve, reject) => this.#waiters.set(id, { resolve, reject })) as Promise<
      WireResult<M>
    >;
  }

  subscribe(listener: (envelope: Envelope) => void): () => void {
    this.#listeners.add(listener);
    return () => this.#listeners.delete(listener);
  }

  deliver(envelope: Envelope): void {
    for (const listener of this.#listeners) listener(envelope);
  }

  async close(): Promise<void> {
    this.#socket.destroySoon();
    await this.ended;
  }

  /** The compiler cannot tell that the core's methods are among the wire's. */
  get connection(): Connection {
    return this as Connection;
  }

  async #read(): Promise<Ending> {
    try {
      for await (const line of linesOf(this.#socket, () => LONGEST_REPLY)) this.#hear(JSON.parse(line) as Sent);
    } catch {
      // A reset, or a line that no service would send: either way the link is lost.
    }
    this.#socket.destroy();
    for (const { reject } of this.#waiters.values()) reject(this.#unanswered());
    return this.#ending;
  }

  #hear(message: Sent): void {
    if ("method" in message) {
      if (message.method === "closing") this.#ending = { kind: "stopped" };
      else this.deliver(message.params);
      return;
    }
    const waiter = this.#waiters.get(message.id);
    this.#waiters.delete(message.id);
    if ("result" in message) waiter?.resolve(message.result);
    else if (waiter) waiter.reject(errorOf(message.error));
    else this.#ending = { kind: "refused", error: errorOf(message.error) };
  }

  #unanswered(): TurnstileError {
    if (this.#ending.kind === "refused") return this.#ending.error;
    return new TurnstileError("disconnected", "The connection to the service was lost before it answered. Try again.");
  }
}

export const isDisconnection = (error: unknown): boolean =>
  error instanceof TurnstileError && error.code === "disconnected";
