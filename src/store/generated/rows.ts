// Generated from prisma/schema.prisma by `npm run generate:store`. Do not edit.
// Instants are milliseconds since the epoch.

export type RunType = "MANUAL" | "SCHEDULED" | "BACKFILL" | "ASSET" | "CHILD";
export type RunState = "QUEUED" | "RUNNING" | "SUCCESS" | "FAILED" | "CANCELLED";
export type TaskState = "NONE" | "SCHEDULED" | "QUEUED" | "RUNNING" | "UP_FOR_RETRY" | "UP_FOR_RESCHEDULE" | "DEFERRED" | "SUCCESS" | "FAILED" | "SKIPPED" | "UPSTREAM_FAILED" | "CANCELLED" | "REMOVED";
export type AttemptOutcome = "SUCCESS" | "FAILED" | "SKIPPED" | "TIMED_OUT" | "LOST" | "CANCELLED";
export type BackfillState = "RUNNING" | "PAUSED" | "COMPLETED" | "CANCELLED";
export type Reprocess = "NONE" | "FAILED" | "COMPLETED";
export type MessageState = "PENDING" | "DELIVERED" | "EXPIRED" | "REFUSED";
export type AlertState = "PENDING" | "DELIVERED" | "FAILED";
export type DagLinkKind = "TAG" | "CONSUMES" | "PRODUCES" | "READS";

export interface LeaseRow {
  id: number;
  /** Unique so that PostgreSQL treats it as a key: a batch's lock then holds off a takeover, but not a renewal. */
  epoch: number;
  holder: string;
  expiresAt: number;
}

export interface CounterRow {
  name: string;
  value: number;
}

export interface SettingRow {
  name: string;
  value: string;
}

export interface DagRow {
  key: number;
  id: string;
  versionKey: number;
  /** The highest version number given out. */
  versionCount: number;
  paused: boolean;
  /** Its file or its export has gone from the dags folder. */
  removed: boolean;
  /** JSON. The deploy that it belongs to: a name, or the path of a dags folder that has none. */
  source: string | null;
  /** JSON */
  file: string | null;
  /** JSON. From the current version, for filters. */
  owner: string | null;
  /** JSON. From the current version, for filters. */
  description: string | null;
  /** The interval of the latest scheduled run. */
  lastIntervalStart: number | null;
  lastIntervalEnd: number | null;
  /** The latest slot that any of its runs has had. */
  latestSlot: number | null;
  /** When the next scheduled run falls due. */
  nextRunAt: number | null;
  /** JSON. The asset events that no run has consumed: the latest of each asset. */
  pendingAssets: string | null;
  /** True while its current version came from `dagwire deploy`, which workers that come and go do not change. */
  deployed: boolean | null;
  /** While it is pinned: the version that would be current otherwise. */
  unpinnedVersionKey: number | null;
  /** JSON. Why the scheduler has set it aside: it then starts no runs. */
  quarantine: string | null;
  /** When it got its present schedule. */
  scheduledSince: number;
  /** When it was last unpaused, or else first registered. */
  activeSince: number;
  createdAt: number;
}

export interface DagLinkRow {
  dagKey: number;
  kind: DagLinkKind;
  /** JSON */
  name: string;
}

export interface DagVersionRow {
  key: number;
  dagKey: number;
  number: number;
  /** Of the manifest without its start date. */
  hash: string;
  /** How old the start date was when the manifest was built, in milliseconds. */
  startAgeMs: number | null;
  /** JSON */
  manifest: string;
  /** A digest of every local file that the DAG uses. Null unless it came from a dags folder. */
  code: string | null;
  /** Value. The list of those files, with their contents. Null once retention has removed them. */
  files: string | null;
  /** The Git commit that the files came from, followed by "-dirty" if they differed from it. */
  commit: string | null;
  /** A digest of the lockfile that stood beside the files. */
  lockfile: string | null;
  /** JSON. The build of the service that hosted it. */
  build: string | null;
  /** JSON. By DAG id, the keys of the versions of its sub-DAGs that were last deployed with it. */
  subDags: string | null;
  /** When it last became current. */
  currentAt: number | null;
  /** Null in a version from before `executionTimeout` applied to waits, approvals and external tasks. */
  timesOutWaits: boolean | null;
  createdAt: number;
}

export interface ImportErrorRow {
  /** A digest of the source and the file. */
  id: string;
  /** JSON */
  source: string;
  /** JSON */
  file: string;
  /** JSON */
  message: string;
  createdAt: number;
}

