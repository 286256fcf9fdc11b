import type { Duration } from "../contract/duration.js";
import type { TriggerRule } from "../contract/index.js";
import type { InstantLike } from "../contract/instant.js";
import type { Alert, TaskContext } from "../task/context.js";
import type { Operator } from "../task/operator.js";
import type { Links, TaskHandle } from "./handles.js";
import type { InputOf, ParamsOf, Schema } from "./schemas/schema.js";
import type { Expandable } from "./values.js";

type OneOrMore<T> = T | readonly T[];

export type AlertHandler<Params = unknown> = ((alert: Alert, context: TaskContext<Params>) => unknown) | Operator;

export interface AlertOptions<Params = unknown> {
  onFailure?: OneOrMore<AlertHandler<Params>>;
  /** On a DAG: when any of its tasks is to be retried. */
  onRetry?: OneOrMore<AlertHandler<Params>>;
  onSuccess?: OneOrMore<AlertHandler<Params>>;
  /** When the DAG's `deadline` passes before this has ended. */
  onDeadline?: OneOrMore<AlertHandler<Params>>;
}

/** The options that a task takes from its groups and its DAG unless it sets them itself. */
export interface DefaultArgs<Params = unknown, Rule extends TriggerRule = TriggerRule> extends AlertOptions<Params> {
  owner?: string;
  /** Default: `all_success`. Under any other rule an input may be undefined. */
  triggerRule?: Rule;
  /** Default: 0. */
  retries?: number;
  /** Default: five minutes. */
  retryDelay?: Duration;
  retryExponentialBackoff?: boolean;
  maxRetryDelay?: Duration;
  /** Limits one attempt. */
  executionTimeout?: Duration;
  /** Waits until this task succeeded or was skipped in the previous run. */
  dependsOnPast?: boolean;
  /** As `dependsOnPast`, and waits for the task's children in that run too. */
  waitForDownstream?: boolean;
  pool?: string;
  /** Default: 1. */
  poolSlots?: number;
  /** Only workers that serve this queue run the task. */
  queue?: string;
  /** For a task that mostly waits: it may share its process with others, and takes a 64th of a folder worker's slot. */
  isolation?: "shared";
  /** Higher goes first. */
  priorityWeight?: number;
  /** Default: `absolute`. The others add the weights of all the tasks in that direction. */
  weightRule?: "absolute" | "downstream" | "upstream";
  /** Limits this task's running instances across all runs. */
  maxActiveTisPerDag?: number;
  /** Limits a mapped task's running instances in one run. */
  maxActiveTisPerDagrun?: number;
  /**
   * At most `limit` starts in any `period`. Tasks with the same `key` share the allowance, across DAGs. With `per`,
   * each value of that param has its own.
   */
  rateLimit?: { limit: number; period: Duration; key?: string; per?: string };
  /** Who is told of failures and retries, through the `smtp_default` connection. */
  email?: OneOrMore<string>;
  /** Default: true. */
  emailOnFailure?: boolean;
  /** Default: true. */
  emailOnRetry?: boolean;
}

/** What every kind of task takes. */
export interface TaskOptions<
  Params = unknown,
  Rule extends TriggerRule = TriggerRule,
  Teardown extends boolean = boolean,
> extends DefaultArgs<Params, Rule> {
  description?: string;
  /** Markdown, shown in the console. */
  doc?: string;
  /** Orders without passing data. */
  after?: Links;
  /** The assets that it reads, for their lineage. They schedule nothing. */
  inlets?: readonly string[];
  /** The assets that a success of this task updates. */
  outlets?: readonly string[];
  setup?: boolean;
  /** Runs once its upstream tasks are done, however they ended, if one of its setups succeeded. */
  teardown?: Teardown;
  /** Makes a teardown count towards the run's state. */
  onFailureFailRun?: boolean;
}

export interface DataOptions<Inputs = object, Expand = object> {
  /** Handles and literals, alone or in arrays and objects. The task follows every task named here. */
  inputs?: Inputs;
  /** Runs the task once for each item, or for each combination. An object gives its `[key, value]` entries. */
  expand?: Expand & Expandable<Expand>;
}

