// Whether the scout shows the lines that answer each question of a set.
// Most definitions and uses were picked by script from syntax trees; the other questions and their lines are model-labelled.
import { readFileSync } from "node:fs";
import { corpus } from "./corpora.mjs";
import { isScoutedUnasked, scout } from "./in-process.mjs";

export function questionsOf(part) {
  const lines = readFileSync(new URL(`${part}.jsonl`, import.meta.url), "utf8")
    .trim()
    .split("\n");
  return lines.map((line) => JSON.parse(line));
}

/** A question in plain words is also answered by the lines next to those that were labelled. */
const SLACK = { prose: 2, behaviour: 2 };

/** One answer is enough. All its lines must be `shown`; the first lead may be in its `file`, and on a `line` that it spans. */
function verdictOn({ sightings, found: [lead] }, { kind, answers }) {
  const isShown = (file, line) =>
    sightings.some(({ path, lines }) => path === file && lines.some(([from, to]) => from <= line && line <= to));
  const inFile = answers.filter(({ file }) => file === lead?.path);
  const slack = SLACK[kind] ?? 0;
  return {
    shown: answers.some(({ file, lines }) => lines.every((line) => isShown(file, line))),
    file: inFile.length > 0,
    line: inFile.some(({ lines }) => lines[0] - slack <= lead.line && lead.line <= lines.at(-1) + slack),
  };
}

export async function judge(question) {
  const { evidence } = await scout(corpus(question.package), question.question);
  const unasked = await isScoutedUnasked(corpus(question.package), question.question);
  return { ...verdictOn(evidence, question), lead: evidence.found[0], unasked };
}

/** Model-written questions that are about no project, each put to every package. Passages would only cost tokens. */
export async function generalScouted(part) {
  const questions = readFileSync(new URL("general.txt", import.meta.url), "utf8")
    .trim()
    .split("\n");
  const packages = new Set(questionsOf(part).map((question) => question.package));
  let scouted = 0;
  for (const name of packages) {
    for (const question of questions) scouted += Number(await isScoutedUnasked(corpus(name), question));
  }
  return `${scouted} of ${packages.size * questions.length}`;
}
