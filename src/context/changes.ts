/** Which of a session's file changes still stand. */
import type { EntryOf } from "../domain/entries.ts";

/** The results that changed files, less those of turns that were undone. Oldest first. */
export function standingChanges(history: readonly EntryOf<"result" | "undone">[]): EntryOf<"result">[] {
  const undone = new Set(history.flatMap((entry) => (entry.kind === "undone" ? [entry.undoneTurn] : [])));
  return history.filter((entry): entry is EntryOf<"result"> => entry.kind === "result" && !undone.has(entry.turn));
}
