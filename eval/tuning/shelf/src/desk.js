import { findCopy } from "./catalogue/copies.js";
import { pageOf, searchBooks } from "./catalogue/search.js";
import { placeHold } from "./circulation/holds.js";
import { checkIn, checkOut, renew } from "./circulation/loans.js";
import { takePayment } from "./members/payments.js";
import { load, save } from "./store.js";

const memberOf = (db, card) => db.members.find((member) => member.card === card);
const loanOf = (db, barcode) => db.loans.find((loan) => loan.copy === barcode);

const ACTIONS = {
  find: (db, [query, page = 1]) => pageOf(searchBooks(db.books, query), Number(page), 20),
  out: (db, [card, barcode], today) => checkOut(db, memberOf(db, card), findCopy(db, barcode), today),
  in: (db, [barcode], today) => checkIn(db, loanOf(db, barcode), findCopy(db, barcode), today),
  renew: (db, [barcode]) => renew(db, loanOf(db, barcode), findCopy(db, barcode)),
  hold: (db, [card, isbn], today) => placeHold(db, memberOf(db, card), isbn, today),
  pay: (db, [card, cents, method], today) => takePayment(db, memberOf(db, card), Number(cents), method, today),
};

/** Nothing is saved if the action throws. */
export function perform(path, [name, ...words], today) {
  const action = ACTIONS[name];
  if (!action) throw new Error(`Choose from ${Object.keys(ACTIONS).join(", ")}`);
  const db = load(path);
  const outcome = action(db, words, today);
  save(path, db);
  return outcome;
}
