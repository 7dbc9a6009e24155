/** Finds the `allow` and `deny` rules that name no tool, and so would quietly do nothing. */
import { nearest } from "./nearest.ts";

const TOOL_NAMES = (
  "Read Grep Glob Edit Write Delete Bash TaskList TaskOutput TaskInput TaskStop RecallSearch RecallGet UpdatePlan " +
  "MemorySearch MemoryCreate WebFetch WebSearch Skill LoadTools ViewImage AskUser"
).split(" ");

export function ruleWarnings(rules: readonly string[]): string[] {
  return rules.flatMap((rule) => {
    const tool = rule.replace(/\(.*/s, "").toLowerCase();
    if (/^mcp__|\*/.test(tool) || TOOL_NAMES.some((name) => name.toLowerCase() === tool)) return [];
    const near = nearest(tool, TOOL_NAMES);
    const remedy = near ? `Did you mean ${near}?` : `A command's rule is written "Bash(npm test)".`;
    return [`The rule "${rule}" names no tool, so it does nothing. ${remedy}`];
  });
}
