import { availableParallelism } from "node:os";
import type { TaskProcess } from "./task-process.js";

const CORES = availableParallelism();
/** How often the pool considers growing, while work waits. */
export const GROWTH_INTERVAL_MS = 15;
/** Tasks quicker than this keep the worker itself busy, so that more than a few processes gain nothing. */
const QUICK_TASK_MS = 1;
const PROCESSES_FOR_QUICK_TASKS = Math.min(4, CORES + 1);
const CHECKS_TO_EARN_A_PROCESS = 10;
/** Tasks that take longer than this on average are worth a process each at once. */
const LONG_TASK_MS = 30;

/** How many processes waiting tasks are worth. A process costs as much to start as a thousand quick tasks. */
export class Growth {
  /** A moving share of recent tasks that were not quick. */
  private slowShare = 0;
  /** A moving average of how long recent tasks took. */
  private meanMs = 0;
  /** The checks in a row that found slow tasks waiting. */
  private pressure = 0;

  taskEnded(ms: number): void {
    this.slowShare += (Number(ms >= QUICK_TASK_MS) - this.slowShare) / 8;
    this.meanMs += (Math.min(ms, 8 * LONG_TASK_MS) - this.meanMs) / 8;
  }

  /** Whether a new task does better to queue for the few processes that run quick tasks than to wake another. */
  hasEnoughAwake(processes: ReadonlySet<TaskProcess>): boolean {
    if (processes.size <= PROCESSES_FOR_QUICK_TASKS || this.slowShare > 0.5) return false;
    const lately = performance.now() - GROWTH_INTERVAL_MS;
    let quick = 0;
    for (const { busy, sharing, since = 0 } of processes) if (busy && !sharing && since > lately) quick++;
    return quick >= PROCESSES_FOR_QUICK_TASKS;
  }

  /** How many to start at this check, when `wanted` more could be used. `stalled`: one has waited since the last. */
  check(usable: TaskProcess[], wanted: number, stalled: boolean): number {
    const longAgo = performance.now() - 2 * GROWTH_INTERVAL_MS;
    const starting = usable.filter(({ ready }) => !ready).length;
    const preparing = usable.filter((process) => process.preparing !== undefined).length;
    const occupied = usable.filter(({ busy, since }) => busy && since !== undefined && since < longAgo).length;
    const coming = starting + usable.filter(({ ready, since }) => ready && since === undefined).length;
    // Nothing moves while each process is held by a long task. Then the pool doubles at most, since one more process
    // may be all that the waiting tasks need.
    const held = occupied > 0 && occupied + coming === usable.length && stalled;
    // While short tasks keep moving, a new process must be earned by as much waiting as it costs to start.
    this.pressure = this.slowShare > 0.5 && coming === 0 ? this.pressure + 1 : 0;
    const earned = this.pressure > CHECKS_TO_EARN_A_PROCESS;
    const room = held || this.meanMs > LONG_TASK_MS ? Math.max(CORES, occupied) - coming : Number(earned);
    const lacking = (coming === 0 ? PROCESSES_FOR_QUICK_TASKS : 1) - usable.length;
    return Math.min(wanted - starting - preparing, Math.max(room, Math.min(1, lacking)));
  }
}
