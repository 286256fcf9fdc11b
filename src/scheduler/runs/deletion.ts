import { DagwireError, LIMITS } from "../../../sdk/contract/index.js";
import type { SchedulerReads } from "../../store/reads/index.js";
import type { Outbox } from "../alerts/outbox.js";
import { pendingOwner } from "../catalog/asset-events.js";
import type { Catalog } from "../catalog/catalog.js";
import type { Hosts } from "../catalog/hosts.js";
import type { Pass } from "../pass/pass.js";
import type { ActiveRun } from "../state/active-run.js";
import type { Events } from "../state/events.js";
import type { RunTable } from "../state/run-table.js";
import type { TaskLifecycle } from "../tasks/lifecycle.js";
import type { Caller } from "../types.js";
import type { RunLifecycle } from "./lifecycle.js";
import type { RunLoader, RunSnapshot } from "./loader.js";
import type { RunQueues } from "./run-queues.js";

const RUN_DATA = [
  "runLabel",
  "runKey",
  "taskInstance",
  "attempt",
  "xCom",
  "checkpoint",
  "eventGroup",
  "logChunk",
  "alert",
] as const;
/** Deleting a DAG takes its runs in batches of this many, so that scheduling goes on in between. */
const RUNS_PER_BATCH = 100;

interface Parts {
  pass: Pass;
  catalog: Catalog;
  hosts: Hosts;
  runs: RunTable;
  events: Events;
  outbox: Outbox;
  tasks: TaskLifecycle;
  queues: RunQueues;
  loader: RunLoader;
  lifecycle: RunLifecycle;
  reads: Pick<SchedulerReads, "runs" | "backfills" | "messages">;
}

/** Deletes runs and DAGs, with all their data. */
export class Deletion {
  constructor(private readonly parts: Parts) {}

  async deleteRuns(runIds: string[], caller: Caller): Promise<() => number> {
    const { pass, catalog, reads } = this.parts;
    if (runIds.length > LIMITS.runsPerRepair) {
      throw new DagwireError("LIMIT_EXCEEDED", `One call can delete at most ${LIMITS.runsPerRepair} runs.`);
    }
    const snapshots = await this.#snapshots(await reads.runs.byIds([...new Set(runIds)]));
    return () => {
      const count = this.#remove(snapshots);
      for (const dagKey of new Set(snapshots.map(({ row }) => row.dagKey))) {
        const ids = snapshots.filter(({ row }) => row.dagKey === dagKey).map(({ row }) => row.id);
        pass.audit(caller, "runsDelete", catalog.byKey(dagKey).id, { runIds: ids });
      }
      return count;
    };
  }

  async pruneRuns(runIds: string[], endedBefore: number): Promise<() => number> {
    const { pass, runs, reads } = this.parts;
    const snapshots = await this.#snapshots(await reads.runs.byIds(runIds));
    const lastSeq = await reads.runs.lastSeqOf(runIds);
    return () => {
      // A run that is in memory has been repaired, or is still stopping.
      const old = snapshots.filter(({ row }) => (row.endedAt ?? endedBefore) < endedBefore && !runs.get(row.id));
      if (old.length > 0) pass.counters.eventsPrunedThrough = Math.max(pass.counters.eventsPrunedThrough, lastSeq);
      return this.#remove(old);
    };
  }

  /** Deletes some of a DAG's runs or, when none is left, the DAG itself. True once it has gone. */
  async deleteDagPart(dagId: string, caller: Caller): Promise<() => boolean> {
    const { pass, catalog, hosts, events, queues, reads } = this.parts;
    const { key } = catalog.require(dagId).row;
    const snapshots = await this.#snapshots(await reads.runs.between(key, undefined, undefined, RUNS_PER_BATCH));
    const messageIds = await reads.messages.idsOfDag(key, RUNS_PER_BATCH);
    const backfills = snapshots.length === 0 ? await reads.backfills.ofDag(key) : [];
    return () => {
      const dag = catalog.require(dagId);
      const refuse = (why: string): DagwireError =>
        new DagwireError("CONFLICT", `DAG "${dagId}" cannot be deleted: ${why}.`);
      if (hosts.versionsOf(dagId).length > 0)
        throw refuse("a worker hosts it. Remove its file or stop its service first");
      if ([...queues.backfills.values()].some(({ dagKey }) => dagKey === key))
        throw refuse("it has a backfill under way. Cancel that first");
      if (queues.limitOf(dag).active.size > 0) throw refuse("it has active runs. Cancel them first");
      const changedJustNow =
        dag.freshVersions.length > 0 || [...events.changedRuns.keys()].some((run) => run.dag === dag);
      if (!changedJustNow) this.#remove(snapshots);
      for (const id of messageIds) {
        pass.work.remove("message", { id });
        pass.work.remove("pieceUse", { owner: id });
      }
      if (snapshots.length + messageIds.length > 0 || changedJustNow) {
        // No queued run may start while the others are being deleted.
        catalog.setPaused(dag, true);
        return false;
      }
      for (const { id } of backfills) pass.work.remove("backfillRun", { backfillId: id });
      for (const owner of [pendingOwner(dag), ...backfills.map(({ id }) => id)])
        pass.work.remove("pieceUse", { owner });
      catalog.delete(dag);
      events.deletedFrom.add(dagId);
      pass.audit(caller, "dagDelete", dagId, {});
      return true;
    };
  }

  /** Without their instances, so that a run which cannot be loaded can still be deleted. */
  async #snapshots(rows: RunSnapshot["row"][]): Promise<RunSnapshot[]> {
    return (await this.parts.loader.snapshots(rows, false)).map(({ row, version }) => ({ row, version }));
  }

  #remove(snapshots: RunSnapshot[]): number {
    const { pass, runs, events, outbox, tasks, queues, loader, lifecycle } = this.parts;
    const doomed = snapshots.filter(({ row }) => !runs.get(row.id)?.deleted).map((snapshot) => loader.adopt(snapshot));
    // A run that changed in this pass has events on their way to its subscribers.
    const isBusy = (run: ActiveRun): boolean =>
      (run.state === "RUNNING" && !run.quarantined) || run.held + run.cleanUps > 0 || events.changedRuns.has(run);
    const busy = doomed.find(isBusy);
    if (busy)
      throw new DagwireError(
        "CONFLICT",
        `Run ${busy.row.id} is running or still stopping. Cancel it and let it end first.`,
      );
    for (const run of doomed) {
      const runId = run.row.id;
      queues.vacate(run);
      for (const instance of run.machine?.allInstances() ?? []) tasks.disarm(instance);
      outbox.forget(runId);
      run.deleted = true;
      events.deletedFrom.add(run.dag.id);
      runs.release(run);
      pass.work.remove("run", { id: runId });
      pass.work.remove("pieceUse", { owner: runId });
      for (const table of RUN_DATA) pass.work.remove(table, { runId });
      lifecycle.announceExistence(run);
    }
    if (doomed.length > 0) pass.keepCounters();
    return doomed.length;
  }
}
