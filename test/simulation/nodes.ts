import { WorkerCore } from "#sdk/worker/core.js";
import { Feed } from "#src/api/feed/index.js";
import { createScheduler } from "#src/scheduler/index.js";
import { KeyRing } from "#src/secrets/key-ring.js";
import { Pieces } from "#src/store/pieces.js";
import type { Database } from "./database.js";
import { Connection } from "./network.js";
import type { Witness } from "./witness.js";
import { Process, type World } from "./world.js";

export const WORKER_LEASE_MS = 8_000;
const KEYS = new KeyRing("the key of the simulation's servers".replaceAll(" ", "-"), "the simulation");

export class Server extends Process {
  readonly scheduler;
  readonly feed;
  readonly connections = new Set<Connection>();

  constructor(world: World, name: string, database: Database, witness: Witness) {
    super(world, name);
    const store = database.connect(this);
    const { clock } = this;
    const logger = {
      info: (_, message) => world.note(`${name}: ${message}`),
      warn: (_, message) => world.note(`${name}: ${message}`),
      error: ({ err }) => world.require(err?.fault === "unavailable", `${name} met a fault of its own: ${err?.stack}`),
    };
    this.scheduler = createScheduler({
      store,
      pieces: new Pieces(store, KEYS, clock.now),
      logger,
      clock,
      leaseClock: clock,
      workerLeaseMs: WORKER_LEASE_MS,
    });
    this.scheduler.onCommit((commit) => witness.published(commit));
    this.feed = new Feed({ store, scheduler: this.scheduler });
    void this.scheduler.start();
  }

  get serving() {
    return this.alive && !this.frozen && this.scheduler.leading;
  }

  kill() {
    this.alive = false;
    this.feed.close();
    for (const connection of this.connections) connection.close();
  }
}

/** The real worker protocol. Its tasks stand for processes: they run on through a freeze, until the watchdog kills them. */
export class Worker extends Process {
  connection: Connection | undefined;
  readonly #core;
  readonly #tasks = new Set<(outcome: object) => void>();
  #cancelWatchdog = () => {};

  constructor(
    world: World,
    name: string,
    catalog: object,
    readonly witness: Witness,
    readonly findServer: () => Server | undefined,
  ) {
    super(world, name);
    const executor = {
      start: (job, reporter) => this.#start(job, reporter),
      leaseRenewed: (deadline: number) => {
        this.#cancelWatchdog();
        this.#cancelWatchdog = world.after(deadline - world.now, () => this.#killTasks());
      },
    };
    this.#core = new WorkerCore({ id: name, name, concurrency: 3, executor, clock: this.clock, env: {}, output() {} });
    void this.#core.setCatalog(catalog);
    this.#connect();
  }

  kill() {
    this.alive = false;
    this.#killTasks();
    this.connection?.close();
  }

  #killTasks() {
    for (const end of [...this.#tasks]) end({ status: "failed", cause: "lost", error: { message: "Killed." } });
  }

  #start(job, reporter) {
    const { random } = this.world;
    const stopped = this.witness.taskStarted(job, this.name);
    const end = (outcome: object) => {
      if (!this.#tasks.delete(end)) return;
      stopped();
      this.run(() => reporter.finish(outcome));
    };
    this.#tasks.add(end);
    reporter.begin();
    const value = JSON.stringify(job.task.taskId === "list" ? [1, 2, 3] : job.task.attempt);
    const outcome = random.chance(0.1)
      ? { status: "failed", error: { message: "No luck." } }
      : { status: "success", value };
    this.world.after(random.pick([0, 0, 1, 1, 20, 20, 300, 300, 2_000, 10_000]), () => end(outcome));
    return {
      abort: ({ graceMs }) =>
        this.world.after(random.between(0, graceMs), () => end({ status: "failed", error: { message: "Stopped." } })),
    };
  }

  #connect() {
    const server = this.findServer();
    const retry = () => this.clock.after(200, () => this.#connect());
    if (!server) return retry();
    const connection = new Connection(this.world);
    let ended = false;
    const end = () => {
      connection.close();
      if (!ended) retry();
      ended = true;
    };
    this.connection = connection;
    server.connections.add(connection);
    const serverEnd = server.scheduler.connectWorker({
      actor: "worker",
      dagIds: null,
      send: (messages) => connection.send(connection.toWorker, server, messages),
      close: () => connection.close(),
    });
    const workerEnd = this.#core.connect({
      send: (messages) => connection.send(connection.toServer, this, messages),
      close: end,
    });
    connection.toServer.to = {
      process: server,
      receive(messages) {
        const chunks = messages.flatMap(({ type, ticket, seq }) => (type === "log" ? [[ticket, seq]] : []));
        if (chunks.length > 0) connection.send(connection.toWorker, server, [{ type: "logAck", chunks }]);
        serverEnd.receive(messages);
      },
      closed: () => serverEnd.closed(),
    };
    connection.toWorker.to = {
      process: this,
      receive: (messages) => workerEnd.receive(messages),
      closed() {
        workerEnd.closed();
        end();
      },
    };
  }
}
