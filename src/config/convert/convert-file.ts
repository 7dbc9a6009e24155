/** Tells whose config a file is, and converts it. */
import { basename, dirname } from "node:path";
import { type ParseError, parse, printParseErrorCode } from "jsonc-parser";
import type * as z from "zod";
import { objectOf } from "../../domain/loose-json.ts";
import { TurnstileError } from "../../protocol/errors.ts";
import type { Addition } from "../extend.ts";
import { checked, parseToml } from "../parse.ts";
import { Config } from "../schema.ts";
import { readSettingsFile } from "../settings-file.ts";
import type { Converted } from "./foreign.ts";
import { fromThunk, Thunk } from "./thunk.ts";
import { fromTinkerCommands, fromTinkerModels, TinkerCommands, TinkerModels } from "./tinker.ts";

export function convertFile(path: string): { origin: string; addition: Addition; leftOut: string[] } {
  const text = readSettingsFile(path);
  if (text === undefined) throw new TurnstileError("usage", `There is no file at ${path}. Check the path.`);
  const isJson = !basename(path).includes(".toml");
  const data = isJson ? parseJson(text, path) : parseToml(text, path);
  const read = <Value>(schema: z.ZodType<Value>): Value => checked(schema, data, (key) => `${path}: ${key}`);

  let draft: Converted | undefined;
  if (isJson && "profiles" in data) draft = fromTinkerModels(read(TinkerModels));
  else if (isJson && "slashCommands" in data) draft = fromTinkerCommands(read(TinkerCommands));
  else if (!isJson && ("llm" in data || "llama_cpp" in data)) draft = fromThunk(read(Thunk), dirname(path));
  if (!draft || Object.keys({ ...draft.config.profiles, ...draft.config.commands }).length === 0) {
    throw new TurnstileError(
      "usage",
      `${path} has nothing to convert. Give Tinker's models.json or .tinker.json, or thunk's config.toml.`,
    );
  }
  // Going through JSON drops the keys that have no value.
  const addition = checked(Config, JSON.parse(JSON.stringify(draft.config)), (key) => `${path}: the value for ${key}`);
  return { origin: draft.origin, addition, leftOut: draft.leftOut };
}

function parseJson(text: string, path: string): Record<string, unknown> {
  const faults: ParseError[] = [];
  const data: unknown = parse(text, faults, { allowTrailingComma: true, allowEmptyContent: true });
  if (!faults[0]) return objectOf(data);
  const line = text.slice(0, faults[0].offset).split("\n").length;
  const cause = printParseErrorCode(faults[0].error);
  throw new TurnstileError("config", `${path}:${line}: this is not valid JSON (${cause}). Mend that line.`);
}
