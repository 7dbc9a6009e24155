// Fuzzers are quick and seeded, unless FUZZ_SEED names another seed or FUZZ_TIMES multiplies the runs.
export function fuzzing(runs: number): { seed: number; numRuns: number } {
  return { seed: Number(process.env.FUZZ_SEED ?? 1), numRuns: runs * Number(process.env.FUZZ_TIMES ?? 1) };
}
