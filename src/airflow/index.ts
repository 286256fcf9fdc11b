// Airflow's own DAG files. Dagwire takes the place of everything around Airflow's library, which loads and runs them.
import type { Json, TaskRequest } from "../../sdk/contract/index.js";
import type { AttemptReporter, Execution, Job } from "../../sdk/worker/executor.js";
import { KnownAssets } from "./assets.js";
import { Interpreter, type Watchdog } from "./interpreter.js";
import { type Inspection, Loader } from "./loading/loader.js";
import { runCallbacks } from "./running/callbacks.js";
import { PythonJob, type Runtime } from "./running/job.js";
import { type DagSource, Parents } from "./running/parents.js";
import { runTask } from "./running/task.js";
import { Triggerer } from "./running/triggerer.js";

export type { DagSource, Inspection };

export interface PythonDagsOptions {
  watchdog: Watchdog;
  /** Reads a variable or a connection for a file that is loading. Without it, only the environment's are found. */
  lookUp?(request: TaskRequest): Promise<Json>;
}

/** Loads Python DAG files and runs their tasks. Python starts when the first of them needs it. */
export class PythonDags {
  private readonly assets = new KnownAssets();
  private readonly triggerer = new Triggerer();
  private readonly loader: Loader;
  private runtime: Runtime | undefined;
  private running = 0;
  private closed = false;

  constructor(private readonly options: PythonDagsOptions) {
    const interpreter = (folder: string): Interpreter => this.runtimeFor(folder).interpreter;
    this.loader = new Loader({ interpreter, assets: this.assets, lookUp: options.lookUp });
  }

  /** Whether a task or a trigger is running. */
  get busy(): boolean {
    return this.running > 0;
  }

  /** Never rejects. Call it for all the changed files at once. */
  inspect(folder: string, path: string): Promise<Inspection> {
    return this.loader.inspect(folder, path);
  }

  start(job: Job, reporter: AttemptReporter, source: DagSource): Execution {
    const work = new PythonJob(job, reporter, source, this.runtimeFor(source.liveFolder));
    const isCallback = job.task.alert && !job.task.operator?.args.path;
    const stopping = new AbortController();
    const done = job.task.watch
      ? this.triggerer.watch(work, stopping.signal)
      : work.perform(isCallback ? runCallbacks : runTask);
    this.running++;
    done.finally(() => this.running--);
    return job.task.watch ? { abort: () => stopping.abort() } : work;
  }

  congested(congested: boolean): void {
    this.runtime?.interpreter.holdOutput(congested);
  }

  /** After a lapse, the watchdog may be about to kill these processes, and new tasks with them. */
  leaseRenewed(_deadline: number, afterLapse: boolean): void {
    if (afterLapse) void this.endRuntime();
  }

  close(): Promise<void> {
    this.closed = true;
    return this.endRuntime();
  }

  private async endRuntime(): Promise<void> {
    const { runtime } = this;
    this.runtime = undefined;
    await runtime?.interpreter.close();
  }

  private runtimeFor(folder: string): Runtime {
    if (this.closed) throw new Error("The worker has stopped.");
    if (!this.runtime || this.runtime.interpreter.root.exit !== undefined) {
      const interpreter = new Interpreter(folder, this.options.watchdog);
      this.runtime = { interpreter, parents: new Parents(interpreter, this.assets), assets: this.assets };
    }
    return this.runtime;
  }
}
