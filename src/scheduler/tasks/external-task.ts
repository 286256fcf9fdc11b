import type { TaskRole, TaskState } from "../../../sdk/contract/index.js";
import type { RunReads } from "../../store/reads/runs.js";
import type { Catalog } from "../catalog/catalog.js";
import { type Answer, topics } from "../pass/watches.js";
import type { TaskInstance } from "../state/active-run.js";
import type { RunTable } from "../state/run-table.js";
import type { Transitions } from "./transitions.js";
import type { WaitTimeouts } from "./wait-timeouts.js";

type ExternalTask = Extract<TaskRole, { kind: "externalTask" }>;

export interface ExternalTaskParts {
  catalog: Catalog;
  runs: RunTable;
  transitions: Transitions;
  waitTimeouts: WaitTimeouts;
  reads: RunReads;
}

/** Looks at the latest run of the other DAG that has the wanted logical date. */
export async function askExternalTask(
  parts: ExternalTaskParts,
  instance: TaskInstance,
  role: ExternalTask,
): Promise<Answer> {
  const { dagId, groupId } = role;
  const logicalDate = Math.round(instance.run.row.logicalDate - role.deltaMs);
  const dag = parts.catalog.get(dagId);
  const other = dag && (await parts.reads.at(dag.row.key, logicalDate));
  const date = new Date(logicalDate).toISOString();
  const watched = [topics.dag(dagId), topics.date(dagId, logicalDate)];
  if (!other) {
    const message = dag
      ? `The other DAG has no run with the logical date ${date} yet.`
      : "The DAG that it waits for is not registered. Check its id.";
    return { reason: { kind: "EXTERNAL_TASK", message, dagId, taskIds: role.taskIds }, topics: watched };
  }

  const giveUp = (message: string): Answer => ({
    proceed: () => parts.waitTimeouts.giveUp(instance, message, "final"),
  });
  const { graph } = await parts.catalog.version(other.versionKey);
  const names = [...(role.taskIds ?? []), ...(groupId === undefined ? [] : [groupId])];
  const unknown = names.find((name) => !graph.named(name));
  if (unknown !== undefined) return giveUp(`DAG "${dagId}" has no task or group "${unknown}".`);
  const taskIds = names.flatMap((name) => graph.named(name) ?? []).map(({ spec }) => spec.id);

  const byTask = [...(await parts.runs.statesOf(other, taskIds)).values()];
  // A run that was cancelled before it started has no instances, and never will.
  const unstarted = other.state === "CANCELLED" ? "CANCELLED" : "NONE";
  const states: TaskState[] =
    names.length === 0
      ? [other.state as TaskState]
      : byTask.flatMap((found) => [...found].map((state) => (state === "NONE" ? unstarted : state)));
  const subject = `${names.length > 0 ? `${names.join(", ")} in ` : ""}DAG "${dagId}" at ${date}`;
  const failed = states.find((state) => role.failedStates.includes(state));
  if (failed) return giveUp(`What it waited for is ${failed}: ${subject}.`);
  const skipped = states.find((state) => role.skippedStates.includes(state));
  if (skipped)
    return { proceed: () => parts.transitions.skip(instance, `What it waited for is ${skipped}: ${subject}.`) };
  if (states.every((state) => role.allowedStates.includes(state))) {
    return { proceed: () => parts.transitions.succeed(instance) };
  }
  const message = `It waits for the other DAG's ${names.length > 0 ? "tasks" : "run"} at ${date} to be ${role.allowedStates.join(" or ")}.`;
  return {
    reason: { kind: "EXTERNAL_TASK", message, dagId, runId: other.id, taskIds },
    topics: [...watched, topics.run(other.id), ...taskIds.map((id) => topics.task(other.id, id))],
  };
}
