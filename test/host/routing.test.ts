import { expect, test } from "vitest";
import { routeIn } from "../../src/host/routing.ts";
import { testSettings, writeFiles } from "../support/settings.ts";

const SHOP = {
  "src/cart.js":
    "// No recursion here.\nexport function checkout(cart) {\n  return cart.taxRate;\n}\nfunction next() {}\n",
  "src/billing/index.js": "export {};\n",
  "private/notes.js": "export const hiddenThing = 1;\n",
};

test.each([
  ["What is taxRate?", "lookup"],
  ["How does checkout work?", "lookup"],
  ["what does `checkout()` return", "lookup"],
  ["Explain billing", "lookup"],
  ["Where is useState defined?", "lookup"],
  ["What is useState?", "task"],
  ["How does recursion work?", "task"],
  ["What is next?", "task"],
  ["What is hiddenThing?", "task"],
])("a question about one name is a lookup when the workspace has it: %s", async (prompt, route) => {
  const settings = testSettings({ deny: ["Read(private/)"] });
  writeFiles(settings.workspace, SHOP);
  expect(await routeIn(prompt, settings)).toBe(route);
});
