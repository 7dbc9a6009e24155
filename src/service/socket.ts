/** The home's socket, and the private folder that it lies in. */
import { once } from "node:events";
import { chmodSync, mkdirSync, rmSync } from "node:fs";
import { connect, type Server, type Socket } from "node:net";
import { basename } from "node:path";
import { messageOf, TurnstileError } from "../protocol/errors.ts";
import { codeOf, guarded } from "../storage/faults.ts";
import { type Places, placesOf } from "./places.ts";

/** macOS allows a socket's path 104 bytes with its terminator, and Node may cut a longer one without a word. */
const LONGEST_PATH = 103;

export function makeFolder(home: string): Places {
  const places = placesOf(home);
  guarded(places.folder, () => {
    mkdirSync(places.folder, { recursive: true, mode: 0o700 });
    chmodSync(places.folder, 0o700);
  });
  return places;
}

/** For the holder of the lock, to whom any socket that is there is a dead one's. It moves into the folder for good. */
export async function bind(server: Server, { folder, socket }: Places): Promise<void> {
  process.chdir(folder);
  rmSync(socket, { force: true });
  await once(server.listen(basename(socket)), "listening");
  chmodSync(socket, 0o600);
}

/** Undefined when no service listens. */
export async function dial(home: string): Promise<Socket | undefined> {
  const places = placesOf(home);
  try {
    const socket = Buffer.byteLength(places.socket) > LONGEST_PATH ? connectFromWithin(places) : connect(places.socket);
    await once(socket, "connect");
    return socket;
  } catch (error) {
    if (["ENOENT", "ECONNREFUSED", "ECONNRESET", "ENOTSOCK"].includes(codeOf(error))) return undefined;
    throw new TurnstileError(
      "failed",
      `Cannot reach the service (${messageOf(error)}). Check who owns ${places.folder}.`,
    );
  }
}

/** The system call is made before `connect` returns, so no other code sees the change of folder. */
function connectFromWithin({ folder, socket }: Places): Socket {
  const before = process.cwd();
  process.chdir(folder);
  try {
    return connect(basename(socket));
  } finally {
    process.chdir(before);
  }
}
