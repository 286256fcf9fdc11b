import {
  checkSize,
  DagwireError,
  type EarlierRun,
  type Json,
  LIMITS,
  type ServerMessage,
  type TaskRequest,
  type WorkerMessageOf,
} from "../../sdk/contract/index.js";
import { Delivery } from "./alerts.js";
import { timesOfAlert, timesOfTask } from "./attempt-times.js";
import type { Job } from "./dispatcher.js";
import type { Engine } from "./engine.js";
import { TaskInstance } from "./task-instance.js";
import { takeStart } from "./task-reports.js";
import { triggeringEvents } from "./triggering-events.js";
import type { WorkerLink } from "./types.js";
import type { Worker } from "./worker.js";

export function errorReply(id: number, error: unknown): ServerMessage {
  const { code, message } =
    error instanceof DagwireError
      ? error
      : new DagwireError("UNAVAILABLE", "The server could not read from its database.");
  return { type: "reply", id, error: { code, message } };
}

/** Answers a live attempt's requests about XComs, checkpoints and runs. A write is answered after its commit. */
export function serveRequest(
  engine: Engine,
  worker: Worker,
  { id, ticket, request }: WorkerMessageOf<"request">,
): void {
  const hold = worker.holds.get(ticket);
  try {
    if (!hold || hold.aborted) throw new DagwireError("ATTEMPT_CLOSED", "This attempt has ended or was cancelled.");
    const { job } = hold;
    if (request.op === "xcomPush" || request.op === "checkpointSet") {
      if (!(job instanceof TaskInstance)) throw new DagwireError("INVALID_INPUT", "Only a task can store values.");
      const value = checkSize(request.value, "The value", LIMITS.xcomSize);
      if (request.op === "xcomPush") engine.values.push(job, request.key, value);
      else engine.values.setCheckpoint(job, value);
      worker.tell({ type: "reply", id });
      return;
    }
    if (request.op === "times" && job instanceof TaskInstance) {
      // A task may ask before its worker has announced its start.
      takeStart(engine, job, { type: "started", ticket, elapsedMs: 0 });
      worker.tell({ type: "reply", id, value: timesOfTask(job) });
      return;
    }
    // Read beside the passes, so that a large value holds up no other task.
    const { link } = worker.session ?? {};
    engine.changes.afterCommit.push(() => {
      read(engine, link, job, request).then(
        (value) => link?.send([{ type: "reply", id, value }]),
        (error: unknown) => link?.send([errorReply(id, error)]),
      );
    });
  } catch (error) {
    if (!(error instanceof DagwireError)) throw error;
    worker.tell(errorReply(id, error));
  }
}

async function previousSuccess({ reads, runs }: Engine, runId: string): Promise<EarlierRun | null> {
  const found = await reads.previousSuccess((await runs.snapshot(runId, false)).row);
  if (!found) return null;
  const { id, logicalDate, intervalStart, intervalEnd, startedAt, endedAt } = found;
  return { runId: id, logicalDate, intervalStart, intervalEnd, startedAt, endedAt };
}

async function read(engine: Engine, link: WorkerLink | undefined, job: Job, request: TaskRequest): Promise<Json> {
  const { reads, runs } = engine;
  const { runId } = job;
  const asker = job instanceof TaskInstance ? job : undefined;
  if (request.op === "times") return job instanceof Delivery ? timesOfAlert(engine, job.row) : null;
  if (request.op === "triggeringEvents") return link ? triggeringEvents(engine, runId, link.dagIds) : null;
  if (request.op === "previousSuccess") return previousSuccess(engine, runId);
  if (request.op !== "xcomPull") return asker ? reads.checkpoint(asker) : null;
  const { taskId, key, mapIndex } = request;
  const { graph, manifest } = asker?.run.version ?? (await runs.snapshot(runId, false)).version;
  const node = graph.node(taskId);
  if (!node) throw new DagwireError("TASK_NOT_FOUND", `DAG "${manifest.id}" has no task "${taskId}" to pull from.`);
  const whole = node.spec.expand !== undefined && mapIndex === undefined;
  const rows = await reads.xcoms(runId, [taskId], JSON.stringify(key), whole ? undefined : (mapIndex ?? -1));
  if (!whole) return rows[0]?.value ?? null;
  const machine = runs.get(runId)?.machine;
  const current = rows.filter((row) => !machine || machine.instance(taskId, row.mapIndex));
  return `[${current.map(({ value }) => value).join()}]`;
}
