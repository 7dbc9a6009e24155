// The built command at its limits: past one it must refuse at once, and below it ten times the input may cost ten times.
// Usage: node bench/limits.mjs [TEXT...]   (only the rows whose names hold one of these)
import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, mkdtempSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { dirname, join } from "node:path";
import { Readable } from "node:stream";
import { text as textOf } from "node:stream/consumers";
import { call, chunk, DONE, say, startProvider, stream } from "../test/support/provider.mjs";
import { COMMAND, load, scratch } from "./apparatus.mjs";

const { LIMITS } = await load("src/protocol/limits.ts");
const REFUSAL_CAP = { seconds: 3, mebibytes: 400 };
const RUN_CAP = { seconds: 30, mebibytes: 1024 };
const HEAP_MEBIBYTES = 768;
/** By the clock, so it allows for a busy machine. */
const PATIENCE_MS = 300_000;
const MOST_GROWTH = 12;
/** Processor time, unlike the clock's, holds still on a busy machine. */
const METER = `data:text/javascript,import { writeSync } from "node:fs";
  process.on("exit", () => writeSync(3, JSON.stringify(process.resourceUsage())));`;

const root = scratch();
const provider = await startProvider();
const wanted = process.argv.slice(2);
const chosen = (rows) =>
  Object.entries(rows).filter(([name]) => wanted.length === 0 || wanted.some((text) => name.includes(text)));

const filled = (piece, size) => piece.repeat(size / piece.length);
const numbered = (pieceOf, size) =>
  Array.from({ length: size / pieceOf(999_999).length }, (_, at) => pieceOf(at)).join("");
function* endless(piece) {
  for (const block = filled(piece, 1 << 16); ; ) yield block;
}

/** One turn in a new workspace, whose `home/` is Turnstile's. */
async function turn({ args = ["Carry on."], files = {}, stdin = [], replies = [], url = provider.url }) {
  const cwd = mkdtempSync(join(root, "workspace-"));
  const home = `${cwd}-home`;
  for (const [name, content] of Object.entries({ "a.js": "export const a = 1;\n", ...files })) {
    const path = name.startsWith("home/") ? join(home, name.slice("home/".length)) : join(cwd, name);
    mkdirSync(dirname(path), { recursive: true });
    writeFileSync(path, content);
  }
  const env = {
    PATH: process.env.PATH,
    HOME: root,
    TURNSTILE_HOME: home,
    TURNSTILE_DISCOVER: "",
    TURNSTILE_BASE_URL: url,
    TURNSTILE_MODEL: "scripted",
    // Wide enough that nothing is turned away for the window's sake.
    TURNSTILE_CONTEXT_TOKENS: "50000000",
  };
  provider.play((_, round) => replies[round] ?? say("Done."));
  const node = [`--max-old-space-size=${HEAP_MEBIBYTES}`, "--import", METER];
  const child = spawn(process.execPath, [...node, COMMAND, "run", "--yolo", ...args], {
    cwd,
    env,
    stdio: ["pipe", "ignore", "pipe", "pipe"],
    timeout: PATIENCE_MS,
    killSignal: "SIGKILL",
  });
  Readable.from(stdin).pipe(child.stdin.on("error", () => {}));
  const [stderr, usage, [code]] = await Promise.all([
    textOf(child.stderr),
    textOf(child.stdio[3]),
    once(child, "close"),
  ]);
  const { userCPUTime, systemCPUTime, maxRSS } = JSON.parse(usage || "{}");
  return { code, stderr, seconds: (userCPUTime + systemCPUTime) / 1e6, mebibytes: maxRSS / 1024 };
}

const prompt = (text) => ({ args: ["--stdin"], stdin: [text] });
const attached = (text) => ({ args: ["--attach", "big.txt", "Carry on."], files: { "big.txt": text } });
const config = (text) => ({ files: { "home/config.toml": text } });
const mcp = (text) => ({ files: { "home/mcp.json": text } });
const skill = (front, body = "") => ({
  files: { ".agents/skills/big/SKILL.md": `---\nname: big\ndescription: Big.\n${front}\n---\n${body}` },
  replies: [call("Skill", { name: "big" })],
});
const edit = (text, change = {}) => ({
  files: { "big.txt": `first\n${text}` },
  replies: [
    call("Read", { file_path: "big.txt", limit: 1 }),
    call("Edit", { file_path: "big.txt", old_string: "first", new_string: "changed", ...change }),
  ],
});
const reply = (content) => ({ replies: [stream(chunk({ content }), chunk({}, "stop"), DONE)] });
const calling = (tool, args) => ({ replies: [call(tool, args)] });

/** A server whose reply never ends. */
async function flood(opening, piece) {
  const server = createServer((_, response) => {
    response.writeHead(200, { "content-type": "text/event-stream" }).write(opening);
    Readable.from(endless(piece)).pipe(response);
  });
  await once(server.listen(0, "127.0.0.1").unref(), "listening");
  return { url: `http://127.0.0.1:${server.address().port}/v1` };
}
const event = (delta) => `data: ${JSON.stringify(chunk(delta))}\n\n`;

