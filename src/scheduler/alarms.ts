import type { ActiveRun } from "./active-run.js";
import type { Engine } from "./engine.js";
import type { Timer } from "./timers.js";

const RUNS_PER_RING = 1_000;

/** What time does to runs: delays end, deadlines pass and timeouts strike. Queued runs keep their alarm in the store. */
export class Alarms {
  readonly #engine: Engine;
  #timer: Timer | undefined;

  constructor(engine: Engine) {
    this.#engine = engine;
  }

  /** Stores when a queued run must next be looked at. */
  set({ row, state }: ActiveRun): void {
    const delayedUntil =
      row.queueKey === null && row.runAfter > this.#engine.now ? row.runAfter : Number.POSITIVE_INFINITY;
    const at = Math.min(delayedUntil, (row.deadlineMissed ? null : row.deadlineAt) ?? Number.POSITIVE_INFINITY);
    row.wakeAt = state === "QUEUED" && Number.isFinite(at) ? at : null;
    this.ringBy(row.wakeAt);
  }

  watchRunning(run: ActiveRun): void {
    const { timers, runs, now } = this.#engine;
    const { deadlineAt, deadlineMissed, startedAt } = run.row;
    const { dagrunTimeoutMs } = run.version.manifest;
    if (deadlineAt !== null && !deadlineMissed) run.timers.push(timers.add(deadlineAt, () => this.#missDeadline(run)));
    if (dagrunTimeoutMs === undefined) return;
    const timeOut = (): void => {
      if (run.row.ending === null) runs.stop(run, "TIMEOUT", `The run timed out after ${dagrunTimeoutMs / 1000} s.`);
    };
    run.timers.push(timers.add((startedAt ?? now) + dagrunTimeoutMs, timeOut));
  }

  ringBy(at: number | null): void {
    if (at === null || (this.#timer && this.#timer.at <= at)) return;
    this.#engine.timers.cancel(this.#timer);
    this.#timer = this.#engine.timers.add(at, () => {
      this.#timer = undefined;
      this.#ring();
    });
  }

  #ring(): void {
    const { reads, runs, admission } = this.#engine;
    this.#engine.defer(async ({ now }) => {
      const { due, nextAt } = await reads.runsToWake(now, RUNS_PER_RING);
      const snapshots = await runs.snapshots(due, false);
      return () => {
        for (const run of snapshots.map((snapshot) => runs.adopt(snapshot))) {
          const { row } = run;
          if (run.state !== "QUEUED") continue;
          if (row.queueKey === null) admission.enqueue(run);
          if (!row.deadlineMissed && row.deadlineAt !== null && row.deadlineAt <= now) this.#missDeadline(run);
          this.set(run);
          runs.save(run);
        }
        this.ringBy(nextAt);
      };
    });
  }

  #missDeadline(run: ActiveRun): void {
    run.row.deadlineMissed = true;
    this.#engine.runs.save(run);
    this.#engine.changes.runEvent(run, "RUN_DEADLINE");
    this.#engine.alerts.runEvent(run, "deadline");
  }
}
