// The commands that are too small for a file of their own.
import {
  AssetName,
  DagwireError,
  encodeJson,
  type Json,
  type OperatorSpec,
  type Outcome,
  parseWith,
  type TaskState,
} from "../../../sdk/contract/index.js";
import type { AssetEventRow, DagRow, PoolRow } from "../../store/generated/rows.js";
import { executes, needOfTask } from "../dispatch/routing.js";
import { noRun } from "../dispatch/side-jobs.js";
import { type AssignedJob, WorkerGroup } from "../dispatch/worker.js";
import type { Parts } from "../parts.js";
import type { Command } from "../pass/loop.js";
import { TaskJob } from "../tasks/hand-overs.js";
import type { Caller, SchedulerStats, TaskKey } from "../types.js";

const ASSET_EXTRA_SIZE = 64 * 1024;

export function setPaused(dagId: string, paused: boolean, caller: Caller): Command<Parts, DagRow> {
  return ({ pass, catalog }) =>
    () => {
      const dag = catalog.require(dagId);
      const changes = dag.row.paused !== paused || (!paused && dag.row.quarantine !== null);
      if (changes) pass.audit(caller, paused ? "dagPause" : "dagUnpause", dagId, {});
      catalog.setPaused(dag, paused);
      return dag.row;
    };
}

export function answerApproval(
  { runId, taskId, mapIndex }: TaskKey,
  answer: Json,
  caller: Caller,
): Command<Parts, { verdict?: Promise<DagwireError | undefined> }> {
  return async ({ loader, approvals }) => {
    const snapshot = await loader.snapshot(runId, true);
    return () => {
      const run = loader.adopt(snapshot);
      const instance = run.machine?.instance(taskId, mapIndex);
      if (instance) return approvals.answer(instance, answer, caller);
      if (run.version.graph.node(taskId) && !run.machine) {
        throw new DagwireError("CONFLICT", `Task "${taskId}" is not waiting for an answer: its run has not started.`);
      }
      const name = JSON.stringify(taskId.slice(0, 250));
      throw new DagwireError("TASK_NOT_FOUND", `Run ${runId} has no task ${name} with the map index ${mapIndex}.`);
    };
  };
}

export function postAssetEvent(name: string, extra: Json | undefined, caller: Caller): Command<Parts, AssetEventRow> {
  return ({ pass, assetEvents }) =>
    () => {
      const asset = parseWith(AssetName, name, "The asset's name");
      const text = extra == null ? null : encodeJson(extra, "The event's extra", ASSET_EXTRA_SIZE, "INVALID_INPUT");
      pass.audit(caller, "assetEventPost", null, { asset });
      return assetEvents.record(asset, text);
    };
}

export function setPool(
  { name, slots, description }: { name: string; slots: number; description?: string | null },
  caller: Caller,
): Command<Parts, PoolRow> {
  return ({ pass, limits }) =>
    () => {
      const settingsOf = (pool: PoolRow): { slots: number; description: Json } => ({
        slots: pool.slots,
        description: JSON.parse(pool.description ?? "null"),
      });
      const before = limits.pool(name);
      const row = limits.setPool(name, slots, description);
      pass.audit(caller, "poolSet", null, { name, ...settingsOf(row), before: before ? settingsOf(before) : null });
      return row;
    };
}

export function deletePool(name: string, caller: Caller): Command<Parts> {
  return ({ pass, limits }) =>
    () => {
      limits.deletePool(name);
      pass.audit(caller, "poolDelete", null, { name });
    };
}

/** Has a worker execute one operator outside any run. Nothing of it is stored. */
export function runOnWorker(
  operator: OperatorSpec,
  timeoutMs: number,
  onOutcome: (outcome: Outcome) => void,
): Command<Parts> {
  return ({ pass, dispatcher, workers, sideJobs }) =>
    () => {
      const group = (): WorkerGroup => workers.group((worker) => worker.mayRun("") && executes(worker, operator));
      if (group().workers.length === 0) {
        throw new DagwireError(
          "CONFLICT",
          "No worker that executes operators is connected. Start one with `dagwire worker`.",
        );
      }
      const handover = { taskId: "", mapIndex: -1, attempt: 1, operator, timeoutMs };
      const job = sideJobs.submit({
        run: noRun("", pass.now),
        handover,
        group,
        assignmentId: () => sideJobs.assignmentId("test"),
        onOutcome,
      });
      pass.timers.add(pass.now + timeoutMs, () => dispatcher.remove(job));
    };
}

/** Leaves out tasks that wait for a limit, since more workers would not start them. */
function queueDemand({ workers, dispatcher }: Parts): SchedulerStats["queues"] {
  const demand = new Map<string, number>();
  const add = (name: string, count: number): unknown => demand.set(name, (demand.get(name) ?? 0) + count);
  function count(job: AssignedJob): void {
    if (!(job instanceof TaskJob) || job.slotless) return;
    const { queue } = needOfTask(job.task.run, job.task.node);
    if (queue) add(queue, 1);
  }
  for (const worker of workers.all) {
    for (const name of worker.queues) add(name, 0);
    for (const { job } of worker.assignments.values()) count(job);
  }
  for (const { bottleneck, jobs } of dispatcher.queues)
    if (bottleneck instanceof WorkerGroup) jobs.items.forEach(count);
  return [...demand].map(([name, demand]) => ({ name, demand }));
}

export function stats(parts: Parts | undefined): SchedulerStats {
  const tasks: Partial<Record<TaskState, number>> = {};
  let activeRuns = 0;
  for (const run of parts?.runs.all ?? []) {
    if (run.state !== "RUNNING") continue;
    activeRuns++;
    for (const task of run.machine?.tasks ?? [])
      for (const { state } of task.instances) tasks[state] = (tasks[state] ?? 0) + 1;
  }
  return {
    activeRuns,
    tasks,
    queues: parts ? queueDemand(parts) : [],
    pendingAlerts: parts?.outbox.pendingCount ?? 0,
    pools: parts?.limits.poolStats(parts.workers.all) ?? [],
    workers: parts?.workers.views() ?? [],
  };
}