/** Each row is a limit, and a turn that passes it when given a text of that size and one more byte. */
const PAST = {
  "prompt: --stdin": [LIMITS.prompt, prompt],
  "prompt: --stdin, endless": [LIMITS.prompt, () => ({ args: ["--stdin"], stdin: endless("y\n") })],
  "prompt: --file": [LIMITS.prompt, (text) => ({ args: ["--file", "big.txt"], files: { "big.txt": text } })],
  "prompt: --attach": [LIMITS.prompt, attached],
  "prompt: --attach, endless": [LIMITS.prompt, () => ({ args: ["--attach", "-", "Carry on."], stdin: endless("y\n") })],
  "config.toml": [LIMITS.settingsFile, config],
  "turnstile.toml": [LIMITS.settingsFile, (text) => ({ files: { "turnstile.toml": text } })],
  "mcp.json": [LIMITS.settingsFile, mcp],
  ".mcp.json": [LIMITS.settingsFile, (text) => ({ files: { ".mcp.json": text } })],
  "SKILL.md": [LIMITS.settingsFile, (text) => skill("", text)],
  "AGENTS.md": [LIMITS.settingsFile, (text) => ({ files: { "AGENTS.md": text } })],
  edit: [LIMITS.editedFile, edit],
  reply: [LIMITS.reply, reply],
  "reply: endless text": [LIMITS.reply, () => flood("", event({ content: filled("word ", 500) }))],
  "reply: endless call": [
    LIMITS.reply,
    () => flood("", event({ tool_calls: [{ index: 0, function: { arguments: filled("word ", 500) } }] })),
  ],
  "reply: endless calls": [
    LIMITS.reply,
    () =>
      flood(
        "",
        ["a", "b"].map((id) => event({ tool_calls: [{ index: 0, id, function: { name: "TaskList" } }] })).join(""),
      ),
  ],
  "reply: one endless line": [LIMITS.reply, () => flood("data: ", "x")],
};

const PROSE = "Some plain words, and a stop.\n";
const run = (piece) => (size) => filled(piece, size);
const TEXTS = {
  prose: run(PROSE),
  "one line": run("x"),
  newlines: run("\n"),
  "@paths": run("@a.js "),
  "code spans": run("`a` "),
  "one citation": run("See `a.js:1` and b/c.js:2. "),
  "many citations": (size) => numbered((at) => `[a](b/${at}.js) a.js:${at} `, size),
  "near citations": run("e.g. a.b, "),
  "a code block": (size) => `\n~~~\n${filled("a\n", size / 2)}${filled("中", size / 6)}`,
  escapes: (size) => `${filled("\x1b[1ma", size / 4)}\x1b]${filled(";a", size / 3)}`,
  nesting: run("[{("),
};
const ofTexts = (name, limit, turnOf) =>
  Object.fromEntries(
    Object.entries(TEXTS).map(([shape, textOf]) => [
      `${name}: ${shape}`,
      [limit, (size) => turnOf(`Look: ${textOf(size)}.`)],
    ]),
  );

