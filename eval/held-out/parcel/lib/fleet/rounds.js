import { haversine } from "./geo.js";

const VAN_PAYLOAD_KG = 900;
const MINUTES_A_STOP = 4;

/** Heaviest first, each into the first van that has room. */
export function packVans(shipments) {
  const vans = [];
  for (const shipment of shipments.toSorted((a, b) => b.parcel.kg - a.parcel.kg)) {
    const van = vans.find(({ kg }) => kg + shipment.parcel.kg <= VAN_PAYLOAD_KG) ?? vans[vans.push({ kg: 0, load: [] }) - 1];
    van.kg += shipment.parcel.kg;
    van.load.push(shipment);
  }
  return vans;
}

/** From each stop, the driver goes to the nearest one that is left. */
export function sequenceStops(depot, stops) {
  const left = [...stops];
  const round = [];
  while (left.length > 0) {
    const here = round.at(-1) ?? depot;
    left.sort((a, b) => haversine(here, a) - haversine(here, b));
    round.push(left.shift());
  }
  return round;
}

export function formatDuration(minutes) {
  return `${Math.round(minutes / 60)}h ${minutes % 60}m`;
}

/** The law demands a break of 45 minutes in a long shift. */
export function shiftMinutes(drivingMinutes, stops) {
  const working = drivingMinutes + stops * MINUTES_A_STOP;
  return working + (drivingMinutes > 270 ? 45 : 0);
}
