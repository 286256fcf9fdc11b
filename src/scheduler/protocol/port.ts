import {
  type AssignmentId,
  type DagwireError,
  PROTOCOL_VERSION,
  type WorkerMessage,
} from "../../../sdk/contract/index.js";
import type { Registration } from "../catalog/registration.js";
import type { Worker, WorkerConnection } from "../dispatch/worker.js";
import type { Workers } from "../dispatch/workers.js";
import { onBehalfOf } from "../pass/faults.js";
import type { Command, Loop, Memory } from "../pass/loop.js";
import type { Attempts } from "../tasks/attempts.js";
import { TaskJob } from "../tasks/hand-overs.js";
import type { Settings, WorkerLink, WorkerPort } from "../types.js";
import type { PieceRequest, PieceTransfer } from "./piece-transfer.js";
import { errorReply, type Requests, SERVED } from "./requests.js";

/** The parts that a worker's messages reach. */
export interface Served extends Memory {
  readonly registration: Registration;
  readonly workers: Workers;
  readonly attempts: Attempts;
  readonly requests: Requests;
}

export interface PortHost {
  readonly settings: Settings;
  readonly loop: Pick<Loop<Served>, "memory" | "searching" | "push">;
  readonly pieces: PieceTransfer;
  /** No other server can be leading, so this one may renew leases. */
  exclusive(): boolean;
  /** The results that could not be stored. They count as failures when they come again. */
  readonly unstorable: Set<AssignmentId>;
  readonly ports: Set<Port>;
}

let opened = 0;

/** Turns one connection's messages into commands. It serves one memory: after a reload the worker connects anew. */
export class Port implements WorkerPort, WorkerConnection {
  readonly link: WorkerLink;
  readonly memory: Served | undefined;
  readonly serial = ++opened;
  lastSeen: number;
  open = true;
  readonly #host: PortHost;
  #workerId = "";

  constructor(host: PortHost, link: WorkerLink) {
    this.#host = host;
    this.link = link;
    this.memory = host.loop.memory;
    this.lastSeen = host.settings.leaseClock.now();
    host.ports.add(this);
  }