/** Each row is a limit, and a turn on about so many bytes. */
const BELOW = {
  ...ofTexts("prompt", LIMITS.prompt, prompt),
  "prompt: attached": [LIMITS.prompt, (size) => attached(filled(PROSE, size))],
  "config: rules": [LIMITS.settingsFile, (size) => config(`deny = [${numbered((at) => `"Read(${at}/**)",`, size)}]`)],
  "config: commands": [
    LIMITS.settingsFile,
    (size) => config(numbered((at) => `[commands.c${at}]\nprompt = "Go."\n`, size)),
  ],
  "config: profiles": [
    LIMITS.settingsFile,
    (size) => config(numbered((at) => `[profiles.p${at}]\nbackend = "mock"\n`, size)),
  ],
  "config: nesting": [LIMITS.settingsFile, (size) => config(`allow = ${filled("[", size)}`)],
  "mcp.json: servers": [
    LIMITS.settingsFile,
    (size) => mcp(`{"mcpServers": {${numbered((at) => `"s${at}": {"command": "true", "disabled": true},`, size)}}}`),
  ],
  "mcp.json: nesting": [LIMITS.settingsFile, (size) => mcp(filled("[", size))],
  "SKILL.md: body": [LIMITS.settingsFile, (size) => skill("", filled(PROSE, size))],
  "SKILL.md: keys": [LIMITS.settingsFile, (size) => skill(numbered((at) => `key${at}: value\n`, size))],
  "SKILL.md: nesting": [LIMITS.settingsFile, (size) => skill(`metadata: ${filled("[", size)}`)],
  "edit: prose": [LIMITS.editedFile, (size) => edit(filled(PROSE, size))],
  "edit: one line": [LIMITS.editedFile, (size) => edit(filled("x", size))],
  "edit: newlines": [LIMITS.editedFile, (size) => edit(filled("\n", size))],
  "edit: CRLF": [LIMITS.editedFile, (size) => edit(`${filled("\r\n", size)}last`, { old_string: "last" })],
  "edit: Latin-1": [
    LIMITS.editedFile,
    (size) => ({
      ...edit("", { old_string: "last" }),
      files: { "big.txt": Buffer.from(`${filled("caf\xe9\n", size)}last`, "latin1") },
    }),
  ],
  "edit: a loose match": [LIMITS.editedFile, (size) => edit(`${filled(" a\n", size)}\tlast`, { old_string: " last" })],
  "edit: a miss": [LIMITS.editedFile, (size) => edit(filled(PROSE, size), { old_string: "Some plain\nwords." })],
  "edit: every line": [
    LIMITS.editedFile,
    (size) => edit(filled(PROSE, size), { old_string: "plain", new_string: "fine", replace_all: true }),
  ],
  "edit: every line, loosely": [
    LIMITS.editedFile,
    (size) =>
      edit(filled(`\t${PROSE}`, size), { old_string: `  ${PROSE}`, new_string: "  Fewer.\n", replace_all: true }),
  ],
  "edit: every pair of mixed line ends": [
    LIMITS.editedFile,
    (size) =>
      edit(filled(`${PROSE}More.\r\n`, size), {
        old_string: "stop.\nMore",
        new_string: "end.\nLess",
        replace_all: true,
      }),
  ],
  "edit: every character": [
    LIMITS.editedFile,
    (size) => edit(filled("x", size), { old_string: "x", new_string: "y", replace_all: true }),
  ],
  ...ofTexts("reply", LIMITS.reply, reply),
  "reply: small deltas": [LIMITS.reply, (size) => ({ replies: [say(filled("word ", size / 8))] })],
  "reply: unclosed calls": [LIMITS.reply, (size) => reply(filled('<tool_call>{"a":', size))],
  "call: as text": [
    LIMITS.reply,
    (size) =>
      reply(`<tool_call>{'name': 'Write', 'arguments': {'file_path': 'b', 'content': '${filled("a\\d\\n", size)}'}}`),
  ],
  "call: a file of newlines": [
    LIMITS.reply,
    (size) => ({
      replies: [
        call("Read", { file_path: "a.js" }),
        call("Write", { file_path: "a.js", content: filled("\n", size / 2) }),
      ],
    }),
  ],
  "call: a long edit": [
    LIMITS.reply,
    (size) => edit("", { old_string: " first", new_string: filled(" a\n", size * 0.75) }),
  ],
  "call: a long miss": [LIMITS.reply, (size) => edit("", { old_string: filled("ab\n", size * 0.75) })],
  "call: a search": [LIMITS.reply, (size) => calling("Grep", { pattern: `a${filled("\r", size / 2)}a` })],
  "call: a file": [LIMITS.reply, (size) => calling("Write", { file_path: "b.js", content: filled("a = 1; ", size) })],
  "call: a deep path": [LIMITS.reply, (size) => calling("Read", { file_path: filled("a/", size) })],
  "call: a pattern": [LIMITS.reply, (size) => calling("Glob", { pattern: filled("*a", size) })],
  "call: a command": [LIMITS.reply, (size) => calling("Bash", { command: filled("true a; ", size) })],
  "call: nesting": [LIMITS.reply, (size) => calling("Read", `{"a":${filled("[", size / 2)}${filled("]", size / 2)}}`)],
};

function report(title, rows) {
  if (Object.keys(rows).length === 0) return;
  console.log(title);
  console.table(rows);
  if (Object.values(rows).some(({ ok }) => !ok)) process.exitCode = 1;
}

const rounded = (value) => Number(value.toFixed(1));
const costOf = ({ code, seconds, mebibytes }) => ({
  exit: code,
  seconds: rounded(seconds),
  MiB: Math.round(mebibytes),
});

const isWithin = (cap, ran) => ran.seconds <= cap.seconds && ran.mebibytes <= cap.mebibytes;
const capOf = ({ seconds, mebibytes }) => `at most ${seconds} s of processor time and ${mebibytes} MiB`;

const refusals = {};
for (const [name, [limit, turnOf]] of chosen(PAST)) {
  const ran = await turn(await turnOf("x".repeat(limit + 1)));
  const isNamed = [`${limit >> 20} MiB`, "over the limit of"].some((words) => ran.stderr.includes(words));
  refusals[name] = { ...costOf(ran), "names the limit": isNamed, ok: isNamed && isWithin(REFUSAL_CAP, ran) };
}
report(`Past a limit (${capOf(REFUSAL_CAP)})`, refusals);

const growths = {};
for (const [name, [limit, turnOf]] of chosen(BELOW)) {
  const size = limit - 1000;
  const [small, large] = [await turn(turnOf(size / 10)), await turn(turnOf(size))];
  const [time, memory] = [large.seconds / small.seconds, large.mebibytes / small.mebibytes];
  const isSound = large.code === small.code && !/Maximum call stack|Invalid (string|array) length/.test(large.stderr);
  const ok = isSound && isWithin(RUN_CAP, large) && Math.max(time, memory) <= MOST_GROWTH;
  const wrote = large.stderr.includes("\nChanged: ");
  growths[name] = { ...costOf(large), wrote, "time, ×": rounded(time), "memory, ×": rounded(memory), ok };
}
report(`Just below a limit (${capOf(RUN_CAP)}), and against a tenth of that size`, growths);
provider.close();
