import { randomUUID } from "node:crypto";
import { setImmediate, setTimeout } from "node:timers/promises";
import {
  DagwireError,
  DEFAULT_QUEUE,
  type Json,
  messageOf,
  parseAssignmentId,
  type ServerMessage,
  type TaskRequest,
  type WorkerMessage,
} from "../../sdk/contract/index.js";
import type { Dag } from "../../sdk/task/dag.js";
import { WorkerCore } from "../../sdk/worker/core.js";
import type { Executor } from "../../sdk/worker/executor.js";
import { hostDags, withSubDags } from "../../sdk/worker/hosted.js";
import { operatorRuntime } from "../operators/index.js";
import { createScheduler } from "../scheduler/index.js";
import type { Commit, Scheduler } from "../scheduler/types.js";
import { KeyRing } from "../secrets/key-ring.js";
import { openStore, type StoreOptions } from "../store/open.js";
import { Pieces } from "../store/pieces.js";
import type { Store } from "../store/store.js";
import { SkippingClock } from "./skipping-clock.js";

export interface LogText {
  runId: string;
  taskId: string;
  mapIndex: number;
  attempt: number;
  text: string;
}

export interface HarnessOptions {
  dags: Dag[];
  /** The DAGs' file, which template files are relative to. */
  file?: string;
  /** Default: the present. */
  now?: number;
  /** Time then passes only by `skipTo`. */
  frozen?: boolean;
  /** Whether schedules and assets create runs. Default: false. */
  schedules?: boolean;
  concurrency?: number;
  /** Default: SQLite in memory. */
  store?: StoreOptions;
  /** Stands between the worker and the tasks, for instance to hold them back. */
  intercept?(executor: Executor): Executor;
  /** Answers a task's request for a connection or a variable. */
  answer?(request: TaskRequest): Json | Promise<Json>;
  onLog?(log: LogText): void;
  onSecret?(secret: string): void;
  onOutput?(task: Pick<LogText, "runId" | "taskId" | "mapIndex">, value: Json): void;
  onCommit?(commit: Commit): void;
}

/** The real scheduler, store and worker in one process, with no sockets and a clock that can skip. */
export class Harness {
  readonly store: Store;
  readonly pieces: Pieces;
  readonly clock: SkippingClock;
  scheduler: Scheduler;
  readonly #options: HarnessOptions;
  readonly #worker: WorkerCore;
  #hosted: ReturnType<typeof hostDags>;
  #traffic = 0;
  #fault: unknown;

  static async open(options: HarnessOptions): Promise<Harness> {
    const harness = new Harness(options, await openStore(options.store ?? { file: ":memory:" }));
    try {
      await harness.#connect();
      return harness;
    } catch (error) {
      await harness.close();
      throw error;
    }
  }