  receive(messages: WorkerMessage[]): void {
    const { settings, loop } = this.#host;
    if (!this.open) return;
    this.lastSeen = settings.leaseClock.now();
    let reports: WorkerMessage[] = [];
    const submitReports = (): void => {
      const batch = reports;
      reports = [];
      if (batch.length > 0) this.#submit(batch, (memory) => () => this.#applyAll(memory, batch));
    };
    for (const message of messages) {
      if (message.type === "ping") {
        // A ping counts for a worker only on a connection that it has greeted on, so no other may renew its lease.
        if (this.#workerId !== "" && this.#host.exclusive())
          this.link.send([{ type: "pong", sentAt: message.sentAt, leaseMs: settings.workerLeaseMs }]);
      } else if (message.type === "hello") {
        if (message.protocol !== PROTOCOL_VERSION) {
          const text = `The worker speaks protocol ${message.protocol} and the server ${PROTOCOL_VERSION}. Upgrade the older one.`;
          this.#refuse({ code: "INVALID_INPUT", message: text });
          return;
        }
        // A welcome renews the worker's lease too.
        if (!this.#host.exclusive()) {
          this.#close();
          return;
        }
        this.#workerId ||= message.workerId;
        this.#submit(
          [message],
          ({ workers }) =>
            () =>
              workers.attach(this, message),
        );
      } else if (message.type === "catalog") {
        submitReports();
        this.#submit([message], async (memory) => {
          const announce = await memory.registration.announce(message, this.link);
          return () => {
            const worker = this.#worker(memory);
            if (!worker) return;
            worker.tell(announce(worker));
            memory.workers.routesChanged();
          };
        });
      } else if (
        message.type === "request" &&
        (message.request.op === "piecePut" || message.request.op === "pieceGet")
      ) {
        this.#transfer(message.id, message.request);
      } else if (message.type !== "log" && (message.type !== "request" || SERVED.has(message.request.op))) {
        reports.push(message);
        if (loop.searching) submitReports();
      }
    }
    submitReports();
  }

  dagOf(assignmentId: AssignmentId): string | undefined {
    // The hello may still be waiting for its pass, so this goes by the worker's id.
    const worker = this.#host.loop.memory?.workers.get(this.#workerId);
    const own = (worker?.connection?.link.actor ?? this.link.actor) === this.link.actor;
    const assignment = own ? worker?.assignments.get(assignmentId) : undefined;
    if (!assignment || assignment.aborted) return undefined;
    return (this.link.dagIds?.has(assignment.job.dagId) ?? true) ? assignment.job.dagId : undefined;
  }

  closed(): void {
    if (!this.#host.ports.delete(this)) return;
    this.open = false;
    this.#submit(
      [],
      ({ workers }) =>
        () =>
          workers.routesChanged(),
    );
  }

  #worker({ workers }: Served): Worker | undefined {
    const worker = workers.get(this.#workerId);
    return worker?.connection === this ? worker : undefined;
  }

  #transfer(id: number, request: PieceRequest): void {
    const replied = this.#host.pieces.serve(request).then(
      (value) => this.link.send([{ type: "reply", id, value }]),
      (error: unknown) => this.link.send([errorReply(id, error)]),
    );
    this.memory?.pass.track(replied);
  }

  #submit(messages: WorkerMessage[], command: Command<Served>): void {
    const { loop } = this.#host;
    if (loop.memory !== this.memory) return;
    loop.push({
      command: (memory) => (memory === this.memory ? command(memory) : () => {}),
      resolve() {},
      reject: (error) => this.#rejected(messages, error),
    });
  }

  #rejected([message]: WorkerMessage[], error: DagwireError): void {
    if (error.code === "UNAVAILABLE" || !message) return;
    if (message.type === "hello" || message.type === "catalog") this.#refuse(error);
    else if (message.type === "request") this.link.send([errorReply(message.id, error)]);
    else if ("assignmentId" in message) this.#host.unstorable.add(message.assignmentId);
  }

  #refuse({ code, message }: Pick<DagwireError, "code" | "message">): void {
    this.link.send([{ type: "refused", code, message }]);
    this.#close();
  }

  #close(): void {
    this.link.close();
    this.closed();
  }

  #applyAll(memory: Served, messages: WorkerMessage[]): void {
    const worker = this.#worker(memory);
    if (worker) for (const message of messages) this.#apply(memory, worker, message);
  }

  #apply({ workers, attempts, requests }: Served, worker: Worker, message: WorkerMessage): void {
    const { unstorable } = this.#host;
    if (message.type === "drain") workers.drain(worker);
    else if (message.type === "bye") workers.dismiss(worker, "The worker stopped before the task had ended.");
    else if (message.type === "request") requests.serve(worker, message);
    else if (message.type === "finished") {
      const assignment = worker.assignments.get(message.assignmentId);
      worker.acknowledge(message.assignmentId);
      if (assignment && unstorable.has(message.assignmentId)) {
        const error = { message: "The database refused to store the task's result." };
        workers.conclude(assignment, { status: "failed", cause: "final", error });
      } else if (assignment) workers.finish(assignment, message);
    } else if (message.type === "started" || message.type === "progress") {
      const assignment = worker.assignments.get(message.assignmentId);
      if (!assignment || assignment.aborted) return;
      assignment.unconfirmedSince = undefined;
      const { job } = assignment;
      if (!(job instanceof TaskJob) || job.purpose.flag === "cleanUp" || unstorable.has(message.assignmentId)) return;
      onBehalfOf(job.owner, () =>
        message.type === "started"
          ? attempts.started(job.task, message)
          : attempts.progressed(job.task, message.progress),
      );
    }
  }
}
