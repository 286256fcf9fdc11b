// The names that Airflow gives a template.
import { dirname } from "node:path";
import type { AttemptTimes, Connection, TriggeringEvent } from "../../sdk/contract/index.js";
import { eventsByAsset } from "./asset-events.js";
import { airflowConnection } from "./connection.js";
import { DateTime, TimeZone } from "./dates/datetime.js";
import { fail, unsupported } from "./errors.js";
import { SCALAR_FILTERS } from "./filters/scalars.js";
import { GLOBALS } from "./globals.js";
import { MACROS } from "./macros.js";
import { fromJs, loads } from "./python/json.js";
import {
  asInt,
  asString,
  callable,
  isString,
  itemsOf,
  Namespace,
  own,
  type Pending,
  Undefined,
  type Value,
} from "./python/values.js";
import { logicalDateMembers, runTimeMembers, taskTimeMembers } from "./times.js";
import { pullXComs } from "./xcom.js";

/** What a template can learn about its task. Instants are in milliseconds, and a look-up gives undefined for nothing. */
export interface TemplateContext {
  dagId: string;
  runId: string;
  /** As Airflow spells it, here and in `triggeringEvents`. */
  runType: string;
  taskId: string;
  /** The absolute path of the DAG's file. */
  file?: string;
  owner?(): string | undefined;
  retries?(): number | undefined;
  logUrl?(): string;
  mapIndex: number;
  attempt: number;
  timezone: string;
  logicalDate: number;
  intervalStart: number;
  intervalEnd: number;
  params: unknown;
  conf: unknown;
  inputs: unknown;
  alert?: { event: keyof typeof STATES; error?: { message: string } };
  macros?: Record<string, unknown>;
  xcom(taskId: string, key: string, mapIndex?: number): Promise<unknown>;
  variable(key: string): Promise<string | undefined>;
  connection(id: string): Promise<Connection | undefined>;
  /** By the names in `PREVIOUS_SUCCESS`. */
  previousDates(): Promise<Record<(typeof PREVIOUS_SUCCESS)[number], number | null>>;
  times(): Promise<AttemptTimes>;
  triggeringEvents(): Promise<TriggeringEvent[]>;
}

const PREVIOUS_SUCCESS = [
  "prev_data_interval_start_success",
  "prev_data_interval_end_success",
  "prev_start_date_success",
  "prev_end_date_success",
] as const;

const REMOVED: Record<string, string> = {
  execution_date: "logical_date",
  next_execution_date: "data_interval_end",
  next_ds: "data_interval_end | ds",
  next_ds_nodash: "data_interval_end | ds_nodash",
  yesterday_ds: "macros.ds_add(ds, -1)",
  tomorrow_ds: "macros.ds_add(ds, 1)",
  yesterday_ds_nodash: "macros.ds_add(ds, -1) | replace('-', '')",
  tomorrow_ds_nodash: "macros.ds_add(ds, 1) | replace('-', '')",
  prev_ds: "macros.ds_add(ds, -1), if the DAG is daily",
  prev_ds_nodash: "macros.ds_add(ds, -1) | replace('-', ''), if the DAG is daily",
  prev_execution_date: "logical_date.subtract(days=1), if the DAG is daily",
};

/** Airflow defines these. As undefined names they would pass `| default` and `is defined`, and render differently. */
const UNKNOWN_HERE = /^(inlets|outlets|inlet_events|outlet_events)$/;
const UNKNOWN_TIMES = /^(duration|queued_dttm|run_after)$/;
const withoutOtherTimes = (owner: string) => (name: string) =>
  UNKNOWN_TIMES.test(name) ? unsupported(`${owner}.${name}`) : undefined;

const STATES = { failure: "failed", retry: "up_for_retry", success: "success", deadline: "running" };

/** An object such as `var.value`, whose members are fetched by name and which has `get(name, default)`. */
function registry(type: string, what: string, fetch: (name: string) => Promise<Value | undefined>): Namespace {
  const fetchOr = async (name: string, fallback?: Value): Promise<Value> => {
    const value = await fetch(name);
    return value !== undefined ? value : fallback !== undefined ? fallback : fail(`there is no ${what} "${name}"`);
  };
  return new Namespace(
    type,
    { get: callable("key default?", (name, fallback = null) => fetchOr(asString(name), fallback)) },
    fetchOr,
  );
}

function connectionObject(connection: Connection): Namespace {
  const { fields, uri } = airflowConnection(connection);
  return new Namespace("the connection", {
    ...Object.fromEntries(Object.entries(fields).map(([name, value]) => [name, fromJs(value)])),
    get_uri: callable("", () => uri),
  });
}

