import {
  type AssignmentId,
  DagwireError,
  type Handover,
  type Outcome,
  type RunInfo,
  type WorkerMessageOf,
} from "../../../sdk/contract/index.js";
import type { Hosts } from "../catalog/hosts.js";
import { blame } from "../pass/faults.js";
import { getOrAdd } from "../pass/maps.js";
import type { Pass } from "../pass/pass.js";
import type { Settings, WorkerView } from "../types.js";
import type { Dispatcher } from "./dispatcher.js";
import type { Claim } from "./limit.js";
import { type AssignedJob, type Assignment, Worker, type WorkerConnection, WorkerGroup } from "./worker.js";

/** A hand-over that the worker has not confirmed by then is asked after. */
const PROBE_AFTER_MS = 2_000;
/** A longer gap between checks means that this server stalled, and silence proves nothing. */
const STALL_MS = 3_000;
/** A power of two, so that sums are exact. In a service all tasks share a process, and its concurrency says how many. */
const SHARED_TASK_SLOTS = 1 / 64;

interface Parts {
  pass: Pass;
  hosts: Hosts;
  dispatcher: Dispatcher;
  settings: Pick<Settings, "clock" | "leaseClock" | "workerLeaseMs" | "logger">;
}

/** The workers, their leases, and the jobs in their hands. */
export class Workers {
  /** Who can run what has changed in this pass. */
  changed = false;
  readonly #byId = new Map<string, Worker>();
  readonly #groups = new Map<string, WorkerGroup>();
  #checkedAt: number | undefined;

  constructor(private readonly parts: Parts) {}

  get all(): Worker[] {
    return [...this.#byId.values()];
  }

  get #now(): number {
    return this.parts.settings.leaseClock.now();
  }

  get(id: string): Worker | undefined {
    return this.#byId.get(id);
  }

  /** A worker that is known only from a stored hand-over gets a whole lease to come back in. */
  expect(id: string): Worker {
    const worker = getOrAdd(this.#byId, id, () => new Worker(id, this.#now));
    this.parts.hosts.add(worker);
    return worker;
  }

  views(): WorkerView[] {
    const offset = this.parts.settings.clock.now() - this.#now;
    return this.all
      .filter(({ connection }) => connection)
      .map((worker) => worker.view(Math.round(worker.lastSeen + offset)));
  }

  /** Of the workers that take work, those that pass the test. */
  group(test: (worker: Worker) => boolean): WorkerGroup {
    const workers = this.all.filter((worker) => worker.takesWork && test(worker));
    const key = workers.map(({ id }) => id).join();
    return getOrAdd(this.#groups, key, () => {
      const group = new WorkerGroup(key, workers);
      for (const worker of workers) worker.groups.push(group);
      return group;
    });
  }

