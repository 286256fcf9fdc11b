import { messageOf, type Outcome, type TaskError, type TriggeringEvent } from "../../../sdk/contract/index.js";
import type { AttemptReporter, Execution, Job, StopReason } from "../../../sdk/worker/executor.js";
import { answerWith, checking, type Handlers } from "../../operators/python/airflow-messages.js";
import { secretsHandlers } from "../../operators/python/airflow-secrets.js";
import { PythonEnded, PythonError, type PythonProcess } from "../../operators/python/process.js";
import type { KnownAssets } from "../assets.js";
import type { Interpreter } from "../interpreter.js";
import { type AttemptFacts, consumedEvent } from "./details.js";
import type { DagGraph } from "./graph.js";
import { assetHandlers, otherRunsHandlers } from "./other-runs.js";
import type { DagSource, Parents } from "./parents.js";
import { XComs } from "./xcoms.js";

/** Names the failure of an attempt that could not call its own callbacks. */
export const RUNNER_FAILED = "TaskRunnerError";

function explain(error: Error): TaskError {
  if (error instanceof PythonEnded) {
    const hint = error.message.includes("SIGKILL") ? " It may have run out of memory." : "";
    return { name: RUNNER_FAILED, message: `${error.message} before the task ended.${hint}` };
  }
  if (!(error instanceof PythonError)) return { message: messageOf(error) };
  return { name: RUNNER_FAILED, message: `${error.name}: ${error.message}`, stack: error.stack };
}

export interface Runtime {
  interpreter: Interpreter;
  parents: Parents;
  assets: KnownAssets;
}

/** A piece of work that a worker was handed, with the Python process that does it. */
export class PythonJob implements Execution {
  stopped = false;
  /** Absent for `airflowOperator`, whose DAG is no Python's. */
  graph: DagGraph | undefined;
  readonly xcoms: XComs;
  private python: PythonProcess | undefined;
  private begun = false;
  private killTimer: NodeJS.Timeout | undefined;

  constructor(
    readonly job: Job,
    readonly reporter: AttemptReporter,
    readonly source: DagSource,
    readonly runtime: Runtime,
  ) {
    this.xcoms = new XComs(job, checking(reporter), (taskId) => this.graph?.isMapped(taskId));
  }

  /** Reports the work's outcome, once nothing of it runs any more. */
  async perform(work: (job: PythonJob) => Promise<Outcome>): Promise<void> {
    const outcome = await work(this).catch((error): Outcome => ({ status: "failed", error: explain(error) }));
    if (this.python) await this.runtime.interpreter.end(this.python);
    clearTimeout(this.killTimer);
    this.reporter.finish(this.stopped && !this.begun ? { status: "disowned" } : outcome);
  }

  /** The operator's `on_kill` is called, and the task's `finally` blocks run. */
  abort({ graceMs }: Pick<StopReason, "graceMs">): void {
    this.stopped = true;
    this.python?.signal(this.begun ? "SIGUSR2" : "SIGKILL");
    this.killTimer ??= setTimeout(() => this.python?.signal("SIGKILL"), graceMs * 0.75);
  }

  /** Gets a fresh process, with the DAG loaded. */
  async prepare(): Promise<void> {
    const { job, reporter, source, runtime } = this;
    const adopt = (python: PythonProcess | undefined): void => {
      this.python = python;
      if (python) python.write = (text) => reporter.write(text);
    };
    if (job.task.operator?.args.path) {
      await runtime.interpreter.ready;
      return adopt(runtime.interpreter.fork());
    }
    const { python, graphs } = await runtime.parents.take(source, {
      adopt,
      request: (request) => reporter.request(request),
      mask: (secret) => reporter.mask(secret),
    });
    adopt(python);
    this.graph = graphs.get(job.run.dagId);
    if (!this.graph || (job.task.taskId && !this.graph.task(job.task.taskId))) {
      throw new Error("The DAG's file no longer builds this task. Does it depend on a variable that has changed?");
    }
  }

  /** What any of Airflow's code may ask, be it a task, a callback or a trigger. */
  answerer(handlers: Handlers = {}): ReturnType<typeof answerWith> {
    const { runtime, xcoms } = this;
    const channel = checking(this.reporter);
    const common = [secretsHandlers(channel), otherRunsHandlers(channel), assetHandlers(channel, runtime.assets)];
    return answerWith(Object.assign({}, ...common, xcoms.handlers, handlers));
  }

  async facts(startedAt: number): Promise<AttemptFacts> {
    const { job, reporter, graph, runtime } = this;
    const events = job.run.assetEvents ? await reporter.request({ op: "triggeringEvents" }) : [];
    const { kind } = graph?.dag.timetable.inner ?? graph?.dag.timetable ?? {};
    return {
      folder: this.source.liveFolder,
      startedAt,
      upstreamIndexes: graph?.upstreamIndexes(job.task.taskId, job.task.mapIndex),
      consumedEvents: (events as TriggeringEvent[]).map((event) => consumedEvent(event, runtime.assets)),
      inferInterval: (kind === "custom" || kind === "EventsTimetable") && ["MANUAL", "CHILD"].includes(job.run.type),
    };
  }

  /** Calls a function of dagwire_runtime.py in the prepared process. */
  async call<Value>(name: string, args: object, handlers?: Handlers): Promise<Value> {
    const python = this.python as PythonProcess;
    await python.ready;
    if (this.stopped) throw new Error("The task was stopped.");
    python.answer = this.answerer(handlers);
    this.begun = true;
    this.reporter.begin();
    return python.call("dagwire_runtime", name, args);
  }
}
