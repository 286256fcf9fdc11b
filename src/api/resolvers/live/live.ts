// Events and subscriptions. The feed's iterators are returned as they are: a generator around one would block its return().
import { LIMITS } from "../../../../sdk/contract/index.js";
import type { RunView, TaskKey } from "../../../scheduler/types.js";
import type { Principal } from "../../access/principal.js";
import type { Context } from "../../context.js";
import { type EventBatch, type EventFilter, runNotFound } from "../../feed/index.js";
import type { ChangeKind, EventFilter as EventFilterInput, Resolvers } from "../../generated/resolvers.js";
import type { LogPage } from "../../logs/index.js";
import type { OutputPage } from "../../logs/outputs.js";
import type { TaskInstance } from "../models.js";
import { MAX_PAGE_SIZE } from "../reads/page.js";
import { specOf } from "../required.js";
import { checkRange, labelsOf, unknown } from "../values.js";
import { changeSelector } from "./changes.js";

/** A run token is told of its own run, and finds any other unknown. */
function watchable(principal: Principal, runId: string): string {
  if (principal.runId === null || principal.runId === runId) return runId;
  throw runNotFound(runId);
}

function toFilter(principal: Principal, filter: EventFilterInput | null | undefined): EventFilter {
  const runId = filter?.runId ?? principal.runId;
  return {
    ...filter,
    runId: runId && watchable(principal, runId),
    labels: labelsOf(filter?.labels),
  };
}

/** Null for a task of the run's version that has no such instance yet. */
async function requireTask(context: Context, task: TaskKey): Promise<TaskInstance | null> {
  const [spec, instance] = await Promise.all([
    specOf(context, task.runId, task.taskId),
    context.reads.taskInstance(task),
  ]);
  if (spec || instance) return instance;
  throw unknown("TASK_NOT_FOUND", "task", task.taskId);
}

const asSent = <Message>(message: Message): Message => message;

export const live: Resolvers = {
  Query: {
    events: (_, { filter, first, after }, { services, principal }) =>
      services.feed.page(
        toFilter(principal, filter),
        principal.dagIds,
        checkRange("first", first, 1, MAX_PAGE_SIZE),
        after,
      ),
  },
  Subscription: {
    events: {
      subscribe: (_, { filter, after }, { services, principal }) =>
        services.feed.watch(toFilter(principal, filter), principal.dagIds, after),
      resolve: asSent<EventBatch>,
    },
    taskProgress: {
      subscribe: (_, { runId, taskId, after }, { services, principal }) =>
        services.feed.watch(toFilter(principal, { runId, taskId, types: ["TASK_PROGRESS"] }), principal.dagIds, after),
      resolve: asSent<EventBatch>,
    },
    runEnded: {
      subscribe: (_, { id }, { services, principal }) =>
        services.feed.runEnds([watchable(principal, id)], principal.dagIds),
      resolve: ([run]: [RunView]) => run,
    },
    runsEnded: {
      subscribe: (_, { ids }, { services, principal }) => {
        checkRange("The number of runs", ids.length, 0, LIMITS.runsPerWait);
        return services.feed.runEnds(
          ids.map((id) => watchable(principal, id)),
          principal.dagIds,
        );
      },
      resolve: asSent<RunView[]>,
    },
    taskLog: {
      subscribe: async (_, { task, attempt, after }, context) => {
        const instance = await requireTask(context, task);
        const number = checkRange("attempt", attempt ?? (instance?.attempt || 1), 1, 2 ** 31 - 1);
        return context.services.logs.follow(
          { ...task, attempt: number },
          { after, stacks: context.principal.runId === null },
        );
      },
      resolve: asSent<LogPage>,
    },
    taskOutputs: {
      subscribe: async (_, { task, after }, context) => {
        await requireTask(context, task);
        return context.services.logs.followOutputs(task, after);
      },
      resolve: asSent<OutputPage>,
    },
    changes: {
      subscribe: async (_, { kinds }, context) => context.services.feed.changes(await changeSelector(context, kinds)),
      resolve: asSent<ChangeKind[]>,
    },
  },
};
