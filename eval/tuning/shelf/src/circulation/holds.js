import { addDays } from "../calendar.js";

const PICKUP_DAYS = 6;

/** First come, first served, except that housebound members go to the front. */
export function queueFor(db, isbn) {
  return db.holds
    .filter((hold) => hold.isbn === isbn && !hold.readyUntil)
    .sort((a, b) => b.housebound - a.housebound || a.placed.localeCompare(b.placed));
}

export function placeHold(db, member, isbn, today) {
  if (db.holds.some((hold) => hold.isbn === isbn && hold.member === member.card)) {
    throw new Error("You already hold this title");
  }
  db.holds.push({ isbn, member: member.card, placed: today, housebound: Boolean(member.housebound) });
}

export function shelveForPickup(db, copy, today) {
  const [next] = queueFor(db, copy.isbn);
  if (next) next.readyUntil = addDays(today, PICKUP_DAYS);
  return next;
}

/** Drops the holds that nobody came to collect. */
export function expireHolds(db, today) {
  db.holds = db.holds.filter((hold) => !hold.readyUntil || hold.readyUntil >= today);
}
