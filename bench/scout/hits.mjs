// Whether the scout shows the lines that answer each question of a set.
// Definitions and uses were picked by script from syntax trees; the other questions and their lines are model-labelled.
import { readFileSync } from "node:fs";
import { corpus } from "./corpora.mjs";
import { scout } from "./in-process.mjs";

export function questionsOf(part) {
  const lines = readFileSync(new URL(`${part}.jsonl`, import.meta.url), "utf8")
    .trim()
    .split("\n");
  return lines.map((line) => JSON.parse(line));
}

/** One answer is enough, but all its lines must be shown. `first` says that its file leads the evidence too. */
export async function judge({ package: spec, question, answers }) {
  const { evidence } = await scout(corpus(spec), question);
  const shows = ({ path, lines: ranges }) =>
    answers.some(
      ({ file, lines }) =>
        file === path && lines.every((line) => ranges.some(([from, to]) => from <= line && line <= to)),
    );
  const place = evidence.sightings.findIndex(shows);
  return { shown: place >= 0, first: place === 0, sightings: evidence.sightings };
}
