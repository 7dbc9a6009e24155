/** `turnstile chart`: the statecharts that really run, as Mermaid. */
import { diagrams } from "../../machines/diagram.ts";
import { EXIT } from "../exit-codes.ts";
import { print } from "../output.ts";

export function chart(): number {
  print(diagrams());
  return EXIT.ok;
}
