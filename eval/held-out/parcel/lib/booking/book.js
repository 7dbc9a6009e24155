import { quote } from "../pricing/quote.js";
import { addressFaults, tidyPostcode } from "./address.js";

const CUT_OFF_HOUR = 16;

const FORBIDDEN = ["aerosol", "ammunition", "fireworks", "live animal", "petrol"];

function screenContents(description) {
  const found = FORBIDDEN.find((word) => description.toLowerCase().includes(word));
  if (found) throw new Error(`We do not carry dangerous or prohibited goods: ${found}`);
}

/** Two letters, a serial of eight digits, and a check digit. */
function mintTrackingNumber(serial) {
  const digits = String(serial).padStart(8, "0");
  const sum = [...digits].reduce((total, digit, at) => total + digit * [8, 6, 4, 2, 3, 5, 9, 7][at], 0);
  return `PC${digits}${(sum % 11) % 10}`;
}

export function book(state, shop, order, now) {
  const faults = addressFaults(order.address);
  if (faults.length > 0) throw new Error(faults.join(". "));
  screenContents(order.contents);
  const to = tidyPostcode(order.address.postcode);
  const price = quote(order.parcel, { from: shop.postcode, to, service: order.service }, state.dieselPence);
  const number = mintTrackingNumber(++state.serial);
  const collectedToday = now.getHours() < CUT_OFF_HOUR;
  state.shipments.set(number, { ...order, ...price, number, shop: shop.id, status: "booked", collectedToday, scans: [] });
  return number;
}
