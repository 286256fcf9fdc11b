import * as v from "valibot";
import { assetName } from "./asset-name.js";
import { DATE_RANGE_RULE, isValidInstant } from "./date-range.js";
import { isJsonObject, type Json, type JsonObject } from "./json.js";
import { LIMITS } from "./limits.js";
import type { Shape } from "./shape.js";
import { TASK_STATES, TRIGGER_RULES } from "./states.js";

export const MANIFEST_FORMAT = 1;

const CENTURY_MS = 100 * 366 * 86_400_000;

/** The id of a DAG, task, group, pool or queue. */
export const Id = v.pipe(
  v.string(),
  v.maxLength(LIMITS.idLength, `must be at most ${LIMITS.idLength} characters long`),
  v.regex(/^(?!__proto__$)[\p{L}\p{M}\p{N}_.-]+$/u, "must consist of letters, digits, dashes, dots and underscores"),
);
/** A short name that the user chooses freely: a tag, an asset, a key. */
export const Name = v.pipe(
  v.string(),
  v.nonEmpty("must not be empty"),
  v.maxLength(LIMITS.keyLength, `must be at most ${LIMITS.keyLength} characters long`),
);
export const AssetName = v.pipe(Name, v.transform(assetName));
const AssetNames = v.pipe(
  v.array(AssetName),
  v.transform((names) => [...new Set(names)]),
);
export const wholeNumber = (min: number) =>
  v.pipe(
    v.number("must be a number"),
    v.integer("must be a whole number"),
    v.minValue(min, `must be at least ${min}`),
    v.maxValue(1e9, "must be at most 1,000,000,000"),
  );
const Millis = v.pipe(
  v.number(),
  v.minValue(0, "must not be negative"),
  v.maxValue(CENTURY_MS, "must be under 100 years"),
);
const PositiveMillis = v.pipe(Millis, v.minValue(1, "must be longer than zero"));
const Instant = v.pipe(
  v.string(),
  v.isoTimestamp("must be an ISO 8601 instant"),
  v.check((text) => !Number.isNaN(Date.parse(text)), "must be a real date"),
  v.check((text) => isValidInstant(Date.parse(text)), DATE_RANGE_RULE),
);
const Flag = v.optional(v.boolean());
/** Present or absent, so that one meaning has one spelling and one hash. */
const Mark = v.optional(v.literal(true));
const AnyObject = v.custom<JsonObject>(isJsonObject, "must be an object");

const ShapeSchema: v.GenericSchema<Shape> = v.lazy((input) => {
  const has = (key: string): boolean => isJsonObject(input) && key in input;
  return has("value") ? LiteralShape : has("list") ? ListShape : has("fields") ? FieldsShape : TaskShape;
});
const TaskShape = v.strictObject({ task: v.string() });
const LiteralShape = v.strictObject({ value: v.custom<Json>(() => true) });
const ListShape = v.strictObject({ list: v.array(ShapeSchema) });
const FieldsShape = v.strictObject({ fields: v.record(v.string(), ShapeSchema) });

export type AssetCondition = string | { all: AssetCondition[] } | { any: AssetCondition[] };
const Conditions = v.pipe(v.array(v.lazy(() => AssetConditionSchema)), v.nonEmpty("must name at least one asset"));
const AssetConditionSchema: v.GenericSchema<AssetCondition> = v.union([
  AssetName,
  v.strictObject({ all: Conditions }),
  v.strictObject({ any: Conditions }),
]);

const Cron = v.pipe(v.string(), v.maxLength(1_000));
/** Updates of these assets start runs too, beside the times. */
const orAssets = { assets: v.optional(AssetConditionSchema) };
/** With it, a run falls due at each tick and covers this long before it. Otherwise it covers the time between two ticks. */
const lookback = { lookbackMs: v.optional(Millis) };

