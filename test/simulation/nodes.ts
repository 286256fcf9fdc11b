import { FRAMED_SIZE, hashesIn, INLINE_SIZE } from "#sdk/contract/index.js";
import { WorkerCore } from "#sdk/worker/core.js";
import { Feed } from "#src/api/feed/index.js";
import { createScheduler } from "#src/scheduler/index.js";
import { KeyRing } from "#src/secrets/key-ring.js";
import { Pieces } from "#src/store/pieces.js";
import type { Database } from "./database.js";
import { Connection } from "./network.js";
import { HOSTED, type Release, upload } from "./releases.js";
import { SECRET, type Witness } from "./witness.js";
import { Process, type World } from "./world.js";

export const WORKER_LEASE_MS = 8_000;
const KEYS = new KeyRing("the key of the simulation's servers".replaceAll(" ", "-"), "the simulation");

export class Server extends Process {
  readonly scheduler;
  readonly feed;
  readonly pieces;
  /** The first and last events of its latest commit. */
  lastEvents: [number, number] = [0, 0];
  readonly connections = new Set<Connection>();

  constructor(world: World, name: string, database: Database, witness: Witness) {
    super(world, name);
    const store = database.connect(this);
    const { clock } = this;
    const logger = {
      info: (_, message) => world.note(`${name}: ${message}`),
      warn: ({ reason }, message) => world.note(`${name}: ${message}${reason ? ` (${reason})` : ""}`),
      error({ err }) {
        const expected = err?.fault === "unavailable" || database.poison?.explains({ err });
        world.require(expected, `${name} met a fault of its own: ${err?.stack}`);
      },
    };
    this.pieces = new Pieces(store, KEYS, clock.now);
    this.scheduler = createScheduler({
      store,
      pieces: this.pieces,
      logger,
      clock,
      leaseClock: clock,
      workerLeaseMs: WORKER_LEASE_MS,
    });
    let ledFrom = 0;
    this.scheduler.onLeadership(() => {
      ledFrom = this.scheduler.lastSeq;
    });
    this.scheduler.onCommit((commit) => {
      const early = commit.runs.some(({ events }) => events.some(({ seq }) => seq <= ledFrom));
      world.require(!early, "the feed's position was ahead of the store");
      const count = commit.runs.reduce((sum, { events }) => sum + events.length, 0);
      this.lastEvents = [commit.lastSeq - count + 1, commit.lastSeq];
      witness.published(commit);
    });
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
  /** The digests of the code that it has. */
  readonly #cache = new Set<string>();
  #folder: Release = [];
  #cancelWatchdog = () => {};

  constructor(
    world: World,
    name: string,
    readonly codeFrom: "service" | "folder" | "deploy",
    release: Release,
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
    const source = codeFrom === "folder" ? "/dags" : undefined;
    const { clock } = this;
    this.#core = new WorkerCore({ id: name, name, concurrency: 3, source, executor, clock, env: {}, output() {} });
    this.load(release);
    this.#connect();
  }

  /** Its dags folder, if it has one, now holds this release. */
  load(release: Release) {
    const put = (text: string) => this.#core.request({ op: "piecePut", text });
    if (this.codeFrom === "folder") this.#folder = release;
    for (const { code } of this.#folder) this.#cache.add(code);
    const stored = { definitions: this.#folder, deploy: "default", upload: (digests) => upload(digests, put) };
    void this.#core.setCatalog({
      importErrors: [],
      ...(this.codeFrom === "service" ? { definitions: HOSTED } : stored),
    });
  }

  kill() {
    this.alive = false;
    this.#killTasks();
    this.connection?.close();
  }

  #killTasks() {
    for (const end of [...this.#tasks]) end({ status: "failed", cause: "lost", error: { message: "Killed." } });
  }

  /** Fetches the code of the job's version first, if it lacks that. */
  #start(job, reporter) {
    const { code } = job;
    this.world.require(!code === (this.codeFrom === "service"), "a task was handed over without its stored code");
    if (!code || this.#cache.has(code.digest)) return this.#execute(job, reporter);
    let execution: { abort(reason): unknown } | undefined;
    void this.#core.request({ op: "pieceGet", hash: hashesIn(code.files)[0] }).then(
      ({ text }) => {
        this.world.note(`${this.name} fetches code`);
        this.world.require(text === code.digest, "a version's stored code is not its own");
        this.#cache.add(text);
        if (this.alive) execution ??= this.#execute(job, reporter);
      },
      (error) => this.world.require(false, `a version's code cannot be fetched: ${error.message}`),
    );
    return {
      abort(reason) {
        if (execution) return execution.abort(reason);
        execution = { abort() {} };
        reporter.finish({ status: "disowned" });
      },
    };
  }

  #execute(job, reporter) {
    const { random, sabotage } = this.world;
    const live = this.#folder.find(({ manifest }) => manifest.id === job.run.dagId)?.code;
    const stopped = this.witness.taskStarted(job, this.name, (sabotage === "live-code" && live) || job.code?.digest);
    const end = (outcome: object) => {
      if (!this.#tasks.delete(end)) return;
      stopped();
      this.run(() => reporter.finish(outcome));
    };
    this.#tasks.add(end);
    reporter.begin();
    const outcome = random.chance(job.task.taskId === "ship" ? 0.6 : 0.1)
      ? { status: "failed", error: { message: "No luck." } }
      : { status: "success", value: this.#valueOf(job, reporter) };
    this.world.after(random.pick([0, 0, 1, 1, 20, 20, 300, 300, 2_000, 10_000]), () => end(outcome));
    return {
      abort: ({ graceMs }) =>
        this.world.after(random.between(0, graceMs), () => end({ status: "failed", error: { message: "Stopped." } })),
    };
  }

  /** Some values are too large for a row or for a frame, and some hold a secret. */
  #valueOf({ run, task }, reporter) {
    const { random } = this.world;
    if (task.taskId !== "once") return JSON.stringify(task.taskId === "list" ? [1, 2, 3] : task.attempt);
    const padding = "x".repeat(random.pick([0, 0, 0, 0, INLINE_SIZE, FRAMED_SIZE]));
    const secret = random.chance(0.25) ? SECRET : "";
    if (secret) reporter.mask(secret);
    const value = JSON.stringify(`${task.attempt} ${padding} ${secret}`);
    this.witness.returned(run.runId, value);
    return value;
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
        const chunks = messages.flatMap(({ type, assignmentId, seq }) => (type === "log" ? [[assignmentId, seq]] : []));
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
