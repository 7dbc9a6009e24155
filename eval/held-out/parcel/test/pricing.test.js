import assert from "node:assert/strict";
import { test } from "node:test";
import { billableKg } from "../lib/pricing/weight.js";
import { zoneBetween } from "../lib/pricing/zones.js";

test("a bulky box is charged by its volume", () => {
  assert.equal(billableKg({ kg: 1, length: 50, width: 40, height: 30 }), 12);
});

test("a postcode in the same area is local", () => {
  assert.equal(zoneBetween("EH1 1AA", "EH8 9YL"), "local");
});
