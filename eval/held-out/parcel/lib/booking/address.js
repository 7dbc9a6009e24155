const POSTCODE = /^[A-Z]{1,2}\d[A-Z\d]? \d[A-Z]{2}$/;

/** One space, before the last three characters. */
export function tidyPostcode(written) {
  const packed = written.replace(/\s+/g, "");
  return `${packed.slice(0, -3)} ${packed.slice(-3)}`;
}

export function addressFaults({ name, street, postcode }) {
  const faults = [];
  if (!name?.trim()) faults.push("The name is missing");
  if (!street?.trim()) faults.push("The street is missing");
  if (/\bP\.?O\.? Box\b/i.test(street ?? "")) faults.push("We cannot deliver to a PO box");
  if (!POSTCODE.test(tidyPostcode(postcode ?? ""))) faults.push("The postcode is not valid");
  return faults;
}

/** The public tracking page shows only the end of a phone number. */
export function maskPhone(phone) {
  return phone.slice(-3).padStart(phone.length, "*");
}
