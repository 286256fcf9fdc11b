import { setTimeout as sleep } from "node:timers/promises";
import * as v from "valibot";
import type { UploadedCode } from "../../sdk/contract/code.js";
import {
  type DagwireError,
  DEFAULT_DEPLOY,
  Id,
  type Json,
  messageOf,
  type Piece,
  parseWith,
  type TaskRequest,
} from "../../sdk/contract/index.js";
import { Masker } from "../../sdk/contract/masker.js";
import { ConnectedWorker, type WorkerSettings } from "../../sdk/worker/connected-worker.js";
import { secretsInEnvironment } from "../../sdk/worker/secrets.js";
import { operatorRuntime } from "../operators/index.js";
import { CodeCache } from "./code/cache.js";
import { lockfileAbove } from "./code/provenance.js";
import { uploadCode } from "./code/transfer.js";
import { FolderContents, type FolderState } from "./loading/folder-contents.js";
import { FolderLoader } from "./loading/folder-loader.js";
import { FolderWatcher } from "./loading/folder-watcher.js";
import { checkFolder } from "./loading/scan.js";
import { realPathOf } from "./loading/stamps.js";
import { AIRFLOW, FolderExecutor } from "./pool/folder-executor.js";
import { TaskPool } from "./pool/pool.js";
import { LazyPython } from "./python.js";
import { Watchdog } from "./supervision/watchdog.js";

/** How long the worker's readiness waits for files that are still loading. The others are served meanwhile. */
const SLOW_FILES_MS = 10_000;
const UPLOAD_RETRY_MS = 5_000;
const FILES_LOADED_AHEAD = 3;
const SWEEP_MS = 60_000;

export interface FolderWorkerOptions {
  /** The dags folder. Without one, the worker executes operators and the code of its deploy. */
  dags: string | undefined;
  /** The deploy whose stored code it runs, and as which its folder is published. */
  deploy?: string;
  /** What a folder that is in no named deploy goes by. Default: its path. */
  source?: string;
  id?: string;
  /** Takes lines for the worker's own output. */
  notice(text: string): void;
  onStatus?(message: string): void;
  /** Hears of each change to the process groups that the worker has started. */
  onGroups?(groups: number[]): void;
}

/** A worker that runs stored code, and publishes a dags folder. It starts to load that before it knows its server. */
export class FolderWorker {
  private readonly folder: string | undefined;
  private readonly liveFolder: string;
  private readonly watchdog: Watchdog;
  private readonly cache: CodeCache;
  private readonly pool: TaskPool;
  private readonly python: LazyPython;
  private readonly contents: FolderContents;
  private readonly watcher: FolderWatcher | undefined;
  private readonly readyBy = performance.now() + SLOW_FILES_MS;
  private readonly sweeper = setInterval(() => this.sweep(), SWEEP_MS).unref();
  private readonly connection = withResolver<ConnectedWorker>();
  private readonly registration = withResolver<number>();
  private credentials = secretsInEnvironment(process.env);
  private state: FolderState | undefined;
  /** Tells whether the code in service has changed. */
  private revision = "";
  private executor: FolderExecutor | undefined;
  private worker: ConnectedWorker | undefined;
  private reported = new Set<string>();
  private closed: Promise<void> | undefined;

  constructor(private readonly options: FolderWorkerOptions) {
    parseWith(v.optional(Id), options.deploy, "The name of the deploy");
    this.folder = options.dags === undefined ? undefined : checkFolder(options.dags);
    this.liveFolder = this.folder ?? process.cwd();
    this.watchdog = new Watchdog(options.onGroups);
    this.cache = new CodeCache(`${this.watchdog.scratchPrefix}code`);
    this.pool = new TaskPool(this.watchdog, (text) => this.notice(text));
    this.python = new LazyPython({ watchdog: this.watchdog, lookUp: (request) => this.ask(request) });
    this.contents = new FolderContents(this.liveFolder);
    const loader = new FolderLoader(this.watchdog, this.cache, this.python);
    const listener = { edited: () => this.pool.warm(), changed: () => this.publish() };
    this.pool.warm();
    if (!this.folder) this.publish();
    else this.watcher = new FolderWatcher(this.folder, this.contents, loader, listener);
  }

