import type { InstantLike } from "../../contract/instant.js";
import type { Json } from "../../contract/json.js";
import type { Dag } from "../../task/dag.js";
import { type Outcome, Resource } from "../api.js";
import {
  type DagId,
  type DagsShape,
  idOf,
  type OptionsArgument,
  type ParamsFor,
  type ResultFor,
  type RunRef,
  type TaskOrGroupFor,
  type WithParams,
} from "../dag-types.js";
import * as documents from "../generated/documents.js";
import type * as types from "../generated/types.js";
import { filterOf, type PageOptions, type Pages } from "../pages.js";
import type { CallOptions } from "../transport/options.js";
import { checkedParams, labelList, newIdempotencyKey, withLabelMap } from "../values.js";
import type {
  EndedRun,
  Repair,
  RepairOptions,
  RepairTarget,
  RunDetails,
  RunFilter,
  RunOptions,
  RunStatistics,
  RunSummary,
  TriggeredRun,
} from "./run-types.js";
import { RunWaits } from "./run-waits.js";

function runFilter({ dagId, labels, ...filter }: RunFilter): types.RunFilter {
  return {
    ...filter,
    ...(dagId !== undefined && { dagIds: [dagId, ...(filter.dagIds ?? [])] }),
    labels: labelList(labels),
  };
}

function runSelector(target: RepairTarget<string>): types.RunSelector {
  if (typeof target === "string" || "id" in target) return { runId: idOf(target) };
  const { dagId, ...logicalDate } = target;
  return { dagId, logicalDate };
}

export class RunsResource<Dags extends DagsShape<Dags>> extends Resource {
  #waits: RunWaits | undefined;

