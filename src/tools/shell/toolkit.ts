/** The shell's tools, and the tasks that they share for as long as the session is open. */
import type { Toolkit } from "../../domain/tool.ts";

export function shellToolkit(_folder: string): Toolkit {
  return { tools: () => [] };
}
