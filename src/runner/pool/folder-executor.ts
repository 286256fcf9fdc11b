import { join } from "node:path";
import type { CodeReference } from "../../../sdk/contract/code.js";
import { messageOf, type Outcome } from "../../../sdk/contract/index.js";
import type { AttemptReporter, Execution, Executor, Job } from "../../../sdk/worker/executor.js";
import { failure } from "../../../sdk/worker/outcomes.js";
import type { CodeCache, CodeCopy } from "../code/cache.js";
import { fetchCode, type GetPiece } from "../code/transfer.js";
import type { DagSource } from "../messages.js";
import type { LazyPython } from "../python.js";
import type { Watchdog } from "../supervision/watchdog.js";
import type { TaskPool } from "./pool.js";
import { sharingOf } from "./sharing.js";

/** The kind of operator that runs on Airflow's library. */
export const AIRFLOW = "airflow";

export interface FolderExecutorParts {
  pool: TaskPool;
  python: LazyPython;
  watchdog: Watchdog;
  cache: CodeCache;
  /** Where paths that mean data start. */
  liveFolder: string;
  getPiece: GetPiece;
  /** Masked in every attempt. */
  credentials: string[];
}

const isAirflows = ({ task }: Job): boolean => task.operator?.kind === AIRFLOW;

/** Runs each attempt from the copy of its version's code, which it first fetches if the cache lacks it. */
export class FolderExecutor implements Executor {
  private readonly fetches = new Map<string, Promise<void>>();
  /** The code that Python has run since it was last idle. */
  private readonly inPython = new Set<string>();

  constructor(private readonly parts: FolderExecutorParts) {}

  /** The digests of the code that tasks may be using. */
  digestsInUse(): string[] {
    if (!this.parts.python.loaded?.busy) this.inPython.clear();
    return [...this.parts.pool.digests, ...this.inPython];
  }

  start(job: Job, reporter: AttemptReporter): Execution {
    for (const secret of this.parts.credentials) reporter.mask(secret);
    const { code } = job;
    if (!code) return this.run(job, reporter, undefined);

    let execution: Execution | undefined;
    const endEarly = (outcome: Outcome): void => {
      execution ??= { abort() {} };
      reporter.finish(outcome);
    };
    const runFromCache = (): boolean => {
      const copy = this.parts.cache.open(code.digest);
      if (copy) execution = this.run(job, reporter, copy);
      return copy !== undefined;
    };
    const prepare = async (): Promise<void> => {
      if (isAirflows(job) && !this.parts.python.loaded) await this.parts.python.load();
      if (execution || runFromCache()) return;
      await this.fetch(code);
      if (!execution && !runFromCache()) throw new Error("Its files have vanished from the worker's cache.");
    };
    prepare().catch((error) => endEarly(failure(`Cannot get the code of this version: ${messageOf(error)}`)));
    return { abort: (reason) => (execution ? execution.abort(reason) : endEarly({ status: "disowned" })) };
  }

  /** Has a process ready for the next task, which is likely to need this code. */
  warm(digests: string[]): void {
    const copies = digests.flatMap((digest) => {
      try {
        return this.parts.cache.open(digest) ?? [];
      } catch {
        // The first task that needs the code meets the fault again, and fails with it.
        return [];
      }
    });
    this.parts.pool.warm(copies.flatMap((copy) => this.sourceOf(copy) ?? []));
  }

  leaseRenewed(deadline: number, afterLapse: boolean): void {
    const { pool, python, watchdog } = this.parts;
    if (afterLapse) pool.leaseLapsed();
    python.loaded?.leaseRenewed(deadline, afterLapse);
    watchdog.setDeadline(deadline, pool.busy || python.loaded?.busy === true);
  }

  congested(congested: boolean): void {
    this.parts.pool.congested(congested);
    this.parts.python.loaded?.congested(congested);
  }

  private fetch(code: CodeReference): Promise<void> {
    const { cache, getPiece } = this.parts;
    const fetching =
      this.fetches.get(code.digest) ?? fetchCode(cache, code, getPiece).finally(() => this.fetches.delete(code.digest));
    this.fetches.set(code.digest, fetching);
    return fetching;
  }

  private run(job: Job, reporter: AttemptReporter, copy: CodeCopy | undefined): Execution {
    const { pool, python, watchdog, liveFolder } = this.parts;
    watchdog.arm();
    if (copy && python.loaded && isAirflows(job)) {
      const { digest, folder, index } = copy;
      this.inPython.add(digest);
      return python.loaded.start(job, reporter, { digest, folder, file: join(folder, index.file), liveFolder });
    }
    return pool.start({ job, reporter, source: copy && this.sourceOf(copy), sharing: sharingOf(job) });
  }

  /** Python's code is nothing that a task process could load, and its other operators need none of it. */
  private sourceOf({ digest, index, folder }: CodeCopy): DagSource | undefined {
    const { liveFolder, cache } = this.parts;
    return index.file.endsWith(".py") ? undefined : { digest, index, folder, liveFolder, compiled: cache.compiled };
  }
}
