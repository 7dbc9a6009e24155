/** The variables in an MCP entry, as Claude Code, Cursor and VS Code write them. */
import { basename } from "node:path";
import type { Settings } from "../../domain/settings.ts";

export type Surroundings = Pick<Settings, "env" | "workspace" | "userHome">;

/** A default may hold a variable of its own. */
const VARIABLE = /\$\{((?:env:|input:)?[\w./-]+?)(?::-((?:[^{}]|\{[^{}]*\})*))?\}/g;

/** A variable with neither value nor default becomes empty, and its name is added to `unset`. */
export function expand(text: string, surroundings: Surroundings, unset: Set<string>): string {
  const { env, workspace, userHome } = surroundings;
  const values = new Map(
    Object.entries({
      ...env,
      CLAUDE_PROJECT_DIR: workspace,
      workspaceFolder: workspace,
      workspaceRoot: workspace,
      workspaceFolderBasename: basename(workspace),
      userHome,
      pathSeparator: "/",
      "/": "/",
    }),
  );
  return text.replace(VARIABLE, (_, written: string, fallback: string | undefined) => {
    const name = written.replace(/^env:/, "");
    const value = values.get(name);
    if (!value && fallback !== undefined) return expand(fallback, surroundings, unset);
    if (value === undefined) unset.add(name);
    return value ?? "";
  });
}
