import { DagwireError } from "../../contract/errors.js";
import type { Dag } from "../../task/dag.js";
import { type Outcome, Resource } from "../api.js";
import {
  type DagId,
  type DagsShape,
  idOf,
  type ParamsFor,
  type TaskOrGroupFor,
  type WithParams,
} from "../dag-types.js";
import * as documents from "../generated/documents.js";
import type * as types from "../generated/types.js";
import { filterOf, type PageOptions, type Pages } from "../pages.js";
import type { CallOptions } from "../transport/options.js";
import { checkedParams } from "../values.js";
import { EventsResource } from "./events.js";

export type Backfill = types.BackfillFieldsFragment;
export type BackfillPreview = Outcome<types.PreviewBackfillMutation>["preview"];
export type BackfillOptions<Params = unknown, TaskId = string> = Omit<types.BackfillInput, "params" | "taskIds"> &
  WithParams<Params> &
  CallOptions & { taskIds?: TaskId[] | undefined };

function backfillInput({ signal: _, ...input }: BackfillOptions): types.BackfillInput {
  return { ...input, params: checkedParams(input.params) };
}

export class BackfillsResource<Dags extends DagsShape<Dags>> extends Resource {
  /** Runs a DAG for each of its intervals from `from` to `to`, both included. */
  async create<Ref extends DagId<Dags> | Dag>(
    dag: Ref,
    options: BackfillOptions<ParamsFor<Dags, NoInfer<Ref>>, TaskOrGroupFor<Dags, NoInfer<Ref>>>,
  ): Promise<Backfill> {
    const variables = { dagId: idOf(dag), input: backfillInput(options) };
    return (await this.api.mutate(documents.CreateBackfill, variables, options, "once")).backfill;
  }

  /** What `create` would do. */
  async preview<Ref extends DagId<Dags> | Dag>(
    dag: Ref,
    options: BackfillOptions<ParamsFor<Dags, NoInfer<Ref>>, TaskOrGroupFor<Dags, NoInfer<Ref>>>,
  ): Promise<BackfillPreview> {
    const variables = { dagId: idOf(dag), input: backfillInput(options) };
    return (await this.api.mutate(documents.PreviewBackfill, variables, options, "idempotent")).preview;
  }

  /** Null for an unknown id. */
  get(id: string, options?: CallOptions): Promise<Backfill | null> {
    return this.api.query(documents.GetBackfill, { id }, options);
  }

  list(options: types.BackfillFilter & PageOptions = {}): Pages<Backfill> {
    return this.api.pages(documents.ListBackfills, { filter: filterOf(options) }, options);
  }

  /** Gives the backfill now and whenever it has changed, until it is completed or cancelled. */
  async *watch(id: string, options?: CallOptions): AsyncGenerator<Backfill, void> {
    let previous = "";
    for await (const _ of new EventsResource(this.api).changes({ ...options, kinds: ["BACKFILL", "RUN"] })) {
      const backfill = await this.api.query(documents.GetBackfill, { id }, options, "always");
      if (!backfill) throw new DagwireError("NOT_FOUND", `There is no backfill "${id}".`);
      const current = JSON.stringify(backfill);
      if (current !== previous) yield backfill;
      if (backfill.state === "COMPLETED" || backfill.state === "CANCELLED") return;
      previous = current;
    }
  }

  async pause(id: string, options?: CallOptions): Promise<Backfill> {
    return (await this.api.mutate(documents.PauseBackfill, { id }, options, "idempotent")).backfill;
  }

  async unpause(id: string, options?: CallOptions): Promise<Backfill> {
    return (await this.api.mutate(documents.UnpauseBackfill, { id }, options, "idempotent")).backfill;
  }

  async cancel(id: string, options?: CallOptions): Promise<Backfill> {
    return (await this.api.mutate(documents.CancelBackfill, { id }, options, "once")).backfill;
  }
}
