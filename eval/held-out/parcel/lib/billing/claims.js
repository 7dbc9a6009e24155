const CLAIM_WINDOW_DAYS = 28;
const DAY_MS = 86_400_000;

export function openClaim(state, shipment, kind, now) {
  const last = shipment.scans.at(-1)?.at ?? now;
  if (now - last > CLAIM_WINDOW_DAYS * DAY_MS) throw new Error("It is too late to claim");
  if (state.claims.some(({ number }) => number === shipment.number)) throw new Error("A claim is already open");
  state.claims.push({ number: shipment.number, kind, opened: now });
}

/** A lost parcel is paid in full, with its carriage. A damaged one gets half of its value. */
export function compensationFor(shipment, kind) {
  const value = shipment.parcel.valuePence ?? 0;
  return kind === "lost" ? value + shipment.pence : Math.round(value / 2);
}
