import {
  type AssignmentId,
  DagwireError,
  formatAssignmentId,
  type Handover,
  type Outcome,
  type WorkerMessageOf,
} from "../../../sdk/contract/index.js";
import { StoreError } from "../../store/store.js";
import type { Job, ReadyQueue, Route } from "../dispatch/dispatcher.js";
import type { Claim } from "../dispatch/limit.js";
import { codeOn } from "../dispatch/routing.js";
import type { Assignment, Worker } from "../dispatch/worker.js";
import type { Workers } from "../dispatch/workers.js";
import { blame, type Owner } from "../pass/faults.js";
import type { Pass } from "../pass/pass.js";
import type { TaskInstance } from "../state/active-run.js";
import { checkInputsSize } from "../values/compose.js";
import type { Inputs, Items } from "../values/items.js";
import { type ReturnValues, ValueGone } from "../values/return-values.js";

/** Of the instance's latest hand-over. */
export function assignmentIdOf({ runId, taskId, mapIndex, handovers }: TaskInstance): AssignmentId {
  return formatAssignmentId(runId, taskId, mapIndex, handovers);
}

/** What is done with one kind of a task's hand-overs. */
export interface Purpose {
  /** Marks a hand-over that is not the attempt's own work. */
  readonly flag?: "watch" | "cleanUp";
  route(instance: TaskInstance): Route;
  start(job: TaskJob, worker: Worker, route: Route): void;
  finished(instance: TaskInstance, assignment: Assignment, report: WorkerMessageOf<"finished">): void;
}

/** A task instance on its way to a worker, or in its hands. */
export class TaskJob implements Job {
  queue: ReadyQueue | undefined;
  heapIndex = -1;
  arrival = 0;
  readonly rank: number;

  constructor(
    readonly task: TaskInstance,
    readonly purpose: Purpose,
  ) {
    this.rank = task.run.rank;
  }

  get owner(): Owner {
    return this.task.run.owner;
  }

  get dagId(): string {
    return this.task.run.dag.id;
  }

  get runId(): string {
    return this.task.runId;
  }

  get slotless(): boolean {
    return this.purpose.flag === "watch";
  }

  get shared(): boolean {
    return this.task.node?.spec.isolation === "shared";
  }

  route(): Route {
    return this.purpose.route(this.task);
  }

  start(worker: Worker, route: Route): void {
    this.purpose.start(this, worker, route);
  }

  finished(assignment: Assignment, report: WorkerMessageOf<"finished">): void {
    this.purpose.finished(this.task, assignment, report);
  }
}

interface Parts {
  pass: Pass;
  workers: Workers;
  returnValues: ReturnValues;
  items: Items;
}

/** Sends task instances to workers, with their inputs. */
export class HandOvers {
  constructor(private readonly parts: Parts) {}

  /** Gives the job to the worker under a new assignment, once that is committed. */
  give(job: TaskJob, worker: Worker, claims: Claim[]): Assignment {
    const { pass, workers } = this.parts;
    const { task } = job;
    task.handovers++;
    const assignment = workers.assign(job, worker, assignmentIdOf(task), claims);
    assignment.code = codeOn(worker, task.run);
    pass.work.put("taskInstance", task);
    pass.afterCommit(() => {
      try {
        this.#prepare(job, assignment);
      } catch (error) {
        throw blame(job.owner, error);
      }
    });
    return assignment;
  }

  /** Values that must be read first delay this task alone. */
  #prepare(job: TaskJob, assignment: Assignment): void {
    const { pass, workers, items } = this.parts;
    // The worker has not heard of the assignment, so unless the inputs are at fault the task can be offered again.
    const giveUp = (error?: unknown): void => {
      const again = error === undefined || error instanceof ValueGone || error instanceof StoreError;
      pass.post(job.owner, () => {
        if (!again && !(error instanceof DagwireError || error instanceof SyntaxError)) throw error;
        const outcome: Outcome = again
          ? { status: "disowned" }
          : { status: "failed", cause: "final", error: { message: (error as Error).message } };
        workers.conclude(assignment, outcome);
      });
    };
    try {
      const inputs = items.inputsOf(job.task);
      if (!(inputs instanceof Promise)) {
        this.#send(job, assignment, inputs);
        return;
      }
      // Sent after a pass, since between passes the worker's outbox may hold messages that are not yet committed.
      const sendSoon = (loaded: Inputs): void =>
        pass.post(job.owner, () =>
          pass.afterCommit(() => {
            try {
              if (assignment.aborted) giveUp();
              else if (workers.isLive(assignment)) this.#send(job, assignment, loaded);
            } catch (error) {
              giveUp(error);
            }
          }),
        );
      pass.track(inputs.then(sendSoon, giveUp));
    } catch (error) {
      giveUp(error);
    }
  }

  #send({ task, purpose }: TaskJob, assignment: Assignment, { values, items }: Inputs): void {
    const { workers, returnValues } = this.parts;
    const { taskId, mapIndex, attempt, node, run } = task;
    const { body, role, inputs, executionTimeoutMs, retries = 0 } = node.spec;
    checkInputsSize(values, items);
    for (const name in values) values[name] = returnValues.forFrame(values[name] as string);
    for (const name in items) items[name] = returnValues.forFrame(items[name] as string);
    const handover: Handover = {
      assignmentId: assignment.id,
      taskId,
      mapIndex,
      attempt,
      role: role?.kind as Handover["role"],
      inputs,
      values,
      items,
      mappedOver: node.mappedOver || undefined,
      timeoutMs: purpose.flag ? undefined : executionTimeoutMs,
    };
    if (typeof body === "object")
      Object.assign(handover, { operator: body, maxTries: task.attemptBase + retries, resumes: task.checks ?? 0 });
    if (node.spec.isolation === "shared") handover.shared = true;
    if (purpose.flag) handover[purpose.flag] = true;
    workers.send(assignment, handover.operator ? run.operatorInfo : run.info, handover);
  }
}
