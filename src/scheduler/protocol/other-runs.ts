// What Airflow's operators ask about other runs: to find them, and to start them.
import {
  checkInstant,
  DagwireError,
  type FoundRun,
  type RunsQuery,
  type TaskRequest,
  type Triggering,
} from "../../../sdk/contract/index.js";
import type { RunRow } from "../../store/generated/rows.js";
import type { Pieces } from "../../store/pieces.js";
import type { SchedulerReads } from "../../store/reads/index.js";
import type { Catalog } from "../catalog/catalog.js";
import { checkStoredParams } from "../catalog/params.js";
import type { Pass } from "../pass/pass.js";
import type { RunRepairs } from "../repairs/run-repairs.js";
import type { RunLifecycle } from "../runs/lifecycle.js";
import type { RunLoader } from "../runs/loader.js";
import type { RunQueues } from "../runs/run-queues.js";
import type { TaskInstance } from "../state/active-run.js";
import { outlineOf } from "../state/run-info.js";

export interface OtherRunParts {
  pass: Pass;
  pieces: Pieces;
  catalog: Catalog;
  queues: RunQueues;
  loader: RunLoader;
  lifecycle: RunLifecycle;
  runRepairs: RunRepairs;
  reads: SchedulerReads;
}

const MOST_RUNS = 1_000;

function foundRun(row: RunRow, params = "{}"): FoundRun {
  return { runId: row.id, key: JSON.parse(row.idempotencyKey ?? "null"), params, ...outlineOf(row) };
}

export class OtherRuns {
  /** The runs that have been made in this pass, which no read can find yet: by their key, and by their date. */
  readonly #claimed = new Map<string, RunRow>();

  constructor(private readonly parts: OtherRunParts) {}

  async find(query: RunsQuery): Promise<FoundRun[]> {
    const { catalog, reads } = this.parts;
    const { ids, logicalDates, before, state, limit = MOST_RUNS } = query;
    const dagKey = catalog.get(query.dagId)?.row.key;
    if (dagKey === undefined) return [];
    if ((ids?.length ?? 0) + (logicalDates?.length ?? 0) > MOST_RUNS) {
      throw new DagwireError("LIMIT_EXCEEDED", `A task can ask about at most ${MOST_RUNS} runs at once.`);
    }
    for (const at of [...(logicalDates ?? []), before ?? 0]) checkInstant(at, "logicalDate");
    const fits = (row: RunRow | undefined): row is RunRow =>
      row?.dagKey === dagKey &&
      row.state === (state ?? row.state) &&
      row.logicalDate < (before ?? Number.POSITIVE_INFINITY) &&
      (logicalDates?.includes(row.logicalDate) ?? true);
    const named = ids?.map(async (id) => (await reads.runs.byKey(dagKey, JSON.stringify(id))) ?? reads.runs.byId(id));
    const rows = named
      ? (await Promise.all(named)).filter(fits)
      : await reads.otherRuns.runs(dagKey, query, Math.min(limit, MOST_RUNS));
    const found: FoundRun[] = [];
    for (const row of rows) found.push(await this.#describe(row, query));
    return found;
  }

  /** Reads at the start of a pass, and gives the change to make in it. */
  async trigger(asker: TaskInstance, request: Extract<TaskRequest, { op: "runTrigger" }>): Promise<() => Triggering> {
    const { pass, pieces, catalog, queues, loader, lifecycle, runRepairs, reads } = this.parts;
    const dag = catalog.requireInService(request.dagId);
    const { version } = dag;
    const idempotencyKey = JSON.stringify(request.key);
    const date = request.logicalDate === undefined ? undefined : checkInstant(request.logicalDate, "logicalDate");
    const stored = await reads.runs.byKey(dag.row.key, idempotencyKey);
    const alone = request.alone && date !== undefined && stored?.logicalDate !== date;
    const [rival] = alone ? await reads.otherRuns.runs(dag.row.key, { dagId: dag.id, logicalDates: [date] }, 1) : [];
    if (rival) return () => ({ existed: true, rival: foundRun(rival) });
    if (stored) {
      // A request is sent again when its reply was lost.
      const isOwn = stored.parentRunId === asker.runId && stored.parentTaskId === asker.taskId;
      if (isOwn && stored.createdAt >= (asker.queuedAt ?? 0)) return () => ({ existed: false });
      if (!request.reset) return () => ({ existed: true });
      const snapshot = await loader.snapshot(stored.id, true);
      const known = await runRepairs.prepare(runRepairs.plan(snapshot, { action: "CLEAR" }));
      return () => {
        runRepairs.apply(runRepairs.plan(snapshot, { action: "CLEAR" }), known);
        return { existed: true };
      };
    }
    const params = await checkStoredParams(pieces, version, request.params);
    return () => {
      const logicalDate = date ?? pass.now;
      const [byKey, byDate] = [`${dag.id}/${idempotencyKey}`, `${dag.id}/${logicalDate}`];
      if (this.#claimed.has(byKey)) return { existed: true };
      const rival = alone && this.#claimed.get(byDate);
      if (rival) return { existed: true, rival: foundRun(rival) };
      if (catalog.requireInService(dag.id).version !== version) {
        throw new DagwireError("CONFLICT", `DAG "${dag.id}" changed while it was being triggered.`);
      }
      // It has no depth, since in Airflow a DAG may go on triggering itself for ever.
      const parent = { parentRunId: asker.runId, parentTaskId: asker.taskId, traceParent: asker.run.row.traceParent };
      const fields = { type: "CHILD", logicalDate, idempotencyKey, ...parent } as const;
      const run = lifecycle.create(dag, params, fields, asker.run.owner);
      queues.enqueue(run);
      this.#claimed.set(byKey, run.row).set(byDate, run.row);
      pass.afterCommit(() => this.#claimed.clear());
      return { existed: false };
    };
  }

  /** Params can be large, so they come only with a query for one run. */
  async #describe(row: RunRow, { tasks, limit }: RunsQuery): Promise<FoundRun> {
    const run = foundRun(row, limit === 1 ? row.params : undefined);
    if (!tasks) return run;
    const { graph } = await this.parts.catalog.version(row.versionKey);
    const nodes = tasks.length > 0 ? tasks.flatMap((name) => graph.named(name) ?? []) : graph.nodes;
    const taskIds = [...new Set(nodes.map(({ spec }) => spec.id))];
    const instances = await this.parts.reads.otherRuns.instances(row.id, taskIds);
    // A run that is still queued has no instances yet.
    const present = new Set(instances.map(({ taskId }) => taskId));
    const absent = taskIds.filter((id) => !present.has(id)).map((taskId) => ({ taskId, mapIndex: -1, state: "NONE" }));
    return { ...run, tasks: [...instances, ...absent] };
  }
}
