import { Worker } from "node:worker_threads";
import { QUERY_TIMEOUT_MS, QueryTimeout } from "../queries/timeout.js";
import { StoreError } from "../store.js";
import type { Value } from "../values.js";
import type { ResultSet } from "./connection.js";
import type { ThreadData, ThreadReply, ThreadRequest } from "./query-thread-main.js";
import type { QuerySource } from "./reader.js";

/** Once a query has run for this long, those behind it move to a new thread. */
const SLOW_MS = 100;
const MAX_THREADS = 4;

interface Query {
  request: Exclude<ThreadRequest, "close">;
  resolve(rows: ResultSet): void;
  reject(error: Error): void;
}

interface Thread extends Omit<ThreadData, "file"> {
  worker: Worker;
  /** In the order of their replies. */
  queries: Query[];
}

/**
 * Runs reads in order on a thread of their own, which starts with the first. The binding cannot interrupt a
 * statement, so a slow one is left to finish on its thread, even after its caller has been told of a timeout.
 */
export class QueryThread implements QuerySource {
  readonly #file: string;
  readonly #timeoutMs: number;
  readonly #threads = new Set<Thread>();
  #current: Thread | undefined;
  #watch: NodeJS.Timeout | undefined;
  #closed = false;

  constructor(file: string, timeoutMs = QUERY_TIMEOUT_MS) {
    this.#file = file;
    this.#timeoutMs = timeoutMs;
  }

  query(sql: string, args: Value[]): Promise<ResultSet> {
    if (this.#closed) return Promise.reject(new StoreError("unavailable", "The store is closed."));
    const request = { sql, args, deadline: Date.now() + this.#timeoutMs };
    return new Promise((resolve, reject) => this.#send({ request, resolve, reject }));
  }

  /** Lets the reads that were already asked for finish: ending a thread inside the binding can abort the process. */
  async close(): Promise<void> {
    this.#closed = true;
    this.#retire();
    for (const { worker } of this.#threads) await new Promise((resolve) => worker.once("exit", resolve));
  }

  #send(query: Query): void {
    this.#current ??= this.#start();
    this.#current.queries.push(query);
    this.#current.worker.ref();
    this.#current.worker.postMessage(query.request);
    this.#watch ??= setTimeout(() => this.#check(), SLOW_MS).unref();
  }

  #retire(): void {
    this.#current?.worker.ref();
    this.#current?.worker.postMessage("close" satisfies ThreadRequest);
    this.#current = undefined;
  }

  #check(): void {
    const now = Date.now();
    const unanswered = [...this.#threads].flatMap(({ queries }) => queries);
    for (const { request, reject } of unanswered) if (request.deadline < now) reject(new QueryTimeout());
    this.#watch = unanswered.length > 0 ? this.#watch?.refresh() : undefined;

    const thread = this.#current;
    if (!thread || thread.queries.length < 2 || this.#threads.size === MAX_THREADS) return;
    if (now < (Number(Atomics.load(thread.busySince, 0)) || now) + SLOW_MS) return;
    Atomics.store(thread.abandoned, 0, 1);
    this.#retire();
    for (const query of thread.queries.splice(1)) this.#send(query);
  }

  #start(): Thread {
    const shared = {
      busySince: new BigInt64Array(new SharedArrayBuffer(8)),
      abandoned: new Int32Array(new SharedArrayBuffer(4)),
    };
    const workerData: ThreadData = { file: this.#file, ...shared };
    const worker = new Worker(new URL("./query-thread-main.js", import.meta.url), { workerData, execArgv: [] });
    const thread: Thread = { worker, queries: [], ...shared };
    let failure = new Error("The thread that reads the database stopped.");
    worker.on("message", (reply: ThreadReply) => {
      const query = thread.queries.shift();
      if (reply === "skipped") query?.reject(new QueryTimeout());
      else if ("error" in reply) query?.reject(new Error(reply.error));
      else query?.resolve(reply);
      if (thread.queries.length === 0 && thread === this.#current) worker.unref();
    });
    worker.on("error", (cause) => {
      failure = cause;
    });
    worker.on("exit", () => {
      this.#threads.delete(thread);
      if (thread === this.#current) this.#current = undefined;
      for (const { reject } of thread.queries.splice(0)) reject(failure);
    });
    this.#threads.add(thread);
    return thread;
  }
}
