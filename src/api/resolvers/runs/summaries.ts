import { isFinalTaskState, TASK_STATES_BY_URGENCY } from "../../../../sdk/contract/index.js";
import type { TaskTally } from "../../../store/queries/task-tallies.js";
import type { TaskStateCount, TaskSummary } from "../../generated/resolvers.js";

export function countsOf(tallies: TaskStateCount[]): TaskStateCount[] {
  return tallies
    .map(({ state, count }) => ({ state, count }))
    .sort((a, b) => TASK_STATES_BY_URGENCY.indexOf(a.state) - TASK_STATES_BY_URGENCY.indexOf(b.state));
}

function summarise(taskId: string, tallies: TaskTally[]): TaskSummary {
  const counts = countsOf(tallies);
  const present = tallies.filter(({ state }) => state !== "REMOVED");
  const instants = (name: "startedAt" | "endedAt"): number[] => present.flatMap((row) => row[name] ?? []);
  const [starts, ends] = [instants("startedAt"), instants("endedAt")];
  return {
    taskId,
    state: counts[0]?.state ?? "NONE",
    mapped: present.some(({ mapped }) => mapped),
    total: counts.reduce((sum, { count }) => sum + count, 0),
    counts,
    attempt: Math.max(...tallies.map(({ attempt }) => attempt)),
    startedAt: starts.length > 0 ? Math.min(...starts) : null,
    endedAt: ends.length > 0 && present.every(({ state }) => isFinalTaskState(state)) ? Math.max(...ends) : null,
  };
}

export function summariesOf(tallies: TaskTally[]): TaskSummary[] {
  const byTask = new Map<string, TaskTally[]>();
  for (const tally of tallies) byTask.set(tally.taskId, [...(byTask.get(tally.taskId) ?? []), tally]);
  return Array.from(byTask, ([taskId, ofTask]) => summarise(taskId, ofTask));
}
