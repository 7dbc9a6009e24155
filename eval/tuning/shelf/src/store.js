import { existsSync, readFileSync, renameSync, writeFileSync } from "node:fs";

export function load(path) {
  if (!existsSync(path)) return { version: 2, books: [], members: [], loans: [], holds: [] };
  return migrate(JSON.parse(readFileSync(path, "utf8")));
}

/** Writes beside the file and renames, so that a crash never leaves half of it. */
export function save(path, db) {
  writeFileSync(`${path}.new`, JSON.stringify(db));
  renameSync(`${path}.new`, path);
}

/** Version 1 kept debts in dollars. */
function migrate(db) {
  if (db.version >= 2) return db;
  const members = db.members.map(({ owed, ...member }) => ({ ...member, owedCents: Math.round(owed * 100) }));
  return { ...db, members, version: 2 };
}
