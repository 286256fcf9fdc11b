import { checkInstant, DagwireError, isFinalRunState, LIMITS, type TaskRole } from "../../../sdk/contract/index.js";
import type { Graph } from "../../core/graph.js";
import type { RunRow } from "../../store/generated/rows.js";
import type { RunReads } from "../../store/reads/runs.js";
import type { Catalog } from "../catalog/catalog.js";
import type { DagState } from "../catalog/dag-state.js";
import type { Params } from "../catalog/params.js";
import { getOrAdd } from "../pass/maps.js";
import type { RunLoader, RunSnapshot } from "../runs/loader.js";
import type { RepairRequest } from "../types.js";
import type { Order, RunRepair, RunRepairs } from "./run-repairs.js";

/** A repair of several runs holds them all in memory. */
const MOST_INSTANCES = 200_000;
const RUNS_PER_READ = 20;

/** A task that waits for another DAG. */
interface Sensor {
  dag: DagState;
  taskId: string;
  role: Extract<TaskRole, { kind: "externalTask" }>;
}

interface Parts {
  catalog: Catalog;
  loader: RunLoader;
  runRepairs: RunRepairs;
  reads: RunReads;
}

const tooMany = (what: string): DagwireError =>
  new DagwireError(
    "LIMIT_EXCEEDED",
    `The repair reaches more than ${what}. Narrow it, or use a backfill that reprocesses.`,
  );

/** What a task's child run is told, if it has ended without success, or has been undone since. */
export function orderForChild({ state, error }: RunRow, keepVersion: boolean | undefined): Order | undefined {
  return isFinalRunState(state) && (state !== "SUCCESS" || error !== null)
    ? { action: "CLEAR", onlyFailed: true, keepVersion }
    : undefined;
}

export function datesOf({ from, to }: { from?: number; to?: number }): (number | undefined)[] {
  return [from === undefined ? from : checkInstant(from, "from"), to === undefined ? to : checkInstant(to, "to")];
}

function waitsFor({ taskIds = [], groupId }: Sensor["role"], graph: Graph, changed: Set<string>): boolean {
  const names = groupId === undefined ? taskIds : [...taskIds, groupId];
  return names.length === 0 || names.some((name) => graph.named(name)?.some(({ spec }) => changed.has(spec.id)));
}

/** Finds and plans the runs that one request reaches. It reads runs and their instances, and no values. */
export class Reach {
  #instances = 0;

  constructor(
    private readonly parts: Parts,
    private readonly request: RepairRequest,
  ) {}

  /** The runs that the request names, and then those of other DAGs that waited for them. */
  async runs(params?: Map<string, Params>): Promise<RunRepair[]> {
    const { loader, runRepairs } = this.parts;
    const { runs: selector, otherDags, action } = this.request;
    const snapshots =
      "runId" in selector
        ? [await loader.snapshot(selector.runId, true)]
        : await this.#load(await this.#rowsOf(selector));
    const named = snapshots.map((snapshot) =>
      runRepairs.plan(snapshot, { ...this.request, params: params?.get(snapshot.row.id) }),
    );
    this.#checkNames(snapshots);
    return otherDags && action === "CLEAR" ? this.#withDependants(named) : named;
  }

  /** What will be done to their child runs, at any depth, when the tasks that wait for those start again. */
  async children(parents: RunRepair[]): Promise<RunRepair[]> {
    const { runRepairs, reads } = this.parts;
    const all = [...parents];
    for (const { childRunIds } of all) {
      const rows = (await reads.byIds(childRunIds)).sort((a, b) => (a.id < b.id ? -1 : 1));
      for (const snapshot of await this.#load(rows.filter((row) => orderForChild(row, false)))) {
        all.push(runRepairs.plan(snapshot, orderForChild(snapshot.row, this.request.keepVersion) as Order));
      }
    }
    return all.slice(parents.length);
  }

