/** Every command and its flags. A command's own code loads only when it is the one that runs. */
import { Command } from "commander";
import manifest from "#package" with { type: "json" };
import { TurnstileError } from "../protocol/errors.ts";
import type { Launch } from "../protocol/values.ts";
import type { RunOptions } from "./commands/run.ts";
import {
  collect,
  launchOf,
  type Options,
  seconds,
  wholeNumber,
  withModelFlags,
  withPlaceFlags,
  withTurnFlags,
} from "./options.ts";

/** Carries out a command, and gives its exit code. */
type Handler<Own> = (launch: Launch, args: string[], options: Options & Own) => Promise<number>;

const JSON_EVENTS = "print one JSON event a line";

export function createProgram(setExitCode: (code: number) => void): Command {
  const action =
    <Own>(handle: Handler<Own>) =>
    async (...parameters: unknown[]): Promise<void> => {
      const command = parameters.at(-1) as Command;
      const options = command.optsWithGlobals<Options & Own>();
      setExitCode(await handle(launchOf(options), command.args, options));
    };

  const program = new Command("turnstile")
    .description("A coding agent whose every turn is a statechart. With no command, opens the full-screen interface.")
    .version(manifest.version)
    .helpCommand(true)
    .enablePositionalOptions()
    .showHelpAfterError("`turnstile help [COMMAND]` shows the usage. A prompt of several words needs quotes.")
    .exitOverride();

  withTurnFlags(program.command("run").description("run one turn, and print its answer").argument("[prompt]"))
    .option("--stdin", "read the prompt from standard input")
    .option("--file <file>", "read the prompt from a file")
    .option("--attach <file>", "add a text file to the prompt, or standard input for -; repeatable", collect)
    .option("--image <file>", "add a PNG, JPEG or WebP image to the prompt; repeatable", collect)
    .option("--timeout <seconds>", "end the turn after this long", seconds)
    .option("--max-iterations <n>", "end the turn after this many model replies", wholeNumber)
    .option("--json", JSON_EVENTS)
    .action(
      action<RunOptions>(async (launch, [prompt], options) =>
        (await import("./commands/run.ts")).run(launch, prompt, options),
      ),
    );

  withPlaceFlags(
    program.command("approve").description("approve the call that waits, and carry its turn on").argument("[session]"),
  )
    .option("--json", JSON_EVENTS)
    .action(
      action(async (launch, [id], { json }) =>
        (await import("./commands/answer.ts")).answerApproval(launch, id, { kind: "approve" }, json),
      ),
    );

  withPlaceFlags(program.command("reject").description("reject the call that waits").argument("[session]"))
    .option("--reason <text>", "tell the model why, and let it try again")
    .option("--json", JSON_EVENTS)
    .action(
      action<{ reason?: string }>(async (launch, [id], { reason, json }) =>
        (await import("./commands/answer.ts")).answerApproval(launch, id, { kind: "reject", reason }, json),
      ),
    );

  withPlaceFlags(
    program.command("undo").description("undo the last turn that changed files").argument("[session]"),
  ).action(action(async (launch, [id]) => (await import("./commands/undo.ts")).undo(launch, id)));

  program
    .command("init")
    .description("write a commented config")
    .option("--from <file>", "convert Tinker's models.json or .tinker.json, or thunk's config.toml")
    .option("--config <file>", "write here, not to $TURNSTILE_HOME/config.toml")
    .action(
      action<{ from?: string }>(async (launch, _args, { from }) =>
        (await import("./commands/init.ts")).init(launch, from),
      ),
    );

  withPlaceFlags(
    program.command("trust").description("show and accept what this workspace's own files may run"),
  ).action(action(async (launch) => (await import("./commands/trust.ts")).trust(launch)));

  const models = withPlaceFlags(program.command("models").description("list the GGUF models on this machine"))
    .option("--json", "print a JSON array")
    .action(
      action(async (launch, _args, { json }) => (await import("./commands/models.ts")).listModels(launch, { json })),
    );
  withPlaceFlags(
    models.command("pull").description("download hf:owner/repo:quant, or the default model").argument("[name]"),
  ).action(action(async (launch, [name]) => (await import("./commands/models.ts")).pull(launch, name)));

  withModelFlags(
    program.command("doctor").description("check the config and tools, and try a profile against its endpoint"),
  )
    .option("--json", "print the findings as JSON")
    .action(action(async (launch, _args, { json }) => (await import("./commands/doctor.ts")).doctor(launch, { json })));

  program
    .command("chart")
    .description("print the statecharts as Mermaid")
    .action(action(async () => (await import("./commands/chart.ts")).chart()));

  // Last, because a command inherits the settings that its parent has when it is added.
  return withTurnFlags(program)
    .option("--local", "run the interface alone, without the shared service")
    .allowExcessArguments()
    .action(
      action(async (launch, [word], options) => {
        if (word === undefined) return (await import("./commands/tui.ts")).tui(launch, options);
        throw new TurnstileError(
          "usage",
          `There is no command "${word}". \`turnstile help\` lists them, and a prompt goes after \`turnstile run\`.`,
        );
      }),
    );
}