export interface RunRow {
  /** Sorts by time of creation. */
  id: string;
  /** Fixed */
  readonly dagKey: number;
  versionKey: number;
  /** Fixed */
  readonly type: RunType;
  state: RunState;
  /** Fixed */
  readonly logicalDate: number;
  /** Fixed */
  readonly intervalStart: number;
  /** Fixed */
  readonly intervalEnd: number;
  /** Fixed. The logical date again, for scheduled and backfill runs only, which are unique by it and `intervalEnd`. */
  readonly slot: number | null;
  /** Fixed, JSON */
  readonly idempotencyKey: string | null;
  /** Value */
  params: string;
  /** Value */
  result: string | null;
  /** JSON. Why the run failed, when no task says so. */
  error: string | null;
  /** Value. What the caller passed, if the author's schema parses it on a worker. `params` is then the outcome. */
  givenParams: string | null;
  /** Value. Set once they are parsed: what the worker needs to restore what JSON cannot hold, or the text "null". */
  revivedParams: string | null;
  /** True while it waits for a worker to parse its params, otherwise null. */
  unparsed: boolean | null;
  /** JSON. The params that its DAG names as keys, which are then at hand however large the others are. */
  keyParams: string | null;
  /** Higher goes first. Null counts as 0. */
  priority: number | null;
  /** Set while later triggers with the same value of the debounce key join it. */
  debounceKey: string | null;
  /** True while it is running but only waits for a message or a time, and so is not in memory. */
  asleep: boolean | null;
  /** While it is asleep: true if it counts against its DAG's limit on active runs. */
  holdsSlot: boolean | null;
  /** While it is asleep: the run queue of the concurrency key that it holds. */
  heldKey: string | null;
  /** Orders its run queue, ahead of the logical date. */
  queueRank: number | null;
  /** JSON. Why the scheduler has set it aside. */
  quarantine: string | null;
  /** A backfill that selected tasks made it, and left other tasks out. */
  partial: boolean | null;
  /** When it last started again, after a repair. Its timeout counts from here. */
  restartedAt: number | null;
  /** JSON. An object of strings; RunLabel repeats it for filters. */
  labels: string | null;
  /** JSON */
  assetEvents: string | null;
  /** JSON */
  triggeredBy: string | null;
  traceParent: string | null;
  backfillId: string | null;
  /** Fixed, JSON. The id of the NamedSchedule that made it. */
  readonly scheduleId: string | null;
  /** For a NamedSchedule's run: when that schedule's next interval ends, after which this run is not the latest. */
  supersededAt: number | null;
  /** Fixed */
  readonly parentRunId: string | null;
  /** Fixed */
  readonly parentTaskId: string | null;
  /** How many parent runs it has. */
  depth: number;
  /** The run queue that it waits in, while it is queued and due, or has woken and needs a slot. */
  queueKey: string | null;
  /** True while the scheduler holds it in memory, otherwise null. */
  resident: boolean | null;
  /** When the scheduler must next look at it, while it is queued or asleep. */
  wakeAt: number | null;
  /** The state that it was told to end in, while its teardowns run. */
  ending: RunState | null;
  runAfter: number;
  deadlineAt: number | null;
  deadlineMissed: boolean;
  createdAt: number;
  startedAt: number | null;
  endedAt: number | null;
}

export interface AbandonedRunRow {
  runId: string;
}

export interface RunKeyRow {
  /** The DAG's key, a slash, and the idempotency key as JSON. */
  key: string;
  runId: string;
  /** A digest of the params that came with it. */
  params: string;
}

export interface RunLabelRow {
  runId: string;
  /** JSON */
  key: string;
  /** JSON */
  value: string;
}

export interface TaskInstanceRow {
  runId: string;
  taskId: string;
  /** -1 for a task that is not mapped, or not yet expanded. */
  mapIndex: number;
  state: TaskState;
  /** The state again when it is off the happy path. Indexing `state` itself would slow every transition. */
  rareState: TaskState | null;
  /** The state follows from other tasks or from the run's end, so a repair evaluates it again. */
  derived: boolean;
  /** The number of the latest attempt; 0 before the first. */
  attempt: number;
  /** The latest attempt has no Attempt row yet. */
  attemptOpen: boolean;
  /** `attempt` when the task was last cleared. Retries count from here. */
  attemptBase: number;
  handovers: number;
  /** A worker holds the latest hand-over, or has not yet confirmed that it stopped. */
  held: boolean;
  workerId: string | null;
  /** Null without a return value; its length if it can be mapped over; otherwise -1. */
  valueLength: number | null;
  /** JSON. The ids that a branch chose; empty for a closed short-circuit. */
  follow: string | null;
  childRunId: string | null;
  /** JSON. What the task asked the scheduler to do or to wait for, while it is deferred. */
  deferral: string | null;
  /** True if its worker was lost, so that its remote work, such as a pod, may still be running. */
  orphaned: boolean | null;
  /** The version that the latest attempt runs. Null for an attempt that did not record it. */
  versionKey: number | null;
  /** A digest of the item that it is mapped over, noted when a repair may change its task's lists. */
  item: string | null;
  /** The state that it had when its item left the list, which it gets back if the item returns. */
  removedFrom: TaskState | null;
  /** Set while `childRunId` is an earlier attempt's child, which the next takes up: true if that run then moves to its DAG's current version. */
  upgradeChild: boolean | null;
  /** JSON. Who marked it, if its state was set by hand. */
  markedBy: string | null;
  /** JSON. The message that it received, which it keeps when it is cleared. */
  message: string | null;
  /** A sensor's checks that found nothing. */
  checks: number | null;
  /** When a sensor, wait or approval first began. */
  waitingSince: number | null;
  /** When the next try or check is due. */
  wakeAt: number | null;
  /** JSON */
  label: string | null;
  /** JSON */
  progress: string | null;
  /** JSON. The open attempt's rendered arguments. */
  rendered: string | null;
  /** JSON. `{ message, name, stack }` */
  error: string | null;
  queuedAt: number | null;
  startedAt: number | null;
  endedAt: number | null;
}

export interface AttemptRow {
  runId: string;
  taskId: string;
  mapIndex: number;
  number: number;
  outcome: AttemptOutcome;
  /** The version that it ran. Null for an attempt that did not record it. */
  versionKey: number | null;
  workerId: string | null;
  /** JSON */
  rendered: string | null;
  /** JSON */
  error: string | null;
  queuedAt: number | null;
  startedAt: number | null;
  endedAt: number;
}

export interface XComRow {
  runId: string;
  taskId: string;
  mapIndex: number;
  /** JSON */
  key: string;
  /** Value */
  value: string;
  size: number;
  createdAt: number;
}

export interface CheckpointRow {
  runId: string;
  taskId: string;
  mapIndex: number;
  /** Value */
  value: string;
}