const ScheduleSchema = v.variant("kind", [
  /** A cron expression or a preset other than `@once`, as the author typed it. Several give the ticks of them all. */
  v.strictObject({
    kind: v.literal("cron"),
    expression: v.union([Cron, v.pipe(v.array(Cron), v.nonEmpty("must hold a cron"), v.maxLength(100))]),
    ...lookback,
    ...orAssets,
  }),
  /** An ISO 8601 duration, which may hold calendar months and years. */
  v.strictObject({ kind: v.literal("every"), duration: Name, ...lookback, ...orAssets }),
  v.strictObject({ kind: v.literal("once"), ...orAssets }),
  /** Each is `[start, end, runAfter]` in milliseconds since the epoch, in order of their starts. */
  v.strictObject({
    kind: v.literal("intervals"),
    description: v.optional(v.string()),
    intervals: v.array(v.strictTuple([v.number(), v.number(), v.number()])),
    ...orAssets,
  }),
  /** A run starts whenever there is room, and covers the time since the last. */
  v.strictObject({ kind: v.literal("continuous"), ...orAssets }),
  /** With `perInterval`, a run takes the updates of one data interval, and has that interval. */
  v.strictObject({
    kind: v.literal("assets"),
    condition: AssetConditionSchema,
    perInterval: v.optional(v.literal(true)),
  }),
]);

/** The length of a task's list, of lists that are zipped (`min`, `max`), or of lists that are joined (`sum`). */
export type Count = number | { task: string } | { min: Count[] } | { max: Count[] } | { sum: Count[] };
const Counts = v.pipe(v.array(v.lazy(() => CountSchema)), v.nonEmpty("must not be empty"));
const CountSchema: v.GenericSchema<Count> = v.union([
  wholeNumber(0),
  TaskShape,
  v.strictObject({ min: Counts }),
  v.strictObject({ max: Counts }),
  v.strictObject({ sum: Counts }),
]);

const AxisSchema = v.union([
  v.strictObject({ name: Name, task: v.string() }),
  v.strictObject({ name: Name, items: v.custom<Json[]>(Array.isArray, "must be an array") }),
  /** The task is given no item, and finds its own by its map index. */
  v.strictObject({ name: Name, count: CountSchema }),
]);
/** What a task or a group is mapped over. The last axis varies fastest. */
const Axes = v.optional(v.array(AxisSchema));

const GroupSchema = v.strictObject({
  id: Id,
  parent: v.optional(Id),
  description: v.optional(v.string()),
  /** Each task in the group has an instance for each item, which follows only that item's instances in the group. */
  expand: Axes,
});

const OperatorSchema = v.strictObject({
  kind: Id,
  version: wholeNumber(1),
  args: AnyObject,
  /** It needs the DAG's own code or files (macros, callbacks, template files), so only a host of the DAG can run it. */
  local: Flag,
});

/** What a worker executes: the author's function, or an operator. */
const BodySchema = v.union([v.literal("function"), OperatorSchema]);

const AlertSchema = v.strictObject({ on: v.picklist(["failure", "retry", "success", "deadline"]), body: BodySchema });

const patience = {
  /** The whole wait, across checks, retries and restarts. */
  timeoutMs: v.optional(PositiveMillis),
  /** Skip instead of failing. */
  softFail: Flag,
};
const States = v.array(v.picklist(TASK_STATES));

