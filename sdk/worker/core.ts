// The worker's side of the protocol, with no transport and no clock of its own.

import { type Clock, steadyClock } from "../contract/clock.js";
import type { UploadedCode } from "../contract/code.js";
import type { Environment } from "../contract/connection-formats.js";
import {
  type AssignmentId,
  DagwireError,
  DEFAULT_QUEUE,
  type Json,
  type Outcome,
  PROTOCOL_VERSION,
  type ServerMessage,
  type TaskRequest,
  type WorkerMessage,
} from "../contract/index.js";
import { Attempt, type AttemptSurroundings } from "./attempt.js";
import { type Catalog, type HostedDefinition, Offer } from "./catalog.js";
import type { Executor, Job } from "./executor.js";
import { Heartbeat } from "./heartbeat.js";
import { Lease } from "./lease.js";
import { Outbox } from "./outbox.js";
import { RecentAssignments } from "./recent-assignments.js";
import { ValueTransfer } from "./value-transfer.js";

/** A task that ends sooner, as a short command does, sends only `finished`, which saves the server a commit. */
const ANNOUNCE_AFTER_MS = 25;
/** How many pings a message may go unacknowledged before its connection is replaced. */
const PATIENCE_PINGS = 8;
const MAX_PATIENCE_PINGS = 64;
/** How long a stopping worker tries to deliver its last results. */
const DELIVERY_MS = 10_000;
const DISOWNED: Outcome = { status: "disowned" };

export interface WorkerCoreOptions {
  /** New for each worker process. */
  id: string;
  name: string;
  concurrency: number;
  queues?: string[];
  source?: string;
  /** The URL that links to the console start with. */
  server?: string;
  executor: Executor;
  clock?: Clock;
  /** Where DAGWIRE_CONN_ and DAGWIRE_VAR_ values are looked up. Default: `process.env`. */
  env?: Environment;
  /** Takes the output that has no stored log, such as an alert's. Default: standard error. */
  output?(text: string): void;
  /** False sends no pings and keeps no lease, so that an idle worker sets no timer. For `runDag`. */
  heartbeat?: boolean;
  /** Hears of each secret that an attempt comes to know. */
  onSecret?(secret: string): void;
  /** The server will not have this worker. Its connection has been closed. */
  onRefused?(error: DagwireError): void;
}

/** A connection, as the worker sees it. */
export interface ServerLink {
  send(messages: WorkerMessage[]): void;
  /** The worker has given this connection up, and ignores it from now on. */
  close(): void;
  /** True while a large frame is on its way, which holds pongs up. */
  transferring?(): boolean;
}

export interface ServerPort {
  receive(messages: ServerMessage[]): void;
  closed(): void;
}

export type Rejection = Extract<ServerMessage, { type: "registered" }>["rejected"][number];

interface ConnectionState {
  link: ServerLink;
  openedAt: number;
  /** The definitions that need not be sent again. */
  carried: Set<HostedDefinition>;
  /** The answers to its greeting and its catalog that have not come yet. */
  awaited: { welcome?: object; registered?: Offer };
  heartbeat?: Heartbeat;
}

export class WorkerCore {
  /** Uploads and fetches values, for attempts and for the worker itself. */
  readonly transfer = new ValueTransfer((request) => this.request(request));
  private readonly clock: Clock;
  private readonly outbox: Outbox;
  private readonly lease: Lease | undefined;
  private readonly surroundings: AttemptSurroundings;
  private readonly running = new Map<AssignmentId, Attempt>();
  private readonly ran = new RecentAssignments();
  private readonly disowned = new RecentAssignments();
  /** Each with the time at which it is due, and in that order. */
  private readonly unannounced = new Map<Attempt, number>();
  private announcing = false;
  private session: ConnectionState | undefined;
  private offer: Offer | undefined;
  private registrations: { id: number; resolve(rejected: Rejection[]): void }[] = [];
  private stopped: Promise<void> | undefined;
  private patiencePings = PATIENCE_PINGS;
  private left = false;
  private onChange: (() => void) | undefined;

  constructor(private readonly options: WorkerCoreOptions) {
    const { executor, clock = steadyClock, heartbeat = true } = options;
    this.clock = clock;
    this.outbox = new Outbox(clock, (congested) => executor.congested?.(congested));
    this.lease = heartbeat ? new Lease(clock, executor, (graceMs) => this.loseTasks(graceMs)) : undefined;
    this.surroundings = {
      clock,
      outbox: this.outbox,
      transfer: this.transfer,
      onSecret: options.onSecret,
      env: options.env ?? process.env,
      output: options.output ?? ((text) => process.stderr.write(text)),
      announceSoon: (attempt) => this.announceSoon(attempt),
      checkLease: () => this.lease?.holds(),
      ended: (attempt) => {
        this.running.delete(attempt.assignmentId);
        this.unannounced.delete(attempt);
        this.onChange?.();
      },
    };
  }

