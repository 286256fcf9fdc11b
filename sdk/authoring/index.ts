export { Temporal } from "temporal-polyfill";
export type { Duration } from "../contract/duration.js";
export type { InstantLike } from "../contract/instant.js";
export { dag } from "./dag.js";
export type { Approval, BodyOptions, BranchChoice, BranchOptions, DagBuilder, Received } from "./dag-builder.js";
export { chain, crossDownstream, type GroupHandle, type Links, type TaskHandle } from "./handles.js";
export type {
  AlertHandler,
  AlertOptions,
  Assets,
  DagOptions,
  DefaultArgs,
  GroupOptions,
  ScheduleOption,
  SensorOptions,
  TaskOptions,
  WaitOptions,
} from "./options.js";
export type { Schema } from "./schemas/schema.js";
export type { Jsonified } from "./values.js";
