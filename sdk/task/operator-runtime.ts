import type { Json, JsonObject, OperatorSpec, Outcome, RunInfo, TaskRequest } from "../contract/index.js";
import type { Alert, TaskContext } from "./context.js";
import type { Dag } from "./dag.js";
import type { OperatorCode } from "./operator.js";

export interface OperatorCall {
  spec: OperatorSpec;
  /** Present when this process hosts the DAG, as it always does for a `local` operator. */
  dag: Dag | undefined;
  code: OperatorCode | undefined;
  /** The absolute path of the DAG's file, which template files are relative to. */
  file: string | undefined;
  /** The worker's dags folder, as an absolute path. Absent under `runDag`. */
  dagsFolder?: string;
  /**
   * Where the run's version keeps its templates and scripts: its copies of the dags folder and of the DAG's file, and
   * the folder that it was loaded from. Absent when the DAG has no stored code.
   */
  copy?: { folder: string; file: string; origin: string };
  /** The folder in which commands note the sessions that they lead. Absent under `runDag`. */
  sessions?: string;
  inputs: Record<string, unknown>;
  /** Present when the operator delivers an alert. */
  alert: Alert | undefined;
  /** The work is to remove what a lost attempt started elsewhere, and to start nothing. */
  cleanUp?: boolean;
  context: TaskContext;
  /** Has the run's dates as plain numbers, which the context builds anew each time that they are read. */
  run: RunInfo;
  /** The URL that the worker was given for its server. Absent under `runDag`. */
  server?: string;
  /** Asks the server for what only Airflow's names need, and the context therefore lacks. */
  request(request: TaskRequest): Promise<Json>;
  /** Adds output to the attempt's log as it is, without a prefix or a line end. */
  write(text: string): void;
  /** Stores the rendered arguments with the attempt, masked. */
  reportRendered(args: JsonObject): void;
  /** An operator calls this once it has rendered its arguments and before it does anything. `tasks render` throws here. */
  beforeActing?(): void;
  /** Makes a folder that the worker removes after the attempt, even if this process is killed. Absent under `runDag`. */
  makeScratchFolder?(): string;
  /** Hands the rest of the task to the scheduler, which starts this run. The operator's return value is ignored. */
  triggerRun(request: Omit<Extract<Outcome, { status: "trigger" }>, "status">): void;
}

/** Executes operators. A `dagwire worker` has one; a service that hosts its own DAGs does not. */
export interface OperatorRuntime {
  /** The kinds that it executes, each with its newest version. */
  readonly kinds: Record<string, number>;
  /** A sensor's operator resolves to false while there is nothing yet. */
  execute(call: OperatorCall): Promise<unknown>;
}