export interface PieceRow {
  /** A digest of the text. That of a sealed piece is keyed, and starts with "!". */
  hash: string;
  /** A piece that nothing uses is kept for a while after this, since its user may be on its way. */
  storedAt: number;
  /** Encrypted, if the piece is sealed. */
  text: string;
}

export interface PieceUseRow {
  /** The id of a run, a backfill or an asset event, or another name that cannot be one of those. */
  owner: string;
  /** Names a value that the owner may replace. Empty for all others. */
  slot: string;
  hash: string;
}

export interface EventGroupRow {
  lastSeq: number;
  /** The last sequence of the whole commit. */
  commitSeq: number;
  dagKey: number;
  runId: string;
  /** JSON */
  events: string;
}

export interface LogChunkRow {
  runId: string;
  taskId: string;
  mapIndex: number;
  attempt: number;
  /** The hand-over that wrote it: a sensor's attempt has one for each check. */
  part: number;
  seq: number;
  /** JSON */
  text: string;
  /** JSON. Values that the task emitted, as `[value, masked]` pairs. `text` is then empty. */
  outputs: string | null;
  /** When its text began to be written, by the worker's clock. */
  createdAt: number;
}

export interface NamedScheduleRow {
  dagKey: number;
  /** JSON */
  id: string;
  /** JSON. Its schedule, timezone, catchup, startDate and endDate, as a manifest has them. */
  timetable: string;
  /** JSON. As the caller gave them. */
  params: string;
  /** As Run.keyParams, from when it was set, for params that only a worker can parse. */
  keyParams: string | null;
  paused: boolean;
  /** The interval of its latest run. */
  lastIntervalStart: number | null;
  lastIntervalEnd: number | null;
  /** When its next run falls due. Null while it is paused, and once it has ended. */
  nextRunAt: number | null;
  /** The run queue that had no room when it fell due. Otherwise empty. */
  waitsFor: string;
  /** When it got its present times. */
  scheduledSince: number;
  /** When it was last unpaused, or else created. */
  activeSince: number;
  createdAt: number;
}

export interface BackfillRow {
  id: string;
  dagKey: number;
  state: BackfillState;
  fromDate: number;
  toDate: number;
  /** The earliest logical date that it has not dealt with; null once it has dealt with all. */
  position: number | null;
  /** Which existing runs it runs again. */
  reprocess: Reprocess;
  maxActiveRuns: number;
  /** Value */
  params: string;
  /** Each run that it runs again keeps its own params, since none were given. */
  keepParams: boolean | null;
  /** JSON. The schedule, time zone and start date that it began with. Null: the DAG's current ones. */
  timetable: string | null;
  /** JSON. Which tasks it runs. Null: all. */
  tasks: string | null;
  /** Intervals that it has dealt with. Null in a backfill from before this was counted. */
  reached: number | null;
  /** Intervals in the range. */
  total: number;
  /** Intervals left alone because they had a run. */
  skipped: number;
  /** JSON */
  createdBy: string | null;
  createdAt: number;
  endedAt: number | null;
}

export interface BackfillRunRow {
  backfillId: string;
  runId: string;
  state: RunState;
}

export interface MessageRow {
  /** Sorts by time of arrival. */
  id: string;
  dagKey: number;
  /** JSON */
  name: string;
  /** JSON */
  key: string;
  /** Value */
  payload: string;
  /** True until a worker has parsed the payload, if one must. */
  unparsed: boolean | null;
  /** JSON */
  idempotencyKey: string | null;
  state: MessageState;
  /** Its DAG, name and key in one, while it is pending. */
  address: string | null;
  /** Set while it is pending. */
  expiresAt: number | null;
  /** With `taskId`, where it was delivered. */
  runId: string | null;
  taskId: string | null;
  /** JSON. Why it was refused. */
  error: string | null;
  /** JSON */
  sentBy: string;
  createdAt: number;
  endedAt: number | null;
}

export interface MessageWaitRow {
  /** The same for all of one wait's rows. It sorts by when the wait began. */
  id: string;
  address: string;
  runId: string;
  taskId: string;
}

export interface PoolRow {
  name: string;
  slots: number;
  /** JSON */
  description: string | null;
}

export interface RateStartRow {
  key: string;
  expiresAt: number;
  count: number;
}

export interface AssetEventRow {
  id: string;
  /** JSON */
  asset: string;
  /** Value */
  extra: string | null;
  /** With `runId` and `taskId`, the producer; null for an event posted from outside. */
  dagKey: number | null;
  runId: string | null;
  taskId: string | null;
  /** The data interval of the run that made it; null for an event from outside. */
  intervalStart: number | null;
  intervalEnd: number | null;
  createdAt: number;
}

export interface AlertRow {
  id: string;
  dagKey: number;
  versionKey: number;
  runId: string;
  /** Null for an alert of the whole DAG. */
  taskId: string | null;
  mapIndex: number;
  attempt: number;
  /** failure, retry, success or deadline. */
  event: string;
  /** Its position among the task's or the DAG's alerts. */
  position: number;
  /** JSON. The error that it reports. */
  cause: string | null;
  state: AlertState;
  tries: number;
  nextTryAt: number | null;
  /** JSON. Why the latest delivery failed. */
  error: string | null;
  createdAt: number;
  endedAt: number | null;
}

export interface ConnectionRow {
  id: string;
  /** JSON. What can be listed without the encryption key. */
  visible: string;
  /** The whole connection, encrypted. */
  sealed: string;
  /** JSON */
  description: string | null;
  updatedAt: number;
}

