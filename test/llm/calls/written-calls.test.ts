import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { LIMITS } from "../../../src/protocol/limits.ts";
import { fuzzing } from "../../support/fuzz.ts";
import { callsIn, TOOLS, understood } from "../../support/model.ts";

const ARGS = { file_path: "src/a.ts", limit: 5 };
const JSON_ARGS = JSON.stringify(ARGS);
const CALL = `{"name": "Read", "arguments": ${JSON_ARGS}}`;
const TAGGED = `<tool_call>\n${CALL}\n</tool_call>`;
const XML =
  "<function=Read>\n<parameter=file_path>\nsrc/a.ts\n</parameter>\n<parameter=limit>\n5\n</parameter>\n</function>";
const READ = ["Read", ARGS];

const MARKED = {
  Hermes: TAGGED,
  "Hermes without its closer": `<tool_call>${CALL}`,
  "Hermes with the arguments as a string": `<tool_call>${JSON.stringify({ name: "Read", arguments: JSON_ARGS })}</tool_call>`,
  "Qwen3-Coder": `<tool_call>\n${XML}\n</tool_call>`,
  "Qwen3-Coder without its opener": `${XML}\n</tool_call>`,
  "Qwen2.5-Coder's tools tag": `<tools>${CALL}</tools>`,
  "Llama 3's function tag": `<function=Read>${JSON_ARGS}</function>`,
  "Llama 3's python tag": `<|python_tag|>{"name": "Read", "parameters": ${JSON_ARGS}}<|eom_id|>`,
  Mistral: `[TOOL_CALLS]Read[ARGS]${JSON_ARGS}`,
  "older Mistral": `[TOOL_CALLS] [${CALL}]`,
  GLM: "<tool_call>Read\n<arg_key>file_path</arg_key>\n<arg_value>src/a.ts</arg_value><arg_key>limit</arg_key><arg_value>5</arg_value></tool_call>",
  "a Python call in Hermes' tags": '<tool_call>Read(file_path="src/a.ts", limit=5)</tool_call>',
  "LM Studio": `[TOOL_REQUEST]${CALL}[END_TOOL_REQUEST]`,
  "DeepSeek R1": `<｜tool▁calls▁begin｜><｜tool▁call▁begin｜>function<｜tool▁sep｜>Read\n\`\`\`json\n${JSON_ARGS}\n\`\`\`<｜tool▁call▁end｜><｜tool▁calls▁end｜>`,
  "DeepSeek V3.1": `<｜tool▁calls▁begin｜><｜tool▁call▁begin｜>Read<｜tool▁sep｜>${JSON_ARGS}<｜tool▁call▁end｜><｜tool▁calls▁end｜>`,
  "DeepSeek V3.2":
    '<｜DSML｜function_calls>\n<｜DSML｜invoke name="Read">\n<｜DSML｜parameter name="file_path" string="true">src/a.ts</｜DSML｜parameter>\n<｜DSML｜parameter name="limit" string="false">5</｜DSML｜parameter>\n</｜DSML｜invoke>\n</｜DSML｜function_calls>',
  "DeepSeek V4.1":
    '<｜DSML｜ calls>\n<｜DSML｜ invoke name="Read">\n<｜DSML｜ parameter name="file_path" string="true">src/a.ts</｜DSML｜ parameter>\n<｜DSML｜ parameter name="limit" string="false">5</｜DSML｜ parameter>\n</｜DSML｜ invoke>\n</｜DSML｜ calls>',
  MiniMax:
    '<minimax:tool_call>\n<invoke name="Read">\n<parameter name="file_path">src/a.ts</parameter>\n<parameter name="limit">5</parameter>\n</invoke>\n</minimax:tool_call>',
  "gpt-oss": `<|start|>assistant<|channel|>commentary to=functions.Read <|constrain|>json<|message|>${JSON_ARGS}<|call|>`,
  "gpt-oss with the recipient first": `<|start|>assistant to=functions.Read<|channel|>commentary json<|message|>${JSON_ARGS}`,
  Kimi: `<|tool_calls_section_begin|><|tool_call_begin|>functions.Read:0<|tool_call_argument_begin|>${JSON_ARGS}<|tool_call_end|><|tool_calls_section_end|>`,
  "Gemma 4": '<|tool_call>call:Read{file_path:<|"|>src/a.ts<|"|>,limit:5}<tool_call|>',
  FunctionGemma: "<start_function_call>call:Read{file_path:<escape>src/a.ts<escape>,limit:5}<end_function_call>",
  "Gemma 3": '```tool_code\nprint(default_api.Read(file_path="src/a.ts", limit=5))\n```',
  LFM2: "<|tool_call_start|>[Read(file_path='src/a.ts', limit=5)]<|tool_call_end|>",
};

