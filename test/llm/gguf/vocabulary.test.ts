import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { getLlama } from "node-llama-cpp";
import { expect, onTestFinished, test } from "vitest";
import { vocabularyOf } from "../../../src/llm/gguf/vocabulary.ts";
import { scratch } from "../../support/settings.ts";
import { tinyGguf } from "../../support/tiny-gguf.ts";
import { spell } from "./families.ts";

const llama = await getLlama({ build: "never", gpu: false, maxThreads: 1, logger() {} });

test.each([
  ["GPT-2", false],
  ["SentencePiece", true],
])("text survives a %s vocabulary byte for byte", async (_, sentencePiece) => {
  const modelPath = join(scratch(), "tiny.gguf");
  writeFileSync(modelPath, tinyGguf({ sentencePiece }));
  const model = await llama.loadModel({ modelPath });
  onTestFinished(() => model.dispose());
  const vocabulary = vocabularyOf(model);
  for (const text of ["a != b ? c : it 's .", "  indented\r\n\t", "\n", "日本語 😀 \u00ad\u007f", "x<tool_call>"]) {
    expect(spell(vocabulary, vocabulary.encode(text, true))).toBe(text);
  }
  expect(vocabulary.specials).toEqual(expect.arrayContaining(["<|im_end|>", "<tool_call>"]));
});
