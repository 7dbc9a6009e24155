import { billableKg, isAccepted } from "./weight.js";
import { transitDays, zoneBetween } from "./zones.js";

const BASE_PENCE = { local: 320, national: 480, remote: 790, island: 1150 };
const PENCE_PER_KG = 45;

/** One percent for every five pence that diesel costs above the baseline. */
function fuelSurcharge(pence, dieselPence) {
  const percent = Math.max(Math.floor((dieselPence - 130) / 5), 0);
  return Math.round((pence * percent) / 100);
}

/** The first fifty pounds of value are covered free. */
function insurancePremium(valuePence) {
  return Math.ceil(Math.max(valuePence - 5000, 0) * 0.015);
}

export function quote(parcel, { from, to, service }, dieselPence) {
  if (!isAccepted(parcel)) throw new RangeError("This parcel is too heavy or too large");
  const zone = zoneBetween(from, to);
  const carriage = (BASE_PENCE[zone] + PENCE_PER_KG * billableKg(parcel)) * (service === "express" ? 1.6 : 1);
  const pence = Math.round(carriage) + fuelSurcharge(carriage, dieselPence) + insurancePremium(parcel.valuePence ?? 0);
  return { zone, pence, days: transitDays(zone, service) };
}
