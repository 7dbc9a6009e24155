import { expect, test } from "vitest";
import { subjectOf } from "../../src/protocol/subject.ts";

test.each([
  [{ content: "the bulk", file_path: "a.txt" }, "a.txt"],
  [{ path: "src", pattern: "tax" }, "tax in src"],
  [{ limit: 3, table: "orders" }, "orders"],
  [{ path: "src" }, "src"],
  [{ plan: [] }, ""],
])("a call is named by what it is about, in whatever order its arguments come: %j", (args, subject) => {
  expect(subjectOf(args)).toBe(subject);
});
