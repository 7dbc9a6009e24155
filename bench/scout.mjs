// Usage: node bench/scout.mjs [tuning] [held-out] [speed] [--misses]
import { judge, questionsOf } from "./scout/hits.mjs";
import { speedRows } from "./scout/speed.mjs";

const asked = process.argv.slice(2).filter((argument) => !argument.startsWith("--"));
const wants = (name) => asked.length === 0 || asked.includes(name);

for (const part of ["tuning", "held-out"].filter(wants)) {
  const kinds = {};
  for (const question of questionsOf(part)) {
    const { shown, first } = await judge(question);
    kinds[question.kind] ??= { questions: 0, shown: 0, "in the first file": 0 };
    kinds[question.kind].questions += 1;
    kinds[question.kind].shown += Number(shown);
    kinds[question.kind]["in the first file"] += Number(first);
    // Whoever studies the held-out misses has begun to tune on them.
    if (!shown && part === "tuning" && process.argv.includes("--misses"))
      console.log(question.package, question.question);
  }
  console.log(part);
  console.table(kinds);
}
if (wants("speed")) console.table(await speedRows());
