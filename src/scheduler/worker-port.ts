import { type DagwireError, PROTOCOL_VERSION, type Ticket, type WorkerMessage } from "../../sdk/contract/index.js";
import type { Engine } from "./engine.js";
import type { Loop } from "./loop.js";
import { prepareCatalog } from "./registration.js";
import { TaskInstance } from "./task-instance.js";
import { takeProgress, takeStart } from "./task-reports.js";
import { errorReply, serveRequest } from "./task-requests.js";
import type { SchedulerOptions, WorkerLink, WorkerPort } from "./types.js";
import type { Session, Worker } from "./worker.js";

const SERVED_HERE: ReadonlySet<string> = new Set([
  "xcomPush",
  "xcomPull",
  "checkpointGet",
  "checkpointSet",
  "previousSuccess",
  "times",
  "triggeringEvents",
]);

let opened = 0;

export interface PortHost {
  readonly options: Required<SchedulerOptions>;
  readonly loop: Loop;
  /** No other server can be leading, so this one may renew leases. */
  exclusive(): boolean;
  /** The results that the database refused. They count as failures when they come again. */
  readonly unstorable: Set<Ticket>;
  readonly ports: Set<Port>;
}

/** Turns one connection's messages into commands. It serves one engine: after a reload the worker connects anew. */
export class Port implements WorkerPort, Session {
  readonly link: WorkerLink;
  readonly engine: Engine | undefined;
  readonly serial = ++opened;
  lastSeen: number;
  open = true;
  readonly #host: PortHost;
  #workerId = "";

  constructor(host: PortHost, link: WorkerLink) {
    this.#host = host;
    this.link = link;
    this.engine = host.loop.engine;
    this.lastSeen = host.options.leaseClock.now();
    host.ports.add(this);
  }

  receive(messages: WorkerMessage[]): void {
    const { options, loop } = this.#host;
    if (!this.open) return;
    this.lastSeen = options.leaseClock.now();
    let reports: WorkerMessage[] = [];
    const submitReports = (): void => {
      const batch = reports;
      reports = [];
      if (batch.length > 0) this.#submit(batch, (engine) => () => this.#applyAll(engine, batch));
    };
    for (const message of messages) {
      if (message.type === "ping") {
        if (this.#host.exclusive())
          this.link.send([{ type: "pong", sentAt: message.sentAt, leaseMs: options.workerLeaseMs }]);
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
        this.#submit([message], (engine) => () => engine.workers.attach(this, message));
      } else if (message.type === "catalog") {
        submitReports();
        this.#submit([message], async (engine) => {
          const apply = await prepareCatalog(engine, this.link, message);
          return () => {
            const worker = this.#worker(engine);
            if (worker) apply(worker);
          };
        });
      } else if (message.type !== "log" && (message.type !== "request" || SERVED_HERE.has(message.request.op))) {
        reports.push(message);
        if (loop.searching) submitReports();
      }
    }
    submitReports();
  }

  dagOf(ticket: Ticket): string | undefined {
    // The hello may still be waiting for its pass, so this goes by the worker's id.
    const worker = this.#host.loop.engine?.workers.get(this.#workerId);
    const hold =
      (worker?.session?.link.actor ?? this.link.actor) === this.link.actor ? worker?.holds.get(ticket) : undefined;
    return hold && !hold.aborted && (this.link.dagIds?.has(hold.job.dagId) ?? true) ? hold.job.dagId : undefined;
  }

  closed(): void {
    if (!this.#host.ports.delete(this)) return;
    this.open = false;
    this.#submit([], (engine) => () => engine.workers.routesChanged());
  }

  #worker(engine: Engine): Worker | undefined {
    const worker = engine.workers.get(this.#workerId);
    return worker?.session === this ? worker : undefined;
  }

  #submit(messages: WorkerMessage[], step: (engine: Engine) => (() => void) | Promise<() => void>): void {
    const { loop } = this.#host;
    if (loop.engine !== this.engine) return;
    loop.push({
      step: (engine) => (engine === this.engine ? step(engine) : () => {}),
      resolve() {},
      reject: (error) => this.#rejected(messages, error),
    });
  }

  #rejected([message]: WorkerMessage[], error: DagwireError): void {
    if (error.code === "UNAVAILABLE" || !message) return;
    if (message.type === "hello" || message.type === "catalog") this.#refuse(error);
    else if (message.type === "request") this.link.send([errorReply(message.id, error)]);
    else if ("ticket" in message) this.#host.unstorable.add(message.ticket);
  }

  #refuse({ code, message }: Pick<DagwireError, "code" | "message">): void {
    this.link.send([{ type: "refused", code, message }]);
    this.#close();
  }

  #close(): void {
    this.link.close();
    this.closed();
  }

  #applyAll(engine: Engine, messages: WorkerMessage[]): void {
    const worker = this.#worker(engine);
    if (worker) for (const message of messages) this.#apply(engine, worker, message);
  }

  #apply(engine: Engine, worker: Worker, message: WorkerMessage): void {
    const { workers, catalog } = engine;
    if (message.type === "drain") {
      worker.draining = true;
      workers.routesChanged();
      catalog.reconsider(worker.hosted.keys());
    } else if (message.type === "bye") workers.dismiss(worker, "The worker stopped before the task had ended.");
    else if (message.type === "request") serveRequest(engine, worker, message);
    else if (message.type === "finished") {
      const hold = worker.holds.get(message.ticket);
      worker.acknowledge(message.ticket);
      if (hold && this.#host.unstorable.has(message.ticket)) {
        workers.conclude(hold, {
          status: "failed",
          cause: "final",
          error: { message: "The database refused to store the task's result." },
        });
      } else if (hold) workers.finish(hold, message);
    } else if (message.type === "started" || message.type === "progress") {
      const hold = worker.holds.get(message.ticket);
      if (!hold || hold.aborted) return;
      hold.unconfirmedSince = undefined;
      if (!(hold.job instanceof TaskInstance) || this.#host.unstorable.has(message.ticket)) return;
      if (message.type === "started") takeStart(engine, hold.job, message);
      else takeProgress(engine, hold.job, message.progress);
    }
  }
}
