import fc from "fast-check";
import { expect, test } from "vitest";
import { MOST_MENTIONS, mentionsIn } from "../../src/rules/mentions.ts";
import { fuzzing } from "../support/fuzz.ts";

/** Each mention as `path:from-to`, with a question mark when it counts only if the file exists. */
const cited = (answer: string) =>
  mentionsIn(answer).map(
    ({ written, line, lastLine, certain }) =>
      `${written}${line === undefined ? "" : `:${line}`}${lastLine ? `-${lastLine}` : ""}${certain ? "" : "?"}`,
  );

test.each([
  ["It is at src/a.ts:12.", "src/a.ts:12"],
  ["See ./src/a.ts:12-20, then stop", "./src/a.ts:12-20"],
  ["(/home/me/src/a.ts:12:5)", "/home/me/src/a.ts:12"],
  ["file:///home/me/a.ts:12", "/home/me/a.ts:12"],
  ["src/a.ts#L12-L20", "src/a.ts:12-20"],
  ["src/a.ts:12–20", "src/a.ts:12-20"],
  ["src/a.ts(12,5)", "src/a.ts:12"],
  ["`src/a.ts`:12", "src/a.ts:12"],
  ["**src/a.ts:12**", "src/a.ts:12"],
  ["**./a.ts:12**", "./a.ts:12"],
  ["_src/a.ts_", "src/a.ts"],
  ["[the rate](src/a.ts#L12)", "src/a.ts:12"],
  ["[`a.ts:12`](src/a.ts)", "src/a.ts:12"],
  ["[notes](docs/my%20notes.md#usage)", "docs/my notes.md"],
  ["on line 12 of a.ts", "a.ts:12"],
  ["Lines 3-5 in `src/a.ts` do it", "src/a.ts:3-5"],
  ["a.ts, lines 3 to 5", "a.ts:3-5"],
  ["It is defined in `src/a.ts: 3`.", "src/a.ts:3"],
  ["The rate (a.ts: 3-5) is fixed", "a.ts:3-5"],
  ["a.js: 3", "a.js:3"],
  ["The key is set at .env:1", ".env:1"],
  ["config/.env.local, line 2", "config/.env.local:2"],
  ["a.ts L3", "a.ts:3"],
  ["a.ts (line 3)", "a.ts:3"],
  ["`a.ts` at line 3 in the loop", "a.ts:3"],
  ["**File:** `a.ts`\n**Line:** 3", "a.ts:3"],
  ["Certainly it is in ledger.js, near the top.", "ledger.js"],
  ["pkg/__init__.py", "pkg/__init__.py"],
  ["src/café/menü.py:4", "src/café/menü.py:4"],
  ["定义在src/a.ts:12中", "src/a.ts:12"],
  ["`docs/my notes.md:3`", "docs/my notes.md:3"],
  ["app/(shop)/[id]/page.tsx:7", "app/(shop)/[id]/page.tsx:7"],
  ["config/app.json", "config/app.json"],
  ["lib/express.js", "lib/express.js"],
  ["```js\n// src/a.ts:3\nimport b from './b.js';\n```", "src/a.ts:3"],
])("a citation is recognised as models write it: %s", (answer, place) => {
  expect(cited(answer)).toEqual([place]);
});

test("each line of a list is cited, and lines go with their own file", () => {
  expect(cited("a.ts, lines 3, 7 and 9-11")).toEqual(["a.ts:3", "a.ts:7", "a.ts:9-11"]);
  expect(cited("Unlike a.ts, line 4 of b.ts throws")).toEqual(["a.ts", "b.ts:4"]);
  expect(cited("在a.ts第3行和b.ts里")).toEqual(["a.ts", "b.ts"]);
  expect(cited("a.ts:3, 20 times")).toEqual(["a.ts:3"]);
});

test.each(["res.json", "and/or", "Makefile", "src/util", "Alpine.js", "../tax.js", ".gitignore", "/api/users.json"])(
  "what may be something else counts only if the file exists: %s",
  (name) => expect(cited(`It uses ${name} here.`)).toEqual([`${name}?`]),
);

test.each([
  "There is a fault in a.js: 3 callers pass null.",
  "The rate in a.js: 0.2.",
  "The port in `a.js`: 3000.",
  "Matches:\n- a.js: 3\n- b.js: 5",
  "a.js: 3\nb.js: 5",
  "a.js: 3, b.js: 5.",
  "It reads .env into process.env",
])("a count or a value after a file's name is no line: %j", (answer) => {
  expect(mentionsIn(answer).filter(({ line }) => line !== undefined)).toEqual([]);
});

test("a quoted name with spaces is not taken for an invented file named by its last word", () => {
  expect(cited('See "my notes.md", line 2')).toEqual(["my notes.md:2?", "notes.md:2?"]);
});

