import { expect, test } from "vitest";
import { questionAgain } from "../../src/context/wording.ts";
import { mentionsIn } from "../../src/rules/mentions.ts";

test.each(["src/a.js", "my src/a.js", "c#/a&b.cs", "app/[id]/page.tsx", "税金.js"])(
  "a model that repeats the best match in %s cites that file",
  (path) => {
    expect(mentionsIn(questionAgain("Where?", [{ path, line: 3 }]))).toMatchObject([{ written: path, line: 3 }]);
  },
);
