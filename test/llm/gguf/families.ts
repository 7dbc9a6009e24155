// A small template in the manner of each family, and one call as that family's models write it.
import type { Token } from "node-llama-cpp";
import type { Vocabulary } from "../../../src/llm/gguf/vocabulary.ts";
import { CHAT_TEMPLATE } from "../../support/tiny-gguf.ts";

export const READ = {
  name: "Read",
  description: "Read a file.",
  parameters: {
    type: "object",
    properties: { file_path: { type: "string" }, limit: { type: "integer", minimum: 1 } },
    required: ["file_path"],
  },
};
export const GREP = {
  name: "Grep",
  description: "Search.",
  parameters: { type: "object", properties: { pattern: { type: "string" } }, required: ["pattern"] },
};

/** `call` renders one call, `c`. */
const calling = (call: string, before = "") => `{{ tools | tojson if tools else "" }}
{%- for m in messages %}<|im_start|>{{ m.role }}${before}
{{ m.content }}{% for each in m.tool_calls or [] %}{% set c = each.function %}${call}{% endfor %}<|im_end|>
{% endfor %}<|im_start|>assistant${before}
{{ "" }}`;
const each = (member: string) => `{% for k, v in c.arguments | items %}${member}{% endfor %}`;

export const NO_TOOLS = `{% for m in messages %}<|im_start|>{{ m.role }}
{{ m.content }}<|im_end|>
{% endfor %}<|im_start|>assistant
{{ "" }}`;

const HERMES_CALL = [
  "<tool_call>",
  '\n{"name": "Read", "arguments": ',
  '{"file_path": "a.ts", "limit": 3}}\n',
  "</tool_call>",
];

export const FAMILIES = [
  { family: "Qwen", dialect: "hermes", template: CHAT_TEMPLATE, words: HERMES_CALL },
  { family: "a template with no tools", dialect: "hermes", template: NO_TOOLS, words: HERMES_CALL },
  {
    family: "Qwen2.5-Coder",
    dialect: "hermes",
    template: CHAT_TEMPLATE,
    words: ["```json\n", '{\n  "name": "', 'Read",', '\n  "arguments": {"file_path": "a.ts", "limit": 3}\n}'],
  },
  {
    family: "Qwen3-Coder",
    dialect: "qwen-xml",
    template: calling(
      `<tool_call><function={{ c.name }}>${each("<parameter={{ k }}>{{ v }}</parameter>")}</function></tool_call>`,
    ),
    words: [
      "<tool_call>",
      "\n<function=Read>\n<parameter=file_path>\na.ts\n</parameter>\n",
      "<parameter=limit>\n3\n</parameter>\n</function>\n",
      "</tool_call>",
    ],
  },
  {
    family: "GLM",
    dialect: "glm",
    template: calling(
      `<tool_call>{{ c.name }}${each("<arg_key>{{ k }}</arg_key><arg_value>{{ v }}</arg_value>")}</tool_call>`,
    ),
    words: [
      "<tool_call>",
      "Read<arg_key>file_path</arg_key><arg_value>a.ts</arg_value>",
      "<arg_key>limit</arg_key><arg_value>3</arg_value>",
      "</tool_call>",
    ],
  },
  {
    family: "Llama",
    dialect: "llama",
    template: calling(
      `{% if not loop.first %}{{ raise_exception("one call") }}{% endif %}{"name": "{{ c.name }}", "parameters": {{ c.arguments | tojson }}}`,
      "<|end_header_id|>",
    ),
    words: ["<|python_tag|>", '{ "name": "', 'Read",', ' "parameters": {"file_path": "a.ts", "limit": 3}}'],
  },
  {
    family: "Gemma",
    dialect: "gemma",
    template: calling(`<|tool_call>call:{{ c.name }}{{ "{" }}${each('{{ k }}:<|"|>{{ v }}<|"|>')}}<tool_call|>`),
    words: ["<|tool_call>", 'call:Read{file_path:<|"|>a.ts<|"|>,limit:3}', "<tool_call|>"],
  },
  {
    family: "Mistral",
    dialect: "mistral",
    template: calling("[TOOL_CALLS]{{ c.name }}[CALL_ID]{{ each.id }}[ARGS]{{ c.arguments | tojson }}"),
    words: ["[TOOL_CALLS]", "Read[CALL_ID]abcDEF123[ARGS]", '{"file_path": "a.ts", "limit": 3}'],
  },
  {
    family: "Mistral Nemo",
    dialect: "mistral-array",
    template: calling(`[TOOL_CALLS][{"name": "{{ c.name }}", "arguments": {{ c.arguments | tojson }}}]`),
    words: [
      "[TOOL_CALLS]",
      '[{"name": "Read", "arguments": {"file_path": "a.ts", "limit": 3}',
      ', "id": "abcDEF123"}]',
    ],
  },
  {
    family: "gpt-oss",
    dialect: "harmony",
    template: `{# <|channel|>analysis<|message|> #}${calling(" to=functions.{{ c.name }}<|channel|>commentary json<|message|>{{ c.arguments | tojson }}")}`,
    words: [
      "<|channel|>analysis<|message|>Look first.",
      "<|end|>",
      "<|start|>assistant<|channel|>commentary to=functions.",
      'Read <|constrain|>json<|message|>{"file_path": "a.ts", "limit": 3}',
    ],
  },
];

/** One token a byte, after which come `specials`. */
export function byteVocabulary(specials: string[] = []): Vocabulary {
  const all = ["<|im_end|>", ...specials];
  const pattern = new RegExp(`(${all.map((text) => text.replace(/\W/g, "\\$&")).join("|")})`);
  return {
    encode: (text) =>
      text
        .split(pattern)
        .flatMap((part, at) => (at % 2 ? [256 + all.indexOf(part)] : [...Buffer.from(part)])) as Token[],
    bytesOf: (token) => (token < 256 ? Uint8Array.of(token) : Buffer.from(all[token - 256])),
    ends: (token) => token === 256,
    specials: all,
    bos: "",
    eos: "<|im_end|>",
  };
}

export const spell = (vocabulary: Vocabulary, tokens: readonly Token[]) =>
  Buffer.concat(tokens.map(vocabulary.bytesOf)).toString();
