import { daysBetween } from "./calendar.js";
import { queueFor } from "./circulation/holds.js";

export function overdueLoans(db, today) {
  return db.loans
    .map((loan) => ({ ...loan, late: daysBetween(loan.due, today) }))
    .filter(({ late }) => late > 0)
    .sort((a, b) => b.late - a.late);
}

/** Titles with more than four people waiting for each copy. */
export function titlesToBuy(db) {
  return db.books.filter((book) => queueFor(db, book.isbn).length > 4 * (book.copies?.length ?? 0));
}

export function mostBorrowed(db, count = 10) {
  const timesLent = (book) => (book.copies ?? []).reduce((sum, copy) => sum + copy.timesLent, 0);
  return db.books.toSorted((a, b) => timesLent(b) - timesLent(a)).slice(0, count);
}

export function membersByCategory(db, today) {
  const counts = {};
  for (const member of db.members) {
    if (member.expires >= today) counts[member.category] = (counts[member.category] ?? 0) + 1;
  }
  return counts;
}
