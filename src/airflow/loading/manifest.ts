// Turns Airflow's DAG into an ordinary manifest.
import {
  type AlertSpec,
  type GroupSpec,
  LIMITS,
  MANIFEST_FORMAT,
  type Manifest,
  type OperatorSpec,
  type TaskSpec,
} from "../../../sdk/contract/index.js";
import { validateManifest } from "../../../sdk/contract/validate-manifest.js";
import { namesOf } from "../assets.js";
import type {
  AssetDescription,
  DagDescription,
  GroupDescription,
  Surroundings,
  TaskDescription,
} from "../description.js";
import { schemaOfParams } from "../params.js";
import { datesOf, type ListIntervals, timingOf } from "./schedule.js";
import { checkSupported, Unsupported, WEIGHT_RULES } from "./unsupported.js";

/** The worker finds the operator in the DAG's file, so its arguments stay out of the manifest. */
const body: OperatorSpec = { kind: "airflow", version: 1, args: {}, local: true };

function alertsOn(events: Partial<Record<AlertSpec["on"], boolean>>): AlertSpec[] | undefined {
  const alerts = Object.entries(events).flatMap(([on, wanted]) => (wanted ? [{ on, body } as AlertSpec] : []));
  return alerts.length > 0 ? alerts : undefined;
}

/** Airflow's scheduler ends such a task itself. */
function isEmpty({ inherits_from_empty_operator, flags, inlets, outlets }: TaskDescription): boolean {
  const calls = flags.includes("on_execute_callback") || flags.includes("on_success_callback");
  return inherits_from_empty_operator && !calls && inlets.length + outlets.length === 0;
}

/** Which assets an alias stands for is known only when its task has run. */
function assetNames(assets: AssetDescription[]): string[] | undefined {
  const names = assets.flatMap((it) => (it.__type === "asset" || it.__type === "asset_ref" ? namesOf(it) : []));
  return names.length > 0 ? [...new Set(names)] : undefined;
}

function workOf(task: TaskDescription): Partial<TaskSpec> {
  const has = (callback: string): boolean => task.flags.includes(callback) || task.flags.includes("email");
  const retries = task.retries || undefined;
  return {
    body,
    role: task.classes.includes("HITLOperator") ? { kind: "approval" } : undefined,
    skipsDownstream: task.classes.includes("SkipMixin") || undefined,
    ...(retries && {
      retries,
      retryDelayMs: task.retry_delay ?? undefined,
      retryExponentialBackoff: Boolean(task.retry_exponential_backoff) || undefined,
      maxRetryDelayMs: task.max_retry_delay ?? undefined,
    }),
    pool: task.pool ?? undefined,
    poolSlots: task.pool_slots,
    queue: task.queue ?? undefined,
    priorityWeight: task.priority_weight,
    weightRule: WEIGHT_RULES[task.weight_rule],
    maxActiveTisPerDag: task.max_active_tis_per_dag ?? undefined,
    maxActiveTisPerDagrun: task.max_active_tis_per_dagrun ?? undefined,
    inlets: assetNames(task.inlets),
    outlets: assetNames(task.outlets),
    // A task calls its own callbacks. These are for an attempt that dies first.
    alerts: alertsOn({ failure: has("on_failure_callback"), retry: Boolean(retries) && has("on_retry_callback") }),
  };
}

function taskOf(task: TaskDescription): TaskSpec {
  return {
    id: task.task_id,
    upstream: task.upstream_task_ids,
    group: task.group ?? undefined,
    expand: task.expand ?? undefined,
    owner: task.owner || undefined,
    doc: task.doc_md || undefined,
    triggerRule: task.trigger_rule,
    setup: task.is_setup || undefined,
    teardown: task.is_teardown || undefined,
    onFailureFailRun: (task.is_teardown && task.on_failure_fail_dagrun) || undefined,
    dependsOnPast: task.depends_on_past || undefined,
    waitForDownstream: task.wait_for_downstream || undefined,
    ...(!isEmpty(task) && workOf(task)),
  };
}

function groupsOf(groups: GroupDescription[], parent?: string): GroupSpec[] {
  return groups.flatMap(({ id, tooltip, expand, groups: inner }) => [
    { id, parent, description: tooltip || undefined, expand: expand ?? undefined },
    ...groupsOf(inner, id),
  ]);
}

/** Throws an error that names the DAG and what is wrong with it. */
export async function manifestOf(
  dag: DagDescription,
  airflow: Surroundings,
  list: ListIntervals,
  now: number,
): Promise<Manifest> {
  try {
    checkSupported(dag, airflow, datesOf(dag), now);
    const owners = [...new Set(dag.tasks.flatMap((task) => task.owner || []))].sort();
    const manifest: Manifest = {
      format: MANIFEST_FORMAT,
      id: dag.dag_id,
      description: dag.description || undefined,
      doc: dag.doc_md || undefined,
      owner: owners.join(", ").slice(0, LIMITS.keyLength) || undefined,
      tags: dag.tags,
      ...(await timingOf(dag, list, now)),
      catchup: dag.catchup,
      paused: dag.is_paused_upon_creation ?? airflow.pausedAtFirst,
      maxActiveRuns: dag.max_active_runs,
      maxActiveTasks: dag.max_active_tasks,
      dagrunTimeoutMs: dag.dagrun_timeout || undefined,
      failFast: dag.fail_fast || undefined,
      // A run's params are its `conf`, which holds only what was given: a task's own params may have other defaults.
      paramsSchema:
        Object.keys(dag.params).length > 0 ? { ...schemaOfParams(dag.params), "x-fillDefaults": false } : undefined,
      groups: groupsOf(dag.groups),
      tasks: dag.tasks.map(taskOf),
      alerts: alertsOn({ success: dag.has_on_success_callback, failure: dag.has_on_failure_callback }),
    };
    return validateManifest(JSON.parse(JSON.stringify(manifest)));
  } catch (cause) {
    if (!(cause instanceof Unsupported)) throw cause;
    throw new Error(`DAG "${dag.dag_id}" uses ${cause.message}, which Dagwire does not support.`, { cause });
  }
}