  /** How many attempts are running. */
  get busy(): number {
    return this.running.size;
  }

  /** Asks the server something on the worker's own behalf. It waits for a connection. */
  request(request: TaskRequest): Promise<Json> {
    return this.outbox.request("", request);
  }

  /** Resolves once a server has stored this catalog or a later one, to the definitions that it rejected. */
  setCatalog(catalog: Catalog): Promise<Rejection[]> {
    const id = (this.offer?.id ?? 0) + 1;
    this.offer = new Offer(id, catalog);
    if (this.session) for (const message of this.catalogFor(this.session)) this.outbox.send(message);
    return new Promise((resolve) => this.registrations.push({ id, resolve }));
  }

  /** Starts to use a connection that has just opened, in place of any other. */
  connect(link: ServerLink): ServerPort {
    this.disconnect()?.close();
    const session: ConnectionState = {
      link,
      openedAt: this.clock.now(),
      carried: new Set(),
      awaited: { welcome: link },
    };
    this.session = session;
    const { id: workerId, name, concurrency, queues = [DEFAULT_QUEUE], source } = this.options;
    const assignmentIds = [...this.running.keys(), ...this.outbox.uploading, ...this.outbox.results.keys()];
    this.outbox.open(
      (messages) => link.send(messages),
      [
        { type: "hello", protocol: PROTOCOL_VERSION, workerId, name, concurrency, queues, source, assignmentIds },
        ...(this.stopped ? [{ type: "drain" } as const] : []),
        ...this.catalogFor(session),
      ],
    );
    for (const attempt of this.running.values()) attempt.announce();
    if (this.lease) this.startHeartbeat(session, this.lease);
    return {
      receive: (messages) => {
        for (const message of messages) if (this.session === session) this.handle(message, session);
        session.heartbeat?.heard();
        this.onChange?.();
      },
      closed: () => {
        if (this.session === session) this.disconnect();
      },
    };
  }

  /**
   * Takes no more work, gives running tasks `graceMs` to finish, stops the rest, and waits up to `deliveryMs` for
   * the server to take their results. Calling it again can shorten both.
   */
  stop(graceMs: number, deliveryMs: number = DELIVERY_MS): Promise<void> {
    if (!this.stopped) this.outbox.send({ type: "drain" });
    // Another worker takes a watch over, so it need not be waited for.
    for (const attempt of this.running.values())
      if (attempt.job.task.watch) attempt.stop("The worker shut down.", "lost");
    const cancelGrace = this.clock.after(graceMs, () => {
      for (const attempt of this.running.values()) attempt.stop("The worker shut down before the task ended.", "lost");
    });
    const done = new Promise<void>((resolve) => {
      const earlier = this.onChange;
      let cancelDelivery: (() => void) | undefined;
      const leave = (): void => {
        cancelGrace();
        cancelDelivery?.();
        resolve();
      };
      this.onChange = () => {
        earlier?.();
        if (this.running.size > 0) return;
        if (this.outbox.delivered || this.left) leave();
        else cancelDelivery ??= this.clock.after(deliveryMs, leave);
      };
      this.onChange();
    }).then(() => this.leave());
    this.stopped ??= done;
    return this.stopped;
  }

  private leave(): void {
    if (this.left) return;
    this.left = true;
    this.outbox.send({ type: "bye" });
    this.outbox.flush();
    this.lease?.release();
    this.disconnect()?.close();
    this.onChange?.();
  }

  private disconnect(): ServerLink | undefined {
    const { session } = this;
    session?.heartbeat?.stop();
    this.session = undefined;
    this.outbox.close();
    return session?.link;
  }

  private catalogFor(session: ConnectionState, codes?: Record<string, UploadedCode>): WorkerMessage[] {
    session.awaited.registered = this.offer;
    return this.offer ? [this.offer.message(session.carried, codes)] : [];
  }

  private async supply(digests: string[], session: ConnectionState): Promise<void> {
    const { offer } = this;
    session.awaited.registered = undefined;
    const codes = await offer?.catalog.upload?.(digests);
    if (!codes || this.session !== session || this.offer !== offer) return;
    for (const message of this.catalogFor(session, codes)) this.outbox.send(message);
  }