  /**
   * `registered` resolves once a server has stored the folder's first load, to the number of DAGs.
   * `credentials` are secrets that a task could come upon, to be masked like the worker's own.
   */
  connect(
    settings: WorkerSettings,
    credentials: string[] = [],
  ): { registered: Promise<number>; refused: Promise<DagwireError> } {
    const { folder, liveFolder, pool, python, watchdog, cache } = this;
    const { id, onStatus, deploy, source = folder } = this.options;
    this.credentials = [...this.credentials, ...credentials, ...(settings.token ? [settings.token] : [])];
    const getPiece = async (hash: string): Promise<string> =>
      ((await this.ask({ op: "pieceGet", hash })) as Piece).text;
    const executor = new FolderExecutor({
      pool,
      python,
      watchdog,
      cache,
      liveFolder,
      getPiece,
      credentials: this.credentials,
    });
    this.executor = executor;
    this.worker = new ConnectedWorker(settings, { executor, id, onStatus, source: folder && (deploy ?? source) });
    this.connection.resolve(this.worker);
    void this.offer();
    return { registered: this.registration.promise, refused: this.worker.refused };
  }

  /** Drains, and resolves when every process that it started is dead. Calling it again can shorten the wait. */
  async stop(graceMs: number, deliveryMs?: number): Promise<void> {
    this.watcher?.close();
    clearInterval(this.sweeper);
    await this.worker?.stop(graceMs, deliveryMs);
    this.closed ??= Promise.all([this.pool.close(), this.python.close()]).then(() => this.watchdog.close());
    await this.closed;
  }

  private async ask(request: TaskRequest): Promise<Json> {
    return (await this.connection.promise).request(request);
  }

  private notice(text: string): void {
    this.options.notice(Masker.of(this.credentials).mask(text));
  }

  private publish(): void {
    this.state = this.contents.state();
    const errors = this.state.importErrors.map(({ file, message }) => `Import error in ${file}: ${message}\n`);
    for (const error of errors) if (!this.reported.has(error)) this.notice(error);
    this.reported = new Set(errors);
    const revision = [realPathOf(this.liveFolder), ...this.digests()].join();
    if (revision !== this.revision) this.replaceProcesses(this.state);
    this.revision = revision;
    void this.offer();
  }

  /** The files that were in use are loaded again while the server is still storing their new code. */
  private replaceProcesses({ definitions }: FolderState): void {
    const files = this.pool.recycle();
    const digests = new Set(definitions.flatMap(({ file = "", code }) => (code && files.has(file) ? code : [])));
    this.executor?.warm([...digests].slice(0, FILES_LOADED_AHEAD));
  }

  private digests(): string[] {
    return this.state?.definitions.flatMap(({ code }) => code ?? []) ?? [];
  }

  private async offer(): Promise<void> {
    const { state, worker } = this;
    if (!state || !worker) return;
    const rejected = await worker.offer({
      ...state,
      operators: { ...operatorRuntime.kinds, [AIRFLOW]: 1 },
      deploy: this.options.deploy ?? DEFAULT_DEPLOY,
      settling: this.watcher?.settling,
      lockfile: lockfileAbove(this.liveFolder),
      upload: (digests) => this.upload(digests),
    });
    if (state !== this.state) return;
    for (const { dagId, message } of rejected) this.notice(`The server rejected the DAG "${dagId}": ${message}\n`);
    const announce = (): void => this.registration.resolve(state.definitions.length - rejected.length);
    if (!this.watcher?.loading) announce();
    else setTimeout(announce, Math.max(0, this.readyBy - performance.now())).unref();
  }

  private async upload(digests: string[]): Promise<Record<string, UploadedCode>> {
    const put = (text: string, sealed: boolean): Promise<string> =>
      this.ask({ op: "piecePut", text, secrets: sealed ? [] : undefined }) as Promise<string>;
    try {
      return await uploadCode(this.cache, this.liveFolder, digests, put);
    } catch (error) {
      this.notice(`Cannot store the folder's code on the server, and will try again: ${messageOf(error)}\n`);
      await sleep(UPLOAD_RETRY_MS, undefined, { ref: false });
      return {};
    }
  }

  private sweep(): void {
    this.cache.sweep(new Set([...this.digests(), ...(this.executor?.digestsInUse() ?? [])]));
  }
}

function withResolver<Value>(): { promise: Promise<Value>; resolve(value: Value): void } {
  let resolve!: (value: Value) => void;
  const promise = new Promise<Value>((given) => {
    resolve = given;
  });
  return { promise, resolve };
}
