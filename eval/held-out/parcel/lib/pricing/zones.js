const ISLAND_PREFIXES = ["HS", "IM", "ZE"];
const REMOTE_PREFIXES = ["IV", "KW", "PH"];

function areaOf(postcode) {
  return /^[A-Z]+/.exec(postcode)?.[0] ?? "";
}

export function zoneBetween(from, to) {
  const area = areaOf(to);
  if (ISLAND_PREFIXES.includes(area)) return "island";
  if (REMOTE_PREFIXES.includes(area)) return "remote";
  return area === areaOf(from) ? "local" : "national";
}

export function transitDays(zone, service) {
  const usual = { local: 1, national: 2, remote: 3, island: 5 }[zone];
  return service === "express" ? Math.max(usual - 1, 1) : usual;
}