function xcomPull(context: TemplateContext): Value {
  return callable(
    "task_ids? dag_id? key? include_prior_dates? map_indexes? default?",
    async (ids = null, dagId = null, key = "return_value", prior = false, indexes = null, fallback = null) => {
      if ((dagId !== null && asString(dagId) !== context.dagId) || prior !== false)
        unsupported("pulling an XCom from another run");
      const { many, values } = await pullXComs(context.xcom, {
        tasks: ids === null ? context.taskId : isString(ids) ? asString(ids) : itemsOf(ids).map(asString),
        key: asString(key),
        indexes: indexes === null ? null : Array.isArray(indexes) ? indexes.map(asInt) : asInt(indexes),
      });
      const pulled = values.map((value) => (value === undefined ? fallback : fromJs(value)));
      return many ? pulled : (pulled[0] ?? null);
    },
  );
}

/** Each name is worked out when a template first uses it. */
export function airflowNames(context: TemplateContext): (name: string) => Pending<Value | undefined> {
  const { dagId, runId, taskId } = context;
  const dates = logicalDateMembers(context);
  let fetchedTimes: Promise<AttemptTimes> | undefined;
  const times = (): Promise<AttemptTimes> => {
    fetchedTimes ??= context.times();
    return fetchedTimes;
  };
  const stamp = (filter: string) => (): Value =>
    SCALAR_FILTERS[filter]?.[1](DateTime.utc(context.logicalDate)) as Value;
  const instance = (): Value =>
    new Namespace(
      "the task instance",
      {
        dag_id: dagId,
        task_id: taskId,
        run_id: runId,
        map_index: BigInt(context.mapIndex),
        try_number: BigInt(context.attempt),
        max_tries: () => BigInt(context.retries?.() ?? unsupported("ti.max_tries outside a dags folder")),
        log_url: context.logUrl,
        state: context.alert ? STATES[context.alert.event] : "running",
        xcom_pull: xcomPull(context),
        ...taskTimeMembers(times),
      },
      withoutOtherTimes("ti"),
    );
  const dag = (): Value =>
    new Namespace("the DAG", {
      dag_id: dagId,
      timezone: new TimeZone(context.timezone),
      fileloc: context.file,
      folder: context.file && dirname(context.file),
    });
  const variables = (type: string, read: (text: string, key: string) => Value): Namespace =>
    registry(type, "variable", async (key) => {
      const text = await context.variable(key);
      return text === undefined ? undefined : read(text, key);
    });

  let previousDates: ReturnType<TemplateContext["previousDates"]> | undefined;
  const previous = (name: (typeof PREVIOUS_SUCCESS)[number]) => async (): Promise<Value> => {
    previousDates ??= context.previousDates();
    const at = (await previousDates)[name];
    return at === null ? null : DateTime.utc(at);
  };

  const names: Record<string, () => Pending<Value>> = {
    ...dates,
    ...Object.fromEntries(PREVIOUS_SUCCESS.map((name) => [name, previous(name)])),
    ...Object.fromEntries(
      ["ds", "ds_nodash", "ts", "ts_nodash", "ts_nodash_with_tz"].map((name) => [name, stamp(name)]),
    ),
    run_id: () => runId,
    test_mode: () => false,
    params: () => fromJs(context.params ?? {}),
    inputs: () => fromJs(context.inputs),
    alert: () => (context.alert ? fromJs(context.alert) : new Undefined('"alert" is defined only in an alert')),
    exception: () =>
      context.alert ? (context.alert.error?.message ?? null) : new Undefined('"exception" is defined only in an alert'),
    macros: () => MACROS,
    ti: instance,
    task_instance: instance,
    task_instance_key_str: () => `${dagId}__${taskId}__${stamp("ds_nodash")()}`,
    task_reschedule_count: async () =>
      BigInt(
        (await times()).reschedules ??
          unsupported("task_reschedule_count in a sensor's retry or alert, or a DAG's alert,"),
      ),
    triggering_asset_events: async () => eventsByAsset(await context.triggeringEvents()),
    dag,
    task: () => new Namespace("the task", { task_id: taskId, dag_id: dagId, owner: context.owner, dag }),
    dag_run: () =>
      new Namespace(
        "the run",
        {
          ...dates,
          ...runTimeMembers(async () => (await times()).run),
          dag_id: dagId,
          run_id: runId,
          run_type: context.runType,
          conf: fromJs(context.conf ?? {}),
        },
        withoutOtherTimes("dag_run"),
      ),
    var: () =>
      new Namespace("var", {
        value: variables("var.value", (text) => text),
        json: variables("var.json", (text, key) => loads(text, `the variable "${key}"`)),
      }),
    conn: () =>
      registry("conn", "connection", async (id) => {
        const connection = await context.connection(id);
        return connection && connectionObject(connection);
      }),
  };

  const known = new Map<string, Pending<Value | undefined>>();
  const find = (name: string): Pending<Value | undefined> => {
    const builtIn = own(names, name);
    if (builtIn) return builtIn();
    if (context.macros && Object.hasOwn(context.macros, name)) return fromJs(context.macros[name]);
    if (UNKNOWN_HERE.test(name)) unsupported(name);
    const successor = own(REMOVED, name);
    return successor ? new Undefined(`"${name}" was removed in Airflow 3: write ${successor}`) : own(GLOBALS, name);
  };
  return (name) => (known.has(name) ? known : known.set(name, find(name))).get(name);
}
