import { enqueue } from "./webhooks.js";

const MAX_DELIVERY_ATTEMPTS = 3;

const NEXT_STATUSES = {
  booked: ["collected", "cancelled"],
  collected: ["at_depot"],
  at_depot: ["at_depot", "on_van", "returning"],
  on_van: ["delivered", "at_depot"],
  returning: ["returned"],
};

export function recordScan(state, shipment, status, at) {
  if (!NEXT_STATUSES[shipment.status]?.includes(status)) {
    throw new Error(`A parcel cannot go from ${shipment.status} to ${status}`);
  }
  shipment.status = status;
  shipment.scans.push({ status, at });
  enqueue(state, shipment.shop, { number: shipment.number, status, at });
}

/** Nobody was in. After the last try the parcel goes back to its sender. */
export function missedDelivery(state, shipment, at) {
  shipment.attempts = (shipment.attempts ?? 0) + 1;
  recordScan(state, shipment, "at_depot", at);
  if (shipment.attempts >= MAX_DELIVERY_ATTEMPTS) recordScan(state, shipment, "returning", at);
}

export function latestScan(shipment) {
  return shipment.scans[0];
}
