// The dates that templates and Python callables know as members of `ti` and `dag_run`.
import type { AttemptTimes } from "../../../sdk/contract/index.js";
import type { AlertRow } from "../../store/generated/rows.js";
import type { SchedulerReads } from "../../store/reads/index.js";
import type { RunLoader } from "../runs/loader.js";
import type { TaskInstance } from "../state/active-run.js";
import { runTimes } from "../state/run-info.js";
import type { RunTable } from "../state/run-table.js";

type Parts = { runs: RunTable; loader: RunLoader; reads: Pick<SchedulerReads, "tasks"> };

/** Checks are counted through retries, so only a first try is sure to have made them all. */
function reschedulesOf({ checks, attempt, attemptBase }: TaskInstance): number | null {
  return checks && attempt > attemptBase + 1 ? null : (checks ?? 0);
}

export function timesOfTask(instance: TaskInstance): AttemptTimes {
  const task = { startedAt: instance.startedAt, endedAt: null };
  return { run: runTimes(instance.run.row), task, reschedules: reschedulesOf(instance) };
}

/** Describes the attempt that raised the alert, though a retry may have begun since. */
export async function timesOfAlert({ reads, runs, loader }: Parts, alert: AlertRow): Promise<AttemptTimes> {
  const { runId, taskId, mapIndex, attempt, event } = alert;
  const live = taskId === null ? undefined : runs.get(runId)?.machine?.instance(taskId, mapIndex);
  const open = live?.attemptOpen && live.attempt === attempt ? { startedAt: live.startedAt, endedAt: null } : undefined;
  const { row, version } = await loader.snapshot(runId, false);
  // Any other alert was raised while the run went on, however late it is delivered.
  const raisedByEnd = taskId === null && (event === "success" || event === "failure");
  const run = runTimes(raisedByEnd ? row : { ...row, endedAt: null });
  if (taskId === null) return { run, task: null, reschedules: null };
  const task = open ?? (await reads.tasks.attemptTimes(runId, taskId, mapIndex, attempt));
  return { run, task, reschedules: version.graph.node(taskId)?.spec.role?.kind === "sensor" ? null : 0 };
}
