// The built command on the real GGUF back end. The model's words are noise; its tokenizer and cache are real.
import { join } from "node:path";
import { expect, test } from "vitest";
import { tinyGguf } from "../support/tiny-gguf.ts";
import { createWorld } from "../support/world.ts";

test("a local session goes through several compactions, with a new process for each turn", async () => {
  const t = await createWorld();
  const model = join(t.outside, "tiny.gguf");
  t.files({ [model]: tinyGguf({ ctx: 8192 }), "notes.txt": "a line of the garden's notes\n".repeat(40) });
  const local = { backend: "gguf", model, base_url: undefined, api_key: undefined, threads: 1, gpu_layers: 0 };
  t.configure({ ...local, context_tokens: 8192, max_output_tokens: 16 });

  let compactions = 0;
  for (let turn = 0; turn < 8; turn += 1) {
    const { events, result } = await t.run(`Sum up @notes.txt, part ${turn}.`, "--continue");
    expect(["answered", "stuck"], result.text).toContain(result.outcome);
    for (const { input_tokens } of events.filter(({ type }) => type === "usage"))
      expect(input_tokens).toBeLessThan(8192 - 16);
    if (turn > 0) expect(result.usage.cached_tokens).toBeGreaterThan(1000);
    compactions += events.filter(({ type }) => type === "compacted").length;
  }
  expect(compactions).toBeGreaterThanOrEqual(2);
});
