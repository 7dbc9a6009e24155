/** The core, ready for clients. The TUI, `run`, the service and the editors' adapter all start from here. */
import { createModel } from "../llm/create-model.ts";
import type { Target } from "../protocol/commands.ts";
import type { Connection } from "../protocol/connection.ts";
import type { Launch } from "../protocol/values.ts";
import { openStore } from "../storage/store.ts";
import { connectionTo } from "./client.ts";
import { type ModelFactory, ModelPool } from "./models.ts";
import { Registry } from "./registry.ts";

export interface HostOptions {
  home: string;
  /** A session's turn and tasks go on after its last client has left. */
  resident?: boolean;
  /** For putting another process's model, or a scripted one, in the place of the profile's own. */
  createModel?: ModelFactory;
}

export interface Host {
  connect(): Connection;
  /** Whether the session that this target names is open here. */
  holds(launch: Launch, target: Target): boolean;
  /** A turn or a task is running. */
  isBusy(): boolean;
  /** The shared models, for lending to another process. */
  models: Pick<ModelPool, "modelFor">;
  /** Parks what waits for approval, and cancels the rest. */
  close(): Promise<void>;
}

export function createHost(options: HostOptions): Host {
  const store = openStore(options.home);
  const models = new ModelPool(options.createModel ?? createModel);
  const registry = new Registry(store, models, options.resident ?? false);
  return {
    connect: () => connectionTo(registry, store),
    holds(launch, target): boolean {
      const id = registry.find(launch, target);
      return registry.open.some((live) => live.id === id);
    },
    isBusy: () => registry.open.some((live) => live.isBusy),
    models,
    async close(): Promise<void> {
      await registry.close();
      await models.close();
    },
  };
}
