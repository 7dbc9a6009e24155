const CONDITIONS = ["new", "good", "worn", "damaged"];

export function addCopy(db, isbn, { format = "book", priceCents, branch }) {
  const book = db.books.find((each) => each.isbn === isbn);
  if (!book) throw new Error(`No book has the ISBN ${isbn}`);
  book.copies ??= [];
  const barcode = `${isbn.slice(-6)}-${book.copies.length + 1}`;
  book.copies.push({ isbn, barcode, format, priceCents, branch, condition: "new", timesLent: 0 });
  return barcode;
}

export function findCopy(db, barcode) {
  return db.books.flatMap((book) => book.copies ?? []).find((copy) => copy.barcode === barcode);
}

export function isAvailable(db, copy) {
  return !copy.withdrawn && !copy.inTransitTo && !db.loans.some((loan) => loan.copy === copy.barcode);
}

/** A copy's condition only ever gets worse. */
export function noteWear(copy, condition) {
  if (CONDITIONS.indexOf(condition) > CONDITIONS.indexOf(copy.condition)) copy.condition = condition;
  if (copy.condition === "damaged") copy.withdrawn = true;
}

/** The label on the spine: the class, then three letters of the surname. */
export function shelfMark(book) {
  const surname = book.author.split(" ").at(-1);
  return `${book.dewey ?? "FIC"} ${surname.slice(0, 3).toUpperCase()}`;
}
