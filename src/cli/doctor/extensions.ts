/** Reads the instructions and skills and starts the MCP servers, as a turn would, for what they warn of. */
import type { Settings } from "../../domain/settings.ts";
import { instructionsFor } from "../../host/instructions.ts";
import { mcpToolkit } from "../../tools/mcp/toolkit.ts";
import { skillsToolkit } from "../../tools/skills/toolkit.ts";
import { type Finding, warn } from "./finding.ts";

export async function checkExtensions(settings: Settings, window: number): Promise<Finding[]> {
  // No tool is called, so nothing is saved in the folder.
  const servers = mcpToolkit(settings.home);
  try {
    const warnings = {
      instructions: instructionsFor(settings, window).warnings,
      skills: await skillsToolkit().prepare?.(settings, window),
      MCP: await servers.prepare?.(settings, window),
    };
    return Object.entries(warnings).flatMap(([check, texts = []]) => texts.map((text) => warn(check, text)));
  } finally {
    await servers.close?.();
  }
}