  /** Who can run what is no longer as it was. */
  routesChanged(): void {
    for (const group of this.#groups.values()) group.outdated = true;
    this.#groups.clear();
    for (const worker of this.#byId.values()) worker.groups = [];
    this.changed = true;
  }

  attach(connection: WorkerConnection, hello: WorkerMessageOf<"hello">): void {
    const worker = this.expect(hello.workerId);
    if (worker.connection && worker.connection.link.actor !== connection.link.actor) {
      throw new DagwireError("CONFLICT", `The worker id "${worker.id}" is in use under another token.`);
    }
    // A greeting that was held up on a connection since given up would disown tasks that are running.
    if (worker.connection && worker.connection.serial >= connection.serial) {
      this.parts.settings.logger.info({ worker: worker.name }, "A greeting on a replaced connection was ignored");
      connection.link.close();
      return;
    }
    if (worker.connection?.open) worker.connection.link.close();
    const { name, concurrency, queues, source } = hello;
    Object.assign(worker, { name, concurrency, queues, source, connection, ready: false, draining: false });
    worker.connectedAt = this.parts.pass.now;
    worker.discardOutbox();
    worker.tell({ type: "welcome", leaseMs: this.parts.settings.workerLeaseMs });

    const assignmentIds = new Set(hello.assignmentIds);
    for (const assignment of [...worker.assignments.values()]) {
      assignment.unconfirmedSince = undefined;
      if (!assignmentIds.has(assignment.id)) this.conclude(assignment, { status: "disowned" });
      else if (!assignment.aborted) assignmentIds.delete(assignment.id);
    }
    if (assignmentIds.size > 0) worker.tell({ type: "abort", assignmentIds: [...assignmentIds] });
    this.routesChanged();
  }

  /** The worker asks for no more work. */
  drain(worker: Worker): void {
    worker.draining = true;
    this.routesChanged();
    this.parts.hosts.reconsider(worker.hosted.keys());
  }

  /** Ends a worker's lease. Whatever it held is lost. */
  dismiss(worker: Worker, why: string): void {
    const { pass, hosts, settings } = this.parts;
    this.#byId.delete(worker.id);
    const { connection } = worker;
    if (connection?.open) pass.afterCommit(() => connection.link.close());
    if (connection) connection.open = false;
    const held = [...worker.assignments.values()];
    if (held.length > 0) settings.logger.warn({ worker: worker.name, tasks: held.length }, why);
    for (const assignment of held) {
      this.conclude(assignment, { status: "failed", cause: "lost", error: { name: "WorkerLost", message: why } });
    }
    this.routesChanged();
    hosts.remove(worker);
  }

  assign(job: AssignedJob, worker: Worker, id: AssignmentId, claims: Claim[]): Assignment {
    const slots = job.slotless ? 0 : job.shared && worker.deploy !== undefined ? SHARED_TASK_SLOTS : 1;
    const assignment: Assignment = { id, job, worker, claims, slots, unconfirmedSince: undefined, aborted: false };
    worker.assignments.set(id, assignment);
    worker.busy += slots;
    return assignment;
  }

  /** Only once the assignment is committed. */
  send(assignment: Assignment, run: RunInfo, handover: Handover): void {
    assignment.unconfirmedSince = this.#now;
    assignment.worker.start(run, assignment.code, handover);
  }

  abort(assignment: Assignment): void {
    if (assignment.aborted) return;
    assignment.aborted = true;
    assignment.worker.tell({ type: "abort", assignmentIds: [assignment.id] });
    // If that message is lost, the next check repeats it.
    assignment.unconfirmedSince = this.#now;
  }

  isLive(assignment: Assignment): boolean {
    return assignment.worker.assignments.get(assignment.id) === assignment;
  }

  /** Ends an assignment on the server's own word. */
  conclude(assignment: Assignment, outcome: Outcome): void {
    if (this.isLive(assignment))
      this.finish(assignment, { type: "finished", assignmentId: assignment.id, elapsedMs: 0, outcome });
  }

  finish(assignment: Assignment, report: WorkerMessageOf<"finished">): void {
    const { dispatcher } = this.parts;
    const { worker, job } = assignment;
    worker.assignments.delete(assignment.id);
    worker.busy -= assignment.slots;
    dispatcher.release(assignment.claims);
    for (const group of worker.groups) dispatcher.loosen(group);
    try {
      job.finished(assignment, report);
    } catch (error) {
      throw blame(job.owner, error);
    }
  }

  /** Called every second. */
  checkLeases(): void {
    const now = this.#now;
    const { workerLeaseMs } = this.parts.settings;
    const stalled = now - (this.#checkedAt ?? Number.NEGATIVE_INFINITY) > STALL_MS;
    this.#checkedAt = now;
    for (const worker of this.all) {
      if (stalled) worker.excusedAt = now;
      if (now - worker.lastSeen > workerLeaseMs) {
        this.dismiss(worker, `The worker was lost: nothing was heard from it for ${workerLeaseMs / 1000} s.`);
        continue;
      }
      for (const { aborted, id, unconfirmedSince = now } of worker.assignments.values()) {
        if (now - unconfirmedSince > PROBE_AFTER_MS)
          worker.tell({ type: aborted ? "abort" : "probe", assignmentIds: [id] });
      }
    }
  }

  flush(): void {
    for (const worker of this.#byId.values()) worker.flush();
  }
}
