export { DagwireError, type ErrorCode } from "../contract/errors.js";
export {
  type Client,
  createClient,
  type GraphQLDocument,
  type RequestOptions,
  type SubscribeOptions,
} from "./client.js";
export type { AnyDags, DagTypes, RunRef } from "./dag-types.js";
export type { ChangeKind, Role } from "./generated/types.js";
export type { Page, PageOptions, Pages } from "./pages.js";
export type { AuditEntry, NewToken, Token, Viewer } from "./resources/access.js";
export type { AssetDetails, AssetEvent, Lineage } from "./resources/assets.js";
export type { Backfill, BackfillOptions, BackfillPreview } from "./resources/backfills.js";
export type { AlertDelivery, Pool, WorkerSummary } from "./resources/capacity.js";
export type { CodeFile, DagDetails, DagSignature, DagSummary, DagVersion, VersionDiff } from "./resources/dags.js";
export type { DeployResult } from "./resources/deploys.js";
export type {
  DagwireEvent,
  EventFilter,
  ProgressEvent,
  RunEvent,
  TaskEvent,
  WatchOptions,
} from "./resources/events.js";
export type { Message, MessageOptions, SentMessage } from "./resources/messages.js";
export type { Output, OutputOptions } from "./resources/outputs.js";
export type {
  EndedRun,
  Repair,
  RepairOptions,
  RepairTarget,
  RunDetails,
  RunFilter,
  RunOptions,
  RunStatistics,
  RunSummary,
  TriggeredRun,
  WaitReason,
} from "./resources/run-types.js";
export type { NamedSchedule, ScheduleOptions, ScheduleRun } from "./resources/schedules.js";
export type { ConnectionSummary, ImportOutcome, Variable } from "./resources/secrets.js";
export type {
  LogOptions,
  LogPage,
  PendingApproval,
  TaskDetails,
  TaskInstance,
  TaskSummary,
  XCom,
} from "./resources/tasks.js";
export type { CallOptions, ClientOptions, ConnectionStatus, StatusListener } from "./transport/options.js";
export type { Stream } from "./transport/stream.js";
export type { Labels, TaskRef } from "./values.js";
