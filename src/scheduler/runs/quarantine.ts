import type { RunReads } from "../../store/reads/runs.js";
import type { Outbox } from "../alerts/outbox.js";
import type { Catalog } from "../catalog/catalog.js";
import type { Suspect } from "../pass/faults.js";
import type { Pass } from "../pass/pass.js";
import { ActiveRun, TaskInstance } from "../state/active-run.js";
import { encodeError } from "../state/errors.js";
import type { Events } from "../state/events.js";
import type { RunTable } from "../state/run-table.js";
import type { Attempts } from "../tasks/attempts.js";
import type { TaskLifecycle } from "../tasks/lifecycle.js";
import type { Logger } from "../types.js";
import type { RunLifecycle } from "./lifecycle.js";
import type { RunLoader, RunSnapshot } from "./loader.js";

/** Each quarantine costs a reload, so a DAG with this many quarantined runs starts no more. */
const RUNS_BEFORE_DAG = 3;
/** A run that has failed this many passes in a row, though quarantined, is not even loaded. */
const STRIKES_BEFORE_UNLOADING = 4;

interface Parts {
  pass: Pass;
  catalog: Catalog;
  runs: RunTable;
  events: Events;
  outbox: Outbox;
  attempts: Attempts;
  tasks: TaskLifecycle;
  loader: RunLoader;
  lifecycle: RunLifecycle;
  reads: RunReads;
  logger: Logger;
}

/** Sets aside the runs and DAGs whose handling fails, so that everything else goes on. */
export class Quarantine {
  constructor(private readonly parts: Parts) {}

  /** While memory is being loaded: marks the suspects, and gives the runs that are to be taken up. */
  async impose(suspects: Suspect[], resident: RunSnapshot[]): Promise<RunSnapshot[]> {
    const { pass, catalog, loader, reads, logger } = this.parts;
    const loaded = new Map(resident.map((snapshot) => [snapshot.row.id, snapshot]));
    for (const { owner, reason, strikes } of suspects) {
      logger.warn({ ...owner, reason }, "Quarantined");
      if ("dagKey" in owner) {
        const dag = catalog.findByKey(owner.dagKey);
        if (dag) catalog.quarantine(dag, reason);
        continue;
      }
      const snapshot = loaded.get(owner.runId) ?? (await loader.snapshots(await reads.byIds([owner.runId]), false))[0];
      if (!snapshot) continue;
      const { row } = snapshot;
      if (row.quarantine === null && (await reads.quarantinedCount(row.dagKey)) >= RUNS_BEFORE_DAG - 1) {
        catalog.quarantine(
          catalog.byKey(row.dagKey),
          `Several of its runs have been quarantined, the latest for this: ${reason}`,
        );
      }
      Object.assign(row, {
        quarantine: row.quarantine ?? JSON.stringify(reason),
        queueKey: null,
        wakeAt: null,
        unparsed: null,
      });
      pass.work.put("run", row);
      loaded.set(row.id, snapshot);
      if (strikes >= STRIKES_BEFORE_UNLOADING) loaded.set(row.id, this.#unload(snapshot));
    }
    return [...loaded.values()].filter(({ row }) => row.resident || row.quarantine === null || this.#hide(row));
  }

  /** Lets a quarantined run try again, from its queue. */
  lift(run: ActiveRun): void {
    const { runs, outbox, attempts, tasks, lifecycle } = this.parts;
    if (!run.quarantined) return;
    run.row.quarantine = null;
    if (run.state === "RUNNING" || run.state === "QUEUED") lifecycle.requeue(run);
    run.busy = 0;
    for (const instance of run.machine?.allInstances() ?? []) {
      attempts.takeBack(instance);
      tasks.arm(instance);
    }
    runs.save(run);
    outbox.sweepSoon();
  }

  /** Memory's copy stands in for the stored row during the first pass, whose reads do not show the quarantine yet. */
  #hide(row: RunSnapshot["row"]): false {
    const { catalog, runs } = this.parts;
    const dag = catalog.byKey(row.dagKey);
    runs.add(dag, dag.version, row);
    return false;
  }

  /** Its attempts are given up, since nothing will be there to hear how they end. */
  #unload(snapshot: RunSnapshot): RunSnapshot {
    const { pass, catalog, events, attempts } = this.parts;
    const { work, now } = pass;
    // Only for its events and limits: the table of runs never has it.
    const run = new ActiveRun(catalog.byKey(snapshot.row.dagKey), snapshot.version, snapshot.row);
    snapshot.row.resident = null;
    for (const row of snapshot.instances?.filter(({ held }) => held) ?? []) {
      const instance = Object.assign(new TaskInstance(run, row.taskId, row.mapIndex), row);
      attempts.abandon(instance);
      // One that was cancelled or repaired, and had yet to stop, keeps its row until the quarantine is lifted.
      if (instance.state !== "QUEUED" && instance.state !== "RUNNING") continue;
      const error = encodeError({ message: "The attempt was given up when its run was quarantined." });
      Object.assign(row, { held: false, state: "FAILED", rareState: "FAILED", error, endedAt: now });
      work.put("taskInstance", row);
      events.taskEvent(Object.assign(instance, row));
    }
    return snapshot;
  }
}
