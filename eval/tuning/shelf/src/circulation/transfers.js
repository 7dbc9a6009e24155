import { addDays, daysBetween, nextOpenDay } from "../calendar.js";
import { isAvailable } from "../catalogue/copies.js";

const VAN_DAYS = 2;
const MISSING_AFTER_DAYS = 10;

/** Takes a copy from the branch that has the most to spare. */
export function requestTransfer(db, book, branch, today) {
  const spare = book.copies.filter((copy) => copy.branch !== branch && isAvailable(db, copy));
  const stockAt = (place) => spare.filter((copy) => copy.branch === place).length;
  const [copy] = spare.sort((a, b) => stockAt(b.branch) - stockAt(a.branch));
  if (!copy) return undefined;
  Object.assign(copy, { inTransitTo: branch, sent: today });
  return nextOpenDay(addDays(today, VAN_DAYS));
}

export function receiveTransfer(copy, branch) {
  if (copy.inTransitTo !== branch) throw new Error(`This copy is on its way to ${copy.inTransitTo}`);
  Object.assign(copy, { branch, inTransitTo: undefined, sent: undefined });
}

export function missingInTransit(db, today) {
  const copies = db.books.flatMap((book) => book.copies ?? []);
  return copies.filter((copy) => copy.inTransitTo && daysBetween(copy.sent, today) > MISSING_AFTER_DAYS);
}
