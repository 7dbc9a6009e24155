const VOLUMETRIC_DIVISOR = 5000;

const HEAVIEST_KG = 30;

/** A light but bulky box is charged for the room that it takes, in steps of half a kilo. */
export function billableKg({ kg, length, width, height }) {
  const byVolume = (length * width * height) / VOLUMETRIC_DIVISOR;
  return Math.ceil(Math.max(kg, byVolume) * 2) / 2;
}

/** The longest side, plus the distance around the other two. */
export function girthOf({ length, width, height }) {
  const [longest, a, b] = [length, width, height].sort((x, y) => y - x);
  return longest + 2 * (a + b);
}

export function isAccepted(parcel) {
  return parcel.kg <= HEAVIEST_KG && girthOf(parcel) <= 300;
}
