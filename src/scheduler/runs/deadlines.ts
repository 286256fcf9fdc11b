import type { RunReads } from "../../store/reads/runs.js";
import type { Alerts } from "../alerts/alerts.js";
import { EarliestTimer } from "../pass/earliest-timer.js";
import { onBehalfOf } from "../pass/faults.js";
import type { Pass } from "../pass/pass.js";
import type { ActiveRun } from "../state/active-run.js";
import type { Events } from "../state/events.js";
import type { RunTable } from "../state/run-table.js";
import type { RunLifecycle } from "./lifecycle.js";
import type { RunLoader } from "./loader.js";
import type { RunQueues } from "./run-queues.js";

const RUNS_PER_WAKE = 250;

interface Parts {
  pass: Pass;
  runs: RunTable;
  events: Events;
  alerts: Alerts;
  queues: RunQueues;
  loader: RunLoader;
  lifecycle: RunLifecycle;
  reads: RunReads;
}

/** What time does to runs: delays end, deadlines pass and timeouts strike. A queued run keeps its time in the store. */
export class RunDeadlines {
  readonly #timer = new EarliestTimer(() => this.#wakeQueued());

  constructor(private readonly parts: Parts) {}

  /** Sets the timers that a run's state calls for. */
  review(run: ActiveRun): void {
    const { pass, lifecycle } = this.parts;
    const { row, state, owner } = run;
    const deadlineAt = row.deadlineMissed || run.quarantined ? null : row.deadlineAt;
    if (state === "QUEUED" || row.asleep) {
      const delayed = row.queueKey === null && row.runAfter > pass.now && !run.quarantined;
      row.wakeAt = delayed ? Math.min(row.runAfter, deadlineAt ?? row.runAfter) : deadlineAt;
      this.wakeBy(row.wakeAt);
    }
    if (state !== "RUNNING" || run.inert) return;
    if (deadlineAt !== null) run.timers.push(pass.timers.add(deadlineAt, () => this.#missDeadline(run), owner));
    const { dagrunTimeoutMs } = run.version.manifest;
    if (dagrunTimeoutMs === undefined) return;
    const timeOut = (): void => {
      if (row.ending === null) lifecycle.stop(run, "TIMEOUT", `The run timed out after ${dagrunTimeoutMs / 1000} s.`);
    };
    const since = Math.min(row.restartedAt ?? row.startedAt ?? pass.now, pass.now);
    run.timers.push(pass.timers.add(since + dagrunTimeoutMs, timeOut, owner));
  }

  wakeBy(at: number | null): void {
    this.#timer.setBy(this.parts.pass.timers, at);
  }

  #wakeQueued(): void {
    const { pass, runs, queues, loader, reads } = this.parts;
    pass.defer(undefined, async () => {
      const { now } = pass;
      const { due, nextAt } = await reads.due(now, RUNS_PER_WAKE);
      const snapshots = await loader.snapshots(due, false);
      const wake = (run: ActiveRun): void => {
        const { row } = run;
        if (run.state !== "QUEUED" && !row.asleep) return;
        if (row.asleep) runs.touched.add(run);
        else if (row.queueKey === null) queues.enqueue(run);
        if (!row.deadlineMissed && row.deadlineAt !== null && row.deadlineAt <= now) this.#missDeadline(run);
        this.review(run);
        runs.save(run);
      };
      return () => {
        for (const snapshot of snapshots) onBehalfOf({ runId: snapshot.row.id }, () => wake(loader.adopt(snapshot)));
        this.wakeBy(nextAt);
      };
    });
  }

  #missDeadline(run: ActiveRun): void {
    const { runs, events, alerts } = this.parts;
    run.row.deadlineMissed = true;
    runs.save(run);
    events.runEvent(run, "RUN_DEADLINE");
    alerts.runEvent(run, "deadline");
  }
}
