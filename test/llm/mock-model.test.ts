import { expect, test } from "vitest";
import { createModel } from "../../src/llm/create-model.ts";
import { requestWith } from "../support/model.ts";
import { memoryBlobs, testSettings } from "../support/settings.ts";

test("the mock back end echoes the prompt", async () => {
  const profile = {
    name: "try",
    backend: "mock",
    model: "mock",
    scout: true,
    vision: false,
    toolImages: false,
  } as const;
  const options = { signal: new AbortController().signal, report() {}, blobs: memoryBlobs() };
  const reply = await createModel(profile, testSettings()).generate(requestWith(), options);
  expect(reply).toMatchObject({ text: "You said: Carry on.", calls: [] });
});
