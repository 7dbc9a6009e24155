// Holds docs/cli.md to the program.
import { readFileSync } from "node:fs";
import type { Command } from "commander";
import { expect, test } from "vitest";
import { OUTCOME_EXITS } from "../../src/cli/exit-codes.ts";
import { createProgram } from "../../src/cli/program.ts";

const manual = readFileSync("docs/cli.md", "utf8");
const found = (pattern: RegExp) => new Set([...manual.matchAll(pattern)].map(([, name]) => name));

function commandsUnder(command: Command, name = command.name()): [string, Command][] {
  return [[name, command], ...command.commands.flatMap((each) => commandsUnder(each, `${name} ${each.name()}`))];
}
const commands = commandsUnder(createProgram(() => {}));

test("the manual lists exactly the commands that there are", () => {
  expect(found(/^\| `(turnstile(?: [a-z]+)*)/gm)).toEqual(new Set(commands.map(([name]) => name)));
});

test("the manual lists exactly the flags that there are", () => {
  expect(found(/^\| `(--[a-z-]+)/gm)).toEqual(
    new Set(commands.flatMap(([, { options }]) => options.map(({ long }) => long))),
  );
});

test("the manual gives each outcome's exit code", () => {
  for (const [outcome, code] of Object.entries(OUTCOME_EXITS))
    expect(manual).toMatch(new RegExp(`^\\| \`${outcome}\` .* \\| ${code} \\|$`, "m"));
});
