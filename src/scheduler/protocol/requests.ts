import {
  DagwireError,
  type EarlierRun,
  type Json,
  type ServerMessage,
  type StoredValue,
  type TaskRequest,
  type WorkerMessageOf,
} from "../../../sdk/contract/index.js";
import type { AlertWork } from "../alerts/outbox.js";
import { SideJob } from "../dispatch/side-jobs.js";
import type { AssignedJob, Worker } from "../dispatch/worker.js";
import { onBehalfOf } from "../pass/faults.js";
import type { RunTable } from "../state/run-table.js";
import type { Attempts } from "../tasks/attempts.js";
import { TaskJob } from "../tasks/hand-overs.js";
import type { WorkerLink } from "../types.js";
import { gather } from "../values/compose.js";
import type { XComs } from "../values/xcoms.js";
import { timesOfAlert, timesOfTask } from "./attempt-times.js";
import { type OtherRunParts, OtherRuns } from "./other-runs.js";
import { triggeringEvents, withSources } from "./triggering-events.js";

/** The requests that are answered here. Pieces are `PieceTransfer`'s, and connections and variables the API's. */
export const SERVED: ReadonlySet<string> = new Set([
  "xcomPush",
  "xcomPull",
  "checkpointGet",
  "checkpointSet",
  "previousSuccess",
  "times",
  "triggeringEvents",
  "assetEvents",
  "runs",
  "runTrigger",
]);

const LATEST_ASSET_EVENTS = 1_000;

interface Parts extends OtherRunParts {
  runs: RunTable;
  xcoms: XComs;
  attempts: Attempts;
}

/** `link` is the asking worker's. Its token may be limited to some DAGs. */
function checkScope(link: WorkerLink | undefined, dagId: string): void {
  if (link && (link.dagIds?.has(dagId) ?? true)) return;
  throw new DagwireError("FORBIDDEN", `This worker's token is not for the DAG "${dagId}". Add that DAG to the token.`);
}

function refusalOf(error: unknown): DagwireError {
  if (error instanceof DagwireError) return error;
  throw error;
}

export function errorReply(id: number, error: unknown): ServerMessage {
  const { code, message } =
    error instanceof DagwireError
      ? error
      : new DagwireError("UNAVAILABLE", "The server could not read from its database.");
  return { type: "reply", id, error: { code, message } };
}

/** Answers a live attempt's requests about XComs, checkpoints and runs. A write is answered after its commit. */
export class Requests {
  readonly #others: OtherRuns;

  constructor(private readonly parts: Parts) {
    this.#others = new OtherRuns(parts);
  }

  serve(worker: Worker, { id, assignmentId, request }: WorkerMessageOf<"request">): void {
    const assignment = worker.assignments.get(assignmentId);
    const refusal = onBehalfOf(assignment?.job.owner, () => {
      try {
        if (!assignment || assignment.aborted)
          throw new DagwireError("ATTEMPT_CLOSED", "This attempt has ended or was cancelled.");
        return this.#serve(worker, assignment.job, id, request);
      } catch (error) {
        return refusalOf(error);
      }
    });
    if (refusal) worker.tell(errorReply(id, refusal));
  }

  #serve(worker: Worker, job: AssignedJob, id: number, request: TaskRequest): undefined {
    const { pass, xcoms, attempts } = this.parts;
    if (request.op === "xcomPush" || request.op === "checkpointSet") {
      if (!(job instanceof TaskJob)) throw new DagwireError("INVALID_INPUT", "Only a task can store values.");
      if (request.op === "xcomPush") xcoms.push(job.task, request.key, request.value);
      else xcoms.setCheckpoint(job.task, request.value);
      worker.tell({ type: "reply", id });
    } else if (request.op === "runTrigger") {
      if (!(job instanceof TaskJob)) throw new DagwireError("INVALID_INPUT", "Only a task can trigger a DAG.");
      checkScope(worker.connection?.link, request.dagId);
      pass.defer(job.owner, async () => {
        const prepared = await this.#others.trigger(job.task, request).catch(refusalOf);
        return () => {
          try {
            if (prepared instanceof DagwireError) throw prepared;
            worker.tell({ type: "reply", id, value: prepared() });
          } catch (error) {
            worker.tell(errorReply(id, refusalOf(error)));
          }
        };
      });
    } else if (request.op === "times" && job instanceof TaskJob) {
      // A task may ask before its worker has announced its start.
      if (!job.purpose.flag) attempts.started(job.task, { elapsedMs: 0 });
      job.task.shownStart = job.task.startedAt ?? undefined;
      worker.tell({ type: "reply", id, value: timesOfTask(job.task) });
    } else {
      // Read beside the passes, so that it holds up no other task.
      const { link } = worker.connection ?? {};
      pass.afterCommit(() => {
        const reply = this.#read(link, job, request).then(
          (value): ServerMessage => ({ type: "reply", id, value }),
          (error: unknown) => errorReply(id, error),
        );
        pass.track(reply.then((message) => link?.send([message])));
      });
    }
  }

  async #read(link: WorkerLink | undefined, job: AssignedJob, request: TaskRequest): Promise<Json> {
    const { runId } = job;
    const alert = job instanceof SideJob ? (job.work as Partial<AlertWork>).alert : undefined;
    if (request.op === "times") return alert ? timesOfAlert(this.parts, alert) : null;
    if (request.op === "triggeringEvents") return link ? triggeringEvents(this.parts, runId, link.dagIds) : null;
    if (request.op === "previousSuccess") return this.#previousSuccess(runId);
    if (request.op === "xcomPull") return this.#pull(link, request.runId ?? runId, request);
    if (request.op === "assetEvents") {
      const events = await this.parts.reads.otherRuns.latestAssetEvents(
        JSON.stringify(request.asset),
        LATEST_ASSET_EVENTS,
      );
      return link ? withSources(this.parts, events, link.dagIds) : null;
    }
    if (request.op === "runs") {
      checkScope(link, request.dagId);
      return this.#others.find(request);
    }
    return job.task ? this.parts.reads.values.checkpoint(job.task) : null;
  }

  async #previousSuccess(runId: string): Promise<EarlierRun | null> {
    const { loader, reads } = this.parts;
    const found = await reads.runs.previousSuccess((await loader.snapshot(runId, false)).row);
    if (!found) return null;
    const { id, logicalDate, intervalStart, intervalEnd, startedAt, endedAt } = found;
    return { runId: id, logicalDate, intervalStart, intervalEnd, startedAt, endedAt };
  }

  async #pull(
    link: WorkerLink | undefined,
    runId: string,
    { taskId, key, mapIndex }: Extract<TaskRequest, { op: "xcomPull" }>,
  ): Promise<StoredValue | null> {
    const { pieces, runs, loader, reads } = this.parts;
    const { graph, manifest } = runs.get(runId)?.version ?? (await loader.snapshot(runId, false)).version;
    checkScope(link, manifest.id);
    const node = graph.node(taskId);
    if (!node) throw new DagwireError("TASK_NOT_FOUND", `DAG "${manifest.id}" has no task "${taskId}" to pull from.`);
    if (!node.axes || mapIndex !== undefined)
      return reads.values.xcom({ runId, taskId, mapIndex: mapIndex ?? -1 }, JSON.stringify(key));
    const machine = runs.get(runId)?.machine;
    async function* current(): AsyncGenerator<StoredValue> {
      for await (const row of reads.values.mappedXcoms(runId, taskId, JSON.stringify(key))) {
        if (!machine || machine.instance(taskId, row.mapIndex)) yield row.value;
      }
    }
    return gather(pieces, current());
  }
}
