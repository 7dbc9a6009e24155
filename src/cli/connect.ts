/** The one place where a command gets its connection to the core. */
import { makeHome } from "../config/places.ts";
import { createHost } from "../host/host.ts";
import type { Connection } from "../protocol/connection.ts";
import type { Launch } from "../protocol/values.ts";

/** Lends a connection to `use`, and closes everything behind it afterwards. */
export async function withConnection<Value>(
  launch: Launch,
  use: (connection: Connection) => Promise<Value>,
): Promise<Value> {
  const host = createHost({ home: makeHome(launch.env) });
  const connection = host.connect();
  try {
    return await use(connection);
  } finally {
    await connection.close();
    await host.close();
  }
}
