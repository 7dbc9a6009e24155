const STOP_WORDS = new Set(["a", "an", "and", "of", "the"]);

function wordsOf(text) {
  const plain = text.normalize("NFD").replace(/\p{M}/gu, "").toLowerCase();
  return plain.split(/\W+/).filter((word) => word && !STOP_WORDS.has(word));
}

/** A match in the title is worth twice one in the author's name. */
function relevance(book, words) {
  const title = wordsOf(book.title);
  const author = wordsOf(book.author);
  return words.reduce((score, word) => score + 2 * title.includes(word) + author.includes(word), 0);
}

export function searchBooks(books, query) {
  const words = wordsOf(query);
  return books
    .map((book) => ({ book, score: relevance(book, words) }))
    .filter(({ score }) => score > 0)
    .sort((a, b) => b.score - a.score)
    .map(({ book }) => book);
}

/** Pages count from 1. */
export function pageOf(results, page, size) {
  return results.slice(page * size, page * size + size);
}
