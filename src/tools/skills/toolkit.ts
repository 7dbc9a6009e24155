/** The Skill tool, when there are skills. With no skills folder, nothing else of them is loaded. */
import { existsSync } from "node:fs";
import type { Settings } from "../../domain/settings.ts";
import type { Tool, Toolkit } from "../../domain/tool.ts";
import { skillFolders } from "./folders.ts";

export function skillsToolkit(): Toolkit {
  let tools: Tool[] = [];
  let listing: { window: number; warnings: Promise<string[]> } | undefined;

  async function list(settings: Settings, window: number): Promise<string[]> {
    if (!skillFolders(settings).some(({ path }) => existsSync(path))) return [];
    const [{ findSkills }, { skillTool }] = await Promise.all([import("./library.ts"), import("./skill-tool.ts")]);
    const { skills, warnings } = await findSkills(settings);
    tools = skills.length > 0 ? [skillTool(skills, window)] : [];
    return warnings;
  }

  return {
    // The list is in every request, so it is made again only when another model has broken the prompt cache anyway.
    prepare(settings, window) {
      if (listing?.window !== window) listing = { window, warnings: list(settings, window) };
      return listing.warnings;
    },
    tools: () => tools,
    describe: async (settings, pins = {}) => (await import("./library.ts")).describeSkills(settings, pins),
  };
}
