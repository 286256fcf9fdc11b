// Why a run or a task waits. Each answer is read from the structure that makes the decision.
import { type Body, DEFAULT_QUEUE, isFinalRunState, isFinalTaskState } from "../../sdk/contract/index.js";
import type { RunTask } from "../core/run-machine.js";
import type { RunRow } from "../store/generated/rows.js";
import { explainPause } from "./dag-state.js";
import type { Engine } from "./engine.js";
import { admits } from "./gate.js";
import { executes, needsCode } from "./routing.js";
import type { TaskInstance } from "./task-instance.js";
import type { TaskKey, WaitReason } from "./types.js";

const MOST_REASONS = 50;

const time = (at: number | null): string => new Date(at ?? 0).toISOString();

export function whyRunWaits(engine: Engine, stored: RunRow): WaitReason[] {
  const run = engine.runs.get(stored.id);
  const row = run?.row ?? stored;
  if (isFinalRunState(run?.committedState ?? row.state)) return [];
  if (run?.finishing || isFinalRunState(row.state)) return [{ kind: "RUNNING", message: "The run is ending." }];
  if (row.state === "QUEUED") return whyQueued(engine, row);
  // It has ended since it was read, or another server started it and this one is about to learn that it no longer leads.
  if (!run?.machine) return [{ kind: "RUNNING", message: "The run has just changed. Ask again." }];

  const reasons: WaitReason[] = [];
  for (const task of run.machine.tasks) {
    if (task.own.allDone) continue;
    // One instance in each state speaks for a mapped task.
    for (const instance of new Map(task.instances.map((each) => [each.state, each])).values()) {
      const own = whyInstanceWaits(engine, instance, task).filter(({ kind }) => kind !== "UPSTREAM");
      reasons.push(...own.map((reason) => ({ ...reason, taskId: instance.taskId })));
    }
    if (reasons.length >= MOST_REASONS) break;
  }
  return reasons;
}

export function whyTaskWaits(engine: Engine, { runId, taskId, mapIndex }: TaskKey): WaitReason[] {
  const run = engine.runs.get(runId);
  const task = run?.machine?.task(taskId);
  const instance = run?.machine?.instance(taskId, mapIndex);
  if (!run || !task || !instance || isFinalTaskState(instance.state)) return [];
  if (run.state !== "QUEUED") return whyInstanceWaits(engine, instance, task);
  return [{ kind: "RUN_NOT_STARTED", message: "Its run is queued." }, ...whyQueued(engine, run.row)];
}

function whyQueued(engine: Engine, row: RunRow): WaitReason[] {
  const dag = engine.catalog.byKey(row.dagKey);
  const lane = engine.admission.laneOf(row);
  const reasons: WaitReason[] = dag.row.paused ? [explainPause()] : [];
  if (row.queueKey === null) {
    reasons.push({ kind: "DELAYED", until: row.runAfter, message: `The run is delayed until ${time(row.runAfter)}.` });
  } else if (lane && lane.room <= 0) {
    const { key, limit } = dag.version.manifest.concurrency ?? {};
    reasons.push({
      kind: "CONCURRENCY_KEY",
      limit,
      message: `${limit} runs with the same "${key}" are active, which is the limit.`,
    });
  }
  if (lane && lane.quota.room <= 0 && !dag.row.paused) {
    const limit = lane.quota.owner.runLimit;
    if (lane.quota === dag.quota)
      reasons.push({ kind: "MAX_ACTIVE_RUNS", limit, message: `The DAG is at its limit of ${limit} active runs.` });
    else if (limit === 0) reasons.push({ kind: "BACKFILL", message: "Its backfill is paused." });
    else reasons.push({ kind: "BACKFILL", limit, message: `Its backfill is at its limit of ${limit} active runs.` });
  }
  return reasons.length > 0
    ? reasons
    : [{ kind: "RUN_NOT_STARTED", message: "The run starts as soon as those ahead of it have." }];
}

