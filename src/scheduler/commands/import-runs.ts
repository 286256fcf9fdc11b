// Stores runs that ended on another orchestrator, so that schedules and `dependsOnPast` go on from them.
import {
  DagwireError,
  isFinalTaskState,
  LIMITS,
  Name,
  parseWith,
  type TaskState,
} from "../../../sdk/contract/index.js";
import type { DagState } from "../catalog/dag-state.js";
import type { Parts } from "../parts.js";
import type { Command } from "../pass/loop.js";
import { newRunRow } from "../runs/new-run.js";
import { ActiveRun, TaskInstance } from "../state/active-run.js";
import type { Caller, ImportedRun } from "../types.js";

const slotOf = (run: ImportedRun): number | null => (run.type === "MANUAL" ? null : run.intervalStart);

/** The DAGs that a pass has imported into, whose new runs no read can find yet. */
const importing = new WeakMap<object, Set<DagState>>();

function check({ key, type, state, tasks }: ImportedRun): void {
  parseWith(Name, key, "A run's key");
  const ended = (state === "SUCCESS" || state === "FAILED") && tasks.every((task) => isFinalTaskState(task.state));
  if (ended && type !== "CHILD" && type !== "ASSET" && tasks.every(({ mapIndex }) => mapIndex >= -1)) return;
  const rule = "must be manual, scheduled or of a backfill, and it and its tasks must have ended";
  throw new DagwireError("INVALID_INPUT", `The run ${JSON.stringify(key)} ${rule}.`, { path: ["runs"] });
}

function store({ pass, catalog, lifecycle }: Parts, dag: DagState, { key, tasks, ...fields }: ImportedRun): void {
  const slot = slotOf({ key, tasks, ...fields });
  const runAfter = slot === null ? (fields.startedAt ?? fields.logicalDate) : fields.intervalEnd;
  const idempotencyKey = JSON.stringify(key);
  const row = newRunRow(pass.newId(), pass.now, dag.version, { ...fields, slot, runAfter, idempotencyKey });
  Object.assign(row, {
    state: fields.state,
    startedAt: fields.startedAt,
    endedAt: fields.endedAt ?? pass.now,
    deadlineAt: null,
  });
  const run = new ActiveRun(dag, dag.version, row);
  pass.work.insert("run", row);
  for (const { taskId, mapIndex, state } of tasks.filter((task) => dag.version.graph.node(task.taskId))) {
    const rareState: TaskState | null = state === "SUCCESS" ? null : state;
    pass.work.put("taskInstance", Object.assign(new TaskInstance(run, taskId, mapIndex), { state, rareState }));
  }
  lifecycle.announceExistence(run);
  if (slot !== null) catalog.takeSlot(dag, slot);
}

/** Gives how many runs were new. One whose key or interval has a run already is left out. */
export function importRuns(dagId: string, runs: ImportedRun[], caller: Caller): Command<Parts, number> {
  return async (parts) => {
    const { pass, catalog, schedules, reads } = parts;
    if (runs.length > LIMITS.runsPerTrigger) {
      throw new DagwireError("LIMIT_EXCEEDED", `One call can import at most ${LIMITS.runsPerTrigger} runs.`);
    }
    runs.forEach(check);
    const dag = catalog.requireInService(dagId);
    const fresh: ImportedRun[] = [];
    for (const run of runs.toSorted((a, b) => a.logicalDate - b.logicalDate)) {
      const slot = slotOf(run);
      const covers = (other: { intervalEnd: number }): boolean => other.intervalEnd === run.intervalEnd;
      const repeats = fresh.some(
        (other) => other.key === run.key || (slot !== null && slotOf(other) === slot && covers(other)),
      );
      if (repeats || (slot !== null && (await reads.runs.inSlots(dag.row.key, slot, slot)).some(covers))) continue;
      if (!(await reads.runs.byKey(dag.row.key, JSON.stringify(run.key)))) fresh.push(run);
    }
    return () => {
      const others = importing.get(pass.work) ?? new Set();
      if (catalog.requireInService(dagId) !== dag || others.has(dag)) {
        throw new DagwireError("CONFLICT", `DAG "${dagId}" changed during the import. Try again.`);
      }
      importing.set(pass.work, others.add(dag));
      for (const run of fresh) store(parts, dag, run);
      const last = fresh.findLast(({ type }) => type === "SCHEDULED");
      if (last && last.intervalStart > (dag.row.lastIntervalStart ?? Number.NEGATIVE_INFINITY)) {
        Object.assign(dag.row, { lastIntervalStart: last.intervalStart, lastIntervalEnd: last.intervalEnd });
        catalog.save(dag);
        schedules.plan(dag);
      }
      pass.audit(caller, "runsImport", dagId, { keys: fresh.map(({ key }) => key) });
      return fresh.length;
    };
  };
}
