/** A client's whole view of the core, the same in-process and over a socket. */
import type { Method, Params, Result } from "./commands.ts";
import type { Envelope } from "./events.ts";

export interface Connection {
  /** Rejects with a `TurnstileError`. */
  request<M extends Method>(method: M, params: Params<M>): Promise<Result<M>>;
  /** Hears the events of every session that this connection has open. Returns the way to stop. */
  subscribe(listener: (envelope: Envelope) => void): () => void;
  /** Detaches from everything. */
  close(): Promise<void>;
}