test.each([
  "It runs on Node.js and Vue.js, e.g. at localhost:3000 or 127.0.0.1:80, i.e. since v1.2.3.",
  "See https://example.com/a/b.js:12, [a.js](https://example.com/a.js) or github.com/a/b.js",
  "Write to ann@example.py at 12:30 on 1/2/2024",
  "It calls res.json() and `path.go(1)`.",
  'It has `require("./tax.js")` and `import a from "src/a.ts"`.',
  '```js\nimport { a } from "./a.js";\nopen("b.txt");\n```',
  "```\nopen('never closed.py')",
  "All *.ts and .js files",
])("names, ports, URLs, calls and quoted code are not citations: %s", (answer) => {
  expect(cited(answer)).toEqual([]);
});

test("a pattern is never an invention", () => {
  expect(mentionsIn("src/**/*.test.ts, <name>/index.ts, {a,b}.spec.js").filter(({ certain }) => certain)).toEqual([]);
});

test("any text gives quotes that are in it, and ranges that run forward", () => {
  const piece = fc.constantFrom(..."`*_[]()<>\"':#-,./% \né中", "```", "a.ts", "src/", "L", "12", "3", "line ", " of ");
  fc.assert(
    fc.property(fc.string({ unit: piece, maxLength: 40, size: "max" }), (answer) => {
      for (const { quote, written, line, lastLine } of mentionsIn(answer)) {
        expect(answer).toContain(quote);
        expect(written).not.toBe("");
        if (lastLine !== undefined) expect(lastLine).toBeGreaterThan(line);
      }
    }),
    fuzzing(3000),
  );
});

test("a citation in any form is read back, whatever prose and other citations stand around it", () => {
  const path = fc
    .tuple(
      fc.constantFrom("", "src/", "./lib/é_1/", "/home/me/my-app/"),
      fc.stringMatching(/^[a-z][a-z\d_-]{0,6}[a-z]$/),
      fc.constantFrom(".ts", ".py", ".test.js", ".json"),
    )
    .map((parts) => parts.join(""));
  const form = fc.constantFrom(
    ...[
      "P:N",
      "`P:N`",
      "**P:N**",
      "(P:N:7)",
      "P#LN",
      "[here](P#LN)",
      "[`P:N`](P)",
      "`P`, line N",
      "line N of `P`",
      '"P" (line N)',
    ],
  );
  const prose = fc.constantFrom(
    ...[
      ". See ",
      "; also ",
      ".\n\n- ",
      ".\r\n1. ",
      " | ",
      "，见",
      "和",
      ". It runs on Node.js at http://localhost:3000/a.js:1 so ",
    ],
    ...["\n```js\nopen('b.js');\n```\n", "\r\n~~~\r\nc.js\r\n~~~\r\n", ". It's `f('x.js')`, isn't it? ", " 😀 "],
  );
  const places = fc.array(fc.record({ path, line: fc.integer({ min: 1, max: 99_999 }), form, prose }), {
    maxLength: 5,
  });
  fc.assert(
    fc.property(places, (all) => {
      const answer = all.map(
        ({ path, line, form, prose }) => prose + form.replace("N", `${line}`).replaceAll("P", path),
      );
      expect(cited(answer.join(""))).toEqual(all.map(({ path, line }) => `${path}:${line}`));
    }),
    fuzzing(500),
  );
});

test("the search ends at the most citations that are checked", () => {
  expect(mentionsIn("[a](b.ts) a.ts:1 ".repeat(MOST_MENTIONS))).toHaveLength(MOST_MENTIONS);
});

test.each(["a", "a.", "/", "[", "[a](", "`", '"a ', "```\n", "\r~~~", " ", "\n", "a@", "line 1, ", "_", "中"])(
  "a long run of %j is got through",
  (unit) => expect(cited(`${unit.repeat(100_000)}.\`\n\nsrc/a.ts:1`).at(-1)).toBe("src/a.ts:1"),
);

test("a word as long as a reply may be is got through, and its end is no path", () => {
  expect(cited(`${"x".repeat(15_000_000)}/b.ts:2 src/a.ts:1`)).toEqual(["src/a.ts:1"]);
  expect(cited(`~~~\n${"中".repeat(5_000_000)}\n~~~\nsrc/a.ts:1`)).toEqual(["src/a.ts:1"]);
});

test.each([
  ["In `src/tax.js`, the function starts on line 3.", ["src/tax.js", 3]],
  ["`src/tax.js` defines `taxFor` at line 3", ["src/tax.js", 3]],
  ["src/tax\\_rate.js:3", ["src/tax_rate.js", 3]],
  ["src/cart.js calls the function defined on line 3", ["src/cart.js", undefined]],
  ["src/cart.js is short. The rate is on line 3", ["src/cart.js", undefined]],
])("a line is read from the words around a path only when it is that file's: %s", (answer, place) => {
  expect(mentionsIn(answer).map(({ written, line }) => [written, line])).toEqual([place]);
});
