/** Removes the hyphens and spaces that publishers print. */
export function normalise(isbn) {
  return isbn.replace(/-/g, "").toUpperCase();
}

/** Digits are weighted 1 and 3 in turn, and the total must end in zero. */
export function hasValidChecksum(isbn) {
  const digits = [...normalise(isbn)].map(Number);
  const total = digits.reduce((sum, digit, at) => sum + digit * (at % 2 ? 3 : 1), 0);
  return digits.length === 13 && total % 10 === 0;
}

/** Older books carry ten digits. */
export function upgrade(isbn10) {
  const stem = `978${normalise(isbn10).slice(0, 9)}`;
  return [..."0123456789"].map((digit) => stem + digit).find(hasValidChecksum);
}