const BARE = {
  JSON: CALL,
  "fenced JSON": `\`\`\`json\n${CALL}\n\`\`\`\n`,
  "Llama 3's JSON": `{"type": "function", "name": "Read", "parameters": ${JSON_ARGS}}`,
  "the API's own shape": `{"tool_calls": [{"type": "function", "function": ${CALL}}]}`,
  "a Python list": '[Read(file_path="src/a.ts", limit=5)]',
  "a fenced tag": `\`\`\`xml\n${TAGGED}\n\`\`\``,
  "JSON with only the closer": `${CALL}\n</tool_call>`,
};

describe.each(Object.entries(MARKED))("a call in the form of %s", (_, written) => {
  test("is recovered, and the prose before it kept", () => {
    const reply = understood({ text: `Looking.\n${written}` });
    expect([reply.text, callsIn(reply)]).toEqual(["Looking.", [READ]]);
  });

  test("is recovered each time that it is written", () => {
    expect(callsIn(understood({ text: `${written}\n${written}` }))).toEqual([READ, READ]);
  });
});

test.each(Object.entries(BARE))("%s is a call when it is the whole reply", (_, text) => {
  const reply = understood({ text });
  expect([reply.text, callsIn(reply)]).toEqual(["", [READ]]);
});

test.each(Object.entries({ ...MARKED, ...BARE }))(
  "no cut through %s leaves a call with part of its arguments",
  (_, text) => {
    for (let length = 0; length < text.length; length += 1) {
      const runnable = understood({ text: text.slice(0, length) }).calls.filter((call) => !call.fault);
      for (const call of runnable) expect(call.arguments, text.slice(0, length)).toEqual(ARGS);
    }
  },
);

test("thunk's bracket lines are calls", () => {
  expect(callsIn(understood({ text: "[read_file: app/[id]/page.tsx]\n[list_dir: ]\n[search_code: a.b(]" }))).toEqual([
    ["Read", { file_path: "app/[id]/page.tsx" }],
    ["Read", { file_path: "." }],
    ["Grep", { pattern: "a.b(", literal: true }],
  ]);
});

test.each([
  `A model might send ${CALL} to read a file.`,
  `Qwen writes <tool_call>${CALL}</tool_call> when it wants a file.`,
  `It writes \`<tool_call>${CALL}</tool_call>\``,
  `The parser takes this:\n\`\`\`\n${TAGGED}\n\`\`\`\nand runs it.`,
  `Here is an example of a call:\n${TAGGED}`,
  `A call looks like this:\n${TAGGED}`,
  `To read a file you write:\n${TAGGED}\nThat is the format.`,
  `Hermes writes a call like so:\n\n${TAGGED}\n\nThe runtime then parses it.`,
  `Send this:\n\`\`\`json\n${CALL}\n\`\`\``,
  `${CALL} is what a call holds.`,
  '{"name": "Read", "version": "1.0.0"}',
  '{"name": "Read", "description": "Reads a file.", "parameters": {"type": "object"}}',
  '<tool_call>{"name": "Launch", "arguments": {}}</tool_call>',
  "The <tool_call> tag opens a call.",
  "Wrap it in <tool_call> Read and the rest.",
  "[Read(the docs)](https://example.com) first.",
])("an explanation is not a call: %s", (text) => {
  expect(understood({ text })).toMatchObject({ text, calls: [] });
});

test("a call on its own lines counts though prose follows it", () => {
  const reply = understood({ text: `First this.\n${TAGGED}\nThen I will answer.` });
  expect([reply.text, callsIn(reply)]).toEqual(["First this.\nThen I will answer.", [READ]]);
});

test("a call that the model says it is making counts between a colon and more prose", () => {
  expect(callsIn(understood({ text: `Let me read it:\n${TAGGED}\nThat will tell.` }))).toEqual([READ]);
});

