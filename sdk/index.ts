export * from "./authoring/index.js";
export * from "./client/index.js";
export type { Connection, Json, JsonObject, Progress, RunState, TaskState, TriggerRule } from "./contract/index.js";
export type { Alert, AssetEventInfo, AssetUpdate, PreviousSuccess, TaskContext, TaskLog } from "./task/context.js";
export type { Dag } from "./task/dag.js";
export type { Operator } from "./task/operator.js";
export { FailTask, SkipTask } from "./task/signals.js";
export * from "./worker/index.js";
