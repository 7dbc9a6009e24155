/** Estimates with 95% intervals. The same trials always give the same figures. */

export interface Estimate {
  value: number;
  low: number;
  /** Null when the sample sets no upper bound. */
  high: number | null;
}

export interface Share extends Estimate {
  count: number;
  of: number;
}

const Z = 1.959964;
const TAIL = 0.025;
const RESAMPLES = 2000;
const SEED = 1;

/** Wilson's interval, which stays honest at 0 and at 100%. Null for a share of nothing. */
export function shareOf(count: number, of: number): Share | null {
  if (of === 0) return null;
  const centre = (count + Z ** 2 / 2) / (of + Z ** 2);
  const reach = (Z * Math.sqrt((count * (of - count)) / of + Z ** 2 / 4)) / (of + Z ** 2);
  return { count, of, value: count / of, low: Math.max(centre - reach, 0), high: Math.min(centre + reach, 1) };
}

/** The percentile bootstrap. Null when the statistic has no finite value, as a cost for each of no right answers. */
export function bootstrap<Item>(
  items: readonly Item[],
  statistic: (sample: readonly Item[]) => number,
): Estimate | null {
  const value = statistic(items);
  if (!Number.isFinite(value)) return null;
  const random = generator(SEED);
  const resampled = (): Item[] => items.map(() => items[Math.floor(random() * items.length)] as Item);
  const values = Float64Array.from({ length: RESAMPLES }, () => statistic(resampled())).sort();
  const [low = value, high = value] = [TAIL, 1 - TAIL].map((share) => values[Math.floor(share * RESAMPLES)]);
  return { value, low, high: Number.isFinite(high) ? high : null };
}

export function median(values: readonly number[]): number {
  const sorted = values.toSorted((a, b) => a - b);
  const middle = (sorted.length - 1) / 2;
  return ((sorted[Math.floor(middle)] ?? Number.NaN) + (sorted[Math.ceil(middle)] ?? Number.NaN)) / 2;
}

/** Park and Miller's generator. */
function generator(seed: number): () => number {
  const modulus = 2 ** 31 - 1;
  let state = seed;
  return () => {
    state = (state * 48_271) % modulus;
    return state / modulus;
  };
}
