import { randomBytes, randomInt, scryptSync, timingSafeEqual } from "node:crypto";
import { addDays } from "../calendar.js";

/** The branch's prefix and eight random digits. */
function issueCardNumber() {
  return `2207${String(randomInt(1e8)).padStart(8, "0")}`;
}

function hashPin(pin, salt) {
  return scryptSync(pin, salt, 32);
}

export function enrol(db, { name, email, category, pin }, today) {
  const salt = randomBytes(16).toString("hex");
  const member = { name, email, category, salt, card: issueCardNumber(), owedCents: 0 };
  db.members.push({ ...member, pin: hashPin(pin, salt).toString("hex"), expires: addDays(today, 730) });
  return member.card;
}

export function signIn(member, pin) {
  if (member.failures >= 5) throw new Error("This card is locked. Ask at the desk");
  const matches = timingSafeEqual(hashPin(pin, member.salt), Buffer.from(member.pin, "hex"));
  member.failures = matches ? 0 : (member.failures ?? 0) + 1;
  return matches;
}
