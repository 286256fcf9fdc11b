import type { CodeReference } from "../../../sdk/contract/code.js";
import type { AssignmentId, Handover, RunInfo, ServerMessage, WorkerMessageOf } from "../../../sdk/contract/index.js";
import { Host } from "../catalog/host.js";
import type { Owner } from "../pass/faults.js";
import type { TaskKey, WorkerLink, WorkerView } from "../types.js";
import { Bottleneck, type Claim } from "./limit.js";

/** A frame is cut after this many characters of values, so that many inputs never add up to one. */
const FRAME_TARGET_SIZE = 4 * 1024 * 1024;

/** One connection of a worker. Times are on the lease clock. */
export interface WorkerConnection {
  readonly link: WorkerLink;
  /** Rises in the order in which connections opened. */
  readonly serial: number;
  lastSeen: number;
  open: boolean;
}

/** Work in a worker's hands. */
export interface AssignedJob {
  readonly owner: Owner | undefined;
  readonly dagId: string;
  readonly runId: string;
  /** The task instance that it is for, if any. */
  readonly task?: TaskKey;
  /** It takes none of the worker's slots, because it only waits or takes no time. */
  readonly slotless: boolean;
  /** It may share its process with other tasks. */
  readonly shared?: boolean;
  /** The assignment has ended, and its slot and claims are free again. */
  finished(assignment: Assignment, report: WorkerMessageOf<"finished">): void;
}

/** A job that has been given to a worker. It keeps its slot and its claims until the worker reports it or is lost. */
export interface Assignment {
  readonly id: AssignmentId;
  readonly job: AssignedJob;
  readonly worker: Worker;
  readonly claims: Claim[];
  /** How much of a slot it takes. */
  readonly slots: number;
  /** The stored code that the worker is to run it from. */
  code?: CodeReference;
  /** When it was sent, for as long as the worker has not said that it has it. */
  unconfirmedSince: number | undefined;
  /** Its attempt has closed, and the worker has been told to stop it. */
  aborted: boolean;
}

/** A worker process, across its connections. */
export class Worker extends Host {
  readonly id: string;
  name = "";
  concurrency = 0;
  connection: WorkerConnection | undefined;
  /** When its lease last began afresh without a word from it, after a restart or a stall. */
  excusedAt: number;
  connectedAt = 0;
  groups: WorkerGroup[] = [];
  lastTurn = 0;
  readonly assignments = new Map<AssignmentId, Assignment>();
  /** How many of its slots are taken. */
  busy = 0;
  #outbox: ServerMessage[] = [];
  #acks: AssignmentId[] = [];
  #outboxSize = 0;

  constructor(id: string, now: number) {
    super();
    this.id = id;
    this.excusedAt = now;
  }

  get takesWork(): boolean {
    return this.ready && !this.draining && this.connection?.open === true;
  }

  get lastSeen(): number {
    return Math.max(this.excusedAt, this.connection?.lastSeen ?? this.excusedAt);
  }

  mayRun(dagId: string): boolean {
    return this.connection?.link.dagIds?.has(dagId) ?? true;
  }

  /** Keeps a message until `flush`. */
  tell(message: ServerMessage): void {
    this.#outbox.push(message);
  }

  acknowledge(assignmentId: AssignmentId): void {
    this.#acks.push(assignmentId);
  }

  /** Only for a hand-over that is committed, since a full frame leaves at once. */
  start(run: RunInfo, code: CodeReference | undefined, handover: Handover): void {
    const last = this.#outbox.at(-1);
    if (last?.type === "start" && last.run === run && last.code?.digest === code?.digest) last.tasks.push(handover);
    else {
      this.#outbox.push({ type: "start", run, code, tasks: [handover] });
      this.#outboxSize += run.params.length;
    }
    for (const name in handover.values) this.#outboxSize += handover.values[name]?.length ?? 0;
    for (const name in handover.items) this.#outboxSize += handover.items[name]?.length ?? 0;
    if (this.#outboxSize > FRAME_TARGET_SIZE) this.flush();
  }

  flush(): void {
    if (this.#acks.length > 0) this.#outbox.push({ type: "ack", assignmentIds: this.#acks });
    if (this.#outbox.length === 0) return;
    const messages = this.#outbox;
    this.discardOutbox();
    if (this.connection?.open) this.connection.link.send(messages);
  }

  discardOutbox(): void {
    this.#outbox = [];
    this.#acks = [];
    this.#outboxSize = 0;
  }

  view(lastSeenAt: number): WorkerView {
    const { id, name, queues, concurrency, connectedAt, busy } = this;
    const state = !this.connection?.open ? "DISCONNECTED" : this.draining ? "DRAINING" : "ACTIVE";
    const [dagIds, operators] = [[...this.hosted.keys()], [...this.operators.keys()]];
    return { id, name, state, queues, concurrency, busy: Math.ceil(busy), dagIds, operators, connectedAt, lastSeenAt };
  }
}

/** The workers that can take some job. Jobs wait here for a free slot, or for any worker at all. */
export class WorkerGroup extends Bottleneck {
  readonly key: string;
  readonly workers: Worker[];
  /** The workers have changed since, so routes through it must be worked out again. */
  outdated = false;

  constructor(key: string, workers: Worker[]) {
    super();
    this.key = key;
    this.workers = workers;
  }

  get hasRoom(): boolean {
    return this.leastBusy(false) !== undefined;
  }

  /** The one with the smallest share of its slots in use. Equals take turns. */
  leastBusy(evenIfFull: boolean): Worker | undefined {
    let best: Worker | undefined;
    let bestLoad = evenIfFull ? Number.POSITIVE_INFINITY : 1;
    for (const worker of this.workers) {
      const load = worker.busy / worker.concurrency;
      if (load < bestLoad || (load === bestLoad && best && worker.lastTurn < best.lastTurn)) {
        best = worker;
        bestLoad = load;
      }
    }
    return best;
  }
}
