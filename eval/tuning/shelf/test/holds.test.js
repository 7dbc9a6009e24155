import assert from "node:assert/strict";
import { test } from "node:test";
import { placeHold, queueFor, shelveForPickup } from "../src/circulation/holds.js";

test("the earliest hold is served first", () => {
  const db = { holds: [] };
  placeHold(db, { card: "b" }, "1", "2024-03-02");
  placeHold(db, { card: "a" }, "1", "2024-03-01");
  assert.equal(shelveForPickup(db, { isbn: "1" }, "2024-03-05").member, "a");
  assert.equal(queueFor(db, "1").length, 1);
});

test("a title cannot be held twice", () => {
  const db = { holds: [] };
  placeHold(db, { card: "a" }, "1", "2024-03-01");
  assert.throws(() => placeHold(db, { card: "a" }, "1", "2024-03-02"));
});
