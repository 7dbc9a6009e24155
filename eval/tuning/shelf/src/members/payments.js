import { formatCents } from "../circulation/fines.js";

const METHODS = ["cash", "card"];

export function takePayment(db, member, cents, method, today) {
  if (!METHODS.includes(method)) throw new Error(`Pay by ${METHODS.join(" or ")}`);
  if (!Number.isInteger(cents) || cents <= 0) throw new Error("The amount must be above zero");
  const taken = Math.min(cents, member.owedCents);
  member.owedCents -= taken;
  db.payments = [...(db.payments ?? []), { member: member.card, cents: taken, method, day: today }];
  return { change: cents - taken, receipt: `Paid ${formatCents(taken)}. Still owed: ${formatCents(member.owedCents)}` };
}

/** Only a supervisor may forgive a debt, and the reason is kept. */
export function waive(db, member, clerk, reason, today) {
  if (clerk.role !== "supervisor") throw new Error("Ask a supervisor");
  db.waivers = [...(db.waivers ?? []), { member: member.card, cents: member.owedCents, reason, day: today }];
  member.owedCents = 0;
}

export function tillTotal(db, day) {
  const cash = (db.payments ?? []).filter((payment) => payment.day === day && payment.method === "cash");
  return cash.reduce((sum, payment) => sum + payment.cents, 0);
}
