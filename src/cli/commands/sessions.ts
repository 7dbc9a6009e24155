/** `turnstile sessions`: list, show, fork and delete. An id may be shortened to its start or its end. */

import { homeOf, workspaceOf } from "../../config/places.ts";
import { TurnstileError } from "../../protocol/errors.ts";
import type { Launch, SessionSummary } from "../../protocol/values.ts";
import { openStore, type Store } from "../../storage/store.ts";
import { withConnection } from "../connect.ts";
import { EXIT } from "../exit-codes.ts";
import { print, printJson, tell } from "../output.ts";

const storeOf = (launch: Launch): Store => openStore(homeOf(launch.env));

export async function listSessions(launch: Launch, options: { json?: boolean; all?: boolean }): Promise<number> {
  const sessions = storeOf(launch).list(options.all ? undefined : workspaceOf(launch));
  if (options.json) printJson(sessions);
  else if (sessions.length > 0) print(sessions.map((each) => rowOf(each, options.all)).join("\n"));
  else if (options.all) tell("There are no sessions yet.");
  else tell("This workspace has no sessions. `turnstile sessions --all` lists every workspace's.");
  return EXIT.ok;
}

export async function showSession(launch: Launch, id: string): Promise<number> {
  const store = storeOf(launch);
  print(store.transcript(store.expand(id)));
  return EXIT.ok;
}

export async function forkSession(launch: Launch, id: string): Promise<number> {
  const store = storeOf(launch);
  print(store.fork(store.expand(id)));
  return EXIT.ok;
}

export async function deleteSession(launch: Launch, id: string, options: { confirm?: boolean }): Promise<number> {
  const store = storeOf(launch);
  const session = store.expand(id);
  if (!options.confirm) {
    throw new TurnstileError(
      "usage",
      `Deleting ${session} removes its history, transcript and undo for good. Add --confirm to go ahead.`,
    );
  }
  await withConnection(launch, (connection) => connection.request("session.delete", { session }));
  tell(`Deleted session ${session}.`);
  return EXIT.ok;
}

function rowOf(session: SessionSummary, withWorkspace = false): string {
  const turns = `${String(session.turns).padStart(3)} ${session.turns === 1 ? "turn " : "turns"}`;
  const cells = [
    session.id,
    localMinute(new Date(session.updated)),
    session.fault ? `[cannot be opened] ${session.fault}` : turns,
    withWorkspace && session.workspace,
    session.waiting && "[waits for approval]",
    session.title,
  ];
  return cells.filter(Boolean).join("  ");
}

/** Swedish dates are written as in ISO 8601. */
function localMinute(date: Date): string {
  return date.toLocaleString("sv-SE", { dateStyle: "short", timeStyle: "short" });
}
