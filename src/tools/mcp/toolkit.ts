/** The tools of MCP servers. With no server configured, nothing else of MCP is loaded. */
import type { Settings } from "../../domain/settings.ts";
import type { Toolkit } from "../../domain/tool.ts";
import type { Fleet } from "./fleet.ts";

/** `folder` is the session's own. */
export function mcpToolkit(folder: string): Toolkit {
  let fleet: Fleet | undefined;
  let closed = false;

  async function fleetFor({ mcpFiles }: Settings): Promise<Fleet | undefined> {
    if (!fleet && mcpFiles.length > 0) {
      const { Fleet } = await import("./fleet.ts");
      fleet ??= new Fleet(folder);
    }
    return closed ? undefined : fleet;
  }

  return {
    prepare: async (settings, window) => (await fleetFor(settings))?.prepare(settings, window) ?? [],
    tools: (memo) => fleet?.tools(memo) ?? [],
    describe: async (settings) =>
      (await (await fleetFor(settings))?.describe(settings)) ||
      `No MCP servers. Add them to \`${settings.home}/mcp.json\`, or to the workspace's \`.mcp.json\` and run \`turnstile trust\`.`,
    async close() {
      closed = true;
      await fleet?.close();
    },
  };
}