  private startHeartbeat(session: ConnectionState, lease: Lease): void {
    session.heartbeat = new Heartbeat(this.clock, this.patiencePings, {
      intervalMs: () => lease.pingIntervalMs,
      transferring: () => session.link.transferring?.() ?? false,
      awaited: () => [...Object.values(session.awaited), ...this.outbox.oldest()],
      ping: () => this.outbox.send({ type: "ping", sentAt: this.clock.now() }),
      giveUp: () => {
        // A server may really need this long for a large catalog.
        if (session.awaited.registered) this.patiencePings = Math.min(2 * this.patiencePings, MAX_PATIENCE_PINGS);
        this.disconnect()?.close();
      },
    });
  }

  private handle(message: ServerMessage, session: ConnectionState): void {
    switch (message.type) {
      case "start":
        for (const task of message.tasks)
          this.start({ run: message.run, code: message.code, task, server: this.options.server });
        break;
      case "ack":
        for (const assignmentId of message.assignmentIds) this.outbox.results.delete(assignmentId);
        break;
      case "logAck":
        for (const [assignmentId, seq] of message.chunks) this.outbox.logStored(assignmentId, seq);
        break;
      case "abort":
        for (const assignmentId of message.assignmentIds)
          this.accountFor(assignmentId)?.stop("The attempt was cancelled.");
        break;
      case "probe":
        for (const assignmentId of message.assignmentIds) this.accountFor(assignmentId)?.announce();
        break;
      case "reply":
        this.outbox.replied(message);
        break;
      case "pong":
        this.lease?.renew(message.sentAt, message.leaseMs);
        break;
      case "welcome":
        session.awaited.welcome = undefined;
        this.lease?.renew(session.openedAt, message.leaseMs);
        break;
      case "lacking":
        if (message.id === this.offer?.id) void this.supply(message.digests, session);
        break;
      case "registered":
        if (message.id === this.offer?.id) {
          session.awaited.registered = undefined;
          session.carried = new Set(this.offer.catalog.definitions);
        }
        for (const { id, resolve } of this.registrations) if (id <= message.id) resolve(message.rejected);
        this.registrations = this.registrations.filter(({ id }) => id > message.id);
        break;
      case "refused":
        this.options.onRefused?.(new DagwireError(message.code, message.message));
        this.disconnect()?.close();
        break;
    }
  }

  private start(job: Job): void {
    const { assignmentId } = job.task;
    if (this.running.has(assignmentId) || this.outbox.results.has(assignmentId) || this.ran.has(assignmentId)) return;
    // A hand-over can sit in the socket of a frozen worker until the task has been given to another.
    const allowed = !this.stopped && !this.disowned.has(assignmentId) && (this.lease?.holds() ?? true);
    if (!allowed || !this.offer?.covers(job)) {
      if (this.stopped) this.outbox.send({ type: "drain" });
      this.disown(assignmentId);
      return;
    }
    const attempt = new Attempt(job, this.surroundings);
    this.running.set(assignmentId, attempt);
    this.ran.add(assignmentId);
    attempt.startOn(this.options.executor);
  }

  /**
   * Gives the assignment's running attempt, and disowns one that it never had. A result is not sent again: it is on its
   * way, perhaps behind other large ones, and the heartbeat replaces a connection that has lost it.
   */
  private accountFor(assignmentId: AssignmentId): Attempt | undefined {
    const attempt = this.running.get(assignmentId);
    if (!attempt && !this.outbox.results.has(assignmentId) && !this.ran.has(assignmentId)) this.disown(assignmentId);
    return attempt;
  }

  private disown(assignmentId: AssignmentId): void {
    this.disowned.add(assignmentId);
    this.outbox.sendResult({ type: "finished", assignmentId, elapsedMs: 0, outcome: DISOWNED });
  }

  private loseTasks(graceMs: number): void {
    const message = "The worker lost touch with the server for longer than its lease, and stopped the task.";
    for (const attempt of this.running.values()) attempt.stop(message, "lost", graceMs);
  }

  private announceSoon(attempt: Attempt): void {
    if (!this.unannounced.has(attempt)) this.unannounced.set(attempt, this.clock.now() + ANNOUNCE_AFTER_MS);
    if (!this.announcing) this.announceLater();
  }

  private announceLater(): void {
    this.announcing = this.unannounced.size > 0;
    if (!this.announcing) return;
    this.clock.after(ANNOUNCE_AFTER_MS, () => {
      const now = this.clock.now();
      for (const [attempt, dueAt] of this.unannounced) {
        if (dueAt > now) break;
        this.unannounced.delete(attempt);
        attempt.announce();
      }
      this.announceLater();
    });
  }
}
