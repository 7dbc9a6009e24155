import { readdirSync, readFileSync } from "node:fs";
import { availableParallelism } from "node:os";
import { defineConfig } from "vitest/config";

const files = readdirSync("test", { recursive: true, encoding: "utf8" })
  .filter((name) => name.endsWith(".test.ts"))
  .map((name) => `test/${name}`);
const mocking = files.filter((file) => readFileSync(file, "utf8").includes("vi.mock("));

// These only end a hang: a busy machine must not fail a test.
const limits = { testTimeout: 240_000, hookTimeout: 60_000 };

export default defineConfig({
  test: {
    // Many tests wait for a process or the disk, so one more than the cores keeps them busy.
    maxWorkers: availableParallelism() + 1,
    projects: [
      // Loading and warming the same modules afresh for each file would cost more than most files' tests.
      { test: { ...limits, name: "shared", isolate: false, include: ["test/**/*.test.ts"], exclude: mocking } },
      // A mock would miss the modules that an earlier file had loaded, and stay for later ones.
      { test: { ...limits, name: "isolated", include: mocking } },
    ],
  },
});