  /** Creates a run. It is retried under an idempotency key, yours or a generated one, so it never creates two. */
  trigger<Ref extends DagId<Dags> | Dag>(
    dag: Ref,
    ...options: OptionsArgument<ParamsFor<Dags, NoInfer<Ref>>, RunOptions & CallOptions>
  ): Promise<TriggeredRun<ResultFor<Dags, Ref>>>;
  async trigger(dag: DagId<Dags> | Dag, options: RunOptions & CallOptions = {}): Promise<TriggeredRun<unknown>> {
    const { signal, ...given } = options;
    const variables = { dagId: idOf(dag), input: this.#input(given) };
    let repeated = false;
    const { run, created } = await this.api.mutate(documents.TriggerRun, variables, { signal }, "idempotent", () => {
      repeated = true;
    });
    // Under a generated key, the run that a repeat finds is the one that this call made.
    return { ...run, created: created || (repeated && given.idempotencyKey == null) };
  }

  /** Creates up to 1,000 runs of a DAG in one commit, or none of them. */
  async triggerMany<Ref extends DagId<Dags> | Dag>(
    dag: Ref,
    requests: readonly (RunOptions & WithParams<ParamsFor<Dags, NoInfer<Ref>>>)[],
    options?: CallOptions,
  ): Promise<TriggeredRun<ResultFor<Dags, Ref>>[]> {
    const runs = requests.map((request) => ({ dagId: idOf(dag), input: this.#input(request) }));
    let repeated = false;
    const { results } = await this.api.mutate(documents.TriggerRuns, { runs }, options, "idempotent", () => {
      repeated = true;
    });
    return results.map(({ run, created }, index) => ({
      ...run,
      created: created || (repeated && requests[index]?.idempotencyKey == null),
    }));
  }

  /** Resolves when the run has any final state, however long that takes and whatever restarts come between. */
  async wait<Result = Json>(run: RunRef<Result>, options?: CallOptions): Promise<EndedRun<Result>> {
    if (!this.#waits?.hasRoom) this.#waits = new RunWaits(this.api);
    return this.#waits.add(idOf(run), options?.signal) as Promise<EndedRun<Result>>;
  }

  /** Null for an unknown id. `waitingFor` says why the run has not ended. */
  async get<Result = Json>(run: RunRef<Result>, options?: CallOptions): Promise<RunDetails<Result> | null> {
    const found = await this.api.query(documents.GetRun, { id: idOf(run) }, options);
    return found && (withLabelMap(found) as RunDetails<Result>);
  }

  /** Newest first, unless `order` says otherwise. */
  list(options: RunFilter & PageOptions & { order?: types.RunOrder | undefined } = {}): Pages<RunSummary> {
    const { order, ...filter } = filterOf(options);
    return this.api.pages(documents.ListRuns, { filter: runFilter(filter), order }, options, withLabelMap);
  }

  statistics(options: RunFilter & CallOptions & { period?: types.StatisticsPeriod } = {}): Promise<RunStatistics> {
    const { period, ...filter } = filterOf(options);
    return this.api.query(documents.GetRunStatistics, { filter: runFilter(filter), period }, options);
  }

  /** Teardowns that are owed still run. Until they have, the run's `ending` is CANCELLED. */
  async cancel(run: RunRef, options?: CallOptions): Promise<RunSummary> {
    return withLabelMap((await this.api.mutate(documents.CancelRun, { id: idOf(run) }, options, "idempotent")).run);
  }

  /** Ends a run that only waits for its teardowns, without them. */
  async stopTeardowns(run: RunRef, options?: CallOptions): Promise<RunSummary> {
    return withLabelMap((await this.api.mutate(documents.StopTeardowns, { id: idOf(run) }, options, "idempotent")).run);
  }

  /** Makes tasks run again, on the DAG's current version unless `keepVersion` is set. */
  clear<Id extends DagId<Dags>>(
    target: RepairTarget<Id>,
    options: RepairOptions<TaskOrGroupFor<Dags, NoInfer<Id>>> & {
      keepVersion?: boolean | undefined;
      dropMessages?: boolean | undefined;
    } = {},
  ): Promise<Repair> {
    const { dryRun, plan, keepVersion, dropMessages, ...tasks } = filterOf(options);
    const variables = { runs: runSelector(target), tasks, keepVersion, dropMessages, dryRun, plan };
    return this.api.mutate(documents.ClearRuns, variables, options, dryRun ? "idempotent" : "once");
  }

  /** Moves unfinished runs to the DAG's current version. `params` are added to each run's own. */
  upgrade(
    target: RepairTarget<DagId<Dags>>,
    options: Pick<RepairOptions, "dryRun" | "plan" | "signal"> & { params?: object | undefined } = {},
  ): Promise<Outcome<types.UpgradeRunsMutation>> {
    const { dryRun, plan, params } = options;
    const variables = { runs: runSelector(target), params: checkedParams(params), dryRun, plan };
    return this.api.mutate(documents.UpgradeRuns, variables, options, plan && !dryRun ? "once" : "idempotent");
  }

  /** Gives tasks a final state without running them. */
  mark<Id extends DagId<Dags>>(
    target: RepairTarget<Id>,
    state: types.MarkState,
    options: RepairOptions<TaskOrGroupFor<Dags, NoInfer<Id>>> = {},
  ): Promise<Repair> {
    const { dryRun, plan, ...tasks } = filterOf(options);
    const variables = { runs: runSelector(target), tasks, state, dryRun, plan };
    return this.api.mutate(documents.MarkRuns, variables, options, dryRun ? "idempotent" : "once");
  }

  /** Stores runs that ended on another orchestrator, for the schedule to go on from. Gives how many were new. */
  async import(dag: DagId<Dags> | Dag, runs: types.ImportedRun[], options?: CallOptions): Promise<number> {
    return (await this.api.mutate(documents.ImportRuns, { dagId: idOf(dag), runs }, options, "idempotent"))
      .createdCount;
  }

  /** Deletes runs with all their data, and gives how many there were. */
  async delete(runs: RunRef | RunRef[], options?: CallOptions): Promise<number> {
    return (await this.api.mutate(documents.DeleteRuns, { ids: [runs].flat().map(idOf) }, options, "once"))
      .deletedCount;
  }

  /** Deletes the runs that ended before an instant, sparing those that active runs depend on. */
  prune(
    options: CallOptions & { before: InstantLike; dryRun?: boolean | undefined },
  ): Promise<Outcome<types.PruneHistoryMutation>> {
    return this.api.mutate(documents.PruneHistory, filterOf(options), options, "idempotent");
  }

  #input(request: RunOptions & { params?: unknown }): types.RunInput {
    checkedParams(request.params);
    const idempotencyKey = request.idempotencyKey ?? newIdempotencyKey();
    return { ...request, idempotencyKey, labels: labelList(request.labels) };
  }
}
