/** Where skills are kept. */
import { join } from "node:path";
import type { Settings } from "../../domain/settings.ts";

export type Scope = "project" | "user";

/** The first wins. */
export function skillFolders({ workspace, userHome }: Settings): { scope: Scope; path: string }[] {
  const user = { scope: "user", path: join(userHome, ".agents/skills") } as const;
  return workspace === userHome ? [user] : [{ scope: "project", path: join(workspace, ".agents/skills") }, user];
}
