// Conversions between what callers write and what the schema takes.
import { DagwireError } from "../contract/errors.js";
import { encodeJson } from "../contract/json.js";
import { LIMITS } from "../contract/limits.js";
import { serialKey } from "../contract/serial-keys.js";
import type { LabelInput, TaskInstanceKey } from "./generated/types.js";

export type Labels = Record<string, string>;

export interface TaskRef {
  runId: string;
  taskId: string;
  /** For an instance of a mapped task. */
  mapIndex?: number | undefined;
}

let keySeries: string | undefined;
let keys = 0;

/** For a call that was given none, so that it is safe to send again. */
export function newIdempotencyKey(): string {
  keySeries ??= crypto.getRandomValues(new BigUint64Array(2)).reduce((all, part) => all + part.toString(36), "");
  return serialKey(keySeries, ++keys);
}

export function keyOf({ runId, taskId, mapIndex = -1 }: TaskRef): TaskInstanceKey {
  return { runId, taskId, mapIndex };
}

export function labelList(labels: Labels | undefined): LabelInput[] | undefined {
  return labels && Object.entries(labels).map(([key, value]) => ({ key, value }));
}

export function withLabelMap<Run extends { labels: LabelInput[] }>(run: Run): Omit<Run, "labels"> & { labels: Labels } {
  return { ...run, labels: Object.fromEntries(run.labels.map(({ key, value }) => [key, value])) };
}

export function checkedParams(params: unknown): unknown {
  if (params !== undefined) encodeJson(params, "The value of params", LIMITS.paramsSize, "INVALID_PARAMS");
  return params;
}

export function checkedJson(value: unknown, what: string): unknown {
  encodeJson(value, what, LIMITS.paramsSize);
  return value;
}

export function foundDag<Value>(value: Value | null, id: string): Value {
  if (value === null) throw new DagwireError("DAG_NOT_FOUND", `There is no DAG "${id}".`);
  return value;
}

export function foundRun<Value>(value: Value | null, id: string): Value {
  if (value === null) throw new DagwireError("RUN_NOT_FOUND", `There is no run "${id}".`);
  return value;
}
