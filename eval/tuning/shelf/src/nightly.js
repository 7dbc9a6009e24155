import { daysBetween } from "./calendar.js";
import { fineFor, formatCents } from "./circulation/fines.js";
import { expireHolds } from "./circulation/holds.js";
import { load, save } from "./store.js";

/** One reminder three days ahead, then one for each week overdue. */
function reminderText(loan, today) {
  const late = daysBetween(loan.due, today);
  if (late === -3) return `${loan.copy} is due on ${loan.due}.`;
  if (late > 0 && late % 7 === 0) return `${loan.copy} is overdue: ${formatCents(fineFor(loan, today))} so far.`;
  return undefined;
}

export async function runNightly(path, mailer, today) {
  const db = load(path);
  expireHolds(db, today);
  for (const loan of db.loans) {
    const text = reminderText(loan, today);
    if (text) await mailer.send(db.members.find(({ card }) => card === loan.member).email, text);
  }
  save(path, db);
}