function whyInstanceWaits(engine: Engine, instance: TaskInstance, task: RunTask<TaskInstance>): WaitReason[] {
  const { state, wakeAt, run } = instance;
  const until = wakeAt ?? undefined;
  switch (state) {
    case "NONE":
      return [whyUndecided(instance, task)];
    case "SCHEDULED":
      return whyScheduled(engine, instance);
    case "QUEUED":
    case "RUNNING": {
      const worker = instance.hold?.worker;
      const silent = worker?.session?.open ? "" : ", which is out of touch";
      return [{ kind: "RUNNING", message: `It is with the worker ${worker?.name || instance.workerId}${silent}.` }];
    }
    case "UP_FOR_RETRY":
      return [
        {
          kind: "RETRY",
          until,
          message: `Attempt ${instance.attempt} failed, and the next starts at ${time(wakeAt)}.`,
        },
      ];
    case "UP_FOR_RESCHEDULE":
      return [{ kind: "SENSOR", until, message: `The sensor checks again at ${time(wakeAt)}.` }];
    case "DEFERRED": {
      const kind = task.node.spec.role?.kind;
      if (kind === "wait") return [{ kind: "TIME", until, message: `It waits until ${time(wakeAt)}.` }];
      if (kind === "approval")
        return [{ kind: "APPROVAL", until: instance.timeout?.at, message: "It waits for an answer." }];
      const pending = kind === "externalTask" ? "EXTERNAL_TASK" : "CHILD_RUN";
      return [instance.watch?.reason ?? { kind: pending, message: "The other run is being looked up." }];
    }
    default:
      return run.state === "RUNNING" && instance.hold ? [stopping()] : [];
  }
}

const stopping = (): WaitReason => ({ kind: "STOPPING", message: "Its previous attempt is still being stopped." });

function whyUndecided({ run, taskId }: TaskInstance, task: RunTask<TaskInstance>): WaitReason {
  if (task.past === "awaited") {
    return (
      run.pastWatches?.get(taskId)?.reason ?? { kind: "PREVIOUS_RUN", message: "The previous run is being looked up." }
    );
  }
  const before = new Set([...task.node.upstream, ...task.node.setups]);
  const taskIds = [...before].filter((node) => !run.machine?.at(node).own.allDone).map(({ spec }) => spec.id);
  const others = taskIds.length > 10 ? ` and ${taskIds.length - 10} more` : "";
  return {
    kind: "UPSTREAM",
    taskIds,
    message: `It waits for ${taskIds.slice(0, 10).join(", ")}${others} (${task.node.rule}).`,
  };
}

function whyScheduled(engine: Engine, instance: TaskInstance): WaitReason[] {
  if (instance.hold) return [stopping()];
  const { claims, fleet } = instance.line?.route ?? instance.route();
  const reasons = claims.filter((claim) => !admits(claim)).map((claim) => claim.gate.explain(claim));
  const queue = instance.node.spec.queue ?? DEFAULT_QUEUE;
  if (fleet.workers.length === 0) reasons.push(whyNoWorker(engine, instance, queue));
  else if (!fleet.hasRoom || reasons.length === 0) {
    reasons.push({ kind: "WORKERS_BUSY", queue, message: "It waits for a free slot on a worker." });
  }
  return reasons;
}

function whyNoWorker(engine: Engine, { run, node }: TaskInstance, queue: string): WaitReason {
  const { dag, version } = run;
  const body = node.spec.body as Body;
  const reason = (message: string): WaitReason => ({ kind: "NO_WORKER", queue, message });
  const live = engine.workers.all.filter((worker) => worker.takesWork && worker.mayRun(dag.id));
  const serving = live.filter(({ queues }) => queues.includes(queue));
  if (needsCode(body) && dag.row.removed)
    return { kind: "DAG_REMOVED", message: "The DAG is no longer in the dags folder, so no worker has its code." };
  if (live.length === 0) return reason("No worker is connected.");
  if (serving.length === 0) return reason(`No worker serves the queue "${queue}".`);
  if (body !== "function" && !serving.some((worker) => executes(worker, body))) {
    return reason(
      `No worker on the queue "${queue}" executes the operator "${body.kind}". Operators need a \`dagwire worker\`.`,
    );
  }
  if (!serving.some(({ hosted }) => hosted.has(dag.id)))
    return reason(`No worker on the queue "${queue}" has this DAG's code.`);
  return reason(
    `No worker has the code of version ${version.row.number}, and the current version lacks this task or gives it other inputs. Clear the task to move the run to the current version.`,
  );
}
