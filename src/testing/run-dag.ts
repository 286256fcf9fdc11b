import { checkOptionNames, namesOf } from "../../sdk/authoring/option-names.js";
import { steadyClock } from "../../sdk/contract/clock.js";
import { connectionFromFields, isSensitiveName, parseConnection } from "../../sdk/contract/connection-formats.js";
import {
  type Connection,
  DagwireError,
  type FinalRunState,
  isFinalRunState,
  type Json,
  LIMITS,
  type StoredEvent,
  type TaskRequest,
} from "../../sdk/contract/index.js";
import { type InstantLike, toEpochMilliseconds } from "../../sdk/contract/instant.js";
import { type Dag, isDag } from "../../sdk/task/dag.js";
import { withSubDags } from "../../sdk/worker/hosted.js";
import { answerFromEnvironment } from "../../sdk/worker/secrets.js";
import type { RunRow } from "../store/generated/rows.js";
import { AlertRecorder, type AlertReport } from "./alerts.js";
import { Harness, type LogText } from "./harness.js";
import { scheduledInterval } from "./interval.js";
import { type Mock, withMocks } from "./mocks.js";
import { instanceKey, reportTasks, type TaskReport } from "./report.js";

export interface RunDagOptions<Params = unknown> {
  params?: Params;
  /** Default: the present. */
  logicalDate?: InstantLike;
  /** Runs as the schedule would, for its first interval that starts at or after `logicalDate`, or else its latest. */
  scheduled?: boolean;
  /** By task id: functions that run in place of the tasks' own bodies. */
  mock?: Record<string, Mock>;
  /** Sent, in order, before the run starts. `dag` names a sub-DAG that is to receive one. */
  messages?: { name: string; key: string | number; payload?: unknown; dag?: Dag | string }[];
  /** These come before the DAGWIRE_VAR_ values of the environment. */
  variables?: Record<string, string>;
  /** Fields or URIs. These come before the DAGWIRE_CONN_ values of the environment. */
  connections?: Record<string, string | (Partial<Connection> & { type: string })>;
  /** Slots by pool. A pool that is not named has no limit. */
  pools?: Record<string, number>;
  /** Other DAGs that this one starts by id. */
  dags?: Dag[];
  /** The DAG's file, which template files are relative to. Default: the working folder stands in for its folder. */
  file?: string;
  /** Sit out retry delays, sensors' intervals and waits, instead of skipping them. */
  realTime?: boolean;
  /** Runs alerts' handlers. By default alerts are only recorded. */
  sendAlerts?: boolean;
  /** Hears of each secret that a task learns, to mask it in what the task prints itself. */
  onSecret?(secret: string): void;
  onLog?(log: LogText): void;
  onEvent?(event: StoredEvent): void;
}

interface Report {
  id: string;
  tasks: Record<string, TaskReport>;
  /** Every transition, in order, with the times that the skipped delays would have given. */
  events: StoredEvent[];
  /** Those of the run and of its child runs, in order. */
  alerts: AlertReport[];
  /** Why the run failed, when no task says so. */
  error: string | undefined;
}

export type RunReport<Result = unknown> = Report &
  ({ state: "SUCCESS"; result: Result } | { state: Exclude<FinalRunState, "SUCCESS">; result: undefined });

const CALLER = { actor: "runDag" };
const NO_LIMIT = 1e9;
const OPTIONS = namesOf<RunDagOptions>({
  params: 1,
  logicalDate: 1,
  scheduled: 1,
  mock: 1,
  messages: 1,
  variables: 1,
  connections: 1,
  pools: 1,
  dags: 1,
  file: 1,
  realTime: 1,
  sendAlerts: 1,
  onSecret: 1,
  onLog: 1,
  onEvent: 1,
});

