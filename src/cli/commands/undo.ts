/** `turnstile undo`: takes back a session's last turn that changed files. */
import { TurnstileError } from "../../protocol/errors.ts";
import type { Launch } from "../../protocol/values.ts";
import { withConnection } from "../connect.ts";
import { EXIT } from "../exit-codes.ts";
import { interruptible } from "../interrupts.ts";
import { openSession } from "../open-session.ts";
import { print } from "../output.ts";

export function undo(launch: Launch, named: string | undefined): Promise<number> {
  return withConnection(launch, async (connection) => {
    const id = named ?? (await connection.request("session.list", { launch })).sessions[0]?.id;
    if (id === undefined)
      throw new TurnstileError("usage", "This workspace has no session, so there is nothing to undo.");
    const { session } = await openSession(connection, launch, { id });
    // One Ctrl+C must not leave half of the files restored.
    const { text } = await interruptible(() => connection.request("session.undo", { session }));
    print(text);
    return EXIT.ok;
  });
}
