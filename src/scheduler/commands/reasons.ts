// Why a run or a task waits. Each answer is read from the structure that makes the decision.

import { DEFAULT_QUEUE, isFinalRunState, isFinalTaskState } from "../../../sdk/contract/index.js";
import type { RunTask } from "../../core/run-task.js";
import type { RunRow } from "../../store/generated/rows.js";
import type { Catalog } from "../catalog/catalog.js";
import { explainPause } from "../catalog/dag-state.js";
import { fits } from "../dispatch/limit.js";
import type { Parser } from "../dispatch/parser.js";
import { needOfTask, type Routing } from "../dispatch/routing.js";
import type { Delivery } from "../messages/delivery.js";
import type { Soon } from "../pass/pass.js";
import type { RunLoader } from "../runs/loader.js";
import type { RunQueues } from "../runs/run-queues.js";
import type { ActiveRun, TaskInstance } from "../state/active-run.js";
import type { RunTable } from "../state/run-table.js";
import type { Orphans } from "../tasks/orphans.js";
import { addressOf, describeAwaited } from "../tasks/receives.js";
import type { TaskKey, WaitReason } from "../types.js";

const MOST_REASONS = 50;

interface Parts {
  catalog: Catalog;
  routing: Routing;
  parser: Parser;
  delivery: Delivery;
  runs: RunTable;
  orphans: Orphans;
  queues: RunQueues;
  loader: RunLoader;
}

const time = (at: number | null): string => new Date(at ?? 0).toISOString();
const stopping = (): WaitReason => ({ kind: "STOPPING", message: "Its previous attempt is still being stopped." });
const cleaningUp = (): WaitReason => ({
  kind: "STOPPING",
  message: "The remote work of a lost attempt is being removed.",
});

function quarantined(subject: "run" | "DAG", reason: string): WaitReason {
  const advice =
    subject === "run"
      ? "Clear it to try again, or cancel or delete it."
      : "Deploy a new version, or unpause it to try again.";
  return {
    kind: "QUARANTINED",
    message: `The scheduler failed on this ${subject} and has set it aside. ${advice} The cause: ${JSON.parse(reason)}`,
  };
}

/** A sleeping run is read for the purpose, and stays out of memory. */
export function whyRunWaits(parts: Parts, stored: RunRow): Soon<WaitReason[]> {
  const run = parts.runs.get(stored.id);
  if (run || !stored.asleep) return explainRun(parts, run, stored);
  return parts.loader.peek(stored.id).then((copy) => explainRun(parts, copy, stored));
}

export function whyTaskWaits(parts: Parts, task: TaskKey): Soon<WaitReason[]> {
  const run = parts.runs.get(task.runId);
  return run
    ? explainTask(parts, run, task)
    : parts.loader.peek(task.runId).then((copy) => explainTask(parts, copy, task));
}

function explainRun(parts: Parts, run: ActiveRun | undefined, stored: RunRow): WaitReason[] {
  const row = run?.row ?? stored;
  if (isFinalRunState(run?.committedState ?? row.state)) return [];
  if (row.quarantine !== null) return [quarantined("run", row.quarantine)];
  if (run?.finishing && run.version.manifest.resultParsedByWorker) return parts.parser.whyWaiting(run, "Its result");
  if (run?.finishing || isFinalRunState(row.state)) return [{ kind: "RUNNING", message: "The run is ending." }];
  if (row.state === "QUEUED" || row.queueKey !== null) return whyQueued(parts, row);
  // It has ended since it was read, or another server started it and this one is about to learn that it no longer leads.
  if (!run?.machine) return [{ kind: "RUNNING", message: "The run has just changed. Ask again." }];

  const reasons: WaitReason[] = run.cleanUps > 0 ? [cleaningUp()] : [];
  if (run.ending !== null) {
    const news = run.ending === "CANCELLED" ? "is being cancelled" : `will end as ${run.ending}`;
    reasons.push({ kind: "STOPPING", message: `The run ${news}, and waits for its undos and teardowns.` });
  }
  for (const task of run.machine.tasks) {
    if (task.own.allDone) continue;
    // One instance in each state speaks for a mapped task.
    for (const instance of new Map(task.instances.map((each) => [each.state, each])).values()) {
      const own = whyInstanceWaits(parts, instance, task).filter(({ kind }) => kind !== "UPSTREAM");
      reasons.push(...own.map((reason) => ({ ...reason, taskId: instance.taskId })));
    }
    if (reasons.length >= MOST_REASONS) break;
  }
  return reasons;
}

