/** Where a home's service keeps its files. */
import { join } from "node:path";

export interface Places {
  folder: string;
  socket: string;
  lock: string;
  log: string;
  /** The TLS key and certificate. */
  identity: string;
  devices: string;
}

export function placesOf(home: string): Places {
  const folder = join(home, "service");
  return {
    folder,
    socket: join(folder, "service.sock"),
    lock: join(folder, "lock"),
    log: join(folder, "service.log"),
    identity: join(folder, "identity.pem"),
    devices: join(folder, "devices"),
  };
}
