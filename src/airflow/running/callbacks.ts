// The callbacks that Airflow leaves to its DAG processor. Here they are alerts, so they are stored and survive a crash.
import type { AttemptTimes, Outcome } from "../../../sdk/contract/index.js";
import { detailsOf } from "./details.js";
import { type PythonJob, RUNNER_FAILED } from "./job.js";
import { airflowState, findRuns } from "./run-names.js";

const DELIVERED: Outcome = { status: "success" };
const UNHEARD = [RUNNER_FAILED, "WorkerLost", "AbortError"];
const byNumberThenText = new Intl.Collator("en", { numeric: true }).compare;

async function runTaskCallbacks(work: PythonJob): Promise<Outcome> {
  const { alert } = work.job.task;
  if (!alert?.error || !UNHEARD.includes(alert.error.name ?? "")) return DELIVERED;
  await work.prepare();
  const { task } = (await work.reporter.request({ op: "times" })) as AttemptTimes;
  const facts = await work.facts(task?.startedAt ?? Date.now());
  const state = alert.on === "retry" ? "up_for_retry" : "failed";
  const details = detailsOf(work.job, { ...facts, state, endedAt: task?.endedAt });
  await work.call("run_task_callbacks", { details, reason: alert.error.message });
  return DELIVERED;
}

/** As in Airflow, the context is that of the task whose id sorts last. */
async function runDagCallbacks(work: PythonJob): Promise<Outcome> {
  const { job, reporter } = work;
  await work.prepare();
  const [run] = await findRuns(reporter, { dagId: job.run.dagId, ids: [job.run.runId], tasks: [] });
  const last = run?.tasks
    ?.filter(({ taskId }) => work.graph?.task(taskId))
    .sort((a, b) => byNumberThenText(a.taskId, b.taskId))
    .at(-1);
  if (!run || !last) return DELIVERED;
  const succeeded = job.task.alert?.on === "success";
  const details = detailsOf(
    { ...job, task: { ...job.task, taskId: last.taskId, mapIndex: last.mapIndex, attempt: last.attempt ?? 0 } },
    {
      ...(await work.facts(run.startedAt ?? Date.now())),
      state: airflowState(last.state === "NONE" ? "SKIPPED" : last.state),
      runState: succeeded ? "SUCCESS" : "FAILED",
      runEndedAt: run.endedAt,
    },
  );
  const timedOut = /^The run timed out/.test(job.task.alert?.error?.message ?? "");
  const reason = succeeded ? "success" : timedOut ? "timed_out" : "task_failure";
  await work.call("run_dag_callbacks", { details, kind: `on_${job.task.alert?.on}_callback`, reason });
  return DELIVERED;
}

export const runCallbacks = (work: PythonJob): Promise<Outcome> =>
  work.job.task.taskId ? runTaskCallbacks(work) : runDagCallbacks(work);