/** The roles from `wait` down are played by the scheduler and have no body, though an approval may have one. */
const RoleSchema = v.variant("kind", [
  v.strictObject({ kind: v.literal("branch") }),
  v.strictObject({ kind: v.literal("shortCircuit"), ignoreDownstreamTriggerRules: v.boolean() }),
  v.strictObject({
    kind: v.literal("sensor"),
    intervalMs: PositiveMillis,
    exponentialBackoff: Flag,
    maxIntervalMs: v.optional(PositiveMillis),
    ...patience,
  }),
  /**
   * Ends `delayMs` after the task starts, after the run's data interval ends, or after a fixed instant. With `input`,
   * it ends at the instant in its input `until`, or after the duration in its input `for`.
   */
  v.strictObject({
    kind: v.literal("wait"),
    from: v.union([v.literal("start"), v.literal("intervalEnd"), v.literal("input"), Instant]),
    delayMs: Millis,
  }),
  /** Returns `{ answer, by, at }`. */
  v.strictObject({
    kind: v.literal("approval"),
    prompt: v.optional(v.string()),
    answerSchema: v.optional(AnyObject),
    /** As `paramsParsedByWorker`, for the answer. */
    answerParsedByWorker: Mark,
    ...patience,
  }),
  /** Waits for one of these messages, whose key is the param `keyParam` or else its input `key`. Returns `{ name, payload }`. */
  v.strictObject({
    kind: v.literal("receive"),
    messages: v.record(Id, v.strictObject({ schema: v.optional(AnyObject), parsedByWorker: Mark })),
    keyParam: v.optional(Name),
    ...patience,
  }),
  /** Waits for tasks or a group of another DAG or, with neither, for its run. */
  v.strictObject({
    kind: v.literal("externalTask"),
    dagId: Id,
    taskIds: v.optional(v.pipe(v.array(Id), v.nonEmpty("must name at least one task"))),
    groupId: v.optional(Id),
    /** How much earlier the other run's logical date is. */
    deltaMs: v.pipe(v.number(), v.minValue(-CENTURY_MS), v.maxValue(CENTURY_MS)),
    allowedStates: States,
    failedStates: States,
    skippedStates: States,
    ...patience,
  }),
  /** Starts a child run whose params are the task's inputs. Returns its result or, without `wait`, `{ runId }`. */
  v.strictObject({ kind: v.literal("subDag"), dagId: Id, wait: v.boolean() }),
  v.strictObject({ kind: v.literal("latestOnly") }),
]);

const TaskSchema = v.strictObject({
  /** The full id, with the prefixes of its groups. */
  id: Id,
  /** Every task that this one follows, those that it takes inputs from included. */
  upstream: v.array(v.string()),
  /** Absent for an empty task and for the roles that the scheduler plays. */
  body: v.optional(BodySchema),
  role: v.optional(RoleSchema),
  inputs: v.optional(v.record(v.string(), ShapeSchema)),
  expand: Axes,
  /** The DAG's code holds a schema for the task's value, which a hosting worker can check a stored value against. */
  hasOutputSchema: Mark,
  /** The DAG's code holds a function that reverses the task's work. */
  hasUndo: Mark,
  /** That schema as JSON Schema, if it has one. It serves generated types alone. */
  outputSchema: v.optional(AnyObject),
  /** The JSON Schema of each value that it emits, also for generated types. */
  emitsSchema: v.optional(AnyObject),
  group: v.optional(Id),
  description: v.optional(v.string()),
  /** Markdown. */
  doc: v.optional(v.string()),
  owner: v.optional(Name),
  /** Default: `all_done_setup_success` for a teardown, otherwise `all_success`. */
  triggerRule: v.optional(v.picklist(TRIGGER_RULES, `must be one of ${TRIGGER_RULES.join(", ")}`)),
  setup: Flag,
  teardown: Flag,
  onFailureFailRun: Flag,
  /** When it succeeds, it may name tasks after it that are to be skipped. */
  skipsDownstream: Flag,
  retries: v.optional(wholeNumber(0)),
  /** Default: five minutes. */
  retryDelayMs: v.optional(Millis),
  retryExponentialBackoff: Flag,
  maxRetryDelayMs: v.optional(Millis),
  executionTimeoutMs: v.optional(PositiveMillis),
  dependsOnPast: Flag,
  waitForDownstream: Flag,
  pool: v.optional(Id),
  poolSlots: v.optional(wholeNumber(1)),
  queue: v.optional(Id),
  isolation: v.optional(v.literal("shared", 'must be "shared", or be left out')),
  priorityWeight: v.optional(wholeNumber(-1e9)),
  /** Default: `absolute`. */
  weightRule: v.optional(v.picklist(["absolute", "downstream", "upstream"])),
  maxActiveTisPerDag: v.optional(wholeNumber(1)),
  maxActiveTisPerDagrun: v.optional(wholeNumber(1)),
  /** At most `limit` starts in any `periodMs`. Tasks with the same `key` share the allowance, across DAGs. */
  rateLimit: v.optional(
    v.strictObject({
      limit: wholeNumber(1),
      periodMs: PositiveMillis,
      key: v.optional(Id),
      /** A param, each of whose values has an allowance of its own. */
      per: v.optional(Name),
    }),
  ),
  /** The assets that it reads. */
  inlets: v.optional(AssetNames),
  /** The assets that a success of this task updates. */
  outlets: v.optional(AssetNames),
  alerts: v.optional(v.array(AlertSchema)),
});

