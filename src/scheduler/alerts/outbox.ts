import type { AlertSpec, Outcome, RunInfo } from "../../../sdk/contract/index.js";
import type { AlertRow } from "../../store/generated/rows.js";
import type { SchedulerReads } from "../../store/reads/index.js";
import type { Version } from "../../store/versions.js";
import type { Catalog } from "../catalog/catalog.js";
import { bodyKind, type Routing } from "../dispatch/routing.js";
import type { SideJob, SideJobs, SideWork } from "../dispatch/side-jobs.js";
import type { WorkerGroup } from "../dispatch/worker.js";
import { EarliestTimer } from "../pass/earliest-timer.js";
import { onBehalfOf } from "../pass/faults.js";
import type { Pass } from "../pass/pass.js";
import { encodeError } from "../state/errors.js";
import { operatorRunInfo } from "../state/run-info.js";

const MOST_TRIES = 15;
const FIRST_DELAY_MS = 1_000;
const LONGEST_DELAY_MS = 3_600_000;
const DELIVERY_TIMEOUT_MS = 300_000;
/** How long an alert waits for a worker that can deliver it. */
const PATIENCE_MS = 86_400_000;
/** After a start, workers get this long to come back before any alert is given up. */
const START_GRACE_MS = 60_000;
/** Memory holds no more alerts than this, and the store is read in pages of as many. */
const WINDOW = 128;

export type AlertWork = SideWork & { alert: AlertRow };

interface Parts {
  pass: Pass;
  catalog: Catalog;
  routing: Routing;
  sideJobs: SideJobs;
  reads: Pick<SchedulerReads, "alerts" | "runs">;
}

export function alertsOf({ graph, manifest }: Version, taskId: string | null): AlertSpec[] {
  return (taskId === null ? manifest.alerts : graph.node(taskId)?.spec.alerts) ?? [];
}

/**
 * Delivers alerts, each at least once. Only those that a worker can take now are in memory. The others wait in the
 * store, which is swept whenever one of them may have become deliverable.
 */
