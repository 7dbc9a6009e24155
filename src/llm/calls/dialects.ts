/** The forms in which families of models write a call as text: an opener, a parser and the markers that may follow. */

import { isObject, objectOf, textOf } from "../../domain/loose-json.ts";
import type { ToolCall } from "../../domain/model.ts";
import { type Arguments, argumentsOf, unreadable } from "./arguments.ts";
import type { Cursor } from "./cursor.ts";
import { readFields, readLiteral } from "./literal.ts";

export type WrittenCall = Omit<ToolCall, "id">;

/** Reads what follows an opener. Empty when that is no call. */
type Parser = (cursor: Cursor) => WrittenCall[];

export interface Dialect {
  /** It has no capturing group. */
  opener: RegExp;
  parse: Parser;
  closers: string[];
}

const NAME = /[A-Za-z_][\w.-]{0,127}/y;
const NAME_FIELD = /["'](?:name|tool)["']\s*:\s*["']([\w.-]+)["']/;

/** Applies a parser after the tool's name. */
const named =
  (readArguments: (cursor: Cursor) => Arguments): Parser =>
  (cursor) => {
    const tool = cursor.take(NAME);
    return tool ? [{ tool, ...readArguments(cursor) }] : [];
  };

function objectArguments(cursor: Cursor): Arguments {
  const value = readLiteral(cursor);
  return isObject(value) ? { arguments: value } : unreadable(cursor);
}

/** A name, whatever the pattern matches, then an object. */
const nameThenObject = (between: RegExp): Parser =>
  named((cursor) => {
    cursor.take(between);
    return objectArguments(cursor);
  });

function callOfObject(value: unknown): WrittenCall | undefined {
  const outer = objectOf(value);
  const call = isObject(outer.function) ? outer.function : outer;
  const tool = textOf(call.name ?? call.tool ?? call.tool_name ?? call.function);
  const given = call.arguments ?? call.parameters ?? call.args ?? call.input;
  // A tool's definition, or any record with a name, is no call.
  const isCall = given === undefined ? Object.keys(call).length === 1 : !("description" in call);
  return tool && isCall ? { tool, ...argumentsOf(given) } : undefined;
}

/** `{"name": …, "arguments": {…}}`, or a list of them. */
export const jsonCalls: Parser = (cursor) => {
  const start = cursor.at;
  if (!cursor.sees("{") && !cursor.sees("[")) return [];
  const value = readLiteral(cursor);
  if (value === undefined) {
    const tool = NAME_FIELD.exec(cursor.text.slice(start, Math.min(cursor.at, start + 200)))?.[1];
    return tool ? [{ tool, ...unreadable(cursor) }] : [];
  }
  const calls = [objectOf(value).tool_calls ?? value].flat().map(callOfObject);
  return calls.every((call) => call !== undefined) ? calls : [];
};

interface TaggedForm {
  /** Its first group is the parameter's name. */
  key: RegExp;
  valueCloser: string;
  end: RegExp;
}

/** Values between tags are all text: the tool's schema converts them later. */
function taggedArguments(cursor: Cursor, form: TaggedForm): Arguments {
  const fields: [string, string][] = [];
  while (cursor.take(form.end) === undefined) {
    const key = cursor.take(form.key);
    const value = key && cursor.until(form.valueCloser);
    if (!key || value === undefined) return unreadable(cursor);
    // One line end on each side is the form's; any other white space is the value's.
    fields.push([key, value.replace(/^\r?\n/, "").replace(/\r?\n$/, "")]);
  }
  return { arguments: Object.fromEntries(fields) };
}

const QWEN_XML: TaggedForm = {
  key: /<parameter=["']?([\w.-]+)["']?>/y,
  valueCloser: "</parameter>",
  end: /<\/function>|<\/tool_call>/y,
};
const GLM: TaggedForm = {
  key: /<arg_key>([\w.-]+)<\/arg_key>\s*<arg_value>/y,
  valueCloser: "</arg_value>",
  end: /<\/tool_call>/y,
};

const functionTag = named((cursor) => {
  cursor.take(/["']?>/y);
  return cursor.sees("{") ? objectArguments(cursor) : taggedArguments(cursor, QWEN_XML);
});

function pythonArguments(cursor: Cursor): Arguments {
  const fields = cursor.skip("(") ? readFields(cursor, ")") : undefined;
  return fields ? { arguments: fields } : unreadable(cursor);
}

const glmCall = named((cursor) => {
  if (cursor.sees("(")) return pythonArguments(cursor);
  return cursor.sees("{") ? objectArguments(cursor) : taggedArguments(cursor, GLM);
});

/** `<invoke name="Read"><parameter name="file_path">a</parameter></invoke>`, with a prefix on each tag. */
function invokeTag(prefix: string): Parser {
  const form = {
    key: new RegExp(`<${prefix}parameter name="([\\w.-]+)"[^<>]{0,40}>`, "y"),
    valueCloser: `</${prefix}parameter>`,
    end: new RegExp(`</${prefix}invoke>`, "y"),
  };
  return named((cursor) => (cursor.skip('">') ? taggedArguments(cursor, form) : unreadable(cursor)));
}

const pythonCall = named(pythonArguments);

/** `[Read(file_path="a"), …]`, after its bracket. */
export const pythonCalls: Parser = (cursor) => {
  const calls: WrittenCall[] = [];
  do calls.push(...pythonCall(cursor));
  while (!calls.at(-1)?.fault && cursor.skip(","));
  cursor.skip("]");
  return calls;
};

const either =
  (first: Parser, second: Parser): Parser =>
  (cursor) => {
    const calls = first(cursor);
    return calls.length > 0 ? calls : second(cursor);
  };

const functionInside: Parser = (cursor) => (cursor.take(/<function=["']?/y) ? functionTag(cursor) : []);

const thunkLine =
  (tool: string, key: string): Parser =>
  (cursor) => {
    const value = cursor.take(/([^\n]{0,1024}?)\](?=[ \t]*(?:\r?\n|$)| ?\[[a-z_]+:)/y);
    return value === undefined ? [] : [{ tool, arguments: value.trim() ? { [key]: value.trim() } : {} }];
  };

export const DIALECTS: readonly Dialect[] = [
  // Hermes and Qwen; Qwen3-Coder and Nemotron; GLM
  {
    opener: /<tool_call>/,
    parse: either(jsonCalls, either(functionInside, glmCall)),
    closers: ["</function>", "</tool_call>"],
  },
  // Qwen3-Coder without its opener; Llama 3
  { opener: /<function=["']?/, parse: functionTag, closers: ["</function>", "</tool_call>"] },
  { opener: /<\|python_tag\|>/, parse: jsonCalls, closers: ["<|eom_id|>", "<|eot_id|>"] },
  // Qwen2.5-Coder's slips; Granite; Phi-4
  {
    opener: /<tools>|<function_call>|<\|tool_call\|>/,
    parse: jsonCalls,
    closers: ["</tools>", "</function_call>", "<|/tool_call|>"],
  },
  // Mistral, old and new
  {
    opener: /\[TOOL_CALLS\]/,
    parse: either(jsonCalls, nameThenObject(/(?:\[CALL_ID\]\w*)?\[ARGS\]/y)),
    closers: ["</s>"],
  },
  // LM Studio
  { opener: /\[TOOL_REQUEST\]/, parse: jsonCalls, closers: ["[END_TOOL_REQUEST]"] },
  // DeepSeek R1 to V3.1; V3.2 and V4; V4.1
  {
    opener: /(?:<｜tool▁calls▁begin｜>\s{0,8})?<｜tool▁call▁begin｜>(?:function<｜tool▁sep｜>)?/,
    parse: nameThenObject(/<｜tool▁sep｜>|```json/y),
    closers: ["```", "<｜tool▁call▁end｜>", "<｜tool▁calls▁end｜>"],
  },
  {
    opener: /(?:<｜DSML｜(?:function|tool)_calls>\s{0,8})?<｜DSML｜invoke name="/,
    parse: invokeTag("｜DSML｜"),
    closers: ["</｜DSML｜function_calls>", "</｜DSML｜tool_calls>"],
  },
  {
    opener: /(?:<｜DSML｜ calls>\s{0,8})?<｜DSML｜ invoke name="/,
    parse: invokeTag("｜DSML｜ "),
    closers: ["</｜DSML｜ calls>"],
  },
  // MiniMax, and models that imitate Claude
  {
    opener: /(?:<(?:minimax:tool_call|function_calls)>\s{0,8})?<invoke name="/,
    parse: invokeTag(""),
    closers: ["</minimax:tool_call>", "</function_calls>"],
  },
  // gpt-oss, whose recipient comes before or after the channel
  {
    opener: /(?:<\|start\|>assistant)?<\|channel\|>(?:commentary|analysis) to=|<\|start\|>assistant to=/,
    parse: nameThenObject(/[^{\n]{0,80}<\|message\|>/y),
    closers: ["<|call|>"],
  },
  // Kimi K2
  {
    opener: /(?:<\|tool_calls_section_begin\|>\s{0,8})?<\|tool_call_begin\|>/,
    parse: nameThenObject(/(?::\d+)?\s*<\|tool_call_argument_begin\|>/y),
    closers: ["<|tool_call_end|>", "<|tool_calls_section_end|>"],
  },
  // Gemma 4 and FunctionGemma; Gemma 3
  {
    opener: /(?:<\|tool_call>|<start_function_call>)call:/,
    parse: named(objectArguments),
    closers: ["<tool_call|>", "<end_function_call>", "<|tool_response>"],
  },
  { opener: /```tool_code\s{1,8}\[?(?:print\()?/, parse: pythonCalls, closers: [")", "```"] },
  // LFM2
  {
    opener: /<\|tool_call_start\|>\s{0,8}\[?/,
    parse: either(jsonCalls, pythonCalls),
    closers: ["]", "<|tool_call_end|>"],
  },
  // thunk
  { opener: /\[read_file:/, parse: thunkLine("read_file", "path"), closers: [] },
  { opener: /\[list_dir:/, parse: thunkLine("list_dir", "path"), closers: [] },
  { opener: /\[search_code:/, parse: thunkLine("search_code", "query"), closers: [] },
];

/** How templates open a tool's result, which a model has no business writing. */
export const RESULT_OPENER =
  /<tool_(?:response|result|output)>|<function_results?>|\[TOOL_RESULTS?\]|<｜tool▁outputs?▁begin｜>|<\|tool_response(?:_start\|)?>|<start_function_response>|<\|observation\|>|<\|start\|>functions\.|```tool_outputs?|=== tool_(?:result|error):|\[tool_(?:result|error):/;
