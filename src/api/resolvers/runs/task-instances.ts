import { isFinalTaskState } from "../../../../sdk/contract/index.js";
import { withoutStacks } from "../../access/stacks.js";
import type { Context } from "../../context.js";
import type { Progress, Resolvers, TaskError } from "../../generated/resolvers.js";
import { durationOf } from "../dates.js";
import type { Attempt, TaskInstance } from "../models.js";
import { pageOfRows } from "../reads/page.js";
import { requireRun, specOf } from "../required.js";
import { decode, unknown } from "../values.js";
import { visibleReasons } from "./runs.js";

const MAX_ATTEMPTS = 100;

async function attemptsOf(instance: TaskInstance, { reads }: Context): Promise<Attempt[]> {
  const { attempt, attemptOpen } = instance;
  const closed: Attempt[] = await reads.queries.tasks.attempts(instance, MAX_ATTEMPTS);
  // The attempt may have closed since its instance was read.
  if (!attemptOpen || closed.some(({ number }) => number === attempt)) return closed;
  return [...closed, { ...instance, number: attempt, outcome: null, error: null, endedAt: null }].slice(-MAX_ATTEMPTS);
}

export const taskInstances: Resolvers = {
  Query: {
    taskInstance: (_, { task }, { reads }) => reads.taskInstance(task),
    taskInstances: async (_, { filter, ...page }, { reads }) =>
      pageOfRows(await reads.queries.tasks.list(filter ?? {}), page),
    xcoms: async (_, { filter, ...page }, { reads }) => pageOfRows(await reads.queries.tasks.xcoms(filter ?? {}), page),
  },
  Run: {
    failedTask: ({ run }, _, { reads }) =>
      run.state === "FAILED"
        ? reads.queries.tasks.firstFailed(run.id).then((key) => key && reads.taskInstance(key))
        : null,
    taskInstances: ({ run }, args, { reads }) => pageOfRows(reads.queries.tasks.ofRun(run.id, args), args),
  },
  TaskInstance: {
    id: ({ runId, taskId, mapIndex }) => `${runId}/${taskId}/${mapIndex}`,
    run: ({ runId }, _, context) => requireRun(context, runId),
    task: ({ runId, taskId }, _, context) => specOf(context, runId, taskId),
    markedBy: ({ markedBy }, _, { principal }) => (principal.runId === null ? decode(markedBy) : null),
    label: ({ label }) => decode(label),
    attempts: (instance, _, context) => attemptsOf(instance, context),
    error: ({ error, state }) => {
      const decoded = decode<TaskError>(error);
      // A mark overrules a failure, but not the news that remote work may still be running.
      return state === "SUCCESS" && decoded?.name !== "OrphanedWork" ? null : decoded;
    },
    progress: ({ progress }) => decode<Progress>(progress),
    waitingFor: async (instance, _, { services, principal }) =>
      isFinalTaskState(instance.state)
        ? []
        : visibleReasons(principal, await services.scheduler.whyTaskWaits(instance)),
    childRun: ({ childRunId }, _, { reads }) => reads.run(childRunId),
    xcoms: (instance, { key, ...page }, { reads }) => pageOfRows(reads.queries.tasks.xcomsOf(instance, key), page),
    durationMs: durationOf,
  },
  TaskError: {
    message: ({ message }, _, { principal }) => (principal.runId === null ? message : withoutStacks(message)),
    stack: ({ stack }, _, { principal }) => (principal.runId === null ? stack : null) ?? null,
    fields: ({ fields }, _, { principal }) => (principal.runId === null ? fields : null),
  },
  Attempt: {
    version: ({ versionKey }, _, { reads }) => (versionKey === null ? null : reads.version(versionKey)),
    error: ({ error }) => decode<TaskError>(error),
    renderedArguments: ({ runId, taskId, mapIndex, number, rendered, outcome }, _, { reads }) =>
      reads.json(outcome ? "attempt" : "taskInstance", { runId, taskId, mapIndex, number, rendered }, "rendered"),
    log: ({ runId, taskId, mapIndex, number }, { after }, { reads, services, principal }) =>
      services.logs.read(
        reads.queries.logs,
        { runId, taskId, mapIndex, attempt: number },
        { after, stacks: principal.runId === null },
      ),
    durationMs: durationOf,
  },
  XCom: {
    key: ({ key }) => decode(key),
    value: (xcom, _, { reads }) => reads.json("xCom", xcom, "value"),
    text: (xcom, _, { reads }) => reads.text("xCom", xcom, "value"),
    masked: (xcom, _, { reads }) => reads.masked("xCom", xcom, "value"),
    preview: async (xcom, _, { reads }) => (await reads.preview("xCom", xcom, "value")) ?? "",
    taskInstance: async (xcom, _, { reads }) =>
      (await reads.taskInstance(xcom)) ?? Promise.reject(unknown("TASK_NOT_FOUND", "task", xcom.taskId)),
  },
};
