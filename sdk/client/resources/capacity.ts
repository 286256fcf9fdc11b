import { type NodeOf, Resource, type Root } from "../api.js";
import * as documents from "../generated/documents.js";
import type * as types from "../generated/types.js";
import { filterOf, type PageOptions, type Pages } from "../pages.js";
import type { CallOptions } from "../transport/options.js";

export type Pool = types.PoolFieldsFragment;
export type WorkerSummary = Root<types.ListWorkersQuery>[number];
export type AlertDelivery = NodeOf<types.ListAlertsQuery>;

export class PoolsResource extends Resource {
  list(options?: CallOptions): Promise<Pool[]> {
    return this.api.query(documents.ListPools, {}, options);
  }

  async set(name: string, options: types.PoolInput & CallOptions): Promise<Pool> {
    return (await this.api.mutate(documents.SetPool, { name, input: filterOf(options) }, options, "idempotent")).pool;
  }

  async delete(name: string, options?: CallOptions): Promise<void> {
    await this.api.mutate(documents.DeletePool, { name }, options, "once");
  }
}

export class WorkersResource extends Resource {
  list(options?: CallOptions): Promise<WorkerSummary[]> {
    return this.api.query(documents.ListWorkers, {}, options);
  }
}

export class AlertsResource extends Resource {
  list(options: types.AlertFilter & PageOptions = {}): Pages<AlertDelivery> {
    return this.api.pages(documents.ListAlerts, { filter: filterOf(options) }, options);
  }
}