  private constructor(options: HarnessOptions, store: Store) {
    const { dags, file, now = Date.now(), frozen = false, concurrency = 32, intercept = (real) => real } = options;
    this.#options = options;
    this.store = store;
    this.clock = new SkippingClock(now, frozen);
    this.pieces = new Pieces(store, new KeyRing(randomUUID(), "this process"), () => this.clock.now());
    this.scheduler = this.#createScheduler();
    this.#hosted = hostDags(dags, { operators: operatorRuntime, file });
    const executor: Executor = { start: (job, reporter) => this.#hosted.executor.start(job, reporter) };
    const tasks = [...withSubDags(dags).values()].flatMap(({ manifest }) => manifest.tasks);
    const queues = [...new Set([DEFAULT_QUEUE, ...tasks.flatMap(({ queue }) => queue ?? [])])];
    this.#worker = new WorkerCore({
      id: "local",
      name: "local",
      concurrency,
      queues,
      executor: intercept(executor),
      heartbeat: false,
      env: {},
      onSecret: options.onSecret,
    });
  }

  /** Resolves once nothing more can happen until time passes. `heldBack` counts the tasks that `intercept` keeps. */
  async settle(heldBack: () => number = () => 0): Promise<void> {
    for (let seen = -1; ; ) {
      await this.scheduler.idle();
      if (this.#fault) throw this.#fault;
      const { workers, tasks } = this.scheduler.stats();
      const inWorkersHands = workers[0]?.busy ?? 0;
      const quiet = seen === this.#traffic;
      if (quiet && !tasks.QUEUED && inWorkersHands === heldBack() && this.#worker.busy === inWorkersHands) return;
      seen = this.#traffic;
      // Twice, since the worker sends what it has at the end of a turn.
      await setImmediate();
      await (quiet && this.#worker.busy > 0 ? setTimeout(1) : setImmediate());
    }
  }

  /** Skips to the next instant that the scheduler waits for, if that is no later than `limit`. */
  skipAhead(limit: number = Number.POSITIVE_INFINITY): boolean {
    const at = this.clock.nextAlarmAt;
    if (at === undefined || at > limit) return false;
    this.clock.jumpTo(at);
    return true;
  }

  /** Lets all happen that is due up to this instant, in order. */
  async skipTo(at: number, heldBack?: () => number): Promise<void> {
    do await this.settle(heldBack);
    while (this.skipAhead(at));
    this.clock.jumpTo(at);
  }

  /** Replaces the scheduler with one that knows only what is stored. The worker and its tasks carry on. */
  async restart(): Promise<void> {
    await this.scheduler.stop();
    this.scheduler = this.#createScheduler();
    await this.#connect();
  }

  /** Replaces the worker's code. */
  async deploy(dags: Dag[]): Promise<void> {
    this.#hosted = hostDags(dags, { operators: operatorRuntime, file: this.#options.file });
    await this.#announce();
  }

  async close(): Promise<void> {
    await this.#worker.stop(0, 0);
    await this.scheduler.stop();
    await this.store.close();
  }

  #createScheduler(): Scheduler {
    const { store, clock } = this;
    const error = (fields: { err?: unknown }): void => {
      this.#fault ??= fields.err;
    };
    // The worker is in this process, so its lease never runs out.
    const leaseClock = { now: () => 0, after: () => () => {} };
    const logger = { info() {}, warn() {}, error };
    const scheduler = createScheduler({
      store,
      pieces: this.pieces,
      clock,
      leaseClock,
      logger,
      schedules: this.#options.schedules ?? false,
    });
    scheduler.onCommit((commit) => {
      this.#traffic++;
      this.#options.onCommit?.(commit);
    });
    return scheduler;
  }

  async #connect(): Promise<void> {
    await this.scheduler.start();
    if (this.#fault) throw this.#fault;
    const toWorker = (messages: ServerMessage[]): void => {
      this.#traffic++;
      queueMicrotask(() => workerEnd.receive(messages));
    };
    const serverEnd = this.scheduler.connectWorker({
      actor: "local",
      dagIds: null,
      send: toWorker,
      close: () => workerEnd.closed(),
    });
    const workerEnd = this.#worker.connect({
      send: (messages) => {
        this.#traffic++;
        const answers = messages.flatMap((message) => this.#serve(message, toWorker));
        if (answers.length > 0) toWorker(answers);
        serverEnd.receive(messages);
      },
      close: () => serverEnd.closed(),
    });
    await this.#announce();
  }

  async #announce(): Promise<void> {
    const registered = this.#worker.setCatalog(this.#hosted.catalog);
    await setImmediate();
    await setImmediate();
    await this.scheduler.idle();
    if (this.#fault) throw this.#fault;
    const [rejected] = await registered;
    if (rejected) throw new DagwireError("INVALID_DAG", rejected.message);
  }

  /** What the API serves beside the scheduler. An answer that takes time goes to `later`. */
  #serve(message: WorkerMessage, later: (messages: ServerMessage[]) => void): ServerMessage[] {
    if (message.type === "log") {
      const { assignmentId, attempt, seq, text } = message;
      const { runId, taskId, mapIndex } = parseAssignmentId(assignmentId) ?? { runId: "", taskId: "", mapIndex: -1 };
      const emitted: [Json, boolean][] = JSON.parse(message.outputs ?? "[]");
      for (const [value] of emitted) this.#options.onOutput?.({ runId, taskId, mapIndex }, value);
      if (text) this.#options.onLog?.({ runId, taskId, mapIndex, attempt, text });
      return [{ type: "logAck", chunks: [[assignmentId, seq]] }];
    }
    if (message.type === "request" && /^(connection|variable)/.test(message.request.op))
      void this.#reply(message).then((reply) => later([reply]));
    return [];
  }

  async #reply({ id, request }: Extract<WorkerMessage, { type: "request" }>): Promise<ServerMessage> {
    try {
      return { type: "reply", id, value: (await this.#options.answer?.(request)) ?? null };
    } catch (error) {
      return {
        type: "reply",
        id,
        error: { code: error instanceof DagwireError ? error.code : "INTERNAL", message: messageOf(error) },
      };
    }
  }
}
