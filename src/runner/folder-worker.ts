import type { DagwireError } from "../../sdk/contract/index.js";
import type { Catalog } from "../../sdk/worker/catalog.js";
import { ConnectedWorker, type WorkerSettings } from "../../sdk/worker/connected-worker.js";
import { operatorRuntime } from "../operators/index.js";
import { FolderContents, type FolderState } from "./loading/folder-contents.js";
import { FolderWatcher } from "./loading/folder-watcher.js";
import { checkFolder } from "./loading/scan.js";
import { TaskPool } from "./pool/pool.js";
import { Watchdog } from "./supervision/watchdog.js";

/** How long the worker's readiness waits for files that are still loading. The others are served meanwhile. */
const SLOW_FILES_MS = 10_000;

export interface FolderWorkerOptions {
  /** The dags folder. Without one, the worker executes only operators. */
  dags: string | undefined;
  id?: string;
  /** Takes lines for the worker's own output. */
  notice(text: string): void;
  onStatus?(message: string): void;
  /** Hears of each change to the process groups that the worker has started. */
  onGroups?(groups: number[]): void;
}

/** A worker that serves a dags folder. It starts to load the folder at once, before it knows its server. */
export class FolderWorker {
  private readonly folder: string | undefined;
  private readonly watchdog: Watchdog;
  private readonly pool: TaskPool;
  private readonly contents: FolderContents;
  private readonly watcher: FolderWatcher | undefined;
  private readonly readyBy = performance.now() + SLOW_FILES_MS;
  private state: FolderState | undefined;
  private worker: ConnectedWorker | undefined;
  private onRegistered: ((dags: number) => void) | undefined;
  private reported = new Set<string>();
  private closed: Promise<void> | undefined;

  constructor(private readonly options: FolderWorkerOptions) {
    this.folder = options.dags === undefined ? undefined : checkFolder(options.dags);
    this.watchdog = new Watchdog(options.onGroups);
    this.pool = new TaskPool(this.watchdog, options.notice);
    this.contents = new FolderContents(this.folder ?? "");
    if (!this.folder) this.publish();
    else this.watcher = new FolderWatcher(this.folder, this.contents, this.watchdog, () => this.publish());
  }

  /** `registered` resolves once a server has stored the folder's first load, to the number of DAGs. */
  connect(settings: WorkerSettings): { registered: Promise<number>; refused: Promise<DagwireError> } {
    const { id, onStatus } = this.options;
    const source = this.folder && [this.folder, ...(settings.queues ?? [])].join(" ");
    this.worker = new ConnectedWorker(settings, { executor: this.pool, id, source, onStatus });
    const registered = new Promise<number>((resolve) => {
      this.onRegistered = resolve;
    });
    void this.offer();
    return { registered, refused: this.worker.refused };
  }

  /** Drains, and resolves when every process that it started is dead. Calling it again can shorten the wait. */
  async stop(graceMs: number, deliveryMs?: number): Promise<void> {
    this.watcher?.close();
    await this.worker?.stop(graceMs, deliveryMs);
    this.closed ??= this.pool.close().then(() => this.watchdog.close());
    await this.closed;
  }

  private publish(): void {
    this.state = this.contents.state();
    const errors = this.state.importErrors.map(({ file, message }) => `Import error in ${file}: ${message}\n`);
    for (const error of errors) if (!this.reported.has(error)) this.options.notice(error);
    this.reported = new Set(errors);
    void this.offer();
    this.pool.setSources(this.state.sources, this.state.revision);
  }

  private async offer(): Promise<void> {
    const { state, worker } = this;
    if (!state || !worker) return;
    const { definitions, importErrors } = state;
    const catalog: Catalog = { definitions, importErrors, operators: operatorRuntime.kinds };
    if (state.registered(await worker.offer(catalog))) return this.publish();
    if (state !== this.state) return;
    const announce = (): void => this.onRegistered?.(definitions.length);
    if (!this.watcher?.loading) announce();
    else setTimeout(announce, Math.max(0, this.readyBy - performance.now())).unref();
    this.pool.warm();
  }
}
