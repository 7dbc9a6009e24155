/** Puts a session's rig together from a client's launch and the config as it now stands. */
import { basename } from "node:path";
import { loadSettings } from "../config/load.ts";
import { systemPrompt } from "../context/wording.ts";
import type { Preferences } from "../domain/entries.ts";
import type { Ledger } from "../domain/ledger.ts";
import type { Profile } from "../domain/settings.ts";
import type { Toolkit } from "../domain/tool.ts";
import { isNearby } from "../llm/http/nearby.ts";
import type { Rig } from "../machines/ports.ts";
import type { Launch, ProfileSummary } from "../protocol/values.ts";
import { openWorkspace } from "../workspace/workspace.ts";
import { instructionsFor } from "./instructions.ts";
import type { ModelPool } from "./models.ts";
import { toolboxOf } from "./toolbox.ts";

export interface RigSupplies {
  ledger: Ledger;
  models: ModelPool;
  toolkits: readonly Toolkit[];
  warn(text: string): void;
}

/** A window this small means a small model. */
const LARGEST_STRICT_WINDOW = 16_384;
const WINDOW_WITHOUT_MODEL = 8192;

export async function rigFor(launch: Launch, preferences: Preferences, supplies: RigSupplies): Promise<Rig> {
  const { ledger, models, toolkits, warn } = supplies;
  const loaded = loadSettings({ ...launch, flags: { ...launch.flags, workspace: ledger.workspace } }, preferences);
  const { profile } = loaded;
  const { model, window } = profile
    ? await models.modelFor(profile, loaded)
    : { model: undefined, window: WINDOW_WITHOUT_MODEL };
  const instructions = instructionsFor(loaded, window);
  const keepsCheck = launch.flags.check === undefined && preferences.check !== undefined;
  const settings = {
    ...loaded,
    check: keepsCheck ? (preferences.check ?? undefined) : loaded.check,
    warnings: [...loaded.warnings, ...instructions.warnings],
  };
  const gate = profile?.gate ?? (profile?.backend === "gguf" || window <= LARGEST_STRICT_WINDOW ? "strict" : "guided");
  const toolset = profile?.tools ?? (gate === "strict" ? "core" : "full");
  return {
    settings,
    model,
    identity: profile
      ? [profile.backend, "baseUrl" in profile ? profile.baseUrl : "", profile.model, window].join(" ")
      : "",
    hosted: profile !== undefined && summaryOf(profile).hosted,
    window,
    gate,
    toolset,
    effort: profile?.reasoning?.default,
    system: systemPrompt(instructions.text),
    workspace: openWorkspace(settings, ledger.blobs),
    async prepareTools(): Promise<void> {
      const warnings = await Promise.all(toolkits.map((toolkit) => toolkit.prepare?.(settings, window) ?? []));
      for (const text of warnings.flat()) warn(text);
    },
    toolbox: toolboxOf(toolkits, toolset, profile),
  };
}

export function summaryOf(profile: Profile): ProfileSummary {
  const { name, backend, vision } = profile;
  return {
    name,
    backend,
    model: backend === "gguf" ? basename(profile.model, ".gguf") : profile.model,
    hosted: "baseUrl" in profile && !isNearby(profile.baseUrl),
    vision,
    efforts: profile.reasoning?.efforts ?? [],
  };
}
