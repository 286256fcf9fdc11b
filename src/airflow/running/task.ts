import { dirname } from "node:path";
import type { JsonObject, Outcome, TaskError } from "../../../sdk/contract/index.js";
import { inputsOf } from "../../../sdk/worker/execute.js";
import { failure } from "../../../sdk/worker/outcomes.js";
import { isoformat } from "../../operators/python/airflow-messages.js";
import { PythonError } from "../../operators/python/process.js";
import { withNewName } from "../renames.js";
import { answerHandlers } from "./approvals.js";
import { detailsOf } from "./details.js";
import { Ending } from "./ending.js";
import { type PythonJob, RUNNER_FAILED } from "./job.js";
import { readPause, writePause } from "./pause.js";

/** Airflow interrupts a task at its `execution_timeout`. One that cannot be interrupted is killed this much later. */
const OVERTIME_MS = 30_000;

interface Result {
  error: TaskError | null;
  label?: string | null;
}

/** What `airflowOperator` asks for. Its templates know the task's inputs, and an alert's facts. */
function operatorOf({ job: { task }, source }: PythonJob): object | undefined {
  if (!task.operator?.args.path) return undefined;
  const macros = { inputs: inputsOf(task), alert: task.alert };
  return { ...task.operator.args, macros, searchPath: [dirname(source.file), source.liveFolder] };
}

/** Runs an attempt, or the next part of one that has been waiting. */
export async function runTask(work: PythonJob): Promise<Outcome> {
  const { job, reporter, xcoms } = work;
  const { taskId, mapIndex } = job.task;
  const pause = await readPause(job, reporter);
  if (pause.deferral && !pause.deferral.asks && !pause.resume) return { status: "deferred" };
  await work.prepare();
  xcoms.returned = pause.returned;
  const facts = { ...(await work.facts(pause.startedAt)), reschedules: pause.reschedules };
  const details = detailsOf({ ...job, task: { ...job.task, taskId: taskId || "alert" } }, facts);
  const timeoutMs = work.graph?.task(taskId)?.execution_timeout ?? undefined;

  const ending = new Ending();
  const handlers = {
    ...ending.handlers,
    ...answerHandlers(job, reporter),
    SetRenderedFields: ({ rendered_fields: rendered }: { rendered_fields: JsonObject }) =>
      reporter.describe({ rendered }),
    GetTaskRescheduleStartDate: () => ({ type: "TaskRescheduleStartDate", start_date: isoformat(pause.startedAt) }),
  };
  let overdue = false;
  const killOverdue = (): void => {
    overdue = !ending.final;
    if (overdue) work.abort({ graceMs: 0 });
  };
  const timer = timeoutMs ? setTimeout(killOverdue, Math.min(timeoutMs + OVERTIME_MS, 2 ** 31 - 1)) : undefined;
  const answered = pause.deferral?.asks ? pause.deferral : undefined;
  const args = { details, resume: pause.resume, answered, operator: operatorOf(work) };
  const { error, label } = await work.call<Result>("run_task", args, handlers).catch((cause): Result => {
    clearTimeout(timer);
    if (!ending.final && !overdue) throw cause;
    // As in Airflow, the outcome stands whatever a callback or an email does afterwards.
    reporter.write(`ERROR ${cause instanceof PythonError ? cause.stack : cause.message}\n`);
    return { error: null };
  });
  clearTimeout(timer);
  if (overdue || !ending.final) {
    return {
      ...failure("", "timeout"),
      error: { name: RUNNER_FAILED, message: "The task ran past its execution_timeout." },
    };
  }

  if (label) reporter.describe({ label });
  if (mapIndex >= 0 && xcoms.decision) ending.skip = work.graph?.passedOver(taskId, xcoms.decision);
  const concluded = ending.conclude(ending.final, {
    pause: { ...pause, returned: xcoms.returned },
    error: error && { name: error.name, message: withNewName(`${error.name}: ${error.message}`, "task") },
    timeoutMs,
  });
  // Those of mapped instances are counted when they succeed, and one more would shift the items of a later `expand`.
  if (work.graph && mapIndex < 0 && ["failed", "skipped"].includes(concluded.outcome.status)) {
    await xcoms.storeReturned().catch((cause) => reporter.write(`ERROR ${cause.message}\n`));
  }
  if (concluded.pause) await writePause(concluded.pause, reporter);
  return concluded.outcome;
}
