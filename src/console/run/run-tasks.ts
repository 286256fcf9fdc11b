import { useMemo } from "react";
import { type Loadable, useLive } from "../data/live.js";
import { RunTasks as RunTasksQuery } from "../generated/documents.js";
import type { TaskState, TaskSummaryFragment } from "../generated/types.js";
import type { Item } from "../lib/outline.js";
import { mostUrgent } from "../lib/states.js";

export interface RunTasks {
  id: string;
  dagId: string;
  queued: boolean;
  /** By task id. Empty until the run starts. */
  summaries: Map<string, TaskSummaryFragment>;
}

export function useRunTasks(id: string, dagId: string): Loadable<RunTasks> {
  const { data, ...rest } = useLive(RunTasksQuery, { id }, [`dag:${dagId}`]);
  const tasks = useMemo(
    () =>
      data && {
        id,
        dagId,
        queued: data.run?.state === "QUEUED",
        summaries: new Map(data.run?.taskSummaries.map((summary) => [summary.taskId, summary])),
      },
    [id, dagId, data],
  );
  return { ...rest, data: tasks };
}

/** Undefined if the run never had the task, as when it was cancelled in the queue. */
export function stateOfItem({ taskIds }: Item, { queued, summaries }: RunTasks): TaskState | undefined {
  return mostUrgent(taskIds.map((id) => summaries.get(id)?.state)) ?? (queued ? "NONE" : undefined);
}
