// What dagwire_describe.py says of a DAG. The names are Airflow's; instants and durations are milliseconds.
import type { Count, Json, JsonObject, TriggerRule } from "../../sdk/contract/index.js";

export interface AssetDetails {
  name: string;
  uri: string;
  group?: string;
  extra?: JsonObject;
}

export type AssetDescription =
  | ({ __type: "asset"; watchers?: unknown[] } & AssetDetails)
  | { __type: "asset_alias"; name: string }
  | { __type: "asset_ref"; name?: string; uri?: string }
  | { __type: "asset_all" | "asset_any"; objects: AssetDescription[] };

export type Axes = { name: string; count: Count }[] | null;

export interface TaskDescription {
  task_id: string;
  upstream_task_ids: string[];
  /** The names of its operator's class and of that class's bases. */
  classes: string[];
  /** Which callbacks and the like it has. */
  flags: string[];
  group: string | null;
  expand: Axes;
  owner: string | null;
  doc_md: string | null;
  trigger_rule: TriggerRule;
  is_setup: boolean;
  is_teardown: boolean;
  on_failure_fail_dagrun: boolean;
  retries: number | null;
  retry_delay: number | null;
  retry_exponential_backoff: boolean;
  max_retry_delay: number | null;
  execution_timeout: number | null;
  depends_on_past: boolean;
  wait_for_downstream: boolean;
  wait_for_past_depends_before_skipping: boolean;
  start_date: number | null;
  end_date: number | null;
  pool: string | null;
  pool_slots: number;
  queue: string | null;
  priority_weight: number;
  weight_rule: string;
  run_as_user: string | null;
  max_active_tis_per_dag: number | null;
  max_active_tis_per_dagrun: number | null;
  inherits_from_empty_operator: boolean;
  inlets: AssetDescription[];
  outlets: AssetDescription[];
}

export interface GroupDescription {
  id: string;
  tooltip: string;
  expand: Axes;
  groups: GroupDescription[];
}

export interface ParamDescription {
  schema: JsonObject;
  description: string | null;
  default?: Json;
}

/** Seconds, or the fields of a `relativedelta`. */
export type Delta = number | Record<string, number>;

export interface TimetableDescription {
  /** The name of one of Airflow's classes, or "custom". */
  kind: string;
  summary: string;
  options: {
    expression?: string;
    expressions?: string[];
    /** A name, or an offset in seconds. */
    timezone?: string | number;
    delta?: Delta;
    interval?: Delta;
    run_immediately?: boolean | number;
  };
  assets: AssetDescription | null;
  /** The times of a schedule that has assets too. */
  inner: TimetableDescription | null;
}

export interface DagDescription {
  dag_id: string;
  description: string | null;
  doc_md: string | null;
  tags: string[];
  timezone: string | number;
  timetable: TimetableDescription;
  catchup: boolean;
  start_date: number | null;
  end_date: number | null;
  is_paused_upon_creation: boolean | null;
  max_active_runs: number;
  max_active_tasks: number;
  max_consecutive_failed_dag_runs: number;
  dagrun_timeout: number | null;
  fail_fast: boolean;
  has_deadline: boolean;
  has_on_success_callback: boolean;
  has_on_failure_callback: boolean;
  params: Record<string, ParamDescription>;
  groups: GroupDescription[];
  tasks: TaskDescription[];
}

export interface LoadedFile {
  dags: DagDescription[];
  errors: string[];
  /** The local files that it read, and the folders that it listed. */
  files: string[];
  providerModules: string[];
  /** The names of the functions that it called. */
  calls: string[];
  /** It used the network, a variable or a connection, so that it may load differently next time. */
  looksOutside: boolean;
  /** It left something behind that forks cannot share. */
  keepsState: boolean;
}

/** How Airflow is configured. */
export interface Surroundings {
  plugins: string;
  pausedAtFirst: boolean;
  mutatesInstances: boolean;
}
