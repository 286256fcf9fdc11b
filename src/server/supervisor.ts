import { type ChildProcess, fork } from "node:child_process";
import { hostname } from "node:os";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { DagwireError, parseWith, wholeNumber } from "../../sdk/contract/index.js";
import { newWorkerId } from "../../sdk/worker/worker-id.js";
import { withoutEnv } from "../operators/environment.js";
import { liveMembers } from "../operators/process-tree.js";
import { checkFolder } from "../runner/loading/scan.js";
import type { FromSupervised, ToSupervised } from "../runner/supervised.js";
import { WorkerRecord } from "../runner/supervision/worker-record.js";
import type { Logger } from "../scheduler/types.js";
import { credentialsIn } from "./data-folder.js";

const RECORDS_FOLDER = "workers";
const FIRST_BACKOFF_MS = 50;
const MAX_BACKOFF_MS = 10_000;
/** A worker that has lived this long is restarted without delay. */
const STABLE_MS = 30_000;
/** So many deaths before the first registration fail the start. */
const MAX_FAILED_STARTS = 3;
/** How long to watch a dead worker's processes. If some live on, its lease has to run out. */
const DEATH_WATCH_MS = 10_000;
/** A worker that has not stopped by then is frozen. It covers the default grace, aborts and the last results. */
const STOP_LIMIT_MS = 55_000;

export interface SupervisorOptions {
  /** Without a folder, the worker runs only operators. */
  dags?: string;
  /** The data folder. */
  data: string;
  concurrency?: number;
}

export interface SupervisedServer {
  url: string;
  token: string;
  logger: Logger;
  /** The worker and all its tasks are dead. */
  onDied(workerId: string): void;
}

/** Runs a worker for a dags folder in a process of its own, and starts it again when it dies. */
export class Supervisor {
  /** The worker's argument, if it has a folder. */
  private readonly folder: string[];
  private readonly data: string;
  private readonly records: string;
  private readonly concurrency: number | undefined;
  private worker: { process: ChildProcess; exited: Promise<unknown> } | undefined;
  private server: SupervisedServer | undefined;
  private firstLoad: { resolve(): void; reject(error: DagwireError): void } | undefined;
  /** Workers whose death a leading scheduler may not have heard of yet. */
  private readonly dead = new Set<WorkerRecord>();
  private registered = false;
  private deaths = 0;
  private restartTimer: NodeJS.Timeout | undefined;
  private stopping = false;

  constructor({ dags, data, concurrency }: SupervisorOptions) {
    this.folder = dags === undefined ? [] : [checkFolder(dags)];
    this.data = data;
    // Process ids mean nothing to another machine or container that shares the data folder.
    this.records = join(data, RECORDS_FOLDER, hostname());
    this.concurrency =
      concurrency === undefined ? undefined : parseWith(wholeNumber(1), concurrency, "The concurrency");
    // Before the new worker starts, which in a container may be given the same process ids.
    for (const record of WorkerRecord.allIn(this.records)) void this.awaitDeath(record);
    this.spawn();
  }

  /** Resolves when the folder has been loaded and registered. */
  connect(server: SupervisedServer): Promise<void> {
    this.server = server;
    this.introduce();
    return new Promise((resolve, reject) => {
      this.firstLoad = { resolve, reject };
    });
  }

  /** Lets running tasks finish. */
  async stop(): Promise<void> {
    this.stopping = true;
    clearTimeout(this.restartTimer);
    const { worker } = this;
    if (!worker) return;
    this.send({ type: "stop" });
    const limit = setTimeout(() => worker.process.kill("SIGKILL"), STOP_LIMIT_MS);
    await worker.exited;
    clearTimeout(limit);
  }

  private send(message: ToSupervised): void {
    // A worker that cannot be reached has died, which `exit` reports.
    this.worker?.process.send(message, () => {});
  }

  private introduce(): void {
    if (!this.server) return;
    const { worker } = this;
    const { url, token } = this.server;
    const { records, concurrency, data } = this;
    void credentialsIn(data).then((credentials) => {
      if (this.worker !== worker) return;
      this.send({ type: "connect", settings: { url, token, concurrency }, records, credentials });
    });
  }

  private spawn(): void {
    const record = new WorkerRecord(this.records, newWorkerId());
    const startedAt = performance.now();
    // In a group of its own, so that Ctrl-C reaches only the server, which stops it in the right order.
    const child = fork(new URL("../runner/supervised.js", import.meta.url), [record.workerId, ...this.folder], {
      detached: true,
      execArgv: [],
      env: withoutEnv("serverCredentials"),
      stdio: ["ignore", "ignore", "inherit", "ipc"],
    });
    const exited = new Promise<string>((resolve) => {
      child.once("error", (error) => resolve(error.message));
      child.once("exit", (code, signal) => resolve(signal ?? `exit code ${code}`));
    }).then((how) => {
      if (performance.now() - startedAt > STABLE_MS) this.deaths = 0;
      this.exited(record, how);
    });
    child.on("message", (message: FromSupervised) => {
      if (message.type === "refused") this.firstLoad?.reject(new DagwireError(message.code, message.message));
      else this.onRegistered();
    });
    this.worker = { process: child, exited };
    this.introduce();
  }

  private onRegistered(): void {
    this.registered = true;
    this.reportDead();
    this.firstLoad?.resolve();
    this.firstLoad = undefined;
  }

  private exited(record: WorkerRecord, how: string): void {
    this.worker = undefined;
    this.registered = false;
    if (this.stopping) return;
    void this.awaitDeath(record);

    const delayMs = Math.min(FIRST_BACKOFF_MS * 2 ** this.deaths++, MAX_BACKOFF_MS);
    if (this.deaths >= MAX_FAILED_STARTS) {
      this.firstLoad?.reject(new DagwireError("STARTUP_FAILED", `The worker keeps dying as it starts (${how}).`));
    }
    this.server?.logger.warn({ workerId: record.workerId, how, delayMs }, "The worker has died and will be restarted");
    this.restartTimer = setTimeout(() => this.spawn(), delayMs);
  }

  // It only watches. Its watchdog does the killing, and an id from an old record may be another program's by now.
  private async awaitDeath(record: WorkerRecord): Promise<void> {
    const deadline = performance.now() + DEATH_WATCH_MS;
    const gone = new Set<number>();
    for (let groups = record.read(); groups && performance.now() < deadline; groups = record.read()) {
      for (const group of groups) if (liveMembers(group).length === 0) gone.add(group);
      // The worker may have added a group just before it died.
      if (record.read()?.every((group) => gone.has(group))) {
        this.dead.add(record);
        this.reportDead();
        return;
      }
      await sleep(25, undefined, { ref: false });
    }
  }

  private reportDead(): void {
    if (this.stopping) return;
    for (const record of this.dead) {
      this.server?.onDied(record.workerId);
      // Only a registration shows that this server leads.
      if (!this.registered) continue;
      record.remove();
      this.dead.delete(record);
    }
  }
}

export function superviseWorker(options: SupervisorOptions): Supervisor {
  return new Supervisor(options);
}
