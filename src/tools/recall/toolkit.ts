/** The tools that bring back what has left the window. */
import type { Archive } from "../../domain/archive.ts";
import type { Toolkit } from "../../domain/tool.ts";
import { recallGetTool } from "./get.ts";
import { recollectTool } from "./recollect.ts";
import { recallSearchTool } from "./search.ts";

export function recallToolkit(archive: Archive, session: string): Toolkit {
  const tools = [recallSearchTool(archive, session), recallGetTool(archive, session), recollectTool(archive, session)];
  return { tools: () => tools };
}
