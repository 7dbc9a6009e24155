import { hasValidChecksum, normalise, upgrade } from "./isbn.js";

/** Splits one CSV row, keeping commas that are inside quotes. */
function splitRow(row) {
  const cells = row.match(/("[^"]*"|[^,]+)/g) ?? [];
  return cells.map((cell) => cell.replace(/^"|"$/g, "").trim());
}

export function importSupplierList(text) {
  const books = [];
  const rejected = [];
  for (const row of text.split("\n").slice(1).filter(Boolean)) {
    const [written, title, author] = splitRow(row);
    const isbn = normalise(written).length === 10 ? upgrade(written) : normalise(written);
    if (isbn && hasValidChecksum(isbn)) books.push({ isbn, title, author });
    else rejected.push(row);
  }
  return { books, rejected };
}