/** Runs a DAG once to its end in this process, under the real scheduler. Delays take no time. */
export async function runDag<Params, Result>(
  dag: Dag<string, Params, Result>,
  options: RunDagOptions<NoInfer<Params>> = {},
): Promise<RunReport<Result>> {
  if (!isDag(dag)) throw new DagwireError("INVALID_INPUT", "runDag takes what dag() returns as its first argument.");
  checkOptionNames(options, OPTIONS, "runDag", "INVALID_INPUT");
  const { params, mock = {}, pools = {}, file, onLog, onEvent } = options;
  const logicalDate =
    options.logicalDate === undefined
      ? undefined
      : toEpochMilliseconds(options.logicalDate, dag.manifest.timezone, "logicalDate");
  const scheduled = options.scheduled ? scheduledInterval(dag.manifest, logicalDate, Date.now()) : undefined;
  const dags = [withMocks(dag, mock), ...(options.dags ?? []).map((other) => withMocks(other, {}))];
  const logs = new Map<string, string>();
  const outputs = new Map<string, Json[]>();
  const events: StoredEvent[] = [];
  const recorder = new AlertRecorder(options.sendAlerts ?? false);
  let run: RunRow | undefined;

  const harness = await Harness.open({
    dags,
    file,
    intercept: (executor) => recorder.intercept(executor),
    onSecret: options.onSecret,
    answer: answerFrom(options),
    onLog(log) {
      if (log.runId === run?.id) logs.set(instanceKey(log), (logs.get(instanceKey(log)) ?? "") + log.text);
      onLog?.(log);
    },
    onOutput(task, value) {
      if (task.runId === run?.id && !outputs.get(instanceKey(task))?.push(value))
        outputs.set(instanceKey(task), [value]);
    },
    onCommit({ runs }) {
      const own = runs.find((change) => change.run.parentRunId === null);
      run = own?.run ?? run;
      for (const event of own?.events ?? []) {
        events.push(event);
        onEvent?.(event);
      }
    },
  });
  try {
    const { scheduler } = harness;
    const named = [...withSubDags(dags).values()].flatMap(({ manifest }) =>
      manifest.tasks.flatMap(({ pool }) => pool ?? []),
    );
    const slots = new Map([...named.map((name) => [name, NO_LIMIT] as const), ...Object.entries(pools)]);
    for (const [name, count] of slots) await scheduler.setPool({ name, slots: count }, CALLER);
    for (const { dag: to = dag, ...message } of options.messages ?? []) {
      // The run may skip weeks before it comes to wait for the message.
      await scheduler.sendMessage({ ...message, keepMs: LIMITS.messageKeepMs, dagId: isDag(to) ? to.id : to }, CALLER);
    }
    await scheduler.trigger(
      [{ dagId: dag.id, params, logicalDate: scheduled?.start ?? logicalDate, scheduled }],
      CALLER,
    );
    const ended = await driveToEnd(harness, () => run as RunRow, options.realTime ?? false);
    const result =
      ended.state === "SUCCESS" ? JSON.parse(await harness.pieces.read(ended.result ?? "null")) : undefined;
    const error = ended.error === null ? undefined : JSON.parse(ended.error);
    const tasks = await reportTasks(harness, ended.id, { logs, outputs });
    return { id: ended.id, state: ended.state as FinalRunState, result, error, tasks, events, alerts: recorder.alerts };
  } finally {
    await harness.close();
  }
}

async function driveToEnd(harness: Harness, latest: () => RunRow, realTime: boolean): Promise<RunRow> {
  const { clock, scheduler } = harness;
  for (await harness.settle(); !isFinalRunState(latest().state); await harness.settle()) {
    const next = clock.nextAlarmAt;
    if (next === undefined) {
      const reasons = (await scheduler.whyRunWaits(latest())).map(
        ({ taskId, message }) => `\n  ${taskId ?? "the run"}: ${message}`,
      );
      throw new DagwireError(
        "CONFLICT",
        `The run cannot end by itself. Mock the tasks that wait, or give them messages:${reasons.join("")}`,
      );
    }
    if (realTime) await new Promise<void>((resolve) => steadyClock.after(next - clock.now(), resolve));
    harness.skipAhead();
  }
  return latest();
}

function answerFrom({
  variables = {},
  connections = {},
}: RunDagOptions<unknown>): (request: TaskRequest) => Promise<Json> {
  const given = new Map(Object.entries(connections));
  const values = new Map<string, string | undefined>(Object.entries(variables));
  return async (request) => {
    if (request.op === "connection") {
      const { id } = request;
      const written = given.get(id);
      const connection = !written
        ? await answerFromEnvironment(process.env, request)
        : typeof written === "string"
          ? parseConnection(id, written)
          : connectionFromFields(id, written);
      return (connection ?? null) as Json;
    }
    if (request.op === "variableSet") values.set(request.key, request.value);
    if (request.op === "variableDelete") values.set(request.key, undefined);
    if (request.op !== "variableGet") return null;
    if (!values.has(request.key)) return (await answerFromEnvironment(process.env, request)) ?? null;
    const value = values.get(request.key);
    return value === undefined ? null : { value, secret: isSensitiveName(request.key) };
  };
}
