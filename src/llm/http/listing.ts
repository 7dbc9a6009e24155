/** A server's list of its models. */

import { objectOf, objectsOf, textOf } from "../../domain/loose-json.ts";
import type { HttpProfile } from "../../domain/settings.ts";
import type { JsonObject } from "../../protocol/values.ts";
import { accessTo, askJson, type Outgoing } from "./transport.ts";

const PATIENCE_MS = 5000;

/** Empty on any failure. */
export async function modelEntries(baseUrl: string, outgoing: Outgoing): Promise<JsonObject[]> {
  const list = await askJson(baseUrl.replace(/\/?(?=\?|$)/, "/models"), outgoing);
  return objectsOf(objectOf(list).data ?? list);
}

export async function listedModels(profile: HttpProfile): Promise<string[]> {
  const outgoing = { ...accessTo(profile), signal: AbortSignal.timeout(PATIENCE_MS) };
  return (await modelEntries(profile.baseUrl, outgoing)).map(({ id }) => textOf(id)).filter(Boolean);
}
