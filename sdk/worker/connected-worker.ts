import { hostname } from "node:os";
import * as v from "valibot";
import { DagwireError, Id, type Json, Name, parseWith, type TaskRequest, wholeNumber } from "../contract/index.js";
import type { Catalog } from "./catalog.js";
import { type Rejection, WorkerCore } from "./core.js";
import type { Executor } from "./executor.js";
import { WorkerSocket, workerEndpoint } from "./socket.js";
import { newWorkerId } from "./worker-id.js";

export const DEFAULT_CONCURRENCY = 32;
export const DEFAULT_GRACE_MS = 30_000;
const DEFAULT_URL = "http://127.0.0.1:4800";

export interface WorkerSettings {
  /** One server, or several of which one leads. Default: DAGWIRE_URL, where commas separate them. */
  url?: string | string[];
  /** Default: DAGWIRE_TOKEN. */
  token?: string;
  /** How many tasks run at once. Default: 32. */
  concurrency?: number;
  /** The queues whose tasks it takes. Default: `["default"]`. */
  queues?: string[];
  /** Shown in the list of workers and on attempts. Default: the host's name and the process id. */
  name?: string;
}

const SettingsSchema = v.object({
  concurrency: v.optional(wholeNumber(1), DEFAULT_CONCURRENCY),
  queues: v.optional(v.pipe(v.array(Id), v.nonEmpty("must name at least one queue"))),
  name: v.optional(Name, () => `${hostname()}:${process.pid}`),
});

export interface WorkerParts {
  executor: Executor;
  id?: string;
  source?: string;
  /** Hears when the connection comes and goes. */
  onStatus?(message: string): void;
}

/** A worker on a real socket and a real clock. */
export class ConnectedWorker {
  readonly id: string;
  /** Resolves when the server turns this worker away for good. It has then begun to stop. */
  readonly refused: Promise<DagwireError>;
  /** Why the latest try to connect failed. Undefined while connected. */
  problem: string | undefined;
  private readonly core: WorkerCore;
  private readonly socket: WorkerSocket;

  constructor(settings: WorkerSettings, { executor, id = newWorkerId(), source, onStatus }: WorkerParts) {
    const checked = parseWith(SettingsSchema, settings, "The worker's options");
    const given = settings.url ?? (process.env.DAGWIRE_URL || DEFAULT_URL);
    const urls = [given].flat().flatMap((list) => list.split(",").map((url) => url.trim()));
    if (urls.length === 0) throw new DagwireError("INVALID_INPUT", "The worker needs at least one server's URL.");
    urls.forEach(workerEndpoint);
    const token = (settings.token ?? process.env.DAGWIRE_TOKEN ?? "").trim();
    if (!/^[ -~]+$/.test(token)) {
      throw new DagwireError("UNAUTHENTICATED", "The worker has no valid token. Pass `token`, or set DAGWIRE_TOKEN.");
    }

    let onRefused!: (error: DagwireError) => void;
    this.refused = new Promise((resolve) => {
      onRefused = (error) => {
        this.socket.end();
        void this.stop(0, 0);
        resolve(error);
      };
    });
    this.id = id;
    this.problem = `${urls.join(", ")}: no answer`;
    this.core = new WorkerCore({ ...checked, id, source, server: urls[0], executor, onRefused });
    let reported = false;
    this.socket = new WorkerSocket(this.core, {
      urls,
      token,
      onRefused,
      onFailure: (problem) => {
        this.problem = problem;
        if (!reported) onStatus?.(`Waiting for a server (${problem}).`);
        reported = true;
      },
      onConnected: (url) => {
        this.problem = undefined;
        reported = false;
        onStatus?.(`Connected to ${url}.`);
      },
      onDisconnected: () => {
        this.problem = `${urls.join(", ")}: the connection closed`;
      },
    });
  }

  /** Resolves once a server has stored the catalog, to the definitions that it rejected. */
  offer(catalog: Catalog): Promise<Rejection[]> {
    return this.core.setCatalog(catalog);
  }

  /** Asks the server for something outside any attempt. It waits for a connection. */
  request(request: TaskRequest): Promise<Json> {
    return this.core.request(request);
  }

  async stop(graceMs: number, deliveryMs?: number): Promise<void> {
    await this.core.stop(graceMs, deliveryMs);
    this.socket.end();
  }
}
