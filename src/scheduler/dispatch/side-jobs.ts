import type { AssignmentId, Handover, Outcome, RunInfo, WorkerMessageOf } from "../../../sdk/contract/index.js";
import { type Owner, onBehalfOf } from "../pass/faults.js";
import type { Pass } from "../pass/pass.js";
import type { TaskKey } from "../types.js";
import type { Dispatcher, Job, ReadyQueue, Route } from "./dispatcher.js";
import { codeOn, type Need, urgentRoute } from "./routing.js";
import type { Assignment, Worker, WorkerGroup } from "./worker.js";
import type { Workers } from "./workers.js";

/** Work for a worker that is no attempt of a task: an alert, a parse, a clean-up or a connection test. */
export interface SideWork {
  owner?: Owner;
  run: RunInfo;
  handover: Omit<Handover, "assignmentId">;
  /** The task instance whose log and checkpoint it uses. */
  task?: TaskKey;
  /** The version whose code it needs. */
  of?: Pick<Need, "dag" | "version">;
  slotless?: boolean;
  group(): WorkerGroup;
  /** Called as it is handed over. */
  assignmentId(): AssignmentId;
  /** Not called once it has been cancelled. */
  onOutcome(outcome: Outcome): void;
}

interface Parts {
  pass: Pass;
  dispatcher: Dispatcher;
  workers: Workers;
}

/** The run that work outside any run is given. */
export function noRun(dagId: string, now: number): RunInfo {
  const dates = { logicalDate: now, intervalStart: now, intervalEnd: now };
  return { dagId, runId: "", type: "MANUAL", params: "{}", ...dates, timezone: "UTC" };
}

/** Side work on its way through the dispatcher. The store knows nothing of it, so a restart forgets it. */
export class SideJob<Work extends SideWork = SideWork> implements Job {
  readonly rank = 0;
  heapIndex = -1;
  arrival = 0;
  queue: ReadyQueue | undefined;
  assignment: Assignment | undefined;
  readonly owner: Owner | undefined;
  readonly dagId: string;
  readonly runId: string;
  readonly task: TaskKey | undefined;
  readonly slotless: boolean;

  constructor(
    private readonly parts: Parts,
    readonly work: Work,
  ) {
    this.owner = work.owner;
    this.dagId = work.run.dagId;
    this.runId = work.run.runId;
    this.task = work.task;
    this.slotless = work.slotless ?? false;
  }

  route(): Route {
    return urgentRoute(this.work.group(), this.slotless);
  }

  start(worker: Worker): void {
    const { pass, workers } = this.parts;
    const { run, handover, of } = this.work;
    const assignment = workers.assign(this, worker, this.work.assignmentId(), []);
    assignment.code = of && codeOn(worker, of);
    this.assignment = assignment;
    pass.afterCommit(() =>
      onBehalfOf(this.owner, () => workers.send(assignment, run, { ...handover, assignmentId: assignment.id })),
    );
  }

  finished({ aborted }: Assignment, { outcome }: WorkerMessageOf<"finished">): void {
    this.assignment = undefined;
    if (!aborted) this.work.onOutcome(outcome);
  }

  cancel(): void {
    this.parts.dispatcher.remove(this);
    if (this.assignment) this.parts.workers.abort(this.assignment);
  }
}

export class SideJobs {
  constructor(private readonly parts: Parts) {}

  submit<Work extends SideWork>(work: Work): SideJob<Work> {
    const job = new SideJob(this.parts, work);
    this.parts.dispatcher.add(job);
    return job;
  }

  /** An id for an assignment that is no task. */
  assignmentId(purpose: string): AssignmentId {
    return `${purpose}:${this.parts.pass.newId()}`;
  }
}