test.each(["Let me read the example:\n", "I need to check the syntax\n", "Looking."])(
  "%j introduces a real call",
  (lead) => {
    expect(callsIn(understood({ text: lead + TAGGED }))).toEqual([READ]);
  },
);

test("text is left alone beside a native call, or with recovery off", () => {
  const native = { id: "a", tool: "Bash", arguments: { command: "ls" } };
  expect(understood({ text: TAGGED, calls: [native] })).toMatchObject({ text: TAGGED, calls: [native] });
  expect(understood({ text: TAGGED }, false)).toMatchObject({ text: TAGGED, calls: [] });
});

test("a whole call that ends the reasoning counts when the reply is empty", () => {
  expect(callsIn(understood({ reasoning: `I should look.\n${TAGGED}` }))).toEqual([READ]);
  expect(callsIn(understood({ text: `<think>I should look.\n${TAGGED}` }))).toEqual([READ]);
  expect(understood({ reasoning: `${TAGGED}\nNo, better not.` }).calls).toEqual([]);
  expect(understood({ reasoning: TAGGED, text: "It is fine." }).calls).toEqual([]);
  expect(understood({ reasoning: TAGGED.slice(0, -20) }).calls).toEqual([]);
});

test("half a call is reported as cut off, and a garbled one as malformed", () => {
  const start = '<tool_call>{"name": "Write", "arguments": {"file_path": "a", "content": ';
  expect(callsIn(understood({ text: `${start}"hal` }))).toEqual([["Write", "cut_off"]]);
  expect(callsIn(understood({ text: "<function=Write>\n<parameter=content>\nhal" }))).toEqual([["Write", "cut_off"]]);
  expect(callsIn(understood({ text: `${start}"say "hi" twice"}}</tool_call>` }))).toEqual([["Write", "malformed"]]);
});

test("a result that the model wrote itself is dropped with all that follows, and the call before it stays", () => {
  const replay = { source: "file", data: {}, verbatim: true as const };
  const reply = understood({
    text: `${TAGGED}\n<tool_response>\n1 x\n</tool_response>\n${TAGGED}\nIt holds x.`,
    replay,
  });
  expect([reply.text, callsIn(reply), reply.forged, reply.replay]).toEqual(["", [READ], true, undefined]);
  expect(understood({ text: "<tool_response>1 x</tool_response>\nIt holds x." }).forged).toBe(true);
  expect(
    understood({ text: "Results come in <tool_response> tags:\n```\n<tool_response>\n```" }).forged,
  ).toBeUndefined();
});

const MARKERS = [
  ...["[read_file: b]", "<tool_call>Read(limit=5)</tool_call>", "<function=Read></function>"],
  ...Object.values(MARKED).flatMap((text) => text.match(/<[^<>]+>|\[[A-Z_]+\]/g) ?? []),
  ...[
    "<think>",
    "</think>",
    "<tool_response>",
    "```",
    "`",
    "\n",
    " ",
    '"',
    "'",
    "\\",
    ..."{}[](),:=é😀",
    "Read",
    CALL,
    TAGGED,
  ],
];
const soup = fc
  .array(fc.oneof(fc.constantFrom(...MARKERS), fc.string()), { maxLength: 30, size: "max" })
  .map((parts) => parts.join(""));

const asJson = (content: string) => JSON.stringify({ name: "Write", arguments: { file_path: "a", content } });
const asFields = (content: string) => JSON.stringify({ file_path: "a", content });
const asPython = (content: string) => `Write(file_path='a', content=${JSON.stringify(content)})`;
/** A way to write a call, and the closer that its values cannot hold. */
const WRITES: [(content: string) => string, string?][] = [
  [asJson],
  [(content) => `<tool_call>${asJson(content)}</tool_call>`],
  [(content) => `\`\`\`json\n${asJson(content)}\n\`\`\``],
  [(content) => `Writing.\n[TOOL_CALLS]Write[ARGS]${asFields(content)}`],
  [(content) => `<|channel|>commentary to=functions.Write<|message|>${asFields(content)}<|call|>`],
  [(content) => `[${asPython(content)}]`],
  [(content) => `\`\`\`tool_code\n${asPython(content)}\n\`\`\``],
  [(content) => `<|tool_call>call:Write{file_path:<|"|>a<|"|>,content:<|"|>${content}<|"|>}<tool_call|>`, '<|"|>'],
  [
    (content) =>
      `<function=Write>\n<parameter=file_path>\na\n</parameter>\n<parameter=content>\n${content}\n</parameter>\n</function>`,
    "</parameter>",
  ],
];
const writes = fc
  .tuple(soup, fc.constantFrom(...WRITES))
  .filter(([content, [, closer]]) => !closer || !content.includes(closer))
  .map(([content, [form]]) => ({ content, text: form(content) }));

