// What a manifest says: a version's graph and a DAG's schedule.
import {
  DEFAULT_QUEUE,
  isJsonObject,
  messageSchemasOf,
  type TaskRole,
  triggerRuleOf,
} from "../../../sdk/contract/index.js";
import { assetConditionOf, assetsIn } from "../../core/assets.js";
import { DEFAULT_MAX_ACTIVE_RUNS } from "../../scheduler/catalog/dag-state.js";
import type { Resolvers, ScheduleKind, TaskKind } from "../generated/resolvers.js";

const TASK_KINDS: Record<TaskRole["kind"], TaskKind> = {
  branch: "BRANCH",
  shortCircuit: "SHORT_CIRCUIT",
  sensor: "SENSOR",
  wait: "WAIT",
  approval: "APPROVAL",
  receive: "RECEIVE",
  externalTask: "EXTERNAL_TASK",
  subDag: "SUB_DAG",
  latestOnly: "LATEST_ONLY",
};

export const definitions: Resolvers = {
  DagVersion: {
    number: ({ row }) => row.number,
    hash: ({ row }) => row.hash,
    createdAt: ({ row }) => row.createdAt,
    tasks: ({ graph }, _, { reads }) => reads.spendOn(graph.nodes).map(({ spec, axes }) => ({ ...spec, expand: axes })),
    groups: ({ manifest }) => manifest.groups?.map(({ parent, ...group }) => ({ ...group, parentId: parent })) ?? [],
    edges: ({ manifest }, _, { reads }) =>
      manifest.tasks.flatMap(({ id, upstream }) => reads.spendOn(upstream).map((from) => ({ from, to: id }))),
    doc: ({ manifest }) => manifest.doc ?? null,
    paramsSchema: ({ manifest }) => manifest.paramsSchema,
    resultSchema: ({ manifest }) => manifest.resultSchema,
    maxActiveRuns: ({ manifest }) => manifest.maxActiveRuns ?? DEFAULT_MAX_ACTIVE_RUNS,
    maxActiveTasks: ({ manifest }) => manifest.maxActiveTasks ?? null,
    manifest: ({ manifest, row }, _, { principal, reads }) => {
      if (principal.dagIds) return null;
      reads.spend(row.manifest.length);
      return manifest;
    },
  },
  Task: {
    kind: ({ role, body }) => (role ? TASK_KINDS[role.kind] : body ? "TASK" : "EMPTY"),
    operator: ({ body }) => (isJsonObject(body) ? body.kind : null),
    groupId: ({ group }) => group ?? null,
    upstreamIds: ({ upstream }) => upstream,
    mapped: ({ expand }) => expand !== undefined,
    triggerRule: (spec) => triggerRuleOf(spec),
    setup: ({ setup }) => setup ?? false,
    teardown: ({ teardown }) => teardown ?? false,
    retries: ({ retries }) => retries ?? 0,
    queue: ({ queue }) => queue ?? DEFAULT_QUEUE,
    answerSchema: ({ role }) => (role?.kind === "approval" ? role.answerSchema : null),
    messageSchemas: ({ role }) => messageSchemasOf(role),
    outlets: ({ outlets }) => outlets ?? [],
  },
  Schedule: {
    kind: ({ schedule }) => schedule.kind.toUpperCase() as ScheduleKind,
    expression: ({ schedule }) =>
      schedule.kind === "cron"
        ? [schedule.expression].flat().join("; ")
        : schedule.kind === "every"
          ? schedule.duration
          : null,
    assetCondition: ({ schedule }) => assetConditionOf(schedule) ?? null,
    assets: ({ schedule }) => [...new Set(assetsIn(assetConditionOf(schedule) ?? { all: [] }))],
    startDate: ({ startDate }) => (startDate ? Date.parse(startDate) : null),
    endDate: ({ endDate }) => (endDate ? Date.parse(endDate) : null),
    catchup: ({ catchup }) => catchup ?? false,
  },
};
