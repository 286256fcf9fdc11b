import { clampInstant, isFinalTaskState } from "../../../sdk/contract/index.js";
import type { Pass } from "../pass/pass.js";
import type { ActiveRun, TaskInstance } from "../state/active-run.js";
import type { RunTable } from "../state/run-table.js";
import type { TaskLifecycle } from "../tasks/lifecycle.js";
import type { ReturnValues } from "../values/return-values.js";
import type { RunQueues } from "./run-queues.js";

/** A shorter wait is not worth the way through the store. */
const SHORTEST_SLEEP_MS = 1_000;
/** Each message would read a larger run anew. */
const MOST_INSTANCES = 1_000;

interface Parts {
  pass: Pass;
  runs: RunTable;
  returnValues: ReturnValues;
  tasks: TaskLifecycle;
  queues: RunQueues;
}

function waitsInStore({ state, wakeAt, deferredFor, node }: TaskInstance): boolean {
  return state === "DEFERRED" && (node.spec.role?.kind === "wait" ? wakeAt !== null : deferredFor?.kind === "message");
}

/** A run that only waits for a message or a time leaves memory, and comes back when anything touches it. */
export class Sleep {
  constructor(private readonly parts: Parts) {}

  /** Puts a settled run to sleep if it can be, and gives whether it was. */
  tryToSleep(run: ActiveRun): boolean {
    const { pass, runs, returnValues, tasks, queues } = this.parts;
    const { row, machine } = run;
    if (!machine || run.state !== "RUNNING" || run.inert || run.held > 0 || run.busy === 0) return false;
    if (run.cleanUps > 0 || row.ending !== null || row.backfillId !== null || run.pastWatches?.size) return false;
    let [count, wakeAt] = [0, Math.min(...run.timers.filter(({ heapIndex }) => heapIndex >= 0).map(({ at }) => at))];
    for (const { instances } of machine.tasks) {
      count += instances.length;
      if (count > MOST_INSTANCES) return false;
      for (const instance of instances) {
        if (instance.state === "NONE" || isFinalTaskState(instance.state)) continue;
        if (!waitsInStore(instance)) return false;
        wakeAt = Math.min(wakeAt, instance.dueAt ?? wakeAt, instance.timeout?.at ?? wakeAt);
      }
    }
    if (wakeAt < pass.now + SHORTEST_SLEEP_MS) return false;

    for (const instance of machine.allInstances()) tasks.disarm(instance);
    for (const timer of run.timers.splice(0)) pass.timers.cancel(timer);
    returnValues.forget(run);
    queues.putToSleep(run);
    row.wakeAt = Number.isFinite(wakeAt) ? clampInstant(wakeAt) : null;
    runs.save(run);
    return true;
  }

  /** The run has its slots again. */
  wake(run: ActiveRun): void {
    const { runs, tasks } = this.parts;
    run.row.wakeAt = null;
    run.busy = 0;
    for (const instance of run.machine?.allInstances() ?? []) tasks.restore(instance);
    runs.save(run);
  }
}
