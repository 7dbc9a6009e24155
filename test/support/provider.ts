// The scripted server for tests. It is written in JavaScript so that benchmarks can import it with plain Node.
import { onTestFinished } from "vitest";
import { startProvider } from "./provider.mjs";

export * from "./provider.mjs";

/** A scripted server that goes away with the test. */
export async function testProvider() {
  const provider = await startProvider();
  onTestFinished(() => provider.close());
  return provider;
}