  async #rowsOf(selector: Exclude<RepairRequest["runs"], { runId: string }>): Promise<RunRow[]> {
    const { catalog, reads } = this.parts;
    if ("runIds" in selector) return (await reads.byIds(selector.runIds)).sort((a, b) => (a.id < b.id ? -1 : 1));
    const [from, to] = datesOf(selector);
    const rows = await reads.between(catalog.require(selector.dagId).row.key, from, to, LIMITS.runsPerRepair + 1);
    if (rows.length > LIMITS.runsPerRepair) throw tooMany(`${LIMITS.runsPerRepair} runs`);
    return rows;
  }

  async #load(rows: RunRow[]): Promise<RunSnapshot[]> {
    const snapshots: RunSnapshot[] = [];
    for (let from = 0; from < rows.length; from += RUNS_PER_READ) {
      for (const snapshot of await this.parts.loader.snapshots(rows.slice(from, from + RUNS_PER_READ), true)) {
        snapshots.push(snapshot);
        this.#instances += snapshot.instances?.length ?? 0;
      }
      if (this.#instances > MOST_INSTANCES) throw tooMany(`${MOST_INSTANCES} task instances`);
    }
    return snapshots;
  }

  #checkNames(snapshots: RunSnapshot[]): void {
    const { taskIds = [], action, keepVersion } = this.request;
    const dag = snapshots[0] && this.parts.catalog.byKey(snapshots[0].row.dagKey);
    if (!dag) return;
    const versions = action === "CLEAR" && !keepVersion ? [dag] : snapshots;
    const unknown = taskIds.find((name) => !versions.some(({ version }) => version.graph.named(name)));
    if (unknown !== undefined) throw taskNotFound(dag.id, unknown);
  }

  async #withDependants(named: RunRepair[]): Promise<RunRepair[]> {
    const { catalog, runRepairs, reads } = this.parts;
    const { onlyFailed, includeStale, keepVersion, scope } = this.request;
    const sensors = this.#sensors();
    const byId = new Map(named.map((repair) => [repair.snapshot.row.id, repair]));
    const namedIds = new Set(byId.keys());
    const queue = [...named];
    for (const { snapshot, version, changes } of queue) {
      const changed = new Set(changes.map(({ taskId }) => taskId));
      for (const { dag, taskId, role } of changed.size > 0
        ? (sensors.get(catalog.byKey(snapshot.row.dagKey).id) ?? [])
        : []) {
        if (!waitsFor(role, version.graph, changed)) continue;
        const date = Math.round(snapshot.row.logicalDate + role.deltaMs);
        for (const row of await reads.between(dag.row.key, date, date, LIMITS.runsPerRepair + 1)) {
          const known = byId.get(row.id);
          const earlier = known?.order.taskIds ?? [];
          if (namedIds.has(row.id) || earlier.includes(taskId)) continue;
          if (scope && !scope.has(dag.id)) {
            throw new DagwireError("FORBIDDEN", "A DAG that waits for these tasks is outside this token's scope.");
          }
          const order: Order = {
            action: "CLEAR",
            taskIds: [...earlier, taskId],
            downstream: true,
            onlyFailed,
            includeStale,
            keepVersion,
          };
          const repair = runRepairs.plan(known?.snapshot ?? ((await this.#load([row]))[0] as RunSnapshot), order);
          byId.set(row.id, repair);
          queue.push(repair);
          if (byId.size - named.length > LIMITS.runsPerRepair)
            throw tooMany(`${LIMITS.runsPerRepair} runs of other DAGs`);
        }
      }
    }
    return [...byId.values()];
  }

  /** By the id of the DAG that they wait for. */
  #sensors(): Map<string, Sensor[]> {
    const sensors = new Map<string, Sensor[]>();
    for (const dag of this.parts.catalog.all) {
      for (const { id: taskId, role } of dag.row.removed ? [] : dag.version.manifest.tasks) {
        if (role?.kind === "externalTask") getOrAdd(sensors, role.dagId, () => []).push({ dag, taskId, role });
      }
    }
    return sensors;
  }
}

export function taskNotFound(dagId: string, name: string): DagwireError {
  const message = `DAG "${dagId}" has no task or group ${JSON.stringify(name.slice(0, 250))}.`;
  return new DagwireError("TASK_NOT_FOUND", message, { path: ["taskIds"] });
}
