import { readdirSync, symlinkSync } from "node:fs";
import { expect, test } from "vitest";
import { deleteTool } from "../../src/tools/delete.ts";
import { workspaceWith } from "../support/files.ts";

test("Delete shows what would be lost, and needs no read", async () => {
  const { plan, call, path } = workspaceWith({ f: "a\n" });
  expect(await plan(deleteTool, { file_path: "f" })).toMatchObject({
    preview: { text: "--- a/f\n+++ /dev/null\n@@ -1,1 +0,0 @@\n-a\n" },
    needsSight: undefined,
  });
  expect((await call(deleteTool, { file_path: "f" })).changes).toMatchObject([{ path: "f", after: null }]);
  expect(readdirSync(path("."))).toEqual([]);
});

test("Delete takes no folder and no link, however it is spelled", async () => {
  const { call, path, read } = workspaceWith({ "dir/keep": "x" });
  symlinkSync("dir/keep", path("link"));
  for (const file_path of ["dir", "link", "link/", "link/.", "link/x/..", "absent"]) {
    await expect(call(deleteTool, { file_path })).rejects.toThrow(/folder|link|does not exist/);
  }
  expect(read("dir/keep")).toBe("x");
});
