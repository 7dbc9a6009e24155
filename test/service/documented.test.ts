// Holds docs/protocol.md to the schemas.
import { execFile } from "node:child_process";
import { readFileSync } from "node:fs";
import { promisify } from "node:util";
import { expect, test } from "vitest";
import type * as z from "zod";
import { ERROR_CODES } from "../../src/protocol/errors.ts";
import { Event } from "../../src/protocol/events.ts";
import { methods } from "../../src/service/wire.ts";
import { say } from "../support/provider.ts";
import { service, serviceWorld } from "./clients.ts";

const page = readFileSync("docs/protocol.md", "utf8");
const listed = (names: readonly string[]) => names.map((name) => `\`${name}\``).join(", ");

function rowsUnder(heading: string, columns: number) {
  const rows = page
    .split(`## ${heading}\n`)[1]
    .split("\n## ")[0]
    .match(/^\| `.*/gm);
  return rows
    .map((row) =>
      row
        .split("|")
        .slice(1, 1 + columns)
        .map((cell) => cell.trim()),
    )
    .sort();
}

function fieldsOf({ shape }: z.ZodObject) {
  return listed(Object.entries(shape).map(([name, field]) => (field.def.type === "optional" ? `${name}?` : name)));
}

test("it lists every method with its params and result", () => {
  const rows = Object.entries(methods).map(([name, { params, result }]) => [
    listed([name]),
    fieldsOf(params),
    fieldsOf(result),
  ]);
  expect(rowsUnder("Methods", 3)).toEqual(rows.sort());
});

test("it lists every event with its fields, and every error code", () => {
  const rows = Event.options.map((event: z.ZodObject) => [
    listed([event.shape.type.value]),
    fieldsOf(event.omit({ type: true })),
  ]);
  expect(rowsUnder("Events", 2)).toEqual(rows.sort());
  expect(page).toContain(listed(ERROR_CODES));
});

test("its client runs a turn", async () => {
  const t = await serviceWorld();
  t.play([say("Hello, client.")]);
  t.files({ "client.mjs": /```js\n(.*?)```/s.exec(page)[1] });
  await service(t);
  const ran = await promisify(execFile)(process.execPath, ["client.mjs", "Say hello."], {
    cwd: t.workspace,
    env: t.env,
  });
  expect(ran.stdout).toBe("Hello, client.\n");
});