export interface VariableRow {
  /** JSON */
  key: string;
  /** The value, encrypted. */
  sealed: string;
  /** The API never returns it, and logs mask it. */
  secret: boolean;
  /** JSON */
  description: string | null;
  updatedAt: number;
}

export interface TokenRow {
  id: string;
  /** JSON */
  name: string;
  hash: string;
  role: string;
  /** JSON. The DAG ids that it is limited to; null for all. */
  dagIds: string | null;
  /** JSON. For a sign-in: what each of the person's groups grants. `role` and `dagIds` then hold what is true of them all. */
  grants: string | null;
  /** JSON. The provider's stable id of the person, for a sign-in and the tokens that end with it. */
  subject: string | null;
  /** The one run that it may watch. */
  runId: string | null;
  /** The token that made a run's token, and that takes it along when revoked. */
  parentId: string | null;
  expiresAt: number | null;
  revokedAt: number | null;
  createdAt: number;
}

export interface AuditEntryRow {
  id: string;
  /** JSON */
  actor: string;
  /** JSON. The provider's stable id of the person who acted; null for a plain token. */
  subject: string | null;
  action: string;
  dagId: string | null;
  /** JSON */
  detail: string;
  createdAt: number;
}

export interface Rows {
  lease: LeaseRow;
  counter: CounterRow;
  setting: SettingRow;
  dag: DagRow;
  dagLink: DagLinkRow;
  dagVersion: DagVersionRow;
  importError: ImportErrorRow;
  run: RunRow;
  abandonedRun: AbandonedRunRow;
  runKey: RunKeyRow;
  runLabel: RunLabelRow;
  taskInstance: TaskInstanceRow;
  attempt: AttemptRow;
  xCom: XComRow;
  checkpoint: CheckpointRow;
  piece: PieceRow;
  pieceUse: PieceUseRow;
  eventGroup: EventGroupRow;
  logChunk: LogChunkRow;
  namedSchedule: NamedScheduleRow;
  backfill: BackfillRow;
  backfillRun: BackfillRunRow;
  message: MessageRow;
  messageWait: MessageWaitRow;
  pool: PoolRow;
  rateStart: RateStartRow;
  assetEvent: AssetEventRow;
  alert: AlertRow;
  connection: ConnectionRow;
  variable: VariableRow;
  token: TokenRow;
  auditEntry: AuditEntryRow;
}

export interface Column {
  name: string;
  type: "String" | "Int" | "BigInt" | "DateTime" | "Boolean";
  optional: boolean;
  /** A row that is put again keeps it. */
  fixed?: true;
  /** Its type on PostgreSQL, if it holds an enum. */
  enumName?: string;
}

export interface TableShape {
  name: string;
  /** The columns of the primary key. */
  key: string[];
  columns: Column[];
  /** In the order of `columns`. Reading each by its name would take several times as long. */
  values(row: object): unknown[];
}

