import { expect, test } from "vitest";
import { bootstrap, median, shareOf } from "../../src/eval/statistics.ts";

const mean = (values: readonly number[]) => values.reduce((a, b) => a + b, 0) / values.length;

test.each([
  [5, 10, 0.2366, 0.7634],
  [0, 20, 0, 0.1611],
  [30, 30, 0.8865, 1],
])("%i of %i has Wilson's interval", (count, of, low, high) => {
  expect(shareOf(count, of)).toMatchObject({ low: expect.closeTo(low, 3), high: expect.closeTo(high, 3) });
});

test("a bootstrap interval is the same each time, and as wide as theory says", () => {
  const values = Array.from({ length: 100 }, (_, at) => at);
  const estimate = bootstrap(values, mean);
  expect(bootstrap(values, mean)).toEqual(estimate);
  // The mean's standard error is 2.89.
  expect(estimate).toEqual({ value: 49.5, low: expect.closeTo(43.8, 0), high: expect.closeTo(55.2, 0) });
});

test("a cost for each right answer has no upper bound when they are rare, and no value when there are none", () => {
  const costOf = (rights: readonly number[]) => 1 / mean(rights);
  expect(bootstrap([1, 0, 0, 0], costOf)).toMatchObject({ value: 4, high: null });
  expect(bootstrap([0, 0], costOf)).toBeNull();
});

test("nothing has no share and no median", () => {
  expect([median([3, 1, 10]), median([4, 1, 2, 10])]).toEqual([3, 3]);
  expect([shareOf(0, 0), bootstrap([], median)]).toEqual([null, null]);
});
