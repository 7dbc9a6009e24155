const EARTH_KM = 6371;

const radians = (degrees) => (degrees * Math.PI) / 180;

/** The great-circle distance between two points. */
export function haversine(a, b) {
  const [lat, lon] = [radians(b.lat - a.lat), radians(b.lon - a.lon)];
  const h = Math.sin(lat / 2) ** 2 + Math.cos(radians(a.lat)) * Math.cos(radians(b.lat)) * Math.sin(lon / 2) ** 2;
  return 2 * EARTH_KM * Math.asin(Math.sqrt(h));
}

export function centreOf(points) {
  const mean = (key) => points.reduce((sum, point) => sum + point[key], 0) / points.length;
  return { lat: mean("lat"), lon: mean("lon") };
}