function explainTask(parts: Parts, run: ActiveRun | undefined, { taskId, mapIndex }: TaskKey): WaitReason[] {
  const task = run?.machine?.task(taskId);
  const instance = run?.machine?.instance(taskId, mapIndex);
  if (!run || !task || !instance || isFinalTaskState(instance.state)) return [];
  if (run.row.quarantine !== null && !instance.assignment) return [quarantined("run", run.row.quarantine)];
  if (run.state !== "QUEUED" && (run.row.queueKey === null || instance.deferral !== null))
    return whyInstanceWaits(parts, instance, task);
  return [{ kind: "RUN_NOT_STARTED", message: "Its run is queued." }, ...whyQueued(parts, run.row)];
}

function whyQueued({ catalog, parser, queues }: Parts, row: RunRow): WaitReason[] {
  const dag = catalog.byKey(row.dagKey);
  const queue = queues.queueOf(row);
  const reasons: WaitReason[] = dag.row.paused ? [explainPause()] : [];
  if (dag.row.quarantine !== null) reasons.push(quarantined("DAG", dag.row.quarantine));
  if (row.unparsed) reasons.push(...parser.whyWaiting({ dag, version: dag.version }, "Its params"));
  else if (row.queueKey === null && row.debounceKey !== null) {
    reasons.push({
      kind: "DEBOUNCE",
      until: row.runAfter,
      message: `The run gathers further triggers until ${time(row.runAfter)}.`,
    });
  } else if (row.queueKey === null) {
    reasons.push({ kind: "DELAYED", until: row.runAfter, message: `The run is delayed until ${time(row.runAfter)}.` });
  } else if (queue && queue.room <= 0 && !queue.check) {
    const { key, limit } = dag.version.manifest.concurrency ?? {};
    reasons.push({
      kind: "CONCURRENCY_KEY",
      limit,
      message: `${limit} runs with the same "${key}" are active, which is the limit.`,
    });
  }
  if (queue && queue.limit.room <= 0 && dag.startsRuns) {
    const limit = queue.limit.allowed().runs;
    if (queue.limit === queues.limitOf(dag))
      reasons.push({ kind: "MAX_ACTIVE_RUNS", limit, message: `The DAG is at its limit of ${limit} active runs.` });
    else if (limit === 0) reasons.push({ kind: "BACKFILL", message: "Its backfill is paused." });
    else reasons.push({ kind: "BACKFILL", limit, message: `Its backfill is at its limit of ${limit} active runs.` });
  }
  return reasons.length > 0
    ? reasons
    : [{ kind: "RUN_NOT_STARTED", message: "The run starts as soon as those ahead of it have." }];
}

