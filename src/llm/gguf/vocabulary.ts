/** Text to tokens and back, exactly. */
import type { LlamaModel, Token } from "node-llama-cpp";

export interface Vocabulary {
  /** Special tokens are recognised. Text that `continues` other text gets no leading blank. */
  encode(text: string, continues: boolean): Token[];
  bytesOf(token: Token): Uint8Array;
  /** The model ends its turn with this token. */
  ends(token: Token): boolean;
  /** The text of each token that is markup rather than language. */
  specials: string[];
  bos: string;
  eos: string;
  /** What every prompt must start with. */
  start?: Token;
}

/** GGUF's token types. */
const NORMAL = 1;
const CONTROL = 3;
const BYTE = 6;

/** GPT-2 vocabularies spell the bytes that do not print as the characters from U+0100 on, in order. */
function unprintableBytes(): number[] {
  return Array.from({ length: 256 }, (_, byte) => byte).filter(
    (byte) => byte <= 32 || (byte >= 127 && byte <= 160) || byte === 173,
  );
}

export function vocabularyOf(model: LlamaModel): Vocabulary {
  const { tokens, token_type: types, model: family } = model.fileInfo.metadata.tokenizer.ggml;
  const template = model.fileInfo.metadata.tokenizer.chat_template ?? "";
  const typeOf = (token: number): number => types?.[token] ?? NORMAL;
  const unprintable = unprintableBytes();
  const lineEnd = model.tokenize("\n");
  return {
    // SentencePiece starts any text with a blank, which the library's own trimming leaves in. A line end absorbs it.
    encode: (text, continues) =>
      continues && lineEnd.length > 1
        ? model.tokenize(`\n${text}`, true).slice(lineEnd.length)
        : model.tokenize(text, true),
    // llama.cpp's detokenizer tidies prose for some vocabularies (Llama 3's too), which turns `a != b` into `a!= b`.
    bytesOf(token) {
      const spelling = tokens[token] ?? "";
      if (typeOf(token) === BYTE) return Uint8Array.of(Number(spelling.slice(1, -1)));
      if (family !== "gpt2") return Buffer.from(model.detokenize([token], true, lineEnd));
      if (typeOf(token) !== NORMAL) return Buffer.from(spelling);
      return Uint8Array.from(spelling, (char) => unprintable[char.charCodeAt(0) - 256] ?? char.charCodeAt(0));
    },
    ends: (token) => model.isEogToken(token),
    // Some markup, such as Qwen's `<tool_call>`, is not marked as control, but its template gives it away.
    specials: tokens.filter(
      (text, token) =>
        typeOf(token) === CONTROL ||
        (typeOf(token) !== NORMAL && /^[<[].+[>\]]$/.test(text) && template.includes(text)),
    ),
    bos: model.tokens.bosString ?? "",
    eos: model.tokens.eosString ?? "",
    start: model.tokens.shouldPrependBosToken ? (model.tokens.bos ?? undefined) : undefined,
  };
}
