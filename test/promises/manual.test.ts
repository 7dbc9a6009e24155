import { expect, test } from "vitest";
import { createWorld } from "../support/world.ts";

const HEADING = "# The statecharts\n\n`turnstile chart` draws these from the machines that run.\n\n";

// After changing a chart, run vitest with --update.
test("the manual draws the charts that really run", async () => {
  const { stdout } = await (await createWorld()).cli(["chart"]);
  await expect(HEADING + stdout).toMatchFileSnapshot("../../docs/charts.md");
});
