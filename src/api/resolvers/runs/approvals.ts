import type { Json } from "../../../../sdk/contract/index.js";
import type { Deferral } from "../../../scheduler/types.js";
import type { Context } from "../../context.js";
import type { Resolvers } from "../../generated/resolvers.js";
import { mutations } from "../mutations.js";
import { pageOfRows } from "../reads/page.js";
import { dagOfRun, specOf } from "../required.js";

/** The approvals in the versions that active runs follow. Only manifests know a task's kind. */
async function activeApprovals({ reads }: Context): Promise<{ versionKey: number; taskId: string }[]> {
  const found = (await reads.queries.runs.activeVersionKeys()).map(async (versionKey) => {
    const { tasks } = (await reads.version(versionKey)).manifest;
    return tasks.filter(({ role }) => role?.kind === "approval").map(({ id }) => ({ versionKey, taskId: id }));
  });
  return (await Promise.all(found)).flat();
}

export const approvals: Resolvers = {
  Query: {
    approvals: async (_, { dagId, runId, ...page }, context) =>
      pageOfRows(context.reads.queries.tasks.deferred(await activeApprovals(context), { dagId, runId }), page),
  },
  Mutation: mutations({
    approvalAnswer: async ({ task, answer }, context) => {
      await dagOfRun(context, task.runId);
      await context.services.scheduler.answerApproval(task, (answer ?? null) as Json, context.principal);
      return { taskInstance: await context.reads.taskInstance(task) };
    },
  }),
  TaskInstance: {
    approval: async ({ runId, taskId, state, waitingSince, deferral }, _, context) => {
      const role = (await specOf(context, runId, taskId))?.role;
      if (role?.kind !== "approval") return null;
      // A task with a body, such as one of Airflow's, puts its question when it runs.
      const asked: Deferral | null = JSON.parse(deferral ?? "null");
      if (asked?.kind === "question") {
        context.reads.spend(deferral?.length ?? 0);
        return { prompt: asked.prompt, answerSchema: asked.answerSchema, pending: true, expiresAt: asked.until };
      }
      const { prompt, answerSchema, timeoutMs } = role;
      const pending = state === "DEFERRED";
      const expiresAt = pending && timeoutMs && waitingSince ? waitingSince + timeoutMs : null;
      return { prompt, answerSchema, pending, expiresAt };
    },
  },
};
