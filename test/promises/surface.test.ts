// A program written against one release keeps working in every later one: the recorded surface may only grow.
import { readFileSync } from "node:fs";
import type { Command } from "commander";
import { expect, test } from "vitest";
import * as z from "zod";
import { OUTCOME_EXITS } from "../../src/cli/exit-codes.ts";
import { createProgram } from "../../src/cli/program.ts";
import { PROFILE_VARIABLES, VARIABLES } from "../../src/config/environment.ts";
import { Config } from "../../src/config/schema.ts";
import { commands } from "../../src/protocol/commands.ts";
import { ERROR_CODES } from "../../src/protocol/errors.ts";
import { Event } from "../../src/protocol/events.ts";
import { COMMANDS } from "../../src/tui/state/commands.ts";
import { KEYS } from "../../src/tui/state/keys.ts";
import { createCore, say } from "../support/core.ts";

const RECORD = new URL("../fixtures/surface.txt", import.meta.url);

function commandLines(command: Command, name = command.name()): string[] {
  const flags = command.options.map(({ long }) => `${name} ${long}`);
  return [name, ...flags, ...command.commands.flatMap((each) => commandLines(each, `${name} ${each.name()}`))];
}

/** A line for each field of a JSON Schema. Where others send the value, a field that they must give is marked. */
function fields(schema, path: string, sent: boolean): string[] {
  const alternatives = schema.anyOf ?? schema.oneOf;
  if (alternatives) return alternatives.flatMap((each) => fields(each, path, sent));
  const values = schema.enum ?? (schema.const === undefined ? undefined : [schema.const]);
  if (values) return [`${path}: ${values.join(" | ")}`];
  if (schema.items) return fields(schema.items, `${path}[]`, sent);
  if (schema.additionalProperties?.type) return fields(schema.additionalProperties, `${path}.*`, sent);
  if (!schema.properties) return [`${path}: ${schema.type ?? "any"}`];
  return Object.entries(schema.properties).flatMap(([name, each]) =>
    fields(each, `${path}.${name}${sent && schema.required?.includes(name) ? "!" : ""}`, sent),
  );
}

const input = (schema, path) => fields(z.toJSONSchema(schema, { io: "input", unrepresentable: "any" }), path, true);
const output = (schema, path) => fields(z.toJSONSchema(schema), path, false);

async function offeredTools() {
  const core = await createCore({ vision: true }, { tools: { exa_api_key: "not-a-real-key" } });
  core.world.files({ ".agents/skills/prune/SKILL.md": "---\nname: prune\ndescription: Pruning\n---\nCut.\n" });
  core.play([say("Hello.")]);
  await (await core.open()).turn("hi");
  return core.requests[0].tools;
}

// After an addition, run vitest with --update. A line that goes or changes is a broken promise.
test("the commands, exit codes, config, tools, protocol and keys are as recorded", async () => {
  const tools = await offeredTools();
  const lines = [
    ...commandLines(createProgram(() => {})),
    ...Object.entries(OUTCOME_EXITS).map(([outcome, code]) => `exit ${outcome}: ${code}`),
    ...input(Config, "config"),
    ...Object.keys({ ...VARIABLES, ...PROFILE_VARIABLES }).map((name) => `variable ${name}`),
    ...tools.map(({ name, parameters }) => `tool ${name}(${Object.keys(parameters.properties ?? {}).join(", ")})`),
    ...Object.entries(commands).flatMap(([method, { params, result }]) => [
      `method ${method}`,
      ...input(params, `method ${method} params`),
      ...output(result, `method ${method} result`).filter((line) => !/history\[\]\.event|\.status\./.test(line)),
    ]),
    ...Event.options.flatMap((event) => output(event.omit({ type: true }), `event ${event.shape.type.value}`)),
    ...ERROR_CODES.map((code) => `error ${code}`),
    ...COMMANDS.map(({ name }) => `slash /${name}`),
    ...KEYS.flatMap(({ action, keys }) => keys.map((key) => `key ${key}: ${action}`)),
  ];
  await expect(`${[...new Set(lines)].sort().join("\n")}\n`).toMatchFileSnapshot(RECORD.pathname);
});

test("the manual's table has every tool and parameter", async () => {
  const rows = readFileSync("docs/tools.md", "utf8")
    .split("\n")
    .filter((line) => line.startsWith("| `"));
  for (const { name, parameters } of await offeredTools()) {
    const row = rows.find((line) => line.split("|")[1].includes(`\`${name}\``));
    expect(row, name).toBeDefined();
    for (const parameter of Object.keys(parameters.properties ?? {})) expect(row, name).toContain(`\`${parameter}`);
  }
});
