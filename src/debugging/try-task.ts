// Runs one task in this process, with no scheduler: no retries, timeouts, limits or alerts.
import { steadyClock } from "../../sdk/contract/clock.js";
import {
  DagwireError,
  type Json,
  type JsonObject,
  type JsonText,
  type Outcome,
  type RunInfo,
  type TaskError,
  type TaskSpec,
} from "../../sdk/contract/index.js";
import type { Dag } from "../../sdk/task/dag.js";
import type { OperatorRuntime } from "../../sdk/task/operator-runtime.js";
import { SkipTask } from "../../sdk/task/signals.js";
import { AttemptExecution } from "../../sdk/worker/execute.js";
import type { AttemptChannel, Execution, Job } from "../../sdk/worker/executor.js";
import { operatorRuntime } from "../operators/index.js";
import { axesOf, inputsFor, type ReadXCom } from "./inputs.js";
import { LocalRequests, type Surroundings } from "./local-requests.js";
import type { PythonFile } from "./python-file.js";

const STOP_GRACE_MS = 10_000;
/** The operators that call `beforeActing`, or do nothing themselves. Any other would really run. */
const RENDERABLE = new Set(
  "bash python http httpSensor fileSensor email slack triggerDag custom sql sqlSensor sqlCheck sqlValueCheck s3Key hivePartition qubole kubernetesPod".split(
    " ",
  ),
);

export interface Trial extends Surroundings {
  dag: Dag;
  file: string;
  /** If the file is one of Airflow's. */
  python?: PythonFile;
  taskId: string;
  run: RunInfo;
  /** Default: a mapped task's first instance. */
  mapIndex: number | undefined;
  inputs: Record<string, JsonText>;
  /** Stops an operator once its arguments are rendered, before it has done anything. */
  renderOnly: boolean;
  signal: AbortSignal;
  write(text: string): void;
}

export interface TrialReport {
  /** `WAITING` is a sensor's check that found nothing. */
  state: "SUCCESS" | "FAILED" | "SKIPPED" | "WAITING" | "RENDERED";
  value?: JsonText;
  error?: TaskError;
  /** The run that a `triggerDag` would have started. */
  wouldTrigger?: { dagId: string; params: Json };
  rendered?: JsonObject;
  xcoms: Record<string, JsonText>;
}

function taskToTry({ dag, taskId, renderOnly, python }: Trial): TaskSpec {
  const { tasks } = dag.manifest;
  const task = tasks.find(({ id }) => id === taskId);
  if (!task) {
    const known = tasks.slice(0, 50).map(({ id }) => id);
    throw new DagwireError("TASK_NOT_FOUND", `DAG "${dag.id}" has no task "${taskId}". It has: ${known.join(", ")}.`);
  }
  if (!task.body) throw new DagwireError("INVALID_INPUT", `Task "${taskId}" has no function or operator to run.`);
  if (renderOnly && !python && (task.body === "function" || !RENDERABLE.has(task.body.kind))) {
    throw new DagwireError(
      "INVALID_INPUT",
      `Task "${taskId}" has no templates that can be rendered without running it.`,
    );
  }
  return task;
}

function describe(outcome: Outcome): Omit<TrialReport, "xcoms"> {
  switch (outcome.status) {
    case "success":
      return { state: "SUCCESS", value: outcome.value };
    case "trigger":
      return { state: "SUCCESS", wouldTrigger: { dagId: outcome.dagId, params: JSON.parse(outcome.params) } };
    case "failed":
      return { state: "FAILED", error: outcome.error };
    default:
      return { state: outcome.status === "skipped" ? "SKIPPED" : "WAITING" };
  }
}

/** Airflow's tasks have no named inputs. They pull other tasks' values, so those are what can be given. */
function withGivenValues({ dag, inputs, read, write }: Trial): ReadXCom {
  const stranger = Object.keys(inputs).find((id) => !dag.manifest.tasks.some((task) => task.id === id));
  if (stranger !== undefined) {
    const rule = "In a Python DAG, --input names the task whose value it stands for";
    throw new DagwireError("INVALID_INPUT", `DAG "${dag.id}" has no task "${stranger}". ${rule}.`);
  }
  return async (taskId, key, mapIndex) => {
    if (key === "return_value" && Object.hasOwn(inputs, taskId)) return inputs[taskId];
    if (key === "return_value" && !read)
      write(`"${taskId}" has no value here. Give it with --input ${taskId}=JSON, or name a run with --run.\n`);
    return read?.(taskId, key, mapIndex);
  };
}

export async function tryTask(trial: Trial): Promise<TrialReport> {
  const { dag, file, run, read, signal, python } = trial;
  const spec = taskToTry(trial);
  const mapped = axesOf(dag.manifest, spec).length > 0;
  if (!mapped && trial.mapIndex !== undefined)
    throw new DagwireError("INVALID_INPUT", `Task "${spec.id}" is not mapped.`);
  const mapIndex = mapped ? (trial.mapIndex ?? 0) : -1;
  const given = Object.fromEntries(Object.entries(trial.inputs).map(([name, text]) => [name, JSON.parse(text)]));
  const inputs = python ? {} : await inputsFor(dag.manifest, spec, { mapIndex, given, read });
  const job: Job = {
    run,
    task: {
      assignmentId: "local",
      taskId: spec.id,
      mapIndex,
      attempt: 1,
      operator: typeof spec.body === "object" ? spec.body : undefined,
      role: spec.role?.kind === "sensor" ? "sensor" : undefined,
      inputs: Object.fromEntries(Object.entries(inputs).map(([name, value]) => [name, { value: value as Json }])),
    },
  };

  const local = new LocalRequests(job, python ? { ...trial, read: withGivenValues(trial) } : trial);
  let rendered: JsonObject | undefined;
  const channel: AttemptChannel = {
    write: trial.write,
    mask: (secret) => local.mask(secret),
    describe: (details) => {
      rendered = details.rendered ?? rendered;
    },
    progress: ({ done, total, message = "" }) => trial.write(`Progress: ${done ?? "?"}/${total ?? "?"} ${message}\n`),
    emit: (value) => trial.write(`Emitted: ${value}\n`),
    request: (request) => local.request(request),
  };
  let stopped = false;
  const beforeActing = (): never => {
    stopped = true;
    throw new SkipTask();
  };
  const operators: OperatorRuntime = trial.renderOnly
    ? { ...operatorRuntime, execute: (call) => operatorRuntime.execute({ ...call, beforeActing }) }
    : operatorRuntime;
  const outcome = await new Promise<Outcome>((resolve) => {
    const execution: Execution =
      python?.start(job, { ...channel, begin() {}, finish: resolve }) ??
      new AttemptExecution(job, channel, { dag, file, operators, clock: steadyClock }, resolve);
    const reason = { name: "AbortError", message: "The task was interrupted.", graceMs: STOP_GRACE_MS } as const;
    signal.addEventListener("abort", () => execution.abort(reason));
  });
  if (python && trial.renderOnly) stopped = outcome.status === "skipped";
  const ending = stopped ? ({ state: "RENDERED" } as const) : describe(outcome);
  return { wouldTrigger: local.wouldTrigger, ...ending, rendered, xcoms: Object.fromEntries(local.xcoms) };
}
