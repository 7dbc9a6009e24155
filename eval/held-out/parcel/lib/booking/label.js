import { billableKg } from "../pricing/weight.js";

const COLUMNS = 32;

function fit(text) {
  return text.length > COLUMNS ? `${text.slice(0, COLUMNS - 1)}~` : text;
}

/** ZPL, for the thermal printers in the depots. */
export function renderLabel({ number, address, parcel, service }) {
  const rows = [address.name, address.street, address.postcode, `${billableKg(parcel)} kg ${service}`];
  const fields = rows.map((row, at) => `^FO40,${40 + at * 50}^FD${fit(row)}^FS`);
  return ["^XA", ...fields, `^FO40,280^BCN,120^FD${number}^FS`, "^XZ"].join("\n");
}