export const TABLES: Record<keyof Rows, TableShape> = {
  lease: {
    name: "Lease",
    key: ["id"],
    columns: [
      { name: "id", type: "Int", optional: false },
      { name: "epoch", type: "Int", optional: false },
      { name: "holder", type: "String", optional: false },
      { name: "expiresAt", type: "DateTime", optional: false },
    ],
    values: (row: LeaseRow) => [row.id, row.epoch, row.holder, row.expiresAt],
  },
  counter: {
    name: "Counter",
    key: ["name"],
    columns: [
      { name: "name", type: "String", optional: false },
      { name: "value", type: "BigInt", optional: false },
    ],
    values: (row: CounterRow) => [row.name, row.value],
  },
  setting: {
    name: "Setting",
    key: ["name"],
    columns: [
      { name: "name", type: "String", optional: false },
      { name: "value", type: "String", optional: false },
    ],
    values: (row: SettingRow) => [row.name, row.value],
  },
  dag: {
    name: "Dag",
    key: ["key"],
    columns: [
      { name: "key", type: "Int", optional: false },
      { name: "id", type: "String", optional: false },
      { name: "versionKey", type: "Int", optional: false },
      { name: "versionCount", type: "Int", optional: false },
      { name: "paused", type: "Boolean", optional: false },
      { name: "removed", type: "Boolean", optional: false },
      { name: "source", type: "String", optional: true },
      { name: "file", type: "String", optional: true },
      { name: "owner", type: "String", optional: true },
      { name: "description", type: "String", optional: true },
      { name: "lastIntervalStart", type: "DateTime", optional: true },
      { name: "lastIntervalEnd", type: "DateTime", optional: true },
      { name: "latestSlot", type: "DateTime", optional: true },
      { name: "nextRunAt", type: "DateTime", optional: true },
      { name: "pendingAssets", type: "String", optional: true },
      { name: "deployed", type: "Boolean", optional: true },
      { name: "unpinnedVersionKey", type: "Int", optional: true },
      { name: "quarantine", type: "String", optional: true },
      { name: "scheduledSince", type: "DateTime", optional: false },
      { name: "activeSince", type: "DateTime", optional: false },
      { name: "createdAt", type: "DateTime", optional: false },
    ],
    values: (row: DagRow) => [row.key, row.id, row.versionKey, row.versionCount, row.paused, row.removed, row.source, row.file, row.owner, row.description, row.lastIntervalStart, row.lastIntervalEnd, row.latestSlot, row.nextRunAt, row.pendingAssets, row.deployed, row.unpinnedVersionKey, row.quarantine, row.scheduledSince, row.activeSince, row.createdAt],
  },
  dagLink: {
    name: "DagLink",
    key: ["dagKey","kind","name"],
    columns: [
      { name: "dagKey", type: "Int", optional: false },
      { name: "kind", type: "String", optional: false, enumName: "DagLinkKind" },
      { name: "name", type: "String", optional: false },
    ],
    values: (row: DagLinkRow) => [row.dagKey, row.kind, row.name],
  },
  dagVersion: {
    name: "DagVersion",
    key: ["key"],
    columns: [
      { name: "key", type: "Int", optional: false },
      { name: "dagKey", type: "Int", optional: false },
      { name: "number", type: "Int", optional: false },
      { name: "hash", type: "String", optional: false },
      { name: "startAgeMs", type: "BigInt", optional: true },
      { name: "manifest", type: "String", optional: false },
      { name: "code", type: "String", optional: true },
      { name: "files", type: "String", optional: true },
      { name: "commit", type: "String", optional: true },
      { name: "lockfile", type: "String", optional: true },
      { name: "build", type: "String", optional: true },
      { name: "subDags", type: "String", optional: true },
      { name: "currentAt", type: "DateTime", optional: true },
      { name: "timesOutWaits", type: "Boolean", optional: true },
      { name: "createdAt", type: "DateTime", optional: false },
    ],
    values: (row: DagVersionRow) => [row.key, row.dagKey, row.number, row.hash, row.startAgeMs, row.manifest, row.code, row.files, row.commit, row.lockfile, row.build, row.subDags, row.currentAt, row.timesOutWaits, row.createdAt],
  },
  importError: {
    name: "ImportError",
    key: ["id"],
    columns: [
      { name: "id", type: "String", optional: false },
      { name: "source", type: "String", optional: false },
      { name: "file", type: "String", optional: false },
      { name: "message", type: "String", optional: false },
      { name: "createdAt", type: "DateTime", optional: false },
    ],
    values: (row: ImportErrorRow) => [row.id, row.source, row.file, row.message, row.createdAt],
  },
  run: {
    name: "Run",
    key: ["id"],
    columns: [
      { name: "id", type: "String", optional: false },
      { name: "dagKey", type: "Int", optional: false, fixed: true },
      { name: "versionKey", type: "Int", optional: false },
      { name: "type", type: "String", optional: false, fixed: true, enumName: "RunType" },
      { name: "state", type: "String", optional: false, enumName: "RunState" },
      { name: "logicalDate", type: "DateTime", optional: false, fixed: true },
      { name: "intervalStart", type: "DateTime", optional: false, fixed: true },
      { name: "intervalEnd", type: "DateTime", optional: false, fixed: true },
      { name: "slot", type: "DateTime", optional: true, fixed: true },
      { name: "idempotencyKey", type: "String", optional: true, fixed: true },
      { name: "params", type: "String", optional: false },
      { name: "result", type: "String", optional: true },
      { name: "error", type: "String", optional: true },
      { name: "givenParams", type: "String", optional: true },
      { name: "revivedParams", type: "String", optional: true },
      { name: "unparsed", type: "Boolean", optional: true },
      { name: "keyParams", type: "String", optional: true },
      { name: "priority", type: "Int", optional: true },
      { name: "debounceKey", type: "String", optional: true },
      { name: "asleep", type: "Boolean", optional: true },
      { name: "holdsSlot", type: "Boolean", optional: true },
      { name: "heldKey", type: "String", optional: true },
      { name: "queueRank", type: "Int", optional: true },
      { name: "quarantine", type: "String", optional: true },
      { name: "partial", type: "Boolean", optional: true },
      { name: "restartedAt", type: "DateTime", optional: true },
      { name: "labels", type: "String", optional: true },
      { name: "assetEvents", type: "String", optional: true },
      { name: "triggeredBy", type: "String", optional: true },
      { name: "traceParent", type: "String", optional: true },
      { name: "backfillId", type: "String", optional: true },
      { name: "scheduleId", type: "String", optional: true, fixed: true },
      { name: "supersededAt", type: "DateTime", optional: true },
      { name: "parentRunId", type: "String", optional: true, fixed: true },
      { name: "parentTaskId", type: "String", optional: true, fixed: true },
      { name: "depth", type: "Int", optional: false },
      { name: "queueKey", type: "String", optional: true },
      { name: "resident", type: "Boolean", optional: true },
      { name: "wakeAt", type: "DateTime", optional: true },
      { name: "ending", type: "String", optional: true, enumName: "RunState" },
      { name: "runAfter", type: "DateTime", optional: false },
      { name: "deadlineAt", type: "DateTime", optional: true },
      { name: "deadlineMissed", type: "Boolean", optional: false },
      { name: "createdAt", type: "DateTime", optional: false },
      { name: "startedAt", type: "DateTime", optional: true },
      { name: "endedAt", type: "DateTime", optional: true },
    ],
    values: (row: RunRow) => [row.id, row.dagKey, row.versionKey, row.type, row.state, row.logicalDate, row.intervalStart, row.intervalEnd, row.slot, row.idempotencyKey, row.params, row.result, row.error, row.givenParams, row.revivedParams, row.unparsed, row.keyParams, row.priority, row.debounceKey, row.asleep, row.holdsSlot, row.heldKey, row.queueRank, row.quarantine, row.partial, row.restartedAt, row.labels, row.assetEvents, row.triggeredBy, row.traceParent, row.backfillId, row.scheduleId, row.supersededAt, row.parentRunId, row.parentTaskId, row.depth, row.queueKey, row.resident, row.wakeAt, row.ending, row.runAfter, row.deadlineAt, row.deadlineMissed, row.createdAt, row.startedAt, row.endedAt],
  },
  abandonedRun: {
    name: "AbandonedRun",
    key: ["runId"],
    columns: [
      { name: "runId", type: "String", optional: false },
    ],
    values: (row: AbandonedRunRow) => [row.runId],
  },
  runKey: {
    name: "RunKey",
    key: ["key"],
    columns: [
      { name: "key", type: "String", optional: false },
      { name: "runId", type: "String", optional: false },
      { name: "params", type: "String", optional: false },
    ],
    values: (row: RunKeyRow) => [row.key, row.runId, row.params],
  },
  runLabel: {
    name: "RunLabel",
    key: ["runId","key"],
    columns: [
      { name: "runId", type: "String", optional: false },
      { name: "key", type: "String", optional: false },
      { name: "value", type: "String", optional: false },
    ],
    values: (row: RunLabelRow) => [row.runId, row.key, row.value],
  },
  taskInstance: {
    name: "TaskInstance",
    key: ["runId","taskId","mapIndex"],
    columns: [
      { name: "runId", type: "String", optional: false },
      { name: "taskId", type: "String", optional: false },
      { name: "mapIndex", type: "Int", optional: false },
      { name: "state", type: "String", optional: false, enumName: "TaskState" },
      { name: "rareState", type: "String", optional: true, enumName: "TaskState" },
      { name: "derived", type: "Boolean", optional: false },
      { name: "attempt", type: "Int", optional: false },
      { name: "attemptOpen", type: "Boolean", optional: false },
      { name: "attemptBase", type: "Int", optional: false },
      { name: "handovers", type: "Int", optional: false },
      { name: "held", type: "Boolean", optional: false },
      { name: "workerId", type: "String", optional: true },
      { name: "valueLength", type: "Int", optional: true },
      { name: "follow", type: "String", optional: true },
      { name: "childRunId", type: "String", optional: true },
      { name: "deferral", type: "String", optional: true },
      { name: "orphaned", type: "Boolean", optional: true },
      { name: "versionKey", type: "Int", optional: true },
      { name: "item", type: "String", optional: true },
      { name: "removedFrom", type: "String", optional: true, enumName: "TaskState" },
      { name: "upgradeChild", type: "Boolean", optional: true },
      { name: "markedBy", type: "String", optional: true },
      { name: "message", type: "String", optional: true },
      { name: "checks", type: "Int", optional: true },
      { name: "waitingSince", type: "DateTime", optional: true },
      { name: "wakeAt", type: "DateTime", optional: true },
      { name: "label", type: "String", optional: true },
      { name: "progress", type: "String", optional: true },
      { name: "rendered", type: "String", optional: true },
      { name: "error", type: "String", optional: true },
      { name: "queuedAt", type: "DateTime", optional: true },
      { name: "startedAt", type: "DateTime", optional: true },
      { name: "endedAt", type: "DateTime", optional: true },
    ],
    values: (row: TaskInstanceRow) => [row.runId, row.taskId, row.mapIndex, row.state, row.rareState, row.derived, row.attempt, row.attemptOpen, row.attemptBase, row.handovers, row.held, row.workerId, row.valueLength, row.follow, row.childRunId, row.deferral, row.orphaned, row.versionKey, row.item, row.removedFrom, row.upgradeChild, row.markedBy, row.message, row.checks, row.waitingSince, row.wakeAt, row.label, row.progress, row.rendered, row.error, row.queuedAt, row.startedAt, row.endedAt],
  },
  attempt: {
    name: "Attempt",
    key: ["runId","taskId","mapIndex","number"],
    columns: [
      { name: "runId", type: "String", optional: false },
      { name: "taskId", type: "String", optional: false },
      { name: "mapIndex", type: "Int", optional: false },
      { name: "number", type: "Int", optional: false },
      { name: "outcome", type: "String", optional: false, enumName: "AttemptOutcome" },
      { name: "versionKey", type: "Int", optional: true },
      { name: "workerId", type: "String", optional: true },
      { name: "rendered", type: "String", optional: true },
      { name: "error", type: "String", optional: true },
      { name: "queuedAt", type: "DateTime", optional: true },
      { name: "startedAt", type: "DateTime", optional: true },
      { name: "endedAt", type: "DateTime", optional: false },
    ],
    values: (row: AttemptRow) => [row.runId, row.taskId, row.mapIndex, row.number, row.outcome, row.versionKey, row.workerId, row.rendered, row.error, row.queuedAt, row.startedAt, row.endedAt],
  },
  xCom: {
    name: "XCom",
    key: ["runId","taskId","mapIndex","key"],
    columns: [
      { name: "runId", type: "String", optional: false },
      { name: "taskId", type: "String", optional: false },
      { name: "mapIndex", type: "Int", optional: false },
      { name: "key", type: "String", optional: false },
      { name: "value", type: "String", optional: false },
      { name: "size", type: "Int", optional: false },
      { name: "createdAt", type: "DateTime", optional: false },
    ],
    values: (row: XComRow) => [row.runId, row.taskId, row.mapIndex, row.key, row.value, row.size, row.createdAt],
  },
  checkpoint: {
    name: "Checkpoint",
    key: ["runId","taskId","mapIndex"],
    columns: [
      { name: "runId", type: "String", optional: false },
      { name: "taskId", type: "String", optional: false },
      { name: "mapIndex", type: "Int", optional: false },
      { name: "value", type: "String", optional: false },
    ],
    values: (row: CheckpointRow) => [row.runId, row.taskId, row.mapIndex, row.value],
  },
  piece: {
    name: "Piece",
    key: ["hash"],
    columns: [
      { name: "hash", type: "String", optional: false },
      { name: "storedAt", type: "DateTime", optional: false },
      { name: "text", type: "String", optional: false },
    ],
    values: (row: PieceRow) => [row.hash, row.storedAt, row.text],
  },
  pieceUse: {
    name: "PieceUse",
    key: ["owner","slot","hash"],
    columns: [
      { name: "owner", type: "String", optional: false },
      { name: "slot", type: "String", optional: false },
      { name: "hash", type: "String", optional: false },
    ],
    values: (row: PieceUseRow) => [row.owner, row.slot, row.hash],
  },
  eventGroup: {
    name: "EventGroup",
    key: ["lastSeq"],
    columns: [
      { name: "lastSeq", type: "BigInt", optional: false },
      { name: "commitSeq", type: "BigInt", optional: false },
      { name: "dagKey", type: "Int", optional: false },
      { name: "runId", type: "String", optional: false },
      { name: "events", type: "String", optional: false },
    ],
    values: (row: EventGroupRow) => [row.lastSeq, row.commitSeq, row.dagKey, row.runId, row.events],
  },
  logChunk: {
    name: "LogChunk",
    key: ["runId","taskId","mapIndex","attempt","part","seq"],
    columns: [
      { name: "runId", type: "String", optional: false },
      { name: "taskId", type: "String", optional: false },
      { name: "mapIndex", type: "Int", optional: false },
      { name: "attempt", type: "Int", optional: false },
      { name: "part", type: "Int", optional: false },
      { name: "seq", type: "Int", optional: false },
      { name: "text", type: "String", optional: false },
      { name: "outputs", type: "String", optional: true },
      { name: "createdAt", type: "DateTime", optional: false },
    ],
    values: (row: LogChunkRow) => [row.runId, row.taskId, row.mapIndex, row.attempt, row.part, row.seq, row.text, row.outputs, row.createdAt],
  },
  namedSchedule: {
    name: "NamedSchedule",
    key: ["dagKey","id"],
    columns: [
      { name: "dagKey", type: "Int", optional: false },
      { name: "id", type: "String", optional: false },
      { name: "timetable", type: "String", optional: false },
      { name: "params", type: "String", optional: false },
      { name: "keyParams", type: "String", optional: true },
      { name: "paused", type: "Boolean", optional: false },
      { name: "lastIntervalStart", type: "DateTime", optional: true },
      { name: "lastIntervalEnd", type: "DateTime", optional: true },
      { name: "nextRunAt", type: "DateTime", optional: true },
      { name: "waitsFor", type: "String", optional: false },
      { name: "scheduledSince", type: "DateTime", optional: false },
      { name: "activeSince", type: "DateTime", optional: false },
      { name: "createdAt", type: "DateTime", optional: false },
    ],
    values: (row: NamedScheduleRow) => [row.dagKey, row.id, row.timetable, row.params, row.keyParams, row.paused, row.lastIntervalStart, row.lastIntervalEnd, row.nextRunAt, row.waitsFor, row.scheduledSince, row.activeSince, row.createdAt],
  },
  backfill: {
    name: "Backfill",
    key: ["id"],
    columns: [
      { name: "id", type: "String", optional: false },
      { name: "dagKey", type: "Int", optional: false },
      { name: "state", type: "String", optional: false, enumName: "BackfillState" },
      { name: "fromDate", type: "DateTime", optional: false },
      { name: "toDate", type: "DateTime", optional: false },
      { name: "position", type: "DateTime", optional: true },
      { name: "reprocess", type: "String", optional: false, enumName: "Reprocess" },
      { name: "maxActiveRuns", type: "Int", optional: false },
      { name: "params", type: "String", optional: false },
      { name: "keepParams", type: "Boolean", optional: true },
      { name: "timetable", type: "String", optional: true },
      { name: "tasks", type: "String", optional: true },
      { name: "reached", type: "Int", optional: true },
      { name: "total", type: "Int", optional: false },
      { name: "skipped", type: "Int", optional: false },
      { name: "createdBy", type: "String", optional: true },
      { name: "createdAt", type: "DateTime", optional: false },
      { name: "endedAt", type: "DateTime", optional: true },
    ],
    values: (row: BackfillRow) => [row.id, row.dagKey, row.state, row.fromDate, row.toDate, row.position, row.reprocess, row.maxActiveRuns, row.params, row.keepParams, row.timetable, row.tasks, row.reached, row.total, row.skipped, row.createdBy, row.createdAt, row.endedAt],
  },
  backfillRun: {
    name: "BackfillRun",
    key: ["backfillId","runId"],
    columns: [
      { name: "backfillId", type: "String", optional: false },
      { name: "runId", type: "String", optional: false },
      { name: "state", type: "String", optional: false, enumName: "RunState" },
    ],
    values: (row: BackfillRunRow) => [row.backfillId, row.runId, row.state],
  },
  message: {
    name: "Message",
    key: ["id"],
    columns: [
      { name: "id", type: "String", optional: false },
      { name: "dagKey", type: "Int", optional: false },
      { name: "name", type: "String", optional: false },
      { name: "key", type: "String", optional: false },
      { name: "payload", type: "String", optional: false },
      { name: "unparsed", type: "Boolean", optional: true },
      { name: "idempotencyKey", type: "String", optional: true },
      { name: "state", type: "String", optional: false, enumName: "MessageState" },
      { name: "address", type: "String", optional: true },
      { name: "expiresAt", type: "DateTime", optional: true },
      { name: "runId", type: "String", optional: true },
      { name: "taskId", type: "String", optional: true },
      { name: "error", type: "String", optional: true },
      { name: "sentBy", type: "String", optional: false },
      { name: "createdAt", type: "DateTime", optional: false },
      { name: "endedAt", type: "DateTime", optional: true },
    ],
    values: (row: MessageRow) => [row.id, row.dagKey, row.name, row.key, row.payload, row.unparsed, row.idempotencyKey, row.state, row.address, row.expiresAt, row.runId, row.taskId, row.error, row.sentBy, row.createdAt, row.endedAt],
  },
  messageWait: {
    name: "MessageWait",
    key: ["id","address"],
    columns: [
      { name: "id", type: "String", optional: false },
      { name: "address", type: "String", optional: false },
      { name: "runId", type: "String", optional: false },
      { name: "taskId", type: "String", optional: false },
    ],
    values: (row: MessageWaitRow) => [row.id, row.address, row.runId, row.taskId],
  },
  pool: {
    name: "Pool",
    key: ["name"],
    columns: [
      { name: "name", type: "String", optional: false },
      { name: "slots", type: "Int", optional: false },
      { name: "description", type: "String", optional: true },
    ],
    values: (row: PoolRow) => [row.name, row.slots, row.description],
  },
  rateStart: {
    name: "RateStart",
    key: ["key","expiresAt"],
    columns: [
      { name: "key", type: "String", optional: false },
      { name: "expiresAt", type: "DateTime", optional: false },
      { name: "count", type: "Int", optional: false },
    ],
    values: (row: RateStartRow) => [row.key, row.expiresAt, row.count],
  },
  assetEvent: {
    name: "AssetEvent",
    key: ["id"],
    columns: [
      { name: "id", type: "String", optional: false },
      { name: "asset", type: "String", optional: false },
      { name: "extra", type: "String", optional: true },
      { name: "dagKey", type: "Int", optional: true },
      { name: "runId", type: "String", optional: true },
      { name: "taskId", type: "String", optional: true },
      { name: "intervalStart", type: "DateTime", optional: true },
      { name: "intervalEnd", type: "DateTime", optional: true },
      { name: "createdAt", type: "DateTime", optional: false },
    ],
    values: (row: AssetEventRow) => [row.id, row.asset, row.extra, row.dagKey, row.runId, row.taskId, row.intervalStart, row.intervalEnd, row.createdAt],
  },
  alert: {
    name: "Alert",
    key: ["id"],
    columns: [
      { name: "id", type: "String", optional: false },
      { name: "dagKey", type: "Int", optional: false },
      { name: "versionKey", type: "Int", optional: false },
      { name: "runId", type: "String", optional: false },
      { name: "taskId", type: "String", optional: true },
      { name: "mapIndex", type: "Int", optional: false },
      { name: "attempt", type: "Int", optional: false },
      { name: "event", type: "String", optional: false },
      { name: "position", type: "Int", optional: false },
      { name: "cause", type: "String", optional: true },
      { name: "state", type: "String", optional: false, enumName: "AlertState" },
      { name: "tries", type: "Int", optional: false },
      { name: "nextTryAt", type: "DateTime", optional: true },
      { name: "error", type: "String", optional: true },
      { name: "createdAt", type: "DateTime", optional: false },
      { name: "endedAt", type: "DateTime", optional: true },
    ],
    values: (row: AlertRow) => [row.id, row.dagKey, row.versionKey, row.runId, row.taskId, row.mapIndex, row.attempt, row.event, row.position, row.cause, row.state, row.tries, row.nextTryAt, row.error, row.createdAt, row.endedAt],
  },
  connection: {
    name: "Connection",
    key: ["id"],
    columns: [
      { name: "id", type: "String", optional: false },
      { name: "visible", type: "String", optional: false },
      { name: "sealed", type: "String", optional: false },
      { name: "description", type: "String", optional: true },
      { name: "updatedAt", type: "DateTime", optional: false },
    ],
    values: (row: ConnectionRow) => [row.id, row.visible, row.sealed, row.description, row.updatedAt],
  },
  variable: {
    name: "Variable",
    key: ["key"],
    columns: [
      { name: "key", type: "String", optional: false },
      { name: "sealed", type: "String", optional: false },
      { name: "secret", type: "Boolean", optional: false },
      { name: "description", type: "String", optional: true },
      { name: "updatedAt", type: "DateTime", optional: false },
    ],
    values: (row: VariableRow) => [row.key, row.sealed, row.secret, row.description, row.updatedAt],
  },
  token: {
    name: "Token",
    key: ["id"],
    columns: [
      { name: "id", type: "String", optional: false },
      { name: "name", type: "String", optional: false },
      { name: "hash", type: "String", optional: false },
      { name: "role", type: "String", optional: false },
      { name: "dagIds", type: "String", optional: true },
      { name: "grants", type: "String", optional: true },
      { name: "subject", type: "String", optional: true },
      { name: "runId", type: "String", optional: true },
      { name: "parentId", type: "String", optional: true },
      { name: "expiresAt", type: "DateTime", optional: true },
      { name: "revokedAt", type: "DateTime", optional: true },
      { name: "createdAt", type: "DateTime", optional: false },
    ],
    values: (row: TokenRow) => [row.id, row.name, row.hash, row.role, row.dagIds, row.grants, row.subject, row.runId, row.parentId, row.expiresAt, row.revokedAt, row.createdAt],
  },
  auditEntry: {
    name: "AuditEntry",
    key: ["id"],
    columns: [
      { name: "id", type: "String", optional: false },
      { name: "actor", type: "String", optional: false },
      { name: "subject", type: "String", optional: true },
      { name: "action", type: "String", optional: false },
      { name: "dagId", type: "String", optional: true },
      { name: "detail", type: "String", optional: false },
      { name: "createdAt", type: "DateTime", optional: false },
    ],
    values: (row: AuditEntryRow) => [row.id, row.actor, row.subject, row.action, row.dagId, row.detail, row.createdAt],
  },
};
