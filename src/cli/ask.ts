/** Asks the person at the terminal a question, on standard error. */
import { createInterface } from "node:readline";
import { printable } from "../protocol/printable.ts";
import { EXIT } from "./exit-codes.ts";

/** The line that was typed, or undefined at the end of input. */
export function ask(question: string): Promise<string | undefined> {
  const reader = createInterface({ input: process.stdin, output: process.stderr });
  return new Promise((resolve) => {
    reader.on("SIGINT", () => {
      reader.close();
      process.stderr.write("\n");
      process.exit(EXIT.cancelled);
    });
    reader.on("close", () => resolve(undefined));
    reader.question(`${printable(question)} `, (answer) => {
      resolve(answer.trim());
      reader.close();
    });
  });
}

/** Only a plain yes is a yes. */
export async function confirm(question: string): Promise<boolean> {
  return /^y(es)?$/i.test((await ask(`${question} [y/N]`)) ?? "");
}