export const ManifestSchema = v.strictObject({
  format: v.literal(MANIFEST_FORMAT, `must be ${MANIFEST_FORMAT}; a newer format needs a newer server`),
  id: Id,
  description: v.optional(v.string()),
  /** Markdown. */
  doc: v.optional(v.string()),
  owner: v.optional(Name),
  tags: v.optional(v.pipe(v.array(Name), v.maxLength(100, "must hold at most 100 tags"))),
  schedule: v.optional(ScheduleSchema),
  timezone: Name,
  startDate: v.optional(Instant),
  endDate: v.optional(Instant),
  catchup: Flag,
  /** Whether the DAG is paused when it is first registered. */
  paused: Flag,
  /** Default: 16. */
  maxActiveRuns: v.optional(wholeNumber(1)),
  /** Per run. Default: no limit. */
  maxActiveTasks: v.optional(wholeNumber(1)),
  concurrency: v.optional(
    v.strictObject({
      key: Name,
      limit: wholeNumber(1),
      /** A new run replaces the oldest. By default it queues. */
      onLimit: v.optional(v.literal("cancelOldest", 'must be "cancelOldest", or be left out')),
    }),
  ),
  /** Triggers with one value of the param `key`, less than `periodMs` apart, get one run, within `maxWaitMs` of the first. */
  debounce: v.optional(v.strictObject({ key: Name, periodMs: PositiveMillis, maxWaitMs: v.optional(PositiveMillis) })),
  /** The first task that fails for good ends the run. */
  failFast: Flag,
  dagrunTimeoutMs: v.optional(PositiveMillis),
  /** How long after it falls due a run should have ended. */
  deadlineMs: v.optional(PositiveMillis),
  /** Runs in flight take the newest code. By default they keep their own. */
  onDeploy: v.optional(v.literal("upgrade", 'must be "upgrade", or be left out')),
  /** JSON Schema, draft 2020-12, of what callers pass. */
  paramsSchema: v.optional(AnyObject),
  /** Only the author's own schema can judge params, so `paramsSchema`, if there is one, serves forms and types alone. */
  paramsParsedByWorker: Mark,
  resultSchema: v.optional(AnyObject),
  /** As `paramsParsedByWorker`, for the result. */
  resultParsedByWorker: Mark,
  /** The names of its `userDefinedFilters`. */
  filters: v.optional(v.array(v.string())),
  result: v.optional(ShapeSchema),
  groups: v.optional(v.array(GroupSchema)),
  tasks: v.pipe(v.array(TaskSchema), v.maxLength(LIMITS.tasksPerDag, `must hold at most ${LIMITS.tasksPerDag} tasks`)),
  alerts: v.optional(v.array(AlertSchema)),
  /** A digest of the functions' source, so that new code is a new version. Absent for a DAG that has no code. */
  codeHash: v.optional(Name),
});

export type Manifest = v.InferOutput<typeof ManifestSchema>;
export type Schedule = v.InferOutput<typeof ScheduleSchema>;
export type TaskSpec = v.InferOutput<typeof TaskSchema>;
export type Axis = v.InferOutput<typeof AxisSchema>;
export type GroupSpec = v.InferOutput<typeof GroupSchema>;
export type TaskRole = v.InferOutput<typeof RoleSchema>;
export type OperatorSpec = v.InferOutput<typeof OperatorSchema>;
export type Body = v.InferOutput<typeof BodySchema>;
export type AlertSpec = v.InferOutput<typeof AlertSchema>;
