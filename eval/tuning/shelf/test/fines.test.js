import assert from "node:assert/strict";
import { test } from "node:test";
import { fineFor, replacementCharge } from "../src/circulation/fines.js";

test("there is no fine within the grace days", () => {
  assert.equal(fineFor({ due: "2024-03-01" }, "2024-03-03"), 0);
});

test("a fine stops at the cap", () => {
  assert.equal(fineFor({ due: "2024-03-01" }, "2025-03-01"), 1200);
});

test("a lost copy is charged with handling", () => {
  assert.equal(replacementCharge({ priceCents: 1000 }, 5), 850);
});
