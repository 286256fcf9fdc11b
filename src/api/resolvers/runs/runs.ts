import { isFinalRunState } from "../../../../sdk/contract/index.js";
import type { WaitReason } from "../../../scheduler/types.js";
import { type Principal, seesDag } from "../../access/principal.js";
import { withoutStacks } from "../../access/stacks.js";
import type { Resolvers, RunState, RunType } from "../../generated/resolvers.js";
import { durationOf } from "../dates.js";
import { decode, errorMessage, unknown } from "../values.js";
import { runPage } from "./run-lists.js";
import { countsOf, summariesOf } from "./summaries.js";

/** Keeps the kind of each reason, but nothing of a DAG or run that the token may not see. */
export function visibleReasons(principal: Principal, reasons: WaitReason[]): WaitReason[] {
  if (!principal.dagIds) return reasons;
  return reasons.map((reason) => {
    const { kind, taskId, until, dagId, runId } = reason;
    const otherRun = principal.runId !== null && runId !== undefined && runId !== principal.runId;
    if (!otherRun && (dagId === undefined || seesDag(principal, dagId))) return reason;
    return { kind, taskId, until, message: "It waits for a run that this token may not see." };
  });
}

export const runs: Resolvers = {
  Query: {
    run: (_, { id }, { reads }) => reads.run(id),
    runs: (_, args, context) => runPage(context, args),
  },
  Dag: { runs: (dag, args, context) => runPage(context, args, dag) },
  Run: {
    id: ({ run }) => run.id,
    dag: async ({ dagId }, _, { reads }) =>
      (await reads.dag(dagId)) ?? Promise.reject(unknown("DAG_NOT_FOUND", "DAG", dagId)),
    version: ({ run }, _, { reads }) => reads.version(run.versionKey),
    type: ({ run }) => run.type as RunType,
    state: ({ run }) => run.state as RunState,
    logicalDate: ({ run }) => run.logicalDate,
    interval: ({ run }) => ({ start: run.intervalStart, end: run.intervalEnd }),
    params: ({ run }, _, { reads }) => reads.json("run", run, "params"),
    paramsMasked: ({ run }, _, { reads }) => reads.masked("run", run, "params"),
    paramsSize: async ({ run }, _, { reads }) => (await reads.describe("run", run, "params"))?.size ?? 0,
    result: ({ run }, _, { reads }) => reads.json("run", run, "result"),
    resultMasked: ({ run }, _, { reads }) => reads.masked("run", run, "result"),
    resultSize: async ({ run }, _, { reads }) => (await reads.describe("run", run, "result"))?.size ?? null,
    assetEvents: ({ run }, _, { reads }) => reads.json("run", run, "assetEvents"),
    assetEventsMasked: ({ run }, _, { reads }) => reads.masked("run", run, "assetEvents"),
    error: ({ run }, _, { principal }) => {
      const message = errorMessage(run.error);
      return message && principal.runId !== null ? withoutStacks(message) : message;
    },
    quarantine: ({ run }) => decode(run.quarantine),
    labels: ({ run }) =>
      Object.entries(decode<Record<string, string>>(run.labels) ?? {}).map(([key, value]) => ({ key, value })),
    idempotencyKey: ({ run }) => decode(run.idempotencyKey),
    triggeredBy: ({ run }, _, { principal }) => (principal.runId === null ? decode(run.triggeredBy) : null),
    priority: ({ run }) => run.priority ?? 0,
    runAfter: ({ run }) => run.runAfter,
    deadlineAt: ({ run }) => run.deadlineAt,
    deadlineMissed: ({ run }) => run.deadlineMissed,
    createdAt: ({ run }) => run.createdAt,
    startedAt: ({ run }) => run.startedAt,
    restartedAt: ({ run }) => run.restartedAt,
    endedAt: ({ run }) => run.endedAt,
    durationMs: ({ run }) => durationOf({ startedAt: run.restartedAt ?? run.startedAt, endedAt: run.endedAt }),
    waitingFor: async ({ run }, _, { services, principal }) =>
      isFinalRunState(run.state) ? [] : visibleReasons(principal, await services.scheduler.whyRunWaits(run)),
    backfill: ({ run }, _, { reads }) => reads.backfill(run.backfillId),
    parent: ({ run }, _, { reads }) => reads.run(run.parentRunId),
    parentTaskId: async ({ run }, _, { reads }) => (await reads.run(run.parentRunId)) && run.parentTaskId,
    children: ({ run }, page, { reads, principal }) =>
      reads.runPage(reads.queries.runs.children(run.id, principal.runId), page),
    taskCounts: async ({ run }, _, { reads }) => countsOf(await reads.queries.taskTallies.byState(run.id)),
    taskSummaries: async ({ run }, _, { reads }) => {
      reads.spendOn((await reads.version(run.versionKey)).manifest.tasks);
      return summariesOf(await reads.queries.taskTallies.byTask(run.id));
    },
  },
};
