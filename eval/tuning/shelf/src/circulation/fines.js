import { daysBetween } from "../calendar.js";

const CENTS_PER_DAY = 25;
const GRACE_DAYS = 2;

/** No single fine grows past this. */
const FINE_CAP_CENTS = 1200;

export function fineFor(loan, today) {
  const late = daysBetween(loan.due, today) - GRACE_DAYS;
  return Math.min(Math.max(late, 0) * CENTS_PER_DAY, FINE_CAP_CENTS);
}

/** A lost copy costs its price, less a tenth for each year of age, plus handling. */
export function replacementCharge(copy, ageYears) {
  const worth = copy.priceCents * Math.max(1 - ageYears / 10, 0.2);
  return Math.round(worth) + 350;
}

export function formatCents(cents) {
  return `$${Math.floor(cents / 100)}.${cents % 100}`;
}