test("a file's content arrives exactly, whatever markers it holds", () => {
  const property = fc.property(writes, ({ content, text }) => {
    expect(callsIn(understood({ text }))).toEqual([["Write", { file_path: "a", content }]]);
  });
  fc.assert(property, fuzzing(1000));
});

test("a call cut anywhere runs whole or not at all, and no call inside its content runs", () => {
  const property = fc.property(writes, fc.nat(), ({ content, text }, cut) => {
    const { calls } = understood({ text: text.slice(0, cut % text.length) });
    for (const call of calls.filter(({ fault }) => !fault)) expect(call.arguments).toEqual({ file_path: "a", content });
  });
  fc.assert(property, fuzzing(1000));
});

test.each([`${TAGGED}\n`, "<tool_call>A</tool_call><tool_response>", "a\n<tool_response>\n"])(
  "in a call with no marker, a value that holds %j is only a value",
  (content) => {
    const json = JSON.stringify({ name: "Write", arguments: { content } });
    for (const text of [json, `[Write(content='''${content}''')]`])
      expect(callsIn(understood({ text }))).toEqual([["Write", { content }]]);
  },
);

test("a call inside the content of one that was cut off does not run", () => {
  const text = "[Write(content='Send this.\n<tool_call>Read(limit=5)</tool_call>\nand";
  expect(callsIn(understood({ text }))).toEqual([["Write", "cut_off"]]);
});

test("calls in any mix of forms are all recovered, and the prose between them kept", () => {
  const part = fc.tuple(
    fc.constantFrom("", "Looking.", "Now `a.ts` and [b](c).", "First:\n```js\nf({ a: 1 });\n```"),
    fc.constantFrom(...Object.values(MARKED)),
  );
  const property = fc.property(
    fc.array(part, { minLength: 1, maxLength: 4 }),
    fc.constantFrom("\n", "\r\n", "\n\n"),
    (parts, gap) => {
      const reply = understood({ text: parts.flat().join(gap) });
      const prose = parts.map(([words]) => words).filter(Boolean);
      expect([reply.text, callsIn(reply)]).toEqual([prose.join("\n"), parts.map(() => READ)]);
    },
  );
  fc.assert(property, fuzzing(300));
});

test("tagged values keep their indentation and stay text where the schema says so", () => {
  const text =
    "<function=Write><parameter=file_path>5</parameter><parameter=content>\n  true\n\n</parameter></function>";
  expect(callsIn(understood({ text }))).toEqual([["Write", { file_path: "5", content: "  true\n" }]]);
});

test("any mix of markers is read without an error, into calls with ids of their own", () => {
  const property = fc.property(soup, (text) => {
    const { calls } = understood({ text });
    expect(new Set(calls.map(({ id }) => id)).size).toBe(calls.length);
    if (calls.length > 0) expect(calls.some((call) => TOOLS.some(({ name }) => name === call.tool))).toBe(true);
    for (const call of calls.filter(({ fault }) => fault)) expect(call.arguments).toEqual({});
  });
  fc.assert(property, fuzzing(3000));
});

test("a call as large as a reply may be is read whole", () => {
  const content = 'a "line"\n'.repeat(LIMITS.reply / 13);
  const text = `<tool_call>${JSON.stringify({ name: "Write", arguments: { content } })}</tool_call>`;
  expect(understood({ text }).calls[0].arguments.content === content).toBe(true);
});

// A parser that went back over the text for each of these would need hours.
test.each(["<tool_call>", '<tool_call>{"a":', "<function=x><parameter=a>", "[read_file:", "[", "`", " ", "{a:'"])(
  "a megabyte of %j is read to its end",
  (piece) => {
    expect(understood({ text: piece.repeat((1 << 20) / piece.length) }).calls).toEqual([]);
  },
);
