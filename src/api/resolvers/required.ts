// Look-ups that throw. What the token may not see gives the same error as what does not exist.
import { DagwireError, type TaskSpec } from "../../../sdk/contract/index.js";
import { seesDag } from "../access/principal.js";
import type { Context } from "../context.js";
import { runNotFound } from "../feed/index.js";
import type { Dag, Run } from "./models.js";
import { unknown } from "./values.js";

/** Returns the id, unless it is outside the token's scope. It reads nothing. */
export function inScope({ principal }: Context, dagId: string): string {
  if (seesDag(principal, dagId)) return dagId;
  throw unknown("DAG_NOT_FOUND", "DAG", dagId);
}

/** The DAG of a run that the token sees. It costs no read while the run is active. */
export async function dagOfRun(context: Context, runId: string): Promise<string> {
  const found = context.services.scheduler.activeRun(runId) ?? (await context.reads.run(runId));
  if (found && seesDag(context.principal, found.dagId)) return found.dagId;
  throw runNotFound(runId);
}

export async function requireDag({ reads }: Context, key: number): Promise<Dag> {
  return (await reads.dagByKey(key)) ?? Promise.reject(new DagwireError("DAG_NOT_FOUND", "The DAG has been deleted."));
}

export async function requireRun({ reads }: Context, runId: string): Promise<Run> {
  return (await reads.run(runId)) ?? Promise.reject(runNotFound(runId));
}

/** Null if the run's version has no such task. */
export async function specOf(context: Context, runId: string, taskId: string): Promise<TaskSpec | null> {
  const { run } = await requireRun(context, runId);
  return (await context.reads.version(run.versionKey)).graph.node(taskId)?.spec ?? null;
}
