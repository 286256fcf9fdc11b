// An undo is a task of its own, which follows from the task that it undoes and is not listed in the manifest.
import type { TaskSpec } from "./manifest.js";

const FEWEST_RETRIES = 3;
const FIRST_DELAY_MS = 1_000;

export const undoIdOf = (taskId: string): string => `${taskId}.undo`;

function childDagOf({ role, body }: TaskSpec): string | undefined {
  if (role?.kind === "subDag") return role.wait ? role.dagId : undefined;
  const waits = typeof body === "object" && body.kind === "triggerDag" && body.args.wait === true;
  return waits ? String(body.args.dagId) : undefined;
}

/** The task that undoes this one: by the author's function or, if it waits for a child run, by undoing that. */
export function undoOf(task: TaskSpec): TaskSpec | undefined {
  const dagId = childDagOf(task);
  if (!task.hasUndo && (dagId === undefined || task.teardown)) return undefined;
  const undo = { id: undoIdOf(task.id), upstream: [], group: task.group, teardown: true };
  if (!task.hasUndo) return { ...undo, role: { kind: "subDag", dagId: dagId as string, wait: true } };
  const { queue, pool, poolSlots, rateLimit, maxActiveTisPerDag, maxActiveTisPerDagrun, executionTimeoutMs } = task;
  const { retries = 0, retryDelayMs, retryExponentialBackoff, maxRetryDelayMs } = task;
  return {
    ...undo,
    ...{ queue, pool, poolSlots, rateLimit, maxActiveTisPerDag, maxActiveTisPerDagrun, executionTimeoutMs },
    body: "function",
    inputs: { value: { task: task.id } },
    retries: Math.max(retries, FEWEST_RETRIES),
    retryDelayMs: retryDelayMs ?? FIRST_DELAY_MS,
    retryExponentialBackoff: retryExponentialBackoff ?? retryDelayMs === undefined,
    maxRetryDelayMs,
    alerts: task.alerts?.filter(({ on }) => on === "failure"),
  };
}
