import { DagwireError } from "../../../sdk/contract/index.js";
import { RunMachine } from "../../core/run-machine.js";
import type { RunRow, TaskInstanceRow } from "../../store/generated/rows.js";
import type { TaskReads } from "../../store/reads/tasks.js";
import type { Version } from "../../store/versions.js";
import type { Catalog } from "../catalog/catalog.js";
import { ActiveRun, TaskInstance } from "../state/active-run.js";
import type { RunTable } from "../state/run-table.js";
import type { TaskLifecycle } from "../tasks/lifecycle.js";

/** A run as it was read. `instances` is absent when they were not asked for. */
export interface RunSnapshot {
  row: RunRow;
  version: Version;
  instances?: TaskInstanceRow[];
}

const runNotFound = (id: string): DagwireError =>
  new DagwireError("RUN_NOT_FOUND", `There is no run ${JSON.stringify(id.slice(0, 80))}.`);

/** Brings stored runs into memory, in the two phases of a step. */
export class RunLoader {
  constructor(private readonly parts: { catalog: Catalog; runs: RunTable; tasks: TaskLifecycle; reads: TaskReads }) {}

  /** Reads what `adopt` needs, for the runs that memory lacks. A run that is running always comes with its instances. */
  async snapshots(rows: RunRow[], withInstances: boolean): Promise<RunSnapshot[]> {
    const { catalog, runs, reads } = this.parts;
    const versions = await catalog.versions(rows.map(({ versionKey }) => versionKey));
    const wanted = rows.filter(({ id, state }) => (withInstances || state === "RUNNING") && !runs.get(id)?.machine);
    const instances = await reads.instances(wanted.map(({ id }) => id));
    return rows.map((row) => ({
      row,
      version: versions.get(row.versionKey) as Version,
      instances: instances.get(row.id),
    }));
  }

  async snapshot(id: string, withInstances: boolean): Promise<RunSnapshot> {
    const row = await this.parts.runs.row(id);
    if (!row) throw runNotFound(id);
    return (await this.snapshots([row], withInstances))[0] as RunSnapshot;
  }

  /** A copy of a sleeping run, to look at and not to change. */
  async peek(id: string): Promise<ActiveRun | undefined> {
    const { catalog, runs, reads } = this.parts;
    const row = await runs.row(id);
    const dag = row?.asleep && catalog.findByKey(row.dagKey);
    if (!row || !dag) return undefined;
    const [version, instances] = await Promise.all([catalog.version(row.versionKey), reads.instancesOf(id)]);
    const run = new ActiveRun(dag, version, row);
    const create = (taskId: string, mapIndex: number): TaskInstance => new TaskInstance(run, taskId, mapIndex);
    const ignore = (): void => {};
    const hooks = {
      create,
      drop: ignore,
      changed: ignore,
      ready: ignore,
      refuse: ignore,
      awaitPast: ignore,
      awaitItems: ignore,
      renumbered: ignore,
    };
    run.machine = new RunMachine(run.version.graph, hooks);
    run.machine.load(instances.map((stored) => Object.assign(create(stored.taskId, stored.mapIndex), stored)));
    return run;
  }

  /** The run in memory, which has changed since the snapshot if anything has. It stays for this pass at least. */
  adopt({ row, version, instances }: RunSnapshot): ActiveRun {
    const { catalog, runs, tasks } = this.parts;
    const run = runs.get(row.id) ?? runs.add(catalog.byKey(row.dagKey), version, row);
    if (run.deleted) throw runNotFound(row.id);
    if (!run.machine && instances) {
      tasks.build(
        run,
        instances.map((stored) => Object.assign(new TaskInstance(run, stored.taskId, stored.mapIndex), stored)),
      );
    }
    return run;
  }
}
