import { formatCents } from "../circulation/fines.js";

const LOAN_LIMITS = { child: 5, adult: 15, staff: 40 };

const BLOCKING_DEBT_CENTS = 2000;

/** Throws when an expired card, a debt or too many loans block a member. */
export function assertMayBorrow(db, member, today) {
  if (member.expires < today) throw new Error("This card has expired");
  if (member.owedCents >= BLOCKING_DEBT_CENTS) throw new Error(`${formatCents(member.owedCents)} is owed`);
  const out = db.loans.filter((loan) => loan.member === member.card);
  if (out.length >= LOAN_LIMITS[member.category]) throw new Error("Too many items are on loan");
}