function whyInstanceWaits(parts: Parts, instance: TaskInstance, task: RunTask<TaskInstance>): WaitReason[] {
  const { state, wakeAt, run } = instance;
  const until = wakeAt ?? undefined;
  switch (state) {
    case "NONE":
      return [whyUndecided(instance, task)];
    case "SCHEDULED":
      return whyScheduled(parts, instance);
    case "QUEUED":
    case "RUNNING": {
      const worker = instance.assignment?.worker;
      const silent = worker?.connection?.open ? "" : ", which is out of touch";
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
    case "DEFERRED":
      return whyDeferred(parts, instance);
    default:
      return run.state === "RUNNING" && instance.assignment ? [stopping()] : [];
  }
}

function whyDeferred({ routing, parser, delivery }: Parts, instance: TaskInstance): WaitReason[] {
  const { wakeAt, deferredFor: deferral, node, run } = instance;
  const kind = node.spec.role?.kind;
  if (deferral?.kind === "answer") return parser.whyWaiting(run, "Its answer");
  if (kind === "receive") {
    const { key, names } = deferral?.kind === "message" ? deferral : { key: undefined, names: undefined };
    const { timeoutMs } = node.spec.role as { timeoutMs?: number };
    const until = timeoutMs === undefined ? undefined : (instance.waitingSince ?? 0) + timeoutMs;
    const message = names ? `It waits for ${describeAwaited({ names, key })}.` : "Its key is being read.";
    const unparsed = names?.some((name) => delivery.awaitsWorker(addressOf(run.row.dagKey, name, key)));
    return [
      { kind: "MESSAGE", key, names, until, message },
      ...(unparsed ? parser.whyWaiting(run, "A message that has come") : []),
    ];
  }
  if (kind === "wait" && wakeAt === null) return [{ kind: "TIME", message: "Its time is being read." }];
  if (deferral?.kind === "watch") {
    const watched: WaitReason = { kind: "TRIGGER", message: "It waits for its trigger to fire." };
    return instance.assignment ? [watched] : [watched, routing.whyNoWorker(needOfTask(run, node))];
  }
  if (kind === "wait")
    return [{ kind: "TIME", until: wakeAt ?? undefined, message: `It waits until ${time(wakeAt)}.` }];
  if (kind === "approval") {
    return [
      {
        kind: "APPROVAL",
        until: deferral?.kind === "question" ? deferral.until : instance.timeout?.at,
        message: "It waits for an answer.",
      },
    ];
  }
  return [
    instance.watch?.reason ?? {
      kind: kind === "externalTask" ? "EXTERNAL_TASK" : "CHILD_RUN",
      message: "The other run is being looked up.",
    },
  ];
}

function whyUndecided({ run, taskId }: TaskInstance, task: RunTask<TaskInstance>): WaitReason {
  if (task.past === "awaited") {
    return (
      run.pastWatches?.get(taskId)?.reason ?? { kind: "PREVIOUS_RUN", message: "The previous run is being looked up." }
    );
  }
  if (task.itemRead) {
    return {
      kind: "STOPPING",
      message: "Its list has changed. Instances move to their items once those that are running have ended.",
    };
  }
  const before = new Set([...task.node.upstream, ...task.node.distant]);
  const taskIds = [...before].filter((node) => !run.machine?.at(node).own.allDone).map(({ spec }) => spec.id);
  const others = taskIds.length > 10 ? ` and ${taskIds.length - 10} more` : "";
  return {
    kind: "UPSTREAM",
    taskIds,
    message: `It waits for ${taskIds.slice(0, 10).join(", ")}${others} (${task.node.rule}).`,
  };
}

function whyScheduled({ routing, orphans }: Parts, instance: TaskInstance): WaitReason[] {
  if (instance.assignment) return [stopping()];
  if (orphans.has(instance)) return [cleaningUp()];
  const { run, node } = instance;
  const { claims, group } = instance.job?.queue?.route ?? routing.routeTask(run, node);
  const reasons = claims.filter((claim) => !fits(claim)).map((claim) => claim.on.explain(claim));
  if (group.workers.length === 0) reasons.push(routing.whyNoWorker(needOfTask(run, node)));
  else if (!group.hasRoom || reasons.length === 0) {
    reasons.push({
      kind: "WORKERS_BUSY",
      queue: node.spec.queue ?? DEFAULT_QUEUE,
      message: "It waits for a free slot on a worker.",
    });
  }
  return reasons;
}
