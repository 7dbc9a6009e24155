import { addDays, nextOpenDay } from "../calendar.js";
import { assertMayBorrow } from "../members/standing.js";
import { fineFor } from "./fines.js";
import { queueFor, shelveForPickup } from "./holds.js";

const LOAN_DAYS = { book: 21, magazine: 7, film: 5 };

const MAX_RENEWALS = 2;

export function dueDate(copy, from) {
  return nextOpenDay(addDays(from, LOAN_DAYS[copy.format]));
}

export function checkOut(db, member, copy, today) {
  assertMayBorrow(db, member, today);
  if (copy.referenceOnly) throw new Error("Reference copies stay in the building");
  const loan = { member: member.card, copy: copy.barcode, due: dueDate(copy, today), renewals: 0 };
  db.loans.push(loan);
  return loan;
}

export function renew(db, loan, copy) {
  if (loan.renewals >= MAX_RENEWALS) throw new Error("No renewals are left");
  if (queueFor(db, copy.isbn).length > 0) throw new Error("Another member is waiting for this title");
  loan.renewals += 1;
  loan.due = dueDate(copy, loan.due);
}

export function checkIn(db, loan, copy, today) {
  const member = db.members.find(({ card }) => card === loan.member);
  member.owedCents += fineFor(loan, today);
  db.loans.splice(db.loans.indexOf(loan), 1);
  return shelveForPickup(db, copy, today);
}