export class Outbox {
  pendingCount = 0;
  readonly #deliveries = new Map<string, SideJob<AlertWork>>();
  readonly #graceUntil: number;
  /** The id after which the sweep goes on. Undefined between sweeps. */
  #cursor: string | undefined;
  #reading = false;
  #sweepWanted = true;
  readonly #timer = new EarliestTimer(() => {
    this.#sweepWanted = true;
  });

  constructor(private readonly parts: Parts) {
    this.#graceUntil = parts.pass.now + START_GRACE_MS;
  }

  /** Takes an alert that commits with this pass. */
  add(row: AlertRow, version: Version, run: RunInfo): void {
    this.parts.pass.work.insert("alert", row);
    this.pendingCount++;
    if (this.#deliveries.size < WINDOW) this.#offer(row, version, run);
    else this.#sweepWanted = true;
  }

  /** The run is being deleted, and its alerts with it. */
  forget(runId: string): void {
    this.#drop(({ runId: other }) => other === runId);
    this.sweepSoon();
  }

  workersChanged(): void {
    this.#drop((job) => !job.assignment && job.work.group().workers.length === 0);
    this.sweepSoon();
  }

  sweepSoon(): void {
    this.#sweepWanted ||= this.pendingCount > this.#deliveries.size;
  }

  /** Goes on with a sweep, if there is room for what it finds. */
  advance(): void {
    if (this.#reading || this.#deliveries.size > WINDOW / 2 || (this.#cursor === undefined && !this.#sweepWanted))
      return;
    const { pass, catalog, reads } = this.parts;
    const after = this.#cursor;
    this.#reading = true;
    if (after === undefined) this.#sweepWanted = false;
    pass.defer(undefined, async () => {
      const { now } = pass;
      const backlog = after === undefined ? await reads.alerts.backlog(now) : undefined;
      const rows = backlog?.count === 0 ? [] : await reads.alerts.due(now, after ?? "", WINDOW / 2);
      const versions = await catalog.versions(rows.map(({ versionKey }) => versionKey));
      const runs = await Promise.all(rows.map(({ runId }) => reads.runs.byId(runId)));
      return () => {
        this.#reading = false;
        this.#cursor = rows.length === WINDOW / 2 ? rows.at(-1)?.id : undefined;
        if (backlog) this.pendingCount = backlog.count;
        if (backlog?.nextAt !== undefined) this.#sweepAt(backlog.nextAt);
        for (const [index, row] of rows.entries()) {
          const [version, run] = [versions.get(row.versionKey), runs[index]];
          if (this.#deliveries.has(row.id)) continue;
          if (version && run?.quarantine === null)
            onBehalfOf({ runId: run.id }, () => this.#offer(row, version, operatorRunInfo(run, version)));
          else this.#leaveInStore(row);
        }
      };
    });
  }

  #drop(test: (job: SideJob<AlertWork>) => boolean): void {
    for (const [id, job] of this.#deliveries) {
      if (!test(job)) continue;
      job.cancel();
      this.#deliveries.delete(id);
    }
  }

  #offer(row: AlertRow, version: Version, run: RunInfo): void {
    const { catalog, routing, sideJobs } = this.parts;
    const { taskId, mapIndex, attempt, position, cause } = row;
    const { on, body } = alertsOf(version, taskId)[position] as AlertSpec;
    const fits = (current: Version): boolean => {
      const successor = alertsOf(current, taskId)[position];
      return successor?.on === on && bodyKind(successor.body) === bodyKind(body);
    };
    const dag = catalog.byKey(row.dagKey);
    const group = (): WorkerGroup => routing.groupFor({ dag, version, body, fits });
    if (group().workers.length === 0) {
      this.#leaveInStore(row);
      return;
    }
    const alert = { on, index: position, error: cause === null ? undefined : JSON.parse(cause) };
    const operator = body === "function" ? undefined : body;
    const job = sideJobs.submit({
      owner: { runId: row.runId },
      alert: row,
      run,
      handover: { taskId: taskId ?? "", mapIndex, attempt, operator, alert, timeoutMs: DELIVERY_TIMEOUT_MS },
      of: { dag, version },
      group,
      assignmentId: () => sideJobs.assignmentId("alert"),
      onOutcome: (outcome) => this.#delivered(row, outcome),
    });
    this.#deliveries.set(row.id, job);
  }

  #leaveInStore(row: AlertRow): void {
    const givesUpAt = Math.max((row.nextTryAt ?? 0) + PATIENCE_MS, this.#graceUntil);
    if (this.parts.pass.now < givesUpAt) this.#sweepAt(givesUpAt);
    else this.#end(row, "No worker that could deliver the alert was connected for a day.");
  }

  #delivered(row: AlertRow, outcome: Outcome): void {
    const { now, work } = this.parts.pass;
    this.#deliveries.delete(row.id);
    if (outcome.status !== "disowned") row.tries++;
    if (outcome.status === "trigger") this.#end(row, "An alert cannot trigger a DAG.");
    else if (outcome.status !== "failed" && outcome.status !== "disowned") this.#end(row, null);
    else {
      if (outcome.status === "failed") row.error = encodeError(outcome.error);
      row.nextTryAt = now + Math.min(LONGEST_DELAY_MS, FIRST_DELAY_MS * 2 ** Math.max(0, row.tries - 1));
      work.put("alert", row);
      if (row.tries < MOST_TRIES) this.#sweepAt(row.nextTryAt);
      else this.#end(row, undefined);
    }
  }

  /** `failure` is null for an alert that was delivered, and undefined if its row has the error already. */
  #end(row: AlertRow, failure: string | null | undefined): void {
    const { now, work } = this.parts.pass;
    if (failure) row.error = encodeError({ message: failure });
    Object.assign(row, { state: failure === null ? "DELIVERED" : "FAILED", nextTryAt: null, endedAt: now });
    work.put("alert", row);
    this.pendingCount--;
  }

  #sweepAt(at: number): void {
    this.#timer.setBy(this.parts.pass.timers, at);
  }
}
