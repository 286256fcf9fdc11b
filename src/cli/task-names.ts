// From the name that was typed to a task instance, or to the reason why there is none.
import type { Client, TaskDetails, TaskRef } from "../../sdk/client/index.js";
import { DagwireError } from "../../sdk/contract/errors.js";
import { found } from "./connect.js";
import { count, taskName } from "./output.js";

/** Takes `charge[1]`, as the output writes it. No id has brackets. */
export function parseTaskName(name: string): { taskId: string; mapIndex?: number } {
  const [, taskId, index] = /^(.+)\[(\d+)\]$/.exec(name) ?? [];
  return taskId ? { taskId, mapIndex: Number(index) } : { taskId: name };
}

/** With `mayCome`, gives null for an instance that an unfinished run may yet get. */
async function findTask(client: Client, task: TaskRef, mayCome: boolean): Promise<TaskDetails | null> {
  const details = await client.tasks.get(task);
  if (details) return details;
  const { runId, taskId, mapIndex = -1 } = task;
  const run = found(await client.runs.get(runId), `run "${runId}"`, "runs list");
  const summaries = await client.tasks.summaries(runId);
  const summary = summaries.find((one) => one.taskId === taskId);
  const refuse = (problem: string): never => {
    throw new DagwireError("NOT_FOUND", `${problem} See \`dagwire tasks list ${runId}\`.`);
  };
  if (summary && !summary.mapped && mapIndex >= 0) refuse(`Task "${taskId}" is not mapped, so it takes no index.`);
  const instances = summary?.mapped && `Task "${taskId}" is mapped, and has ${count(summary.total, "instance")}.`;
  if (instances && mapIndex < 0) refuse(`${instances} Choose one, as in --map-index 0.`);
  if (mayCome && !run.endedAt) return null;
  if (instances) refuse(`${instances} None has the index ${mapIndex}.`);
  if (run.state === "QUEUED" && summaries.length === 0) {
    throw new DagwireError("NOT_FOUND", `The run has no tasks until it starts. See \`dagwire runs why ${runId}\`.`);
  }
  return refuse(`There is no task "${taskName({ taskId, mapIndex })}" in run "${runId}".`);
}

export async function getTask(client: Client, task: TaskRef): Promise<TaskDetails> {
  return (await findTask(client, task, false)) as TaskDetails;
}

/** The stream of an instance that does not exist is empty, which would look like a task that wrote nothing. */
export async function checkFollowable(client: Client, task: TaskRef): Promise<void> {
  await findTask(client, task, true);
}
