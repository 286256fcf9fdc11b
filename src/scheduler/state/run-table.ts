import type { TaskState } from "../../../sdk/contract/index.js";
import type { RunRow } from "../../store/generated/rows.js";
import type { SchedulerReads } from "../../store/reads/index.js";
import type { Version } from "../../store/versions.js";
import type { DagState } from "../catalog/dag-state.js";
import { needsParsing } from "../catalog/params.js";
import { getOrAdd } from "../pass/maps.js";
import type { Pass } from "../pass/pass.js";
import { ActiveRun } from "./active-run.js";
import type { Events } from "./events.js";

/** Which runs are in memory. The others are in the store alone. */
export class RunTable {
  /** The runs whose state machine has something to work out before the pass ends. */
  readonly touched = new Set<ActiveRun>();
  readonly #byId = new Map<string, ActiveRun>();
  readonly #evictable = new Set<ActiveRun>();

  constructor(private readonly parts: { pass: Pass; events: Events; reads: Pick<SchedulerReads, "runs" | "tasks"> }) {}

  get all(): Iterable<ActiveRun> {
    return this.#byId.values();
  }

  get(id: string): ActiveRun | undefined {
    return this.#byId.get(id);
  }

  /** A run's row, from memory if it is there. */
  async row(id: string): Promise<RunRow | undefined> {
    return this.get(id)?.row ?? this.parts.reads.runs.byId(id);
  }

  /** The states that each task's instances are in. A task with no instance is NONE. */
  async statesOf(run: RunRow, taskIds: string[]): Promise<Map<string, Set<TaskState>>> {
    const machine = this.get(run.id)?.machine;
    const found = machine
      ? taskIds.flatMap((taskId) => machine.task(taskId)?.instances ?? [])
      : await this.parts.reads.tasks.states(run.id, taskIds);
    const states = new Map<string, Set<TaskState>>();
    for (const { taskId, state } of found) {
      if (state !== "REMOVED") getOrAdd(states, taskId, () => new Set<TaskState>()).add(state);
    }
    for (const taskId of taskIds) getOrAdd(states, taskId, () => new Set<TaskState>(["NONE"]));
    return states;
  }

  /** It stays for this pass at least. */
  add(dag: DagState, version: Version, row: RunRow): ActiveRun {
    const run = new ActiveRun(dag, version, row);
    this.#byId.set(row.id, run);
    this.release(run);
    return run;
  }

  save(run: ActiveRun): void {
    const { row, state } = run;
    // A backfill's queued runs are few, and must be at hand to be cancelled along with it.
    const waitsInMemory = state === "QUEUED" && (row.backfillId !== null || run.machine !== undefined);
    const resident = (state === "RUNNING" && !row.asleep) || run.held > 0 || run.cleanUps > 0 || waitsInMemory;
    row.resident = resident ? true : null;
    row.unparsed = state === "QUEUED" && !run.quarantined && needsParsing(row) ? true : null;
    this.parts.pass.work.put("run", row);
    this.parts.events.of(run);
    if (!resident) this.release(run);
  }

  /** Memory may no longer need the run once this pass is committed. */
  release(run: ActiveRun): void {
    this.#evictable.add(run);
  }

  evict(): void {
    for (const run of this.#evictable)
      if (run.deleted || !(run.row.resident || run.buffered)) this.#byId.delete(run.row.id);
    this.#evictable.clear();
  }
}
