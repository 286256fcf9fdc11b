import { isFailure, type Json, type TaskError, type TaskState } from "../../sdk/contract/index.js";
import type { Pieces } from "../store/pieces.js";
import type { Store } from "../store/store.js";

export interface InstanceReport {
  mapIndex: number;
  state: TaskState;
  /** How many attempts it made. */
  attempts: number;
  /** What it returned. */
  value: Json | undefined;
  /** All that it stored, by key. */
  xcoms: Record<string, Json>;
  /** Of its latest attempt. */
  error: TaskError | undefined;
  /** An operator's arguments in its latest attempt, after rendering. */
  rendered: Json | undefined;
  label: string | undefined;
  /** The output of all its attempts. */
  log: string;
  /** What it emitted, in all its attempts. */
  outputs: Json[];
}

/** A mapped task has the state and error of its worst instance, and the array of their values. */
export interface TaskReport extends Omit<InstanceReport, "mapIndex"> {
  instances: InstanceReport[];
}

export const instanceKey = ({ taskId, mapIndex }: { taskId: string; mapIndex: number }): string =>
  `${taskId}/${mapIndex}`;

const decode = <Value>(text: string | null | undefined): Value | undefined =>
  text == null ? undefined : JSON.parse(text);

/** By task id. `logs` and `outputs` are by `instanceKey`. */
export async function reportTasks(
  { store, pieces }: { store: Store; pieces: Pieces },
  runId: string,
  { logs, outputs }: { logs: Map<string, string>; outputs: Map<string, Json[]> },
): Promise<Record<string, TaskReport>> {
  const contents = await store.queries.contentsOfRun(runId);
  const xcoms = new Map<string, Record<string, Json>>();
  for (const row of contents.xcoms) {
    xcoms.set(instanceKey(row), {
      ...xcoms.get(instanceKey(row)),
      [JSON.parse(row.key)]: JSON.parse(await pieces.read(row.value)),
    });
  }
  const attempts = contents.attempts.filter((row) => row.rendered !== null);
  const rendered = new Map(attempts.map((row) => [instanceKey(row), row.rendered]));

  const byTask = new Map<string, InstanceReport[]>();
  for (const row of contents.instances) {
    const key = instanceKey(row);
    const own = xcoms.get(key) ?? {};
    const report: InstanceReport = {
      mapIndex: row.mapIndex,
      state: row.state as TaskState,
      attempts: row.attempt,
      value: own.return_value,
      xcoms: own,
      error: decode(row.error),
      rendered: decode(rendered.get(key)),
      label: decode(row.label),
      log: logs.get(key) ?? "",
      outputs: outputs.get(key) ?? [],
    };
    if (!byTask.get(row.taskId)?.push(report)) byTask.set(row.taskId, [report]);
  }
  return Object.fromEntries([...byTask].map(([taskId, instances]) => [taskId, summarise(instances)]));
}

function summarise(instances: InstanceReport[]): TaskReport {
  const worst = instances.find(({ state }) => isFailure(state)) ?? instances.find(({ state }) => state === "SUCCESS");
  const { mapIndex, ...report } = worst ?? (instances[0] as InstanceReport);
  if (mapIndex < 0) return { ...report, instances };
  const value = instances.flatMap((instance) => (instance.value === undefined ? [] : [instance.value]));
  return {
    ...report,
    value,
    log: instances.map(({ log }) => log).join(""),
    outputs: instances.flatMap(({ outputs }) => outputs),
    instances,
  };
}
