/** The flags that several commands share, and the launch that they describe. */
import { type Command, InvalidArgumentError, Option } from "commander";
import type { Target } from "../protocol/commands.ts";
import { ApprovalMode, type Flags, type Launch, Mode } from "../protocol/values.ts";

export interface Options extends Flags {
  yolo?: boolean;
  mode?: Mode;
  continue?: boolean;
  session?: string;
  json?: boolean;
}

/** A longer wait overflows Node's timers. */
const MOST_SECONDS = 2_147_483;

export function withPlaceFlags(command: Command): Command {
  return command
    .option("--workspace <dir>", "the project's folder (default: the nearest with turnstile.toml or .git)")
    .option("--config <file>", "a config to use in place of $TURNSTILE_HOME/config.toml");
}

export function withModelFlags(command: Command): Command {
  return withPlaceFlags(command)
    .option("--profile <name>", "a profile of the config")
    .option("--model <name-or-path>", "a .gguf file, hf:owner/repo:quant, or a model on the profile's server", nonBlank)
    .option("--pull", "download a missing model without asking");
}

export function withTurnFlags(command: Command): Command {
  return withModelFlags(command)
    .addOption(
      new Option("--mode <mode>", "ask and plan change nothing; task skips the lookup gates").choices(Mode.options),
    )
    .addOption(new Option("--approval <mode>", "what needs your approval").choices(ApprovalMode.options))
    .addOption(new Option("--yolo", "the same as --approval yolo").conflicts("approval"))
    .option("--allow <rule>", 'allow a call unasked, such as "Bash(npm test)"; repeatable', collect)
    .option("--check <command>", "run this after a turn that changed files")
    .addOption(new Option("--continue", "go on with this workspace's newest session").conflicts("session"))
    .option("--session <id>", "go on with this session", nonBlank);
}

export function collect(value: string, earlier: string[] = []): string[] {
  return [...earlier, value];
}

export function wholeNumber(value: string): number {
  if (!/^[1-9]\d{0,14}$/.test(value)) throw new InvalidArgumentError("Give a whole number above zero.");
  return Number(value);
}

export function seconds(value: string): number {
  const parsed = Number(value);
  if (!(parsed > 0 && parsed <= MOST_SECONDS))
    throw new InvalidArgumentError(`Give a number of seconds above zero, up to ${MOST_SECONDS}.`);
  return parsed;
}

function nonBlank(value: string): string {
  if (!value.trim()) throw new InvalidArgumentError("It must not be empty.");
  return value;
}

export function launchOf(options: Options): Launch {
  const { profile, model, workspace, config, pull, check, allow, maxIterations } = options;
  const approval = options.yolo ? "yolo" : options.approval;
  return {
    cwd: process.cwd(),
    env: { ...process.env } as Launch["env"],
    flags: { profile, model, approval, workspace, config, pull, check, allow, maxIterations },
  };
}

export function targetOf(options: Options): Target {
  if (options.session !== undefined) return { id: options.session };
  return options.continue ? "latest" : "new";
}
