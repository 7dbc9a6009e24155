import { availableParallelism } from "node:os";
import { defineConfig } from "vitest/config";

export default defineConfig({
  test: {
    include: ["test/**/*.test.ts"],
    // Loading and warming the same modules afresh for each file would cost more than most files' tests.
    isolate: false,
    // Many tests wait for a process or the disk, so one more than the cores keeps them busy.
    maxWorkers: availableParallelism() + 1,
    // These only end a hang: a busy machine must not fail a test.
    testTimeout: 240_000,
    hookTimeout: 60_000,
  },
});