export interface PatienceOptions {
  /** Limits the whole wait. Default: seven days for a sensor, none for an approval or a message. */
  timeout?: Duration;
  /** Skips the task instead of failing it when the wait is in vain. */
  softFail?: boolean;
}

export interface SensorOptions extends PatienceOptions {
  /** The time between checks. Default: 60 seconds. */
  pokeInterval?: Duration;
  /** Doubles that time after each check. */
  exponentialBackoff?: boolean;
  /** The longest time between checks. */
  maxWait?: Duration;
}

export type WaitOptions =
  | { for: Duration | TaskHandle<string>; until?: never; afterIntervalEnd?: never }
  | { until: InstantLike | TaskHandle<string | number>; for?: never; afterIntervalEnd?: never }
  | { afterIntervalEnd: Duration; for?: never; until?: never };

export interface GroupOptions<Params = unknown, Rule extends TriggerRule = TriggerRule> {
  description?: string;
  after?: Links;
  defaultArgs?: DefaultArgs<Params, Rule>;
}

/** An array means all of its items. */
export type Assets = string | readonly Assets[] | { all: readonly Assets[] } | { any: readonly Assets[] };

/** One or more cron expressions, a preset such as `@daily` or `@once`, a fixed interval, updates to assets, or times and assets. */
export type ScheduleOption =
  | OneOrMore<string>
  | { cron: OneOrMore<string>; assets?: Assets }
  | { every: Duration; assets?: Assets }
  | {
      assets: Assets;
      /** One run for each data interval that the sources update, in place of one for all that has gathered. */
      perInterval?: boolean;
    };

export interface DagOptions<
  ParamsSchema extends Schema | undefined = Schema | undefined,
  ResultSchema extends Schema | undefined = Schema | undefined,
  Rule extends TriggerRule = TriggerRule,
> extends AlertOptions<ParamsOf<NoInfer<ParamsSchema>>> {
  description?: string;
  /** Markdown, shown in the console. */
  doc?: string;
  owner?: string;
  tags?: readonly string[];
  /** Without one, the DAG runs only when it is triggered. */
  schedule?: ScheduleOption | null;
  /** An IANA name. Default: UTC. */
  timezone?: string;
  startDate?: InstantLike;
  /** The latest logical date to schedule. */
  endDate?: InstantLike;
  /** Runs every interval since `startDate`, not only the latest. Default: false. */
  catchup?: boolean;
  /** Whether the DAG is paused when it is first registered. */
  paused?: boolean;
  /** Default: 16. */
  maxActiveRuns?: number;
  /** Per run. Default: no limit. */
  maxActiveTasks?: number;
  /** Limits the active runs for each value of one param. A new run queues, or with `onLimit` replaces the oldest. */
  concurrency?: { key: keyof InputOf<NoInfer<ParamsSchema>> & string; limit: number; onLimit?: "cancelOldest" };
  /** Triggers with one value of this param, less than `period` apart, get one run, with the last params. */
  debounce?: {
    key: keyof InputOf<NoInfer<ParamsSchema>> & string;
    period: Duration /** The longest that the first of them waits. */;
    maxWait?: Duration;
  };
  /** Ends the run as soon as one task has failed for good. Teardowns still run. */
  failFast?: boolean;
  /** Fails a run that takes longer. */
  dagrunTimeout?: Duration;
  /** Raises an event, and `onDeadline`, if a run has not ended this long after it fell due. */
  deadline?: Duration;
  /** Runs in flight always take the newest code. By default each keeps the version that it began with. */
  onDeploy?: "upgrade";
  params?: ParamsSchema;
  /** Checks the run's result, and types it for other services. */
  result?: ResultSchema;
  defaultArgs?: DefaultArgs<ParamsOf<NoInfer<ParamsSchema>>, Rule>;
  /** Values and functions that this DAG's templates may use. */
  userDefinedMacros?: Record<string, unknown>;
  userDefinedFilters?: Record<string, (...args: never[]) => unknown>;
}
