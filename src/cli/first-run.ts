/** Gets a model for a `run` that has none: the default download under `--pull`, or a person's choice. */
import type { ModelOffer, Params } from "../protocol/commands.ts";
import type { Connection } from "../protocol/connection.ts";
import { messageOf } from "../protocol/errors.ts";
import type { Launch } from "../protocol/values.ts";
import { ask, confirm } from "./ask.ts";
import { interruptible } from "./interrupts.ts";
import { progressText } from "./narrate.ts";
import { showProgress, tell, warn } from "./output.ts";

type Choice = Params<"setup.model">["choice"];
type Ending = "saved" | "none" | "cancelled";

export function pullDefault(connection: Connection, launch: Launch): Promise<Ending> {
  tell("No model is set up, so the default for this machine is being downloaded.");
  return save(connection, launch, { offer: "download" });
}

export async function offerModels(connection: Connection, launch: Launch): Promise<Ending> {
  const { models, check } = await connection.request("setup.inspect", { launch });
  tell("No model is set up yet.");
  for (const [at, { label, detail }] of models.entries()) tell(`  ${at + 1}. ${label} (${detail})`);

  let ending: Ending = "none";
  while (ending === "none") {
    const answer = await ask('Type a number, the path of a .gguf file, or "none" [1]:');
    if (answer === undefined || answer === "none") return "none";
    const choice = choiceOf(answer || "1", models);
    if (choice) ending = await save(connection, launch, choice);
  }
  if (ending === "saved" && check) {
    const wanted = await confirm(`Run \`${check}\` after each turn that changes files here?`);
    await connection.request("setup.check", { launch, command: wanted ? check : null });
  }
  return ending;
}

function choiceOf(answer: string, models: readonly ModelOffer[]): Choice | undefined {
  if (!/^\d+$/.test(answer)) return { path: answer };
  const offer = models[Number(answer) - 1];
  return offer && { offer: offer.id };
}

function save(connection: Connection, launch: Launch, choice: Choice): Promise<Ending> {
  return interruptible(async (signal) => {
    signal.addEventListener("abort", () => void connection.request("setup.cancel", {}));
    const unsubscribe = connection.subscribe(({ event }) => {
      if (event.type === "progress") showProgress(progressText(event));
    });
    try {
      await connection.request("setup.model", { launch, choice });
      return signal.aborted ? "cancelled" : "saved";
    } catch (error) {
      if (signal.aborted) return "cancelled";
      warn(messageOf(error));
      return "none";
    } finally {
      unsubscribe();
      showProgress("");
    }
  });
}
