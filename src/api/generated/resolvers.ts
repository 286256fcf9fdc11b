// Generated from schema.graphql by `npm run generate:api`. Do not edit.
import type { Context } from "../context.js";
import type * as models from "../resolvers/models.js";
import type { GraphQLResolveInfo, GraphQLScalarType, GraphQLScalarTypeConfig } from 'graphql';
export type Maybe<T> = T | null;
export type InputMaybe<T> = Maybe<T>;
export type ResolverFn<TResult, TParent, TContext, TArgs> = (parent: TParent, args: TArgs, context: TContext) => TResult | Promise<TResult>
export type Omit<T, K extends keyof T> = Pick<T, Exclude<keyof T, K>>;
export type RequireFields<T, K extends keyof T> = Omit<T, K> & { [P in K]-?: NonNullable<T[P]> };
/** All built-in and custom scalars, mapped to their actual values */
export type Scalars = {
  ID: { input: string; output: string; }
  String: { input: string; output: string; }
  Boolean: { input: boolean; output: boolean; }
  Int: { input: number; output: number; }
  Float: { input: number; output: number; }
  DateTime: { input: string; output: number; }
  JSON: { input: unknown; output: unknown; }
};

export type Alert = {
  createdAt: Scalars['DateTime']['output'];
  dag: Dag;
  endedAt?: Maybe<Scalars['DateTime']['output']>;
  error?: Maybe<Scalars['String']['output']>;
  event: AlertEvent;
  id: Scalars['ID']['output'];
  mapIndex: Scalars['Int']['output'];
  nextTryAt?: Maybe<Scalars['DateTime']['output']>;
  run?: Maybe<Run>;
  state: AlertState;
  taskId?: Maybe<Scalars['ID']['output']>;
  tries: Scalars['Int']['output'];
};

export type AlertConnection = {
  edges: Array<AlertEdge>;
  nodes: Array<Alert>;
  pageInfo: PageInfo;
  totalCount: Scalars['Int']['output'];
};

export type AlertEdge = {
  cursor: Scalars['String']['output'];
  node: Alert;
};

export type AlertEvent =
  | 'DEADLINE'
  | 'FAILURE'
  | 'RETRY'
  | 'SUCCESS';

export type AlertFilter = {
  dagId?: InputMaybe<Scalars['ID']['input']>;
  runId?: InputMaybe<Scalars['ID']['input']>;
  states?: InputMaybe<Array<AlertState>>;
};

export type AlertState =
  | 'DELIVERED'
  | 'FAILED'
  | 'PENDING';

export type Approval = {
  answerSchema?: Maybe<Scalars['JSON']['output']>;
  expiresAt?: Maybe<Scalars['DateTime']['output']>;
  pending: Scalars['Boolean']['output'];
  prompt?: Maybe<Scalars['String']['output']>;
};

export type ApprovalAnswerPayload = {
  taskInstance?: Maybe<TaskInstance>;
  userErrors: Array<UserError>;
};

export type Asset = {
  consumers: DagConnection;
  events: AssetEventConnection;
  lastUpdatedAt?: Maybe<Scalars['DateTime']['output']>;
  name: Scalars['String']['output'];
  producers: DagConnection;
};


export type AssetConsumersArgs = {
  after?: InputMaybe<Scalars['String']['input']>;
  first: Scalars['Int']['input'];
};


export type AssetEventsArgs = {
  after?: InputMaybe<Scalars['String']['input']>;
  first: Scalars['Int']['input'];
};


export type AssetProducersArgs = {
  after?: InputMaybe<Scalars['String']['input']>;
  first: Scalars['Int']['input'];
};

export type AssetConnection = {
  edges: Array<AssetEdge>;
  nodes: Array<Asset>;
  pageInfo: PageInfo;
  totalCount: Scalars['Int']['output'];
};

export type AssetEdge = {
  cursor: Scalars['String']['output'];
  node: Asset;
};

export type AssetEvent = {
  asset: Asset;
  createdAt: Scalars['DateTime']['output'];
  extra?: Maybe<Scalars['JSON']['output']>;
  id: Scalars['ID']['output'];
  masked: Scalars['Boolean']['output'];
  preview?: Maybe<Scalars['String']['output']>;
  run?: Maybe<Run>;
  taskId?: Maybe<Scalars['ID']['output']>;
};

export type AssetEventConnection = {
  edges: Array<AssetEventEdge>;
  nodes: Array<AssetEvent>;
  pageInfo: PageInfo;
  totalCount: Scalars['Int']['output'];
};

export type AssetEventEdge = {
  cursor: Scalars['String']['output'];
  node: AssetEvent;
};

export type AssetEventPostPayload = {
  assetEvent?: Maybe<AssetEvent>;
  userErrors: Array<UserError>;
};

export type Attempt = {
  durationMs?: Maybe<Scalars['Float']['output']>;
  endedAt?: Maybe<Scalars['DateTime']['output']>;
  error?: Maybe<TaskError>;
  log: LogPage;
  number: Scalars['Int']['output'];
  outcome?: Maybe<AttemptOutcome>;
  queuedAt?: Maybe<Scalars['DateTime']['output']>;
  renderedArguments?: Maybe<Scalars['JSON']['output']>;
  startedAt?: Maybe<Scalars['DateTime']['output']>;
  version?: Maybe<DagVersion>;
  workerId?: Maybe<Scalars['ID']['output']>;
};


export type AttemptLogArgs = {
  after?: InputMaybe<Scalars['String']['input']>;
};

export type AttemptOutcome =
  | 'CANCELLED'
  | 'FAILED'
  | 'LOST'
  | 'SKIPPED'
  | 'SUCCESS'
  | 'TIMED_OUT';

export type AuditEntry = {
  action: Scalars['String']['output'];
  actor: Scalars['String']['output'];
  createdAt: Scalars['DateTime']['output'];
  dagId?: Maybe<Scalars['ID']['output']>;
  detail?: Maybe<Scalars['JSON']['output']>;
  id: Scalars['ID']['output'];
  subject?: Maybe<Scalars['String']['output']>;
};

export type AuditEntryConnection = {
  edges: Array<AuditEntryEdge>;
  nodes: Array<AuditEntry>;
  pageInfo: PageInfo;
  totalCount: Scalars['Int']['output'];
};

export type AuditEntryEdge = {
  cursor: Scalars['String']['output'];
  node: AuditEntry;
};

export type AuditFilter = {
  action?: InputMaybe<Scalars['String']['input']>;
  actor?: InputMaybe<Scalars['String']['input']>;
  createdAt?: InputMaybe<DateRange>;
  dagId?: InputMaybe<Scalars['ID']['input']>;
  subject?: InputMaybe<Scalars['String']['input']>;
};

export type Backfill = {
  createdAt: Scalars['DateTime']['output'];
  createdBy?: Maybe<Scalars['String']['output']>;
  dag: Dag;
  endedAt?: Maybe<Scalars['DateTime']['output']>;
  from: Scalars['DateTime']['output'];
  id: Scalars['ID']['output'];
  maxActiveRuns: Scalars['Int']['output'];
  params: Scalars['JSON']['output'];
  progress: BackfillProgress;
  reprocess: Reprocess;
  runs: RunConnection;
  state: BackfillState;
  taskIds?: Maybe<Array<Scalars['ID']['output']>>;
  to: Scalars['DateTime']['output'];
};


export type BackfillRunsArgs = {
  after?: InputMaybe<Scalars['String']['input']>;
  first: Scalars['Int']['input'];
};

export type BackfillAction =
  | 'CREATE'
  | 'REPROCESS'
  | 'SKIP';

export type BackfillCancelPayload = {
  backfill?: Maybe<Backfill>;
  userErrors: Array<UserError>;
};

export type BackfillConnection = {
  edges: Array<BackfillEdge>;
  nodes: Array<Backfill>;
  pageInfo: PageInfo;
  totalCount: Scalars['Int']['output'];
};

export type BackfillCreatePayload = {
  backfill?: Maybe<Backfill>;
  preview?: Maybe<BackfillPreview>;
  userErrors: Array<UserError>;
};

export type BackfillEdge = {
  cursor: Scalars['String']['output'];
  node: Backfill;
};

export type BackfillFilter = {
  dagId?: InputMaybe<Scalars['ID']['input']>;
  states?: InputMaybe<Array<BackfillState>>;
};

export type BackfillInput = {
  from: Scalars['DateTime']['input'];
  maxActiveRuns?: InputMaybe<Scalars['Int']['input']>;
  params?: InputMaybe<Scalars['JSON']['input']>;
  reprocess?: InputMaybe<Reprocess>;
  taskIds?: InputMaybe<Array<Scalars['ID']['input']>>;
  to: Scalars['DateTime']['input'];
};

export type BackfillInterval = {
  action: BackfillAction;
  end: Scalars['DateTime']['output'];
  runId?: Maybe<Scalars['ID']['output']>;
  start: Scalars['DateTime']['output'];
};

export type BackfillPausePayload = {
  backfill?: Maybe<Backfill>;
  userErrors: Array<UserError>;
};

export type BackfillPreview = {
  create: Scalars['Int']['output'];
  from: Scalars['DateTime']['output'];
  intervals: Array<BackfillInterval>;
  reprocess: Scalars['Int']['output'];
  skip: Scalars['Int']['output'];
  timezone: Scalars['String']['output'];
  to: Scalars['DateTime']['output'];
  total: Scalars['Int']['output'];
};

export type BackfillProgress = {
  active: Scalars['Int']['output'];
  cancelled: Scalars['Int']['output'];
  failed: Scalars['Int']['output'];
  pending: Scalars['Int']['output'];
  skipped: Scalars['Int']['output'];
  succeeded: Scalars['Int']['output'];
  total: Scalars['Int']['output'];
};

export type BackfillState =
  | 'CANCELLED'
  | 'COMPLETED'
  | 'PAUSED'
  | 'RUNNING';

export type BackfillUnpausePayload = {
  backfill?: Maybe<Backfill>;
  userErrors: Array<UserError>;
};

export type ChangeKind =
  | 'ALERT'
  | 'ASSET'
  | 'AUDIT_ENTRY'
  | 'BACKFILL'
  | 'CONNECTION'
  | 'DAG'
  | 'IMPORT_ERROR'
  | 'MESSAGE'
  | 'POOL'
  | 'RUN'
  | 'SCHEDULE'
  | 'TASK_INSTANCE'
  | 'TOKEN'
  | 'VARIABLE'
  | 'WORKER'
  | 'XCOM';

export type CodeFile = {
  hiddenReason?: Maybe<Scalars['String']['output']>;
  kind: CodeFileKind;
  path: Scalars['String']['output'];
  size?: Maybe<Scalars['Int']['output']>;
  text?: Maybe<Scalars['String']['output']>;
};

export type CodeFileKind =
  | 'DATA'
  | 'PRIVATE'
  | 'SOURCE';

export type CodePieceInput = {
  sealed: Scalars['Boolean']['input'];
  text: Scalars['String']['input'];
};

export type Connection = {
  description?: Maybe<Scalars['String']['output']>;
  extraKeys: Array<Scalars['String']['output']>;
  hasPassword: Scalars['Boolean']['output'];
  host?: Maybe<Scalars['String']['output']>;
  id: Scalars['ID']['output'];
  login?: Maybe<Scalars['String']['output']>;
  port?: Maybe<Scalars['Int']['output']>;
  readable: Scalars['Boolean']['output'];
  schema?: Maybe<Scalars['String']['output']>;
  source: SecretSource;
  type: Scalars['String']['output'];
  updatedAt?: Maybe<Scalars['DateTime']['output']>;
};

export type ConnectionConnection = {
  edges: Array<ConnectionEdge>;
  nodes: Array<Connection>;
  pageInfo: PageInfo;
  totalCount: Scalars['Int']['output'];
};

export type ConnectionDeletePayload = {
  deletedId?: Maybe<Scalars['ID']['output']>;
  userErrors: Array<UserError>;
};

export type ConnectionEdge = {
  cursor: Scalars['String']['output'];
  node: Connection;
};

export type ConnectionInput = {
  description?: InputMaybe<Scalars['String']['input']>;
  extra?: InputMaybe<Scalars['JSON']['input']>;
  extraPatch?: InputMaybe<Scalars['JSON']['input']>;
  host?: InputMaybe<Scalars['String']['input']>;
  login?: InputMaybe<Scalars['String']['input']>;
  password?: InputMaybe<Scalars['String']['input']>;
  port?: InputMaybe<Scalars['Int']['input']>;
  schema?: InputMaybe<Scalars['String']['input']>;
  type?: InputMaybe<Scalars['String']['input']>;
  uri?: InputMaybe<Scalars['String']['input']>;
};

export type ConnectionSetPayload = {
  connection?: Maybe<Connection>;
  userErrors: Array<UserError>;
};

export type ConnectionTestPayload = {
  message?: Maybe<Scalars['String']['output']>;
  ok?: Maybe<Scalars['Boolean']['output']>;
  userErrors: Array<UserError>;
};

export type ConnectionsImportPayload = {
  imported?: Maybe<Array<Scalars['ID']['output']>>;
  skipped?: Maybe<Array<Scalars['ID']['output']>>;
  userErrors: Array<UserError>;
};

export type Dag = {
  backfills: BackfillConnection;
  createdAt: Scalars['DateTime']['output'];
  deploy?: Maybe<Scalars['String']['output']>;
  description?: Maybe<Scalars['String']['output']>;
  file?: Maybe<Scalars['String']['output']>;
  grid: Grid;
  id: Scalars['ID']['output'];
  importError?: Maybe<ImportError>;
  latestVersion: DagVersion;
  nextRunAt?: Maybe<Scalars['DateTime']['output']>;
  nextRuns: Array<DataInterval>;
  owner?: Maybe<Scalars['String']['output']>;
  paused: Scalars['Boolean']['output'];
  pinned: Scalars['Boolean']['output'];
  quarantine?: Maybe<Scalars['String']['output']>;
  removed: Scalars['Boolean']['output'];
  runs: RunConnection;
  schedule?: Maybe<Schedule>;
  schedules: NamedScheduleConnection;
  tags: Array<Scalars['String']['output']>;
  timezone: Scalars['String']['output'];
  version: DagVersion;
  versions: DagVersionConnection;
};


export type DagBackfillsArgs = {
  after?: InputMaybe<Scalars['String']['input']>;
  first: Scalars['Int']['input'];
};


export type DagGridArgs = {
  after?: InputMaybe<Scalars['String']['input']>;
  filter?: InputMaybe<RunFilter>;
  first: Scalars['Int']['input'];
  order: RunOrder;
  taskIds?: InputMaybe<Array<Scalars['ID']['input']>>;
};


export type DagNextRunsArgs = {
  first: Scalars['Int']['input'];
};


export type DagRunsArgs = {
  after?: InputMaybe<Scalars['String']['input']>;
  filter?: InputMaybe<RunFilter>;
  first: Scalars['Int']['input'];
  order: RunOrder;
};


export type DagSchedulesArgs = {
  after?: InputMaybe<Scalars['String']['input']>;
  first: Scalars['Int']['input'];
};


export type DagVersionsArgs = {
  after?: InputMaybe<Scalars['String']['input']>;
  first: Scalars['Int']['input'];
  number?: InputMaybe<Scalars['Int']['input']>;
};

export type DagConnection = {
  edges: Array<DagEdge>;
  nodes: Array<Dag>;
  pageInfo: PageInfo;
  totalCount: Scalars['Int']['output'];
};

export type DagDeletePayload = {
  deletedId?: Maybe<Scalars['ID']['output']>;
  userErrors: Array<UserError>;
};

export type DagEdge = {
  cursor: Scalars['String']['output'];
  node: Dag;
};

export type DagFilter = {
  ids?: InputMaybe<Array<Scalars['ID']['input']>>;
  owner?: InputMaybe<Scalars['String']['input']>;
  paused?: InputMaybe<Scalars['Boolean']['input']>;
  quarantined?: InputMaybe<Scalars['Boolean']['input']>;
  removed?: InputMaybe<Scalars['Boolean']['input']>;
  tags?: InputMaybe<Array<Scalars['String']['input']>>;
  text?: InputMaybe<Scalars['String']['input']>;
};

export type DagPausePayload = {
  dag?: Maybe<Dag>;
  userErrors: Array<UserError>;
};

export type DagPinPayload = {
  dag?: Maybe<Dag>;
  userErrors: Array<UserError>;
};

export type DagRegisterPayload = {
  dag?: Maybe<Dag>;
  userErrors: Array<UserError>;
  version?: Maybe<DagVersion>;
};

export type DagUnpausePayload = {
  dag?: Maybe<Dag>;
  userErrors: Array<UserError>;
};

export type DagUnpinPayload = {
  dag?: Maybe<Dag>;
  userErrors: Array<UserError>;
};

export type DagVersion = {
  build?: Maybe<Scalars['String']['output']>;
  codeStored: Scalars['Boolean']['output'];
  commit?: Maybe<Scalars['String']['output']>;
  createdAt: Scalars['DateTime']['output'];
  currentAt?: Maybe<Scalars['DateTime']['output']>;
  diff?: Maybe<VersionDiff>;
  doc?: Maybe<Scalars['String']['output']>;
  edges: Array<Dependency>;
  file?: Maybe<CodeFile>;
  files: Array<CodeFile>;
  groups: Array<TaskGroup>;
  hash: Scalars['String']['output'];
  manifest?: Maybe<Scalars['JSON']['output']>;
  maxActiveRuns: Scalars['Int']['output'];
  maxActiveTasks?: Maybe<Scalars['Int']['output']>;
  number: Scalars['Int']['output'];
  paramsSchema?: Maybe<Scalars['JSON']['output']>;
  resultSchema?: Maybe<Scalars['JSON']['output']>;
  tasks: Array<Task>;
};


export type DagVersionDiffArgs = {
  from?: InputMaybe<Scalars['Int']['input']>;
};


export type DagVersionFileArgs = {
  path: Scalars['String']['input'];
};

export type DagVersionConnection = {
  edges: Array<DagVersionEdge>;
  nodes: Array<DagVersion>;
  pageInfo: PageInfo;
  totalCount: Scalars['Int']['output'];
};

export type DagVersionEdge = {
  cursor: Scalars['String']['output'];
  node: DagVersion;
};

export type DataInterval = {
  end: Scalars['DateTime']['output'];
  start: Scalars['DateTime']['output'];
};

export type DateRange = {
  from?: InputMaybe<Scalars['DateTime']['input']>;
  to?: InputMaybe<Scalars['DateTime']['input']>;
};

export type Dependency = {
  from: Scalars['ID']['output'];
  to: Scalars['ID']['output'];
};

export type DeployChange = {
  change: Difference;
  dagId: Scalars['ID']['output'];
  pinned: Scalars['Boolean']['output'];
  version: Scalars['Int']['output'];
};

export type DeployPublishInput = {
  blank?: InputMaybe<Array<Scalars['String']['input']>>;
  codes?: InputMaybe<Scalars['JSON']['input']>;
  definitions: Scalars['JSON']['input'];
  name: Scalars['String']['input'];
};

export type DeployPublishPayload = {
  changes?: Maybe<Array<DeployChange>>;
  lacking?: Maybe<Array<Scalars['String']['output']>>;
  userErrors: Array<UserError>;
};

export type DeployUploadPayload = {
  hashes?: Maybe<Array<Scalars['String']['output']>>;
  userErrors: Array<UserError>;
};

export type Difference =
  | 'ADDED'
  | 'CHANGED'
  | 'REMOVED';

export type ErrorCode =
  | 'ABORTED'
  | 'ATTEMPT_CLOSED'
  | 'CONFLICT'
  | 'CURSOR_EXPIRED'
  | 'DAG_NOT_FOUND'
  | 'FORBIDDEN'
  | 'INTERNAL'
  | 'INVALID_DAG'
  | 'INVALID_INPUT'
  | 'INVALID_PARAMS'
  | 'INVALID_VALUE'
  | 'LIMIT_EXCEEDED'
  | 'NOT_FOUND'
  | 'RATE_LIMITED'
  | 'RUN_NOT_FOUND'
  | 'STARTUP_FAILED'
  | 'TASK_NOT_FOUND'
  | 'UNAUTHENTICATED'
  | 'UNAVAILABLE';

export type Event = {
  at: Scalars['DateTime']['output'];
  attempt?: Maybe<Scalars['Int']['output']>;
  cursor: Scalars['String']['output'];
  dagId: Scalars['ID']['output'];
  mapIndex?: Maybe<Scalars['Int']['output']>;
  progress?: Maybe<Progress>;
  runId: Scalars['ID']['output'];
  state: TaskState;
  taskId?: Maybe<Scalars['ID']['output']>;
  type: EventType;
};

export type EventBatch = {
  cursor: Scalars['String']['output'];
  events: Array<Event>;
};

export type EventFilter = {
  dagId?: InputMaybe<Scalars['ID']['input']>;
  labels?: InputMaybe<Array<LabelInput>>;
  runId?: InputMaybe<Scalars['ID']['input']>;
  states?: InputMaybe<Array<TaskState>>;
  taskId?: InputMaybe<Scalars['ID']['input']>;
  types?: InputMaybe<Array<EventType>>;
};

export type EventPage = {
  cursor: Scalars['String']['output'];
  events: Array<Event>;
  hasMore: Scalars['Boolean']['output'];
};

export type EventType =
  | 'RUN_DEADLINE'
  | 'RUN_STATE'
  | 'TASK_PROGRESS'
  | 'TASK_STATE';

export type FileChange = {
  change: Difference;
  hiddenReason?: Maybe<Scalars['String']['output']>;
  patch?: Maybe<Scalars['String']['output']>;
  path: Scalars['String']['output'];
};

export type Grant = {
  dagIds?: Maybe<Array<Scalars['ID']['output']>>;
  operations: Array<Scalars['String']['output']>;
  role: Role;
};

export type Grid = {
  columns: Array<GridColumn>;
  legend: Array<TaskState>;
  pageInfo: PageInfo;
  taskIds: Array<Scalars['ID']['output']>;
};

export type GridColumn = {
  cells: Scalars['String']['output'];
  durationsMs: Array<Maybe<Scalars['Float']['output']>>;
  mapped: Array<TaskSummary>;
  run: Run;
};

export type HistoryPrunePayload = {
  runs?: Maybe<Scalars['Int']['output']>;
  taskInstances?: Maybe<Scalars['Int']['output']>;
  userErrors: Array<UserError>;
};

export type ImportError = {
  createdAt: Scalars['DateTime']['output'];
  file: Scalars['String']['output'];
  id: Scalars['ID']['output'];
  message: Scalars['String']['output'];
};

export type ImportErrorConnection = {
  edges: Array<ImportErrorEdge>;
  nodes: Array<ImportError>;
  pageInfo: PageInfo;
  totalCount: Scalars['Int']['output'];
};

export type ImportErrorEdge = {
  cursor: Scalars['String']['output'];
  node: ImportError;
};

export type ImportedRun = {
  endedAt?: InputMaybe<Scalars['DateTime']['input']>;
  intervalEnd: Scalars['DateTime']['input'];
  intervalStart: Scalars['DateTime']['input'];
  key: Scalars['String']['input'];
  logicalDate: Scalars['DateTime']['input'];
  startedAt?: InputMaybe<Scalars['DateTime']['input']>;
  state: RunState;
  tasks: Array<ImportedTask>;
  type: RunType;
};

export type ImportedTask = {
  mapIndex: Scalars['Int']['input'];
  state: TaskState;
  taskId: Scalars['ID']['input'];
};

export type Label = {
  key: Scalars['String']['output'];
  value: Scalars['String']['output'];
};

export type LabelInput = {
  key: Scalars['String']['input'];
  value: Scalars['String']['input'];
};

export type Lineage = {
  assets: Array<LineageAsset>;
  edges: Array<LineageEdge>;
  truncated: Scalars['Boolean']['output'];
};

export type LineageAsset = {
  distance: Scalars['Int']['output'];
  lastUpdatedAt?: Maybe<Scalars['DateTime']['output']>;
  name: Scalars['String']['output'];
};

export type LineageDirection =
  | 'BOTH'
  | 'DOWNSTREAM'
  | 'UPSTREAM';

export type LineageEdge = {
  dagId: Scalars['ID']['output'];
  from?: Maybe<Scalars['String']['output']>;
  taskId?: Maybe<Scalars['ID']['output']>;
  to?: Maybe<Scalars['String']['output']>;
};

export type LogPage = {
  attempt: Scalars['Int']['output'];
  cursor: Scalars['String']['output'];
  hasMore: Scalars['Boolean']['output'];
  text: Scalars['String']['output'];
  times: Array<LogTime>;
};

export type LogTime = {
  at: Scalars['DateTime']['output'];
  offset: Scalars['Int']['output'];
};

export type MarkState =
  | 'FAILED'
  | 'SUCCESS';

export type Message = {
  createdAt: Scalars['DateTime']['output'];
  dag: Dag;
  endedAt?: Maybe<Scalars['DateTime']['output']>;
  error?: Maybe<Scalars['String']['output']>;
  expiresAt?: Maybe<Scalars['DateTime']['output']>;
  id: Scalars['ID']['output'];
  idempotencyKey?: Maybe<Scalars['String']['output']>;
  key: Scalars['String']['output'];
  name: Scalars['String']['output'];
  payload?: Maybe<Scalars['JSON']['output']>;
  preview: Scalars['String']['output'];
  run?: Maybe<Run>;
  sentBy: Scalars['String']['output'];
  state: MessageState;
  taskId?: Maybe<Scalars['ID']['output']>;
};

export type MessageConnection = {
  edges: Array<MessageEdge>;
  nodes: Array<Message>;
  pageInfo: PageInfo;
  totalCount: Scalars['Int']['output'];
};

export type MessageEdge = {
  cursor: Scalars['String']['output'];
  node: Message;
};

export type MessageFilter = {
  dagId?: InputMaybe<Scalars['ID']['input']>;
  key?: InputMaybe<Scalars['String']['input']>;
  name?: InputMaybe<Scalars['String']['input']>;
  states?: InputMaybe<Array<MessageState>>;
};

export type MessageInput = {
  idempotencyKey?: InputMaybe<Scalars['String']['input']>;
  keepSeconds?: InputMaybe<Scalars['Int']['input']>;
  key: Scalars['String']['input'];
  payload?: InputMaybe<Scalars['JSON']['input']>;
};

export type MessageSendPayload = {
  created?: Maybe<Scalars['Boolean']['output']>;
  message?: Maybe<Message>;
  userErrors: Array<UserError>;
};

export type MessageState =
  | 'DELIVERED'
  | 'EXPIRED'
  | 'PENDING'
  | 'REFUSED';

export type Mutation = {
  approvalAnswer: ApprovalAnswerPayload;
  assetEventPost: AssetEventPostPayload;
  backfillCancel: BackfillCancelPayload;
  backfillCreate: BackfillCreatePayload;
  backfillPause: BackfillPausePayload;
  backfillUnpause: BackfillUnpausePayload;
  connectionDelete: ConnectionDeletePayload;
  connectionSet: ConnectionSetPayload;
  connectionTest: ConnectionTestPayload;
  connectionsImport: ConnectionsImportPayload;
  dagDelete: DagDeletePayload;
  dagPause: DagPausePayload;
  dagPin: DagPinPayload;
  dagRegister: DagRegisterPayload;
  dagUnpause: DagUnpausePayload;
  dagUnpin: DagUnpinPayload;
  deployPublish: DeployPublishPayload;
  deployUpload: DeployUploadPayload;
  historyPrune: HistoryPrunePayload;
  messageSend: MessageSendPayload;
  poolDelete: PoolDeletePayload;
  poolSet: PoolSetPayload;
  runCancel: RunCancelPayload;
  runTeardownsStop: RunTeardownsStopPayload;
  runTokenCreate: RunTokenCreatePayload;
  runTrigger: RunTriggerPayload;
  runsClear: RunsClearPayload;
  runsDelete: RunsDeletePayload;
  runsImport: RunsImportPayload;
  runsMark: RunsMarkPayload;
  runsTrigger: RunsTriggerPayload;
  runsUpgrade: RunsUpgradePayload;
  scheduleDelete: ScheduleDeletePayload;
  schedulePause: SchedulePausePayload;
  scheduleSet: ScheduleSetPayload;
  scheduleUnpause: ScheduleUnpausePayload;
  secretsReseal: SecretsResealPayload;
  tokenCreate: TokenCreatePayload;
  tokenRevoke: TokenRevokePayload;
  variableDelete: VariableDeletePayload;
  variableSet: VariableSetPayload;
  variablesImport: VariablesImportPayload;
};


export type MutationApprovalAnswerArgs = {
  answer?: InputMaybe<Scalars['JSON']['input']>;
  task: TaskInstanceKey;
};


export type MutationAssetEventPostArgs = {
  asset: Scalars['String']['input'];
  extra?: InputMaybe<Scalars['JSON']['input']>;
};


export type MutationBackfillCancelArgs = {
  id: Scalars['ID']['input'];
};


export type MutationBackfillCreateArgs = {
  dagId: Scalars['ID']['input'];
  dryRun: Scalars['Boolean']['input'];
  input: BackfillInput;
};


export type MutationBackfillPauseArgs = {
  id: Scalars['ID']['input'];
};


export type MutationBackfillUnpauseArgs = {
  id: Scalars['ID']['input'];
};


export type MutationConnectionDeleteArgs = {
  id: Scalars['ID']['input'];
};


export type MutationConnectionSetArgs = {
  id: Scalars['ID']['input'];
  ifAbsent?: InputMaybe<Scalars['Boolean']['input']>;
  ifUpdatedAt?: InputMaybe<Scalars['DateTime']['input']>;
  input: ConnectionInput;
};


export type MutationConnectionTestArgs = {
  id: Scalars['ID']['input'];
};


export type MutationConnectionsImportArgs = {
  overwrite: Scalars['Boolean']['input'];
  text: Scalars['String']['input'];
};


export type MutationDagDeleteArgs = {
  id: Scalars['ID']['input'];
};


export type MutationDagPauseArgs = {
  id: Scalars['ID']['input'];
};


export type MutationDagPinArgs = {
  id: Scalars['ID']['input'];
  version: Scalars['Int']['input'];
};


export type MutationDagRegisterArgs = {
  builtAt?: InputMaybe<Scalars['DateTime']['input']>;
  manifest: Scalars['JSON']['input'];
};


export type MutationDagUnpauseArgs = {
  id: Scalars['ID']['input'];
};


export type MutationDagUnpinArgs = {
  id: Scalars['ID']['input'];
};


export type MutationDeployPublishArgs = {
  input: DeployPublishInput;
};


export type MutationDeployUploadArgs = {
  pieces: Array<CodePieceInput>;
};


export type MutationHistoryPruneArgs = {
  before: Scalars['DateTime']['input'];
  dryRun: Scalars['Boolean']['input'];
};


export type MutationMessageSendArgs = {
  dagId: Scalars['ID']['input'];
  input: MessageInput;
  name: Scalars['String']['input'];
};


export type MutationPoolDeleteArgs = {
  name: Scalars['ID']['input'];
};


export type MutationPoolSetArgs = {
  input: PoolInput;
  name: Scalars['ID']['input'];
};


export type MutationRunCancelArgs = {
  id: Scalars['ID']['input'];
};


export type MutationRunTeardownsStopArgs = {
  id: Scalars['ID']['input'];
};


export type MutationRunTokenCreateArgs = {
  lifetimeSeconds: Scalars['Int']['input'];
  runId: Scalars['ID']['input'];
};


export type MutationRunTriggerArgs = {
  dagId: Scalars['ID']['input'];
  input?: InputMaybe<RunInput>;
};


export type MutationRunsClearArgs = {
  dropMessages: Scalars['Boolean']['input'];
  dryRun: Scalars['Boolean']['input'];
  keepVersion: Scalars['Boolean']['input'];
  plan?: InputMaybe<Scalars['String']['input']>;
  runs: RunSelector;
  tasks?: InputMaybe<TaskSelector>;
};


export type MutationRunsDeleteArgs = {
  ids: Array<Scalars['ID']['input']>;
};


export type MutationRunsImportArgs = {
  dagId: Scalars['ID']['input'];
  runs: Array<ImportedRun>;
};


export type MutationRunsMarkArgs = {
  dryRun: Scalars['Boolean']['input'];
  plan?: InputMaybe<Scalars['String']['input']>;
  runs: RunSelector;
  state: MarkState;
  tasks?: InputMaybe<TaskSelector>;
};


export type MutationRunsTriggerArgs = {
  runs: Array<RunRequest>;
};


export type MutationRunsUpgradeArgs = {
  dryRun: Scalars['Boolean']['input'];
  params?: InputMaybe<Scalars['JSON']['input']>;
  plan?: InputMaybe<Scalars['String']['input']>;
  runs: RunSelector;
};


export type MutationScheduleDeleteArgs = {
  dagId: Scalars['ID']['input'];
  id: Scalars['ID']['input'];
};


export type MutationSchedulePauseArgs = {
  dagId: Scalars['ID']['input'];
  id: Scalars['ID']['input'];
};


export type MutationScheduleSetArgs = {
  dagId: Scalars['ID']['input'];
  id: Scalars['ID']['input'];
  input: NamedScheduleInput;
};


export type MutationScheduleUnpauseArgs = {
  dagId: Scalars['ID']['input'];
  id: Scalars['ID']['input'];
};


export type MutationTokenCreateArgs = {
  input: TokenInput;
};


export type MutationTokenRevokeArgs = {
  id: Scalars['ID']['input'];
};


export type MutationVariableDeleteArgs = {
  key: Scalars['String']['input'];
};


export type MutationVariableSetArgs = {
  ifAbsent?: InputMaybe<Scalars['Boolean']['input']>;
  ifUpdatedAt?: InputMaybe<Scalars['DateTime']['input']>;
  input: VariableInput;
  key: Scalars['String']['input'];
};


export type MutationVariablesImportArgs = {
  overwrite: Scalars['Boolean']['input'];
  text: Scalars['String']['input'];
};

export type NamedSchedule = {
  createdAt: Scalars['DateTime']['output'];
  dag: Dag;
  id: Scalars['ID']['output'];
  nextRunAt?: Maybe<Scalars['DateTime']['output']>;
  params: Scalars['JSON']['output'];
  paused: Scalars['Boolean']['output'];
  runs: RunConnection;
  schedule: Schedule;
  timezone: Scalars['String']['output'];
};


export type NamedScheduleRunsArgs = {
  after?: InputMaybe<Scalars['String']['input']>;
  first: Scalars['Int']['input'];
};

export type NamedScheduleConnection = {
  edges: Array<NamedScheduleEdge>;
  nodes: Array<NamedSchedule>;
  pageInfo: PageInfo;
  totalCount: Scalars['Int']['output'];
};

export type NamedScheduleEdge = {
  cursor: Scalars['String']['output'];
  node: NamedSchedule;
};

export type NamedScheduleInput = {
  catchup?: InputMaybe<Scalars['Boolean']['input']>;
  cron?: InputMaybe<Array<Scalars['String']['input']>>;
  endDate?: InputMaybe<Scalars['DateTime']['input']>;
  every?: InputMaybe<Scalars['String']['input']>;
  params?: InputMaybe<Scalars['JSON']['input']>;
  paused?: InputMaybe<Scalars['Boolean']['input']>;
  startDate?: InputMaybe<Scalars['DateTime']['input']>;
  timezone?: InputMaybe<Scalars['String']['input']>;
};

export type OptionChange = {
  after?: Maybe<Scalars['JSON']['output']>;
  before?: Maybe<Scalars['JSON']['output']>;
  name: Scalars['String']['output'];
  taskId?: Maybe<Scalars['ID']['output']>;
};

export type Output = {
  attempt: Scalars['Int']['output'];
  cursor: Scalars['String']['output'];
  masked: Scalars['Boolean']['output'];
  value?: Maybe<Scalars['JSON']['output']>;
};

export type OutputPage = {
  cursor: Scalars['String']['output'];
  hasMore: Scalars['Boolean']['output'];
  outputs: Array<Output>;
};

export type PageInfo = {
  endCursor?: Maybe<Scalars['String']['output']>;
  hasNextPage: Scalars['Boolean']['output'];
  hasPreviousPage: Scalars['Boolean']['output'];
  startCursor?: Maybe<Scalars['String']['output']>;
};

export type Pool = {
  description?: Maybe<Scalars['String']['output']>;
  holders: Array<TaskInstance>;
  name: Scalars['ID']['output'];
  slots: Scalars['Int']['output'];
  used?: Maybe<Scalars['Int']['output']>;
  waiting?: Maybe<Scalars['Int']['output']>;
};


export type PoolHoldersArgs = {
  first: Scalars['Int']['input'];
};

export type PoolDeletePayload = {
  deletedName?: Maybe<Scalars['ID']['output']>;
  userErrors: Array<UserError>;
};

export type PoolInput = {
  description?: InputMaybe<Scalars['String']['input']>;
  slots: Scalars['Int']['input'];
};

export type PoolSetPayload = {
  pool?: Maybe<Pool>;
  userErrors: Array<UserError>;
};

export type Progress = {
  done?: Maybe<Scalars['Float']['output']>;
  message?: Maybe<Scalars['String']['output']>;
  total?: Maybe<Scalars['Float']['output']>;
};

export type Query = {
  alerts: AlertConnection;
  approvals: TaskInstanceConnection;
  asset?: Maybe<Asset>;
  assetEvents: AssetEventConnection;
  assets: AssetConnection;
  auditEntries: AuditEntryConnection;
  backfill?: Maybe<Backfill>;
  backfills: BackfillConnection;
  connection?: Maybe<Connection>;
  connections: ConnectionConnection;
  dag?: Maybe<Dag>;
  dagOwners: Array<Scalars['String']['output']>;
  dagTags: Array<Scalars['String']['output']>;
  dags: DagConnection;
  events: EventPage;
  importErrors: ImportErrorConnection;
  lineage: Lineage;
  messages: MessageConnection;
  pools: Array<Pool>;
  run?: Maybe<Run>;
  runStatistics: RunStatistics;
  runs: RunConnection;
  schedule?: Maybe<NamedSchedule>;
  taskInstance?: Maybe<TaskInstance>;
  taskInstances: TaskInstanceConnection;
  tokens: TokenConnection;
  variable?: Maybe<Variable>;
  variables: VariableConnection;
  viewer: Viewer;
  workers: Array<Worker>;
  xcoms: XComConnection;
};


export type QueryAlertsArgs = {
  after?: InputMaybe<Scalars['String']['input']>;
  filter?: InputMaybe<AlertFilter>;
  first: Scalars['Int']['input'];
};


export type QueryApprovalsArgs = {
  after?: InputMaybe<Scalars['String']['input']>;
  dagId?: InputMaybe<Scalars['ID']['input']>;
  first: Scalars['Int']['input'];
  runId?: InputMaybe<Scalars['ID']['input']>;
};


export type QueryAssetArgs = {
  name: Scalars['String']['input'];
};


export type QueryAssetEventsArgs = {
  after?: InputMaybe<Scalars['String']['input']>;
  asset?: InputMaybe<Scalars['String']['input']>;
  first: Scalars['Int']['input'];
};


export type QueryAssetsArgs = {
  after?: InputMaybe<Scalars['String']['input']>;
  first: Scalars['Int']['input'];
  text?: InputMaybe<Scalars['String']['input']>;
};


export type QueryAuditEntriesArgs = {
  after?: InputMaybe<Scalars['String']['input']>;
  filter?: InputMaybe<AuditFilter>;
  first: Scalars['Int']['input'];
};


export type QueryBackfillArgs = {
  id: Scalars['ID']['input'];
};


export type QueryBackfillsArgs = {
  after?: InputMaybe<Scalars['String']['input']>;
  filter?: InputMaybe<BackfillFilter>;
  first: Scalars['Int']['input'];
};


export type QueryConnectionArgs = {
  id: Scalars['ID']['input'];
};


export type QueryConnectionsArgs = {
  after?: InputMaybe<Scalars['String']['input']>;
  first: Scalars['Int']['input'];
  text?: InputMaybe<Scalars['String']['input']>;
};


export type QueryDagArgs = {
  id: Scalars['ID']['input'];
};


export type QueryDagsArgs = {
  after?: InputMaybe<Scalars['String']['input']>;
  filter?: InputMaybe<DagFilter>;
  first: Scalars['Int']['input'];
};


export type QueryEventsArgs = {
  after?: InputMaybe<Scalars['String']['input']>;
  filter?: InputMaybe<EventFilter>;
  first: Scalars['Int']['input'];
};


export type QueryImportErrorsArgs = {
  after?: InputMaybe<Scalars['String']['input']>;
  first: Scalars['Int']['input'];
};


export type QueryLineageArgs = {
  asset?: InputMaybe<Scalars['String']['input']>;
  depth?: InputMaybe<Scalars['Int']['input']>;
  direction: LineageDirection;
};


export type QueryMessagesArgs = {
  after?: InputMaybe<Scalars['String']['input']>;
  filter?: InputMaybe<MessageFilter>;
  first: Scalars['Int']['input'];
};


export type QueryRunArgs = {
  id: Scalars['ID']['input'];
};


export type QueryRunStatisticsArgs = {
  filter?: InputMaybe<RunFilter>;
  period: StatisticsPeriod;
};


export type QueryRunsArgs = {
  after?: InputMaybe<Scalars['String']['input']>;
  filter?: InputMaybe<RunFilter>;
  first: Scalars['Int']['input'];
  order: RunOrder;
};


export type QueryScheduleArgs = {
  dagId: Scalars['ID']['input'];
  id: Scalars['ID']['input'];
};


export type QueryTaskInstanceArgs = {
  task: TaskInstanceKey;
};


export type QueryTaskInstancesArgs = {
  after?: InputMaybe<Scalars['String']['input']>;
  filter?: InputMaybe<TaskInstanceFilter>;
  first: Scalars['Int']['input'];
};


export type QueryTokensArgs = {
  after?: InputMaybe<Scalars['String']['input']>;
  first: Scalars['Int']['input'];
  includeRevoked: Scalars['Boolean']['input'];
};


export type QueryVariableArgs = {
  key: Scalars['String']['input'];
};


export type QueryVariablesArgs = {
  after?: InputMaybe<Scalars['String']['input']>;
  first: Scalars['Int']['input'];
  text?: InputMaybe<Scalars['String']['input']>;
};


export type QueryXcomsArgs = {
  after?: InputMaybe<Scalars['String']['input']>;
  filter?: InputMaybe<XComFilter>;
  first: Scalars['Int']['input'];
};

export type RepairPayload = {
  changes?: Maybe<Array<TaskChange>>;
  moves?: Maybe<Array<VersionMove>>;
  plan?: Maybe<Scalars['String']['output']>;
  runs?: Maybe<Array<Run>>;
  stale?: Maybe<Array<StaleTask>>;
  userErrors: Array<UserError>;
};

export type Reprocess =
  | 'COMPLETED'
  | 'FAILED'
  | 'NONE';

export type Role =
  | 'ADMIN'
  | 'AUTHOR'
  | 'OPERATOR'
  | 'VIEWER'
  | 'WORKER';

export type Run = {
  assetEvents?: Maybe<Scalars['JSON']['output']>;
  assetEventsMasked: Scalars['Boolean']['output'];
  backfill?: Maybe<Backfill>;
  children: RunConnection;
  createdAt: Scalars['DateTime']['output'];
  dag: Dag;
  dagId: Scalars['ID']['output'];
  deadlineAt?: Maybe<Scalars['DateTime']['output']>;
  deadlineMissed: Scalars['Boolean']['output'];
  durationMs?: Maybe<Scalars['Float']['output']>;
  endedAt?: Maybe<Scalars['DateTime']['output']>;
  ending?: Maybe<RunState>;
  error?: Maybe<Scalars['String']['output']>;
  failedTask?: Maybe<TaskInstance>;
  id: Scalars['ID']['output'];
  idempotencyKey?: Maybe<Scalars['String']['output']>;
  interval: DataInterval;
  labels: Array<Label>;
  logicalDate: Scalars['DateTime']['output'];
  params: Scalars['JSON']['output'];
  paramsMasked: Scalars['Boolean']['output'];
  paramsSize: Scalars['Int']['output'];
  parent?: Maybe<Run>;
  parentTaskId?: Maybe<Scalars['ID']['output']>;
  priority: Scalars['Int']['output'];
  quarantine?: Maybe<Scalars['String']['output']>;
  restartedAt?: Maybe<Scalars['DateTime']['output']>;
  result?: Maybe<Scalars['JSON']['output']>;
  resultMasked: Scalars['Boolean']['output'];
  resultSize?: Maybe<Scalars['Int']['output']>;
  runAfter: Scalars['DateTime']['output'];
  scheduleId?: Maybe<Scalars['ID']['output']>;
  startedAt?: Maybe<Scalars['DateTime']['output']>;
  state: RunState;
  taskCounts: Array<TaskStateCount>;
  taskInstances: TaskInstanceConnection;
  taskSummaries: Array<TaskSummary>;
  triggeredBy?: Maybe<Scalars['String']['output']>;
  type: RunType;
  version: DagVersion;
  waitingFor: Array<WaitReason>;
};


export type RunChildrenArgs = {
  after?: InputMaybe<Scalars['String']['input']>;
  first: Scalars['Int']['input'];
};


export type RunTaskInstancesArgs = {
  after?: InputMaybe<Scalars['String']['input']>;
  first: Scalars['Int']['input'];
  states?: InputMaybe<Array<TaskState>>;
  taskIds?: InputMaybe<Array<Scalars['ID']['input']>>;
};

export type RunCancelPayload = {
  run?: Maybe<Run>;
  userErrors: Array<UserError>;
};

export type RunConnection = {
  edges: Array<RunEdge>;
  nodes: Array<Run>;
  pageInfo: PageInfo;
  totalCount: Scalars['Int']['output'];
};

export type RunEdge = {
  cursor: Scalars['String']['output'];
  node: Run;
};

export type RunFilter = {
  backfillId?: InputMaybe<Scalars['ID']['input']>;
  createdAt?: InputMaybe<DateRange>;
  dagIds?: InputMaybe<Array<Scalars['ID']['input']>>;
  labels?: InputMaybe<Array<LabelInput>>;
  logicalDate?: InputMaybe<DateRange>;
  quarantined?: InputMaybe<Scalars['Boolean']['input']>;
  states?: InputMaybe<Array<RunState>>;
  tags?: InputMaybe<Array<Scalars['String']['input']>>;
  text?: InputMaybe<Scalars['String']['input']>;
  types?: InputMaybe<Array<RunType>>;
};

export type RunInput = {
  idempotencyKey?: InputMaybe<Scalars['String']['input']>;
  labels?: InputMaybe<Array<LabelInput>>;
  logicalDate?: InputMaybe<Scalars['DateTime']['input']>;
  params?: InputMaybe<Scalars['JSON']['input']>;
  priority?: InputMaybe<Scalars['Int']['input']>;
  runAfter?: InputMaybe<Scalars['DateTime']['input']>;
  traceParent?: InputMaybe<Scalars['String']['input']>;
};

export type RunOrder =
  | 'CREATED_ASC'
  | 'CREATED_DESC'
  | 'LOGICAL_DATE_ASC'
  | 'LOGICAL_DATE_DESC';

export type RunPeriod = {
  averageDurationMs?: Maybe<Scalars['Float']['output']>;
  counts: Array<RunStateCount>;
  maxDurationMs?: Maybe<Scalars['Float']['output']>;
  start: Scalars['DateTime']['output'];
  total: Scalars['Int']['output'];
};

export type RunRequest = {
  dagId: Scalars['ID']['input'];
  input?: InputMaybe<RunInput>;
};

export type RunSelector = {
  dagId?: InputMaybe<Scalars['ID']['input']>;
  logicalDate?: InputMaybe<DateRange>;
  runId?: InputMaybe<Scalars['ID']['input']>;
};

export type RunState =
  | 'CANCELLED'
  | 'FAILED'
  | 'QUEUED'
  | 'RUNNING'
  | 'SUCCESS';

export type RunStateCount = {
  count: Scalars['Int']['output'];
  state: RunState;
};

export type RunStatistics = {
  averageDurationMs?: Maybe<Scalars['Float']['output']>;
  counts: Array<RunStateCount>;
  maxDurationMs?: Maybe<Scalars['Float']['output']>;
  periods: Array<RunPeriod>;
  total: Scalars['Int']['output'];
};

export type RunTeardownsStopPayload = {
  run?: Maybe<Run>;
  userErrors: Array<UserError>;
};

export type RunTokenCreatePayload = {
  secret?: Maybe<Scalars['String']['output']>;
  token?: Maybe<Token>;
  userErrors: Array<UserError>;
};

export type RunTriggerPayload = {
  created?: Maybe<Scalars['Boolean']['output']>;
  run?: Maybe<Run>;
  userErrors: Array<UserError>;
};

export type RunType =
  | 'ASSET'
  | 'BACKFILL'
  | 'CHILD'
  | 'MANUAL'
  | 'SCHEDULED';

export type RunsClearPayload = RepairPayload & {
  changes?: Maybe<Array<TaskChange>>;
  moves?: Maybe<Array<VersionMove>>;
  plan?: Maybe<Scalars['String']['output']>;
  runs?: Maybe<Array<Run>>;
  stale?: Maybe<Array<StaleTask>>;
  userErrors: Array<UserError>;
};

export type RunsDeletePayload = {
  deletedCount?: Maybe<Scalars['Int']['output']>;
  userErrors: Array<UserError>;
};

export type RunsImportPayload = {
  createdCount?: Maybe<Scalars['Int']['output']>;
  userErrors: Array<UserError>;
};

export type RunsMarkPayload = RepairPayload & {
  changes?: Maybe<Array<TaskChange>>;
  moves?: Maybe<Array<VersionMove>>;
  plan?: Maybe<Scalars['String']['output']>;
  runs?: Maybe<Array<Run>>;
  stale?: Maybe<Array<StaleTask>>;
  userErrors: Array<UserError>;
};

export type RunsTriggerPayload = {
  results?: Maybe<Array<TriggeredRun>>;
  userErrors: Array<UserError>;
};

export type RunsUpgradePayload = RepairPayload & {
  changes?: Maybe<Array<TaskChange>>;
  more?: Maybe<Scalars['Boolean']['output']>;
  moves?: Maybe<Array<VersionMove>>;
  plan?: Maybe<Scalars['String']['output']>;
  runs?: Maybe<Array<Run>>;
  skipped?: Maybe<Array<UpgradeNote>>;
  stale?: Maybe<Array<StaleTask>>;
  userErrors: Array<UserError>;
  warnings?: Maybe<Array<UpgradeNote>>;
};

export type Schedule = {
  assetCondition?: Maybe<Scalars['JSON']['output']>;
  assets: Array<Scalars['String']['output']>;
  catchup: Scalars['Boolean']['output'];
  endDate?: Maybe<Scalars['DateTime']['output']>;
  expression?: Maybe<Scalars['String']['output']>;
  kind: ScheduleKind;
  startDate?: Maybe<Scalars['DateTime']['output']>;
};

export type ScheduleDeletePayload = {
  deletedId?: Maybe<Scalars['ID']['output']>;
  userErrors: Array<UserError>;
};

export type ScheduleKind =
  | 'ASSETS'
  | 'CONTINUOUS'
  | 'CRON'
  | 'EVERY'
  | 'INTERVALS'
  | 'ONCE';

export type SchedulePausePayload = {
  schedule?: Maybe<NamedSchedule>;
  userErrors: Array<UserError>;
};

export type ScheduleSetPayload = {
  schedule?: Maybe<NamedSchedule>;
  userErrors: Array<UserError>;
};

export type ScheduleUnpausePayload = {
  schedule?: Maybe<NamedSchedule>;
  userErrors: Array<UserError>;
};

export type SecretSource =
  | 'ENVIRONMENT'
  | 'STORE';

export type SecretsResealPayload = {
  count?: Maybe<Scalars['Int']['output']>;
  userErrors: Array<UserError>;
};

export type StaleTask = {
  dagId: Scalars['ID']['output'];
  runId: Scalars['ID']['output'];
  taskId: Scalars['ID']['output'];
};

export type StatisticsPeriod =
  | 'DAY'
  | 'HOUR'
  | 'MINUTE';

export type Subscription = {
  changes: Array<ChangeKind>;
  events: EventBatch;
  runEnded: Run;
  runsEnded: Array<Run>;
  taskLog: LogPage;
  taskOutputs: OutputPage;
  taskProgress: EventBatch;
};


export type SubscriptionChangesArgs = {
  kinds?: InputMaybe<Array<ChangeKind>>;
};


export type SubscriptionEventsArgs = {
  after?: InputMaybe<Scalars['String']['input']>;
  filter?: InputMaybe<EventFilter>;
};


export type SubscriptionRunEndedArgs = {
  id: Scalars['ID']['input'];
};


export type SubscriptionRunsEndedArgs = {
  ids: Array<Scalars['ID']['input']>;
};


export type SubscriptionTaskLogArgs = {
  after?: InputMaybe<Scalars['String']['input']>;
  attempt?: InputMaybe<Scalars['Int']['input']>;
  task: TaskInstanceKey;
};


export type SubscriptionTaskOutputsArgs = {
  after?: InputMaybe<Scalars['String']['input']>;
  task: TaskInstanceKey;
};


export type SubscriptionTaskProgressArgs = {
  after?: InputMaybe<Scalars['String']['input']>;
  runId: Scalars['ID']['input'];
  taskId?: InputMaybe<Scalars['ID']['input']>;
};

export type Task = {
  answerSchema?: Maybe<Scalars['JSON']['output']>;
  description?: Maybe<Scalars['String']['output']>;
  doc?: Maybe<Scalars['String']['output']>;
  emitsSchema?: Maybe<Scalars['JSON']['output']>;
  executionTimeoutMs?: Maybe<Scalars['Float']['output']>;
  groupId?: Maybe<Scalars['ID']['output']>;
  hasUndo: Scalars['Boolean']['output'];
  id: Scalars['ID']['output'];
  inlets: Array<Scalars['String']['output']>;
  kind: TaskKind;
  mapped: Scalars['Boolean']['output'];
  messageSchemas?: Maybe<Scalars['JSON']['output']>;
  operator?: Maybe<Scalars['String']['output']>;
  outlets: Array<Scalars['String']['output']>;
  outputSchema?: Maybe<Scalars['JSON']['output']>;
  owner?: Maybe<Scalars['String']['output']>;
  pool?: Maybe<Scalars['String']['output']>;
  queue: Scalars['String']['output'];
  retries: Scalars['Int']['output'];
  setup: Scalars['Boolean']['output'];
  teardown: Scalars['Boolean']['output'];
  triggerRule: Scalars['String']['output'];
  upstreamIds: Array<Scalars['ID']['output']>;
};

export type TaskChange = {
  dagId: Scalars['ID']['output'];
  from: TaskState;
  kind: TaskChangeKind;
  mapIndex: Scalars['Int']['output'];
  parentRunId?: Maybe<Scalars['ID']['output']>;
  runId: Scalars['ID']['output'];
  taskId: Scalars['ID']['output'];
  to: TaskState;
};

export type TaskChangeKind =
  | 'ADDED'
  | 'CLEARED'
  | 'MARKED'
  | 'REEVALUATED'
  | 'REMAPPED'
  | 'REMOVED'
  | 'UNDONE';

export type TaskError = {
  code?: Maybe<Scalars['String']['output']>;
  fields?: Maybe<Scalars['JSON']['output']>;
  message: Scalars['String']['output'];
  name?: Maybe<Scalars['String']['output']>;
  stack?: Maybe<Scalars['String']['output']>;
};

export type TaskGroup = {
  description?: Maybe<Scalars['String']['output']>;
  id: Scalars['ID']['output'];
  parentId?: Maybe<Scalars['ID']['output']>;
};

export type TaskInstance = {
  approval?: Maybe<Approval>;
  attempt: Scalars['Int']['output'];
  attempts: Array<Attempt>;
  childRun?: Maybe<Run>;
  durationMs?: Maybe<Scalars['Float']['output']>;
  endedAt?: Maybe<Scalars['DateTime']['output']>;
  error?: Maybe<TaskError>;
  id: Scalars['ID']['output'];
  label?: Maybe<Scalars['String']['output']>;
  mapIndex: Scalars['Int']['output'];
  markedBy?: Maybe<Scalars['String']['output']>;
  progress?: Maybe<Progress>;
  queuedAt?: Maybe<Scalars['DateTime']['output']>;
  run: Run;
  runId: Scalars['ID']['output'];
  startedAt?: Maybe<Scalars['DateTime']['output']>;
  state: TaskState;
  task?: Maybe<Task>;
  taskId: Scalars['ID']['output'];
  undo?: Maybe<TaskInstance>;
  waitingFor: Array<WaitReason>;
  xcoms: XComConnection;
};


export type TaskInstanceXcomsArgs = {
  after?: InputMaybe<Scalars['String']['input']>;
  first: Scalars['Int']['input'];
  key?: InputMaybe<Scalars['String']['input']>;
};

export type TaskInstanceConnection = {
  edges: Array<TaskInstanceEdge>;
  nodes: Array<TaskInstance>;
  pageInfo: PageInfo;
  totalCount: Scalars['Int']['output'];
};

export type TaskInstanceEdge = {
  cursor: Scalars['String']['output'];
  node: TaskInstance;
};

export type TaskInstanceFilter = {
  dagId?: InputMaybe<Scalars['ID']['input']>;
  runId?: InputMaybe<Scalars['ID']['input']>;
  states?: InputMaybe<Array<TaskState>>;
  taskIds?: InputMaybe<Array<Scalars['ID']['input']>>;
};

export type TaskInstanceKey = {
  mapIndex: Scalars['Int']['input'];
  runId: Scalars['ID']['input'];
  taskId: Scalars['ID']['input'];
};

export type TaskKind =
  | 'APPROVAL'
  | 'BRANCH'
  | 'EMPTY'
  | 'EXTERNAL_TASK'
  | 'LATEST_ONLY'
  | 'RECEIVE'
  | 'SENSOR'
  | 'SHORT_CIRCUIT'
  | 'SUB_DAG'
  | 'TASK'
  | 'WAIT';

export type TaskSelector = {
  downstream?: InputMaybe<Scalars['Boolean']['input']>;
  includeStale?: InputMaybe<Scalars['Boolean']['input']>;
  mapIndexes?: InputMaybe<Array<Scalars['Int']['input']>>;
  onlyFailed?: InputMaybe<Scalars['Boolean']['input']>;
  otherDags?: InputMaybe<Scalars['Boolean']['input']>;
  taskIds?: InputMaybe<Array<Scalars['ID']['input']>>;
  upstream?: InputMaybe<Scalars['Boolean']['input']>;
};

export type TaskState =
  | 'CANCELLED'
  | 'DEFERRED'
  | 'FAILED'
  | 'NONE'
  | 'QUEUED'
  | 'REMOVED'
  | 'RUNNING'
  | 'SCHEDULED'
  | 'SKIPPED'
  | 'SUCCESS'
  | 'UPSTREAM_FAILED'
  | 'UP_FOR_RESCHEDULE'
  | 'UP_FOR_RETRY';

export type TaskStateCount = {
  count: Scalars['Int']['output'];
  state: TaskState;
};

export type TaskSummary = {
  attempt: Scalars['Int']['output'];
  counts: Array<TaskStateCount>;
  endedAt?: Maybe<Scalars['DateTime']['output']>;
  mapped: Scalars['Boolean']['output'];
  startedAt?: Maybe<Scalars['DateTime']['output']>;
  state: TaskState;
  taskId: Scalars['ID']['output'];
  total: Scalars['Int']['output'];
};

export type Token = {
  createdAt: Scalars['DateTime']['output'];
  dagIds?: Maybe<Array<Scalars['ID']['output']>>;
  expiresAt?: Maybe<Scalars['DateTime']['output']>;
  grants: Array<Grant>;
  id: Scalars['ID']['output'];
  name: Scalars['String']['output'];
  revokedAt?: Maybe<Scalars['DateTime']['output']>;
  role: Role;
  runId?: Maybe<Scalars['ID']['output']>;
  signIn: Scalars['Boolean']['output'];
  subject?: Maybe<Scalars['String']['output']>;
};

export type TokenConnection = {
  edges: Array<TokenEdge>;
  nodes: Array<Token>;
  pageInfo: PageInfo;
  totalCount: Scalars['Int']['output'];
};

export type TokenCreatePayload = {
  secret?: Maybe<Scalars['String']['output']>;
  token?: Maybe<Token>;
  userErrors: Array<UserError>;
};

export type TokenEdge = {
  cursor: Scalars['String']['output'];
  node: Token;
};

export type TokenInput = {
  dagIds?: InputMaybe<Array<Scalars['ID']['input']>>;
  expiresAt?: InputMaybe<Scalars['DateTime']['input']>;
  name: Scalars['String']['input'];
  outlivesSignIn: Scalars['Boolean']['input'];
  role: Role;
};

export type TokenRevokePayload = {
  token?: Maybe<Token>;
  userErrors: Array<UserError>;
};

export type TriggeredRun = {
  created: Scalars['Boolean']['output'];
  run: Run;
};

export type UpgradeNote = {
  message: Scalars['String']['output'];
  runId: Scalars['ID']['output'];
};

export type UserError = {
  code: ErrorCode;
  message: Scalars['String']['output'];
  path?: Maybe<Array<Scalars['String']['output']>>;
};

export type Variable = {
  description?: Maybe<Scalars['String']['output']>;
  key: Scalars['String']['output'];
  readable: Scalars['Boolean']['output'];
  secret: Scalars['Boolean']['output'];
  source: SecretSource;
  updatedAt?: Maybe<Scalars['DateTime']['output']>;
  value?: Maybe<Scalars['String']['output']>;
};

export type VariableConnection = {
  edges: Array<VariableEdge>;
  nodes: Array<Variable>;
  pageInfo: PageInfo;
  totalCount: Scalars['Int']['output'];
};

export type VariableDeletePayload = {
  deletedKey?: Maybe<Scalars['String']['output']>;
  userErrors: Array<UserError>;
};

export type VariableEdge = {
  cursor: Scalars['String']['output'];
  node: Variable;
};

export type VariableInput = {
  description?: InputMaybe<Scalars['String']['input']>;
  secret?: InputMaybe<Scalars['Boolean']['input']>;
  value?: InputMaybe<Scalars['String']['input']>;
};

export type VariableSetPayload = {
  userErrors: Array<UserError>;
  variable?: Maybe<Variable>;
};

export type VariablesImportPayload = {
  imported?: Maybe<Array<Scalars['String']['output']>>;
  skipped?: Maybe<Array<Scalars['String']['output']>>;
  userErrors: Array<UserError>;
};

export type VersionDiff = {
  codeCompared: Scalars['Boolean']['output'];
  edgesAdded: Array<Dependency>;
  edgesRemoved: Array<Dependency>;
  files: Array<FileChange>;
  from: DagVersion;
  options: Array<OptionChange>;
  tasksAdded: Array<Scalars['ID']['output']>;
  tasksRemoved: Array<Scalars['ID']['output']>;
};

export type VersionMove = {
  dagId: Scalars['ID']['output'];
  from: Scalars['Int']['output'];
  runId: Scalars['ID']['output'];
  to: Scalars['Int']['output'];
};

export type Viewer = {
  dagIds?: Maybe<Array<Scalars['ID']['output']>>;
  expiresAt?: Maybe<Scalars['DateTime']['output']>;
  grants: Array<Grant>;
  name: Scalars['String']['output'];
  operations: Array<Scalars['String']['output']>;
  role: Role;
  runId?: Maybe<Scalars['ID']['output']>;
  subject?: Maybe<Scalars['String']['output']>;
};

export type WaitKind =
  | 'APPROVAL'
  | 'BACKFILL'
  | 'CHILD_RUN'
  | 'CONCURRENCY_KEY'
  | 'DAG_PAUSED'
  | 'DAG_REMOVED'
  | 'DEBOUNCE'
  | 'DELAYED'
  | 'EXTERNAL_TASK'
  | 'MAX_ACTIVE_RUNS'
  | 'MAX_ACTIVE_TASKS'
  | 'MESSAGE'
  | 'NO_WORKER'
  | 'PARSING'
  | 'POOL'
  | 'PREVIOUS_RUN'
  | 'QUARANTINED'
  | 'RATE_LIMIT'
  | 'RETRY'
  | 'RUNNING'
  | 'RUN_NOT_STARTED'
  | 'SENSOR'
  | 'STOPPING'
  | 'TASK_LIMIT'
  | 'TIME'
  | 'TRIGGER'
  | 'UPSTREAM'
  | 'WORKERS_BUSY';

export type WaitReason = {
  dagId?: Maybe<Scalars['ID']['output']>;
  key?: Maybe<Scalars['String']['output']>;
  kind: WaitKind;
  limit?: Maybe<Scalars['Int']['output']>;
  message: Scalars['String']['output'];
  names?: Maybe<Array<Scalars['String']['output']>>;
  pool?: Maybe<Scalars['String']['output']>;
  queue?: Maybe<Scalars['String']['output']>;
  runId?: Maybe<Scalars['ID']['output']>;
  taskId?: Maybe<Scalars['ID']['output']>;
  taskIds?: Maybe<Array<Scalars['ID']['output']>>;
  until?: Maybe<Scalars['DateTime']['output']>;
};

export type Worker = {
  busy?: Maybe<Scalars['Int']['output']>;
  concurrency: Scalars['Int']['output'];
  connectedAt: Scalars['DateTime']['output'];
  dagIds: Array<Scalars['ID']['output']>;
  id: Scalars['ID']['output'];
  lastSeenAt: Scalars['DateTime']['output'];
  name: Scalars['String']['output'];
  operators: Array<Scalars['String']['output']>;
  queues: Array<Scalars['String']['output']>;
  state: WorkerState;
};

export type WorkerState =
  | 'ACTIVE'
  | 'DISCONNECTED'
  | 'DRAINING';

export type XCom = {
  createdAt: Scalars['DateTime']['output'];
  key: Scalars['String']['output'];
  masked: Scalars['Boolean']['output'];
  preview: Scalars['String']['output'];
  size: Scalars['Int']['output'];
  taskInstance: TaskInstance;
  text: Scalars['String']['output'];
  value?: Maybe<Scalars['JSON']['output']>;
};

export type XComConnection = {
  edges: Array<XComEdge>;
  nodes: Array<XCom>;
  pageInfo: PageInfo;
  totalCount: Scalars['Int']['output'];
};

export type XComEdge = {
  cursor: Scalars['String']['output'];
  node: XCom;
};

export type XComFilter = {
  dagId?: InputMaybe<Scalars['ID']['input']>;
  key?: InputMaybe<Scalars['String']['input']>;
  runId?: InputMaybe<Scalars['ID']['input']>;
  taskId?: InputMaybe<Scalars['ID']['input']>;
};



export type ResolverTypeWrapper<T> = Promise<T> | T;


export type ResolverWithResolve<TResult, TParent, TContext, TArgs> = {
  resolve: ResolverFn<TResult, TParent, TContext, TArgs>;
};
export type Resolver<TResult, TParent = Record<PropertyKey, never>, TContext = Record<PropertyKey, never>, TArgs = Record<PropertyKey, never>> = ResolverFn<TResult, TParent, TContext, TArgs> | ResolverWithResolve<TResult, TParent, TContext, TArgs>;

export type SubscriptionSubscribeFn<TResult, TParent, TContext, TArgs> = (
  parent: TParent,
  args: TArgs,
  context: TContext,
  info: GraphQLResolveInfo
) => AsyncIterable<TResult> | Promise<AsyncIterable<TResult>>;

export type SubscriptionResolveFn<TResult, TParent, TContext, TArgs> = (
  parent: TParent,
  args: TArgs,
  context: TContext,
  info: GraphQLResolveInfo
) => TResult | Promise<TResult>;

export interface SubscriptionSubscriberObject<TResult, TKey extends string, TParent, TContext, TArgs> {
  subscribe: SubscriptionSubscribeFn<{ [key in TKey]: TResult }, TParent, TContext, TArgs>;
  resolve?: SubscriptionResolveFn<TResult, { [key in TKey]: TResult }, TContext, TArgs>;
}

export interface SubscriptionResolverObject<TResult, TParent, TContext, TArgs> {
  subscribe: SubscriptionSubscribeFn<any, TParent, TContext, TArgs>;
  resolve: SubscriptionResolveFn<TResult, any, TContext, TArgs>;
}

export type SubscriptionObject<TResult, TKey extends string, TParent, TContext, TArgs> =
  | SubscriptionSubscriberObject<TResult, TKey, TParent, TContext, TArgs>
  | SubscriptionResolverObject<TResult, TParent, TContext, TArgs>;

export type SubscriptionResolver<TResult, TKey extends string, TParent = Record<PropertyKey, never>, TContext = Record<PropertyKey, never>, TArgs = Record<PropertyKey, never>> =
  | ((...args: any[]) => SubscriptionObject<TResult, TKey, TParent, TContext, TArgs>)
  | SubscriptionObject<TResult, TKey, TParent, TContext, TArgs>;

export type TypeResolveFn<TTypes, TParent = Record<PropertyKey, never>, TContext = Record<PropertyKey, never>> = (
  parent: TParent,
  context: TContext,
  info: GraphQLResolveInfo
) => Maybe<TTypes> | Promise<Maybe<TTypes>>;

export type IsTypeOfResolverFn<T = Record<PropertyKey, never>, TContext = Record<PropertyKey, never>> = (obj: T, context: TContext, info: GraphQLResolveInfo) => boolean | Promise<boolean>;

export type NextResolverFn<T> = () => Promise<T>;

export type DirectiveResolverFn<TResult = Record<PropertyKey, never>, TParent = Record<PropertyKey, never>, TContext = Record<PropertyKey, never>, TArgs = Record<PropertyKey, never>> = (
  next: NextResolverFn<TResult>,
  parent: TParent,
  args: TArgs,
  context: TContext,
  info: GraphQLResolveInfo
) => TResult | Promise<TResult>;




/** Mapping of interface types */
export type ResolversInterfaceTypes<_RefType extends Record<string, unknown>> = {
  RepairPayload:
    | ( Omit<RunsClearPayload, 'runs'> & { runs?: Maybe<Array<_RefType['Run']>> } )
    | ( Omit<RunsMarkPayload, 'runs'> & { runs?: Maybe<Array<_RefType['Run']>> } )
    | ( Omit<RunsUpgradePayload, 'runs'> & { runs?: Maybe<Array<_RefType['Run']>> } )
  ;
};

/** Mapping between all available schema types and the resolvers types */
export type ResolversTypes = {
  Alert: ResolverTypeWrapper<models.Alert>;
  AlertConnection: ResolverTypeWrapper<models.Page<models.Alert>>;
  AlertEdge: ResolverTypeWrapper<Omit<AlertEdge, 'node'> & { node: ResolversTypes['Alert'] }>;
  AlertEvent: AlertEvent;
  AlertFilter: AlertFilter;
  AlertState: AlertState;
  Approval: ResolverTypeWrapper<Approval>;
  ApprovalAnswerPayload: ResolverTypeWrapper<Omit<ApprovalAnswerPayload, 'taskInstance'> & { taskInstance?: Maybe<ResolversTypes['TaskInstance']> }>;
  Asset: ResolverTypeWrapper<models.Asset>;
  AssetConnection: ResolverTypeWrapper<models.Page<models.Asset>>;
  AssetEdge: ResolverTypeWrapper<Omit<AssetEdge, 'node'> & { node: ResolversTypes['Asset'] }>;
  AssetEvent: ResolverTypeWrapper<models.AssetEvent>;
  AssetEventConnection: ResolverTypeWrapper<models.Page<models.AssetEvent>>;
  AssetEventEdge: ResolverTypeWrapper<Omit<AssetEventEdge, 'node'> & { node: ResolversTypes['AssetEvent'] }>;
  AssetEventPostPayload: ResolverTypeWrapper<Omit<AssetEventPostPayload, 'assetEvent'> & { assetEvent?: Maybe<ResolversTypes['AssetEvent']> }>;
  Attempt: ResolverTypeWrapper<models.Attempt>;
  AttemptOutcome: AttemptOutcome;
  AuditEntry: ResolverTypeWrapper<models.AuditEntry>;
  AuditEntryConnection: ResolverTypeWrapper<models.Page<models.AuditEntry>>;
  AuditEntryEdge: ResolverTypeWrapper<Omit<AuditEntryEdge, 'node'> & { node: ResolversTypes['AuditEntry'] }>;
  AuditFilter: AuditFilter;
  Backfill: ResolverTypeWrapper<models.Backfill>;
  BackfillAction: BackfillAction;
  BackfillCancelPayload: ResolverTypeWrapper<Omit<BackfillCancelPayload, 'backfill'> & { backfill?: Maybe<ResolversTypes['Backfill']> }>;
  BackfillConnection: ResolverTypeWrapper<models.Page<models.Backfill>>;
  BackfillCreatePayload: ResolverTypeWrapper<Omit<BackfillCreatePayload, 'backfill'> & { backfill?: Maybe<ResolversTypes['Backfill']> }>;
  BackfillEdge: ResolverTypeWrapper<Omit<BackfillEdge, 'node'> & { node: ResolversTypes['Backfill'] }>;
  BackfillFilter: BackfillFilter;
  BackfillInput: BackfillInput;
  BackfillInterval: ResolverTypeWrapper<BackfillInterval>;
  BackfillPausePayload: ResolverTypeWrapper<Omit<BackfillPausePayload, 'backfill'> & { backfill?: Maybe<ResolversTypes['Backfill']> }>;
  BackfillPreview: ResolverTypeWrapper<BackfillPreview>;
  BackfillProgress: ResolverTypeWrapper<BackfillProgress>;
  BackfillState: BackfillState;
  BackfillUnpausePayload: ResolverTypeWrapper<Omit<BackfillUnpausePayload, 'backfill'> & { backfill?: Maybe<ResolversTypes['Backfill']> }>;
  Boolean: ResolverTypeWrapper<Scalars['Boolean']['output']>;
  ChangeKind: ChangeKind;
  CodeFile: ResolverTypeWrapper<models.CodeFile>;
  CodeFileKind: CodeFileKind;
  CodePieceInput: CodePieceInput;
  Connection: ResolverTypeWrapper<models.Connection>;
  ConnectionConnection: ResolverTypeWrapper<models.Page<models.Connection>>;
  ConnectionDeletePayload: ResolverTypeWrapper<ConnectionDeletePayload>;
  ConnectionEdge: ResolverTypeWrapper<Omit<ConnectionEdge, 'node'> & { node: ResolversTypes['Connection'] }>;
  ConnectionInput: ConnectionInput;
  ConnectionSetPayload: ResolverTypeWrapper<Omit<ConnectionSetPayload, 'connection'> & { connection?: Maybe<ResolversTypes['Connection']> }>;
  ConnectionTestPayload: ResolverTypeWrapper<ConnectionTestPayload>;
  ConnectionsImportPayload: ResolverTypeWrapper<ConnectionsImportPayload>;
  Dag: ResolverTypeWrapper<models.Dag>;
  DagConnection: ResolverTypeWrapper<models.Page<models.Dag>>;
  DagDeletePayload: ResolverTypeWrapper<DagDeletePayload>;
  DagEdge: ResolverTypeWrapper<Omit<DagEdge, 'node'> & { node: ResolversTypes['Dag'] }>;
  DagFilter: DagFilter;
  DagPausePayload: ResolverTypeWrapper<Omit<DagPausePayload, 'dag'> & { dag?: Maybe<ResolversTypes['Dag']> }>;
  DagPinPayload: ResolverTypeWrapper<Omit<DagPinPayload, 'dag'> & { dag?: Maybe<ResolversTypes['Dag']> }>;
  DagRegisterPayload: ResolverTypeWrapper<Omit<DagRegisterPayload, 'dag' | 'version'> & { dag?: Maybe<ResolversTypes['Dag']>, version?: Maybe<ResolversTypes['DagVersion']> }>;
  DagUnpausePayload: ResolverTypeWrapper<Omit<DagUnpausePayload, 'dag'> & { dag?: Maybe<ResolversTypes['Dag']> }>;
  DagUnpinPayload: ResolverTypeWrapper<Omit<DagUnpinPayload, 'dag'> & { dag?: Maybe<ResolversTypes['Dag']> }>;
  DagVersion: ResolverTypeWrapper<models.DagVersion>;
  DagVersionConnection: ResolverTypeWrapper<models.Page<models.DagVersion>>;
  DagVersionEdge: ResolverTypeWrapper<Omit<DagVersionEdge, 'node'> & { node: ResolversTypes['DagVersion'] }>;
  DataInterval: ResolverTypeWrapper<DataInterval>;
  DateRange: DateRange;
  DateTime: ResolverTypeWrapper<Scalars['DateTime']['output']>;
  Dependency: ResolverTypeWrapper<Dependency>;
  DeployChange: ResolverTypeWrapper<DeployChange>;
  DeployPublishInput: DeployPublishInput;
  DeployPublishPayload: ResolverTypeWrapper<DeployPublishPayload>;
  DeployUploadPayload: ResolverTypeWrapper<DeployUploadPayload>;
  Difference: Difference;
  ErrorCode: ErrorCode;
  Event: ResolverTypeWrapper<models.Event>;
  EventBatch: ResolverTypeWrapper<Omit<EventBatch, 'events'> & { events: Array<ResolversTypes['Event']> }>;
  EventFilter: EventFilter;
  EventPage: ResolverTypeWrapper<Omit<EventPage, 'events'> & { events: Array<ResolversTypes['Event']> }>;
  EventType: EventType;
  FileChange: ResolverTypeWrapper<models.FileChange>;
  Float: ResolverTypeWrapper<Scalars['Float']['output']>;
  Grant: ResolverTypeWrapper<models.Grant>;
  Grid: ResolverTypeWrapper<models.Grid>;
  GridColumn: ResolverTypeWrapper<models.GridColumn>;
  HistoryPrunePayload: ResolverTypeWrapper<HistoryPrunePayload>;
  ID: ResolverTypeWrapper<Scalars['ID']['output']>;
  ImportError: ResolverTypeWrapper<models.ImportError>;
  ImportErrorConnection: ResolverTypeWrapper<models.Page<models.ImportError>>;
  ImportErrorEdge: ResolverTypeWrapper<Omit<ImportErrorEdge, 'node'> & { node: ResolversTypes['ImportError'] }>;
  ImportedRun: ImportedRun;
  ImportedTask: ImportedTask;
  Int: ResolverTypeWrapper<Scalars['Int']['output']>;
  JSON: ResolverTypeWrapper<Scalars['JSON']['output']>;
  Label: ResolverTypeWrapper<Label>;
  LabelInput: LabelInput;
  Lineage: ResolverTypeWrapper<Lineage>;
  LineageAsset: ResolverTypeWrapper<LineageAsset>;
  LineageDirection: LineageDirection;
  LineageEdge: ResolverTypeWrapper<LineageEdge>;
  LogPage: ResolverTypeWrapper<LogPage>;
  LogTime: ResolverTypeWrapper<LogTime>;
  MarkState: MarkState;
  Message: ResolverTypeWrapper<models.Message>;
  MessageConnection: ResolverTypeWrapper<models.Page<models.Message>>;
  MessageEdge: ResolverTypeWrapper<Omit<MessageEdge, 'node'> & { node: ResolversTypes['Message'] }>;
  MessageFilter: MessageFilter;
  MessageInput: MessageInput;
  MessageSendPayload: ResolverTypeWrapper<Omit<MessageSendPayload, 'message'> & { message?: Maybe<ResolversTypes['Message']> }>;
  MessageState: MessageState;
  Mutation: ResolverTypeWrapper<Record<PropertyKey, never>>;
  NamedSchedule: ResolverTypeWrapper<models.NamedSchedule>;
  NamedScheduleConnection: ResolverTypeWrapper<models.Page<models.NamedSchedule>>;
  NamedScheduleEdge: ResolverTypeWrapper<Omit<NamedScheduleEdge, 'node'> & { node: ResolversTypes['NamedSchedule'] }>;
  NamedScheduleInput: NamedScheduleInput;
  OptionChange: ResolverTypeWrapper<OptionChange>;
  Output: ResolverTypeWrapper<Output>;
  OutputPage: ResolverTypeWrapper<OutputPage>;
  PageInfo: ResolverTypeWrapper<PageInfo>;
  Pool: ResolverTypeWrapper<models.Pool>;
  PoolDeletePayload: ResolverTypeWrapper<PoolDeletePayload>;
  PoolInput: PoolInput;
  PoolSetPayload: ResolverTypeWrapper<Omit<PoolSetPayload, 'pool'> & { pool?: Maybe<ResolversTypes['Pool']> }>;
  Progress: ResolverTypeWrapper<Progress>;
  Query: ResolverTypeWrapper<Record<PropertyKey, never>>;
  RepairPayload: ResolverTypeWrapper<ResolversInterfaceTypes<ResolversTypes>['RepairPayload']>;
  Reprocess: Reprocess;
  Role: Role;
  Run: ResolverTypeWrapper<models.Run>;
  RunCancelPayload: ResolverTypeWrapper<Omit<RunCancelPayload, 'run'> & { run?: Maybe<ResolversTypes['Run']> }>;
  RunConnection: ResolverTypeWrapper<models.Page<models.Run>>;
  RunEdge: ResolverTypeWrapper<Omit<RunEdge, 'node'> & { node: ResolversTypes['Run'] }>;
  RunFilter: RunFilter;
  RunInput: RunInput;
  RunOrder: RunOrder;
  RunPeriod: ResolverTypeWrapper<RunPeriod>;
  RunRequest: RunRequest;
  RunSelector: RunSelector;
  RunState: RunState;
  RunStateCount: ResolverTypeWrapper<RunStateCount>;
  RunStatistics: ResolverTypeWrapper<RunStatistics>;
  RunTeardownsStopPayload: ResolverTypeWrapper<Omit<RunTeardownsStopPayload, 'run'> & { run?: Maybe<ResolversTypes['Run']> }>;
  RunTokenCreatePayload: ResolverTypeWrapper<Omit<RunTokenCreatePayload, 'token'> & { token?: Maybe<ResolversTypes['Token']> }>;
  RunTriggerPayload: ResolverTypeWrapper<Omit<RunTriggerPayload, 'run'> & { run?: Maybe<ResolversTypes['Run']> }>;
  RunType: RunType;
  RunsClearPayload: ResolverTypeWrapper<Omit<RunsClearPayload, 'runs'> & { runs?: Maybe<Array<ResolversTypes['Run']>> }>;
  RunsDeletePayload: ResolverTypeWrapper<RunsDeletePayload>;
  RunsImportPayload: ResolverTypeWrapper<RunsImportPayload>;
  RunsMarkPayload: ResolverTypeWrapper<Omit<RunsMarkPayload, 'runs'> & { runs?: Maybe<Array<ResolversTypes['Run']>> }>;
  RunsTriggerPayload: ResolverTypeWrapper<Omit<RunsTriggerPayload, 'results'> & { results?: Maybe<Array<ResolversTypes['TriggeredRun']>> }>;
  RunsUpgradePayload: ResolverTypeWrapper<Omit<RunsUpgradePayload, 'runs'> & { runs?: Maybe<Array<ResolversTypes['Run']>> }>;
  Schedule: ResolverTypeWrapper<models.Schedule>;
  ScheduleDeletePayload: ResolverTypeWrapper<ScheduleDeletePayload>;
  ScheduleKind: ScheduleKind;
  SchedulePausePayload: ResolverTypeWrapper<Omit<SchedulePausePayload, 'schedule'> & { schedule?: Maybe<ResolversTypes['NamedSchedule']> }>;
  ScheduleSetPayload: ResolverTypeWrapper<Omit<ScheduleSetPayload, 'schedule'> & { schedule?: Maybe<ResolversTypes['NamedSchedule']> }>;
  ScheduleUnpausePayload: ResolverTypeWrapper<Omit<ScheduleUnpausePayload, 'schedule'> & { schedule?: Maybe<ResolversTypes['NamedSchedule']> }>;
  SecretSource: SecretSource;
  SecretsResealPayload: ResolverTypeWrapper<SecretsResealPayload>;
  StaleTask: ResolverTypeWrapper<StaleTask>;
  StatisticsPeriod: StatisticsPeriod;
  String: ResolverTypeWrapper<Scalars['String']['output']>;
  Subscription: ResolverTypeWrapper<Record<PropertyKey, never>>;
  Task: ResolverTypeWrapper<models.Task>;
  TaskChange: ResolverTypeWrapper<TaskChange>;
  TaskChangeKind: TaskChangeKind;
  TaskError: ResolverTypeWrapper<TaskError>;
  TaskGroup: ResolverTypeWrapper<TaskGroup>;
  TaskInstance: ResolverTypeWrapper<models.TaskInstance>;
  TaskInstanceConnection: ResolverTypeWrapper<models.Page<models.TaskInstance>>;
  TaskInstanceEdge: ResolverTypeWrapper<Omit<TaskInstanceEdge, 'node'> & { node: ResolversTypes['TaskInstance'] }>;
  TaskInstanceFilter: TaskInstanceFilter;
  TaskInstanceKey: TaskInstanceKey;
  TaskKind: TaskKind;
  TaskSelector: TaskSelector;
  TaskState: TaskState;
  TaskStateCount: ResolverTypeWrapper<TaskStateCount>;
  TaskSummary: ResolverTypeWrapper<TaskSummary>;
  Token: ResolverTypeWrapper<models.Token>;
  TokenConnection: ResolverTypeWrapper<models.Page<models.Token>>;
  TokenCreatePayload: ResolverTypeWrapper<Omit<TokenCreatePayload, 'token'> & { token?: Maybe<ResolversTypes['Token']> }>;
  TokenEdge: ResolverTypeWrapper<Omit<TokenEdge, 'node'> & { node: ResolversTypes['Token'] }>;
  TokenInput: TokenInput;
  TokenRevokePayload: ResolverTypeWrapper<Omit<TokenRevokePayload, 'token'> & { token?: Maybe<ResolversTypes['Token']> }>;
  TriggeredRun: ResolverTypeWrapper<Omit<TriggeredRun, 'run'> & { run: ResolversTypes['Run'] }>;
  UpgradeNote: ResolverTypeWrapper<UpgradeNote>;
  UserError: ResolverTypeWrapper<UserError>;
  Variable: ResolverTypeWrapper<Variable>;
  VariableConnection: ResolverTypeWrapper<models.Page<Variable>>;
  VariableDeletePayload: ResolverTypeWrapper<VariableDeletePayload>;
  VariableEdge: ResolverTypeWrapper<VariableEdge>;
  VariableInput: VariableInput;
  VariableSetPayload: ResolverTypeWrapper<VariableSetPayload>;
  VariablesImportPayload: ResolverTypeWrapper<VariablesImportPayload>;
  VersionDiff: ResolverTypeWrapper<models.VersionDiff>;
  VersionMove: ResolverTypeWrapper<VersionMove>;
  Viewer: ResolverTypeWrapper<Omit<Viewer, 'grants'> & { grants: Array<ResolversTypes['Grant']> }>;
  WaitKind: WaitKind;
  WaitReason: ResolverTypeWrapper<models.WaitReason>;
  Worker: ResolverTypeWrapper<Worker>;
  WorkerState: WorkerState;
  XCom: ResolverTypeWrapper<models.XCom>;
  XComConnection: ResolverTypeWrapper<models.Page<models.XCom>>;
  XComEdge: ResolverTypeWrapper<Omit<XComEdge, 'node'> & { node: ResolversTypes['XCom'] }>;
  XComFilter: XComFilter;
};

/** Mapping between all available schema types and the resolvers parents */
export type ResolversParentTypes = {
  Alert: models.Alert;
  AlertConnection: models.Page<models.Alert>;
  AlertEdge: Omit<AlertEdge, 'node'> & { node: ResolversParentTypes['Alert'] };
  AlertFilter: AlertFilter;
  Approval: Approval;
  ApprovalAnswerPayload: Omit<ApprovalAnswerPayload, 'taskInstance'> & { taskInstance?: Maybe<ResolversParentTypes['TaskInstance']> };
  Asset: models.Asset;
  AssetConnection: models.Page<models.Asset>;
  AssetEdge: Omit<AssetEdge, 'node'> & { node: ResolversParentTypes['Asset'] };
  AssetEvent: models.AssetEvent;
  AssetEventConnection: models.Page<models.AssetEvent>;
  AssetEventEdge: Omit<AssetEventEdge, 'node'> & { node: ResolversParentTypes['AssetEvent'] };
  AssetEventPostPayload: Omit<AssetEventPostPayload, 'assetEvent'> & { assetEvent?: Maybe<ResolversParentTypes['AssetEvent']> };
  Attempt: models.Attempt;
  AuditEntry: models.AuditEntry;
  AuditEntryConnection: models.Page<models.AuditEntry>;
  AuditEntryEdge: Omit<AuditEntryEdge, 'node'> & { node: ResolversParentTypes['AuditEntry'] };
  AuditFilter: AuditFilter;
  Backfill: models.Backfill;
  BackfillCancelPayload: Omit<BackfillCancelPayload, 'backfill'> & { backfill?: Maybe<ResolversParentTypes['Backfill']> };
  BackfillConnection: models.Page<models.Backfill>;
  BackfillCreatePayload: Omit<BackfillCreatePayload, 'backfill'> & { backfill?: Maybe<ResolversParentTypes['Backfill']> };
  BackfillEdge: Omit<BackfillEdge, 'node'> & { node: ResolversParentTypes['Backfill'] };
  BackfillFilter: BackfillFilter;
  BackfillInput: BackfillInput;
  BackfillInterval: BackfillInterval;
  BackfillPausePayload: Omit<BackfillPausePayload, 'backfill'> & { backfill?: Maybe<ResolversParentTypes['Backfill']> };
  BackfillPreview: BackfillPreview;
  BackfillProgress: BackfillProgress;
  BackfillUnpausePayload: Omit<BackfillUnpausePayload, 'backfill'> & { backfill?: Maybe<ResolversParentTypes['Backfill']> };
  Boolean: Scalars['Boolean']['output'];
  CodeFile: models.CodeFile;
  CodePieceInput: CodePieceInput;
  Connection: models.Connection;
  ConnectionConnection: models.Page<models.Connection>;
  ConnectionDeletePayload: ConnectionDeletePayload;
  ConnectionEdge: Omit<ConnectionEdge, 'node'> & { node: ResolversParentTypes['Connection'] };
  ConnectionInput: ConnectionInput;
  ConnectionSetPayload: Omit<ConnectionSetPayload, 'connection'> & { connection?: Maybe<ResolversParentTypes['Connection']> };
  ConnectionTestPayload: ConnectionTestPayload;
  ConnectionsImportPayload: ConnectionsImportPayload;
  Dag: models.Dag;
  DagConnection: models.Page<models.Dag>;
  DagDeletePayload: DagDeletePayload;
  DagEdge: Omit<DagEdge, 'node'> & { node: ResolversParentTypes['Dag'] };
  DagFilter: DagFilter;
  DagPausePayload: Omit<DagPausePayload, 'dag'> & { dag?: Maybe<ResolversParentTypes['Dag']> };
  DagPinPayload: Omit<DagPinPayload, 'dag'> & { dag?: Maybe<ResolversParentTypes['Dag']> };
  DagRegisterPayload: Omit<DagRegisterPayload, 'dag' | 'version'> & { dag?: Maybe<ResolversParentTypes['Dag']>, version?: Maybe<ResolversParentTypes['DagVersion']> };
  DagUnpausePayload: Omit<DagUnpausePayload, 'dag'> & { dag?: Maybe<ResolversParentTypes['Dag']> };
  DagUnpinPayload: Omit<DagUnpinPayload, 'dag'> & { dag?: Maybe<ResolversParentTypes['Dag']> };
  DagVersion: models.DagVersion;
  DagVersionConnection: models.Page<models.DagVersion>;
  DagVersionEdge: Omit<DagVersionEdge, 'node'> & { node: ResolversParentTypes['DagVersion'] };
  DataInterval: DataInterval;
  DateRange: DateRange;
  DateTime: Scalars['DateTime']['output'];
  Dependency: Dependency;
  DeployChange: DeployChange;
  DeployPublishInput: DeployPublishInput;
  DeployPublishPayload: DeployPublishPayload;
  DeployUploadPayload: DeployUploadPayload;
  Event: models.Event;
  EventBatch: Omit<EventBatch, 'events'> & { events: Array<ResolversParentTypes['Event']> };
  EventFilter: EventFilter;
  EventPage: Omit<EventPage, 'events'> & { events: Array<ResolversParentTypes['Event']> };
  FileChange: models.FileChange;
  Float: Scalars['Float']['output'];
  Grant: models.Grant;
  Grid: models.Grid;
  GridColumn: models.GridColumn;
  HistoryPrunePayload: HistoryPrunePayload;
  ID: Scalars['ID']['output'];
  ImportError: models.ImportError;
  ImportErrorConnection: models.Page<models.ImportError>;
  ImportErrorEdge: Omit<ImportErrorEdge, 'node'> & { node: ResolversParentTypes['ImportError'] };
  ImportedRun: ImportedRun;
  ImportedTask: ImportedTask;
  Int: Scalars['Int']['output'];
  JSON: Scalars['JSON']['output'];
  Label: Label;
  LabelInput: LabelInput;
  Lineage: Lineage;
  LineageAsset: LineageAsset;
  LineageEdge: LineageEdge;
  LogPage: LogPage;
  LogTime: LogTime;
  Message: models.Message;
  MessageConnection: models.Page<models.Message>;
  MessageEdge: Omit<MessageEdge, 'node'> & { node: ResolversParentTypes['Message'] };
  MessageFilter: MessageFilter;
  MessageInput: MessageInput;
  MessageSendPayload: Omit<MessageSendPayload, 'message'> & { message?: Maybe<ResolversParentTypes['Message']> };
  Mutation: Record<PropertyKey, never>;
  NamedSchedule: models.NamedSchedule;
  NamedScheduleConnection: models.Page<models.NamedSchedule>;
  NamedScheduleEdge: Omit<NamedScheduleEdge, 'node'> & { node: ResolversParentTypes['NamedSchedule'] };
  NamedScheduleInput: NamedScheduleInput;
  OptionChange: OptionChange;
  Output: Output;
  OutputPage: OutputPage;
  PageInfo: PageInfo;
  Pool: models.Pool;
  PoolDeletePayload: PoolDeletePayload;
  PoolInput: PoolInput;
  PoolSetPayload: Omit<PoolSetPayload, 'pool'> & { pool?: Maybe<ResolversParentTypes['Pool']> };
  Progress: Progress;
  Query: Record<PropertyKey, never>;
  RepairPayload: ResolversInterfaceTypes<ResolversParentTypes>['RepairPayload'];
  Run: models.Run;
  RunCancelPayload: Omit<RunCancelPayload, 'run'> & { run?: Maybe<ResolversParentTypes['Run']> };
  RunConnection: models.Page<models.Run>;
  RunEdge: Omit<RunEdge, 'node'> & { node: ResolversParentTypes['Run'] };
  RunFilter: RunFilter;
  RunInput: RunInput;
  RunPeriod: RunPeriod;
  RunRequest: RunRequest;
  RunSelector: RunSelector;
  RunStateCount: RunStateCount;
  RunStatistics: RunStatistics;
  RunTeardownsStopPayload: Omit<RunTeardownsStopPayload, 'run'> & { run?: Maybe<ResolversParentTypes['Run']> };
  RunTokenCreatePayload: Omit<RunTokenCreatePayload, 'token'> & { token?: Maybe<ResolversParentTypes['Token']> };
  RunTriggerPayload: Omit<RunTriggerPayload, 'run'> & { run?: Maybe<ResolversParentTypes['Run']> };
  RunsClearPayload: Omit<RunsClearPayload, 'runs'> & { runs?: Maybe<Array<ResolversParentTypes['Run']>> };
  RunsDeletePayload: RunsDeletePayload;
  RunsImportPayload: RunsImportPayload;
  RunsMarkPayload: Omit<RunsMarkPayload, 'runs'> & { runs?: Maybe<Array<ResolversParentTypes['Run']>> };
  RunsTriggerPayload: Omit<RunsTriggerPayload, 'results'> & { results?: Maybe<Array<ResolversParentTypes['TriggeredRun']>> };
  RunsUpgradePayload: Omit<RunsUpgradePayload, 'runs'> & { runs?: Maybe<Array<ResolversParentTypes['Run']>> };
  Schedule: models.Schedule;
  ScheduleDeletePayload: ScheduleDeletePayload;
  SchedulePausePayload: Omit<SchedulePausePayload, 'schedule'> & { schedule?: Maybe<ResolversParentTypes['NamedSchedule']> };
  ScheduleSetPayload: Omit<ScheduleSetPayload, 'schedule'> & { schedule?: Maybe<ResolversParentTypes['NamedSchedule']> };
  ScheduleUnpausePayload: Omit<ScheduleUnpausePayload, 'schedule'> & { schedule?: Maybe<ResolversParentTypes['NamedSchedule']> };
  SecretsResealPayload: SecretsResealPayload;
  StaleTask: StaleTask;
  String: Scalars['String']['output'];
  Subscription: Record<PropertyKey, never>;
  Task: models.Task;
  TaskChange: TaskChange;
  TaskError: TaskError;
  TaskGroup: TaskGroup;
  TaskInstance: models.TaskInstance;
  TaskInstanceConnection: models.Page<models.TaskInstance>;
  TaskInstanceEdge: Omit<TaskInstanceEdge, 'node'> & { node: ResolversParentTypes['TaskInstance'] };
  TaskInstanceFilter: TaskInstanceFilter;
  TaskInstanceKey: TaskInstanceKey;
  TaskSelector: TaskSelector;
  TaskStateCount: TaskStateCount;
  TaskSummary: TaskSummary;
  Token: models.Token;
  TokenConnection: models.Page<models.Token>;
  TokenCreatePayload: Omit<TokenCreatePayload, 'token'> & { token?: Maybe<ResolversParentTypes['Token']> };
  TokenEdge: Omit<TokenEdge, 'node'> & { node: ResolversParentTypes['Token'] };
  TokenInput: TokenInput;
  TokenRevokePayload: Omit<TokenRevokePayload, 'token'> & { token?: Maybe<ResolversParentTypes['Token']> };
  TriggeredRun: Omit<TriggeredRun, 'run'> & { run: ResolversParentTypes['Run'] };
  UpgradeNote: UpgradeNote;
  UserError: UserError;
  Variable: Variable;
  VariableConnection: models.Page<Variable>;
  VariableDeletePayload: VariableDeletePayload;
  VariableEdge: VariableEdge;
  VariableInput: VariableInput;
  VariableSetPayload: VariableSetPayload;
  VariablesImportPayload: VariablesImportPayload;
  VersionDiff: models.VersionDiff;
  VersionMove: VersionMove;
  Viewer: Omit<Viewer, 'grants'> & { grants: Array<ResolversParentTypes['Grant']> };
  WaitReason: models.WaitReason;
  Worker: Worker;
  XCom: models.XCom;
  XComConnection: models.Page<models.XCom>;
  XComEdge: Omit<XComEdge, 'node'> & { node: ResolversParentTypes['XCom'] };
  XComFilter: XComFilter;
};

export type AlertResolvers<ContextType = Context, ParentType extends ResolversParentTypes['Alert'] = ResolversParentTypes['Alert']> = {
  createdAt?: Resolver<ResolversTypes['DateTime'], ParentType, ContextType>;
  dag?: Resolver<ResolversTypes['Dag'], ParentType, ContextType>;
  endedAt?: Resolver<Maybe<ResolversTypes['DateTime']>, ParentType, ContextType>;
  error?: Resolver<Maybe<ResolversTypes['String']>, ParentType, ContextType>;
  event?: Resolver<ResolversTypes['AlertEvent'], ParentType, ContextType>;
  id?: Resolver<ResolversTypes['ID'], ParentType, ContextType>;
  mapIndex?: Resolver<ResolversTypes['Int'], ParentType, ContextType>;
  nextTryAt?: Resolver<Maybe<ResolversTypes['DateTime']>, ParentType, ContextType>;
  run?: Resolver<Maybe<ResolversTypes['Run']>, ParentType, ContextType>;
  state?: Resolver<ResolversTypes['AlertState'], ParentType, ContextType>;
  taskId?: Resolver<Maybe<ResolversTypes['ID']>, ParentType, ContextType>;
  tries?: Resolver<ResolversTypes['Int'], ParentType, ContextType>;
};

export type AlertConnectionResolvers<ContextType = Context, ParentType extends ResolversParentTypes['AlertConnection'] = ResolversParentTypes['AlertConnection']> = {
  edges?: Resolver<Array<ResolversTypes['AlertEdge']>, ParentType, ContextType>;
  nodes?: Resolver<Array<ResolversTypes['Alert']>, ParentType, ContextType>;
  pageInfo?: Resolver<ResolversTypes['PageInfo'], ParentType, ContextType>;
  totalCount?: Resolver<ResolversTypes['Int'], ParentType, ContextType>;
};

export type AlertEdgeResolvers<ContextType = Context, ParentType extends ResolversParentTypes['AlertEdge'] = ResolversParentTypes['AlertEdge']> = {
  cursor?: Resolver<ResolversTypes['String'], ParentType, ContextType>;
  node?: Resolver<ResolversTypes['Alert'], ParentType, ContextType>;
};

export type ApprovalResolvers<ContextType = Context, ParentType extends ResolversParentTypes['Approval'] = ResolversParentTypes['Approval']> = {
  answerSchema?: Resolver<Maybe<ResolversTypes['JSON']>, ParentType, ContextType>;
  expiresAt?: Resolver<Maybe<ResolversTypes['DateTime']>, ParentType, ContextType>;
  pending?: Resolver<ResolversTypes['Boolean'], ParentType, ContextType>;
  prompt?: Resolver<Maybe<ResolversTypes['String']>, ParentType, ContextType>;
};

export type ApprovalAnswerPayloadResolvers<ContextType = Context, ParentType extends ResolversParentTypes['ApprovalAnswerPayload'] = ResolversParentTypes['ApprovalAnswerPayload']> = {
  taskInstance?: Resolver<Maybe<ResolversTypes['TaskInstance']>, ParentType, ContextType>;
  userErrors?: Resolver<Array<ResolversTypes['UserError']>, ParentType, ContextType>;
};

export type AssetResolvers<ContextType = Context, ParentType extends ResolversParentTypes['Asset'] = ResolversParentTypes['Asset']> = {
  consumers?: Resolver<ResolversTypes['DagConnection'], ParentType, ContextType, RequireFields<AssetConsumersArgs, 'first'>>;
  events?: Resolver<ResolversTypes['AssetEventConnection'], ParentType, ContextType, RequireFields<AssetEventsArgs, 'first'>>;
  lastUpdatedAt?: Resolver<Maybe<ResolversTypes['DateTime']>, ParentType, ContextType>;
  name?: Resolver<ResolversTypes['String'], ParentType, ContextType>;
  producers?: Resolver<ResolversTypes['DagConnection'], ParentType, ContextType, RequireFields<AssetProducersArgs, 'first'>>;
};

export type AssetConnectionResolvers<ContextType = Context, ParentType extends ResolversParentTypes['AssetConnection'] = ResolversParentTypes['AssetConnection']> = {
  edges?: Resolver<Array<ResolversTypes['AssetEdge']>, ParentType, ContextType>;
  nodes?: Resolver<Array<ResolversTypes['Asset']>, ParentType, ContextType>;
  pageInfo?: Resolver<ResolversTypes['PageInfo'], ParentType, ContextType>;
  totalCount?: Resolver<ResolversTypes['Int'], ParentType, ContextType>;
};

export type AssetEdgeResolvers<ContextType = Context, ParentType extends ResolversParentTypes['AssetEdge'] = ResolversParentTypes['AssetEdge']> = {
  cursor?: Resolver<ResolversTypes['String'], ParentType, ContextType>;
  node?: Resolver<ResolversTypes['Asset'], ParentType, ContextType>;
};

export type AssetEventResolvers<ContextType = Context, ParentType extends ResolversParentTypes['AssetEvent'] = ResolversParentTypes['AssetEvent']> = {
  asset?: Resolver<ResolversTypes['Asset'], ParentType, ContextType>;
  createdAt?: Resolver<ResolversTypes['DateTime'], ParentType, ContextType>;
  extra?: Resolver<Maybe<ResolversTypes['JSON']>, ParentType, ContextType>;
  id?: Resolver<ResolversTypes['ID'], ParentType, ContextType>;
  masked?: Resolver<ResolversTypes['Boolean'], ParentType, ContextType>;
  preview?: Resolver<Maybe<ResolversTypes['String']>, ParentType, ContextType>;
  run?: Resolver<Maybe<ResolversTypes['Run']>, ParentType, ContextType>;
  taskId?: Resolver<Maybe<ResolversTypes['ID']>, ParentType, ContextType>;
};

export type AssetEventConnectionResolvers<ContextType = Context, ParentType extends ResolversParentTypes['AssetEventConnection'] = ResolversParentTypes['AssetEventConnection']> = {
  edges?: Resolver<Array<ResolversTypes['AssetEventEdge']>, ParentType, ContextType>;
  nodes?: Resolver<Array<ResolversTypes['AssetEvent']>, ParentType, ContextType>;
  pageInfo?: Resolver<ResolversTypes['PageInfo'], ParentType, ContextType>;
  totalCount?: Resolver<ResolversTypes['Int'], ParentType, ContextType>;
};

export type AssetEventEdgeResolvers<ContextType = Context, ParentType extends ResolversParentTypes['AssetEventEdge'] = ResolversParentTypes['AssetEventEdge']> = {
  cursor?: Resolver<ResolversTypes['String'], ParentType, ContextType>;
  node?: Resolver<ResolversTypes['AssetEvent'], ParentType, ContextType>;
};

export type AssetEventPostPayloadResolvers<ContextType = Context, ParentType extends ResolversParentTypes['AssetEventPostPayload'] = ResolversParentTypes['AssetEventPostPayload']> = {
  assetEvent?: Resolver<Maybe<ResolversTypes['AssetEvent']>, ParentType, ContextType>;
  userErrors?: Resolver<Array<ResolversTypes['UserError']>, ParentType, ContextType>;
};

export type AttemptResolvers<ContextType = Context, ParentType extends ResolversParentTypes['Attempt'] = ResolversParentTypes['Attempt']> = {
  durationMs?: Resolver<Maybe<ResolversTypes['Float']>, ParentType, ContextType>;
  endedAt?: Resolver<Maybe<ResolversTypes['DateTime']>, ParentType, ContextType>;
  error?: Resolver<Maybe<ResolversTypes['TaskError']>, ParentType, ContextType>;
  log?: Resolver<ResolversTypes['LogPage'], ParentType, ContextType, Partial<AttemptLogArgs>>;
  number?: Resolver<ResolversTypes['Int'], ParentType, ContextType>;
  outcome?: Resolver<Maybe<ResolversTypes['AttemptOutcome']>, ParentType, ContextType>;
  queuedAt?: Resolver<Maybe<ResolversTypes['DateTime']>, ParentType, ContextType>;
  renderedArguments?: Resolver<Maybe<ResolversTypes['JSON']>, ParentType, ContextType>;
  startedAt?: Resolver<Maybe<ResolversTypes['DateTime']>, ParentType, ContextType>;
  version?: Resolver<Maybe<ResolversTypes['DagVersion']>, ParentType, ContextType>;
  workerId?: Resolver<Maybe<ResolversTypes['ID']>, ParentType, ContextType>;
};

export type AuditEntryResolvers<ContextType = Context, ParentType extends ResolversParentTypes['AuditEntry'] = ResolversParentTypes['AuditEntry']> = {
  action?: Resolver<ResolversTypes['String'], ParentType, ContextType>;
  actor?: Resolver<ResolversTypes['String'], ParentType, ContextType>;
  createdAt?: Resolver<ResolversTypes['DateTime'], ParentType, ContextType>;
  dagId?: Resolver<Maybe<ResolversTypes['ID']>, ParentType, ContextType>;
  detail?: Resolver<Maybe<ResolversTypes['JSON']>, ParentType, ContextType>;
  id?: Resolver<ResolversTypes['ID'], ParentType, ContextType>;
  subject?: Resolver<Maybe<ResolversTypes['String']>, ParentType, ContextType>;
};

export type AuditEntryConnectionResolvers<ContextType = Context, ParentType extends ResolversParentTypes['AuditEntryConnection'] = ResolversParentTypes['AuditEntryConnection']> = {
  edges?: Resolver<Array<ResolversTypes['AuditEntryEdge']>, ParentType, ContextType>;
  nodes?: Resolver<Array<ResolversTypes['AuditEntry']>, ParentType, ContextType>;
  pageInfo?: Resolver<ResolversTypes['PageInfo'], ParentType, ContextType>;
  totalCount?: Resolver<ResolversTypes['Int'], ParentType, ContextType>;
};

export type AuditEntryEdgeResolvers<ContextType = Context, ParentType extends ResolversParentTypes['AuditEntryEdge'] = ResolversParentTypes['AuditEntryEdge']> = {
  cursor?: Resolver<ResolversTypes['String'], ParentType, ContextType>;
  node?: Resolver<ResolversTypes['AuditEntry'], ParentType, ContextType>;
};

export type BackfillResolvers<ContextType = Context, ParentType extends ResolversParentTypes['Backfill'] = ResolversParentTypes['Backfill']> = {
  createdAt?: Resolver<ResolversTypes['DateTime'], ParentType, ContextType>;
  createdBy?: Resolver<Maybe<ResolversTypes['String']>, ParentType, ContextType>;
  dag?: Resolver<ResolversTypes['Dag'], ParentType, ContextType>;
  endedAt?: Resolver<Maybe<ResolversTypes['DateTime']>, ParentType, ContextType>;
  from?: Resolver<ResolversTypes['DateTime'], ParentType, ContextType>;
  id?: Resolver<ResolversTypes['ID'], ParentType, ContextType>;
  maxActiveRuns?: Resolver<ResolversTypes['Int'], ParentType, ContextType>;
  params?: Resolver<ResolversTypes['JSON'], ParentType, ContextType>;
  progress?: Resolver<ResolversTypes['BackfillProgress'], ParentType, ContextType>;
  reprocess?: Resolver<ResolversTypes['Reprocess'], ParentType, ContextType>;
  runs?: Resolver<ResolversTypes['RunConnection'], ParentType, ContextType, RequireFields<BackfillRunsArgs, 'first'>>;
  state?: Resolver<ResolversTypes['BackfillState'], ParentType, ContextType>;
  taskIds?: Resolver<Maybe<Array<ResolversTypes['ID']>>, ParentType, ContextType>;
  to?: Resolver<ResolversTypes['DateTime'], ParentType, ContextType>;
};

export type BackfillCancelPayloadResolvers<ContextType = Context, ParentType extends ResolversParentTypes['BackfillCancelPayload'] = ResolversParentTypes['BackfillCancelPayload']> = {
  backfill?: Resolver<Maybe<ResolversTypes['Backfill']>, ParentType, ContextType>;
  userErrors?: Resolver<Array<ResolversTypes['UserError']>, ParentType, ContextType>;
};

export type BackfillConnectionResolvers<ContextType = Context, ParentType extends ResolversParentTypes['BackfillConnection'] = ResolversParentTypes['BackfillConnection']> = {
  edges?: Resolver<Array<ResolversTypes['BackfillEdge']>, ParentType, ContextType>;
  nodes?: Resolver<Array<ResolversTypes['Backfill']>, ParentType, ContextType>;
  pageInfo?: Resolver<ResolversTypes['PageInfo'], ParentType, ContextType>;
  totalCount?: Resolver<ResolversTypes['Int'], ParentType, ContextType>;
};

export type BackfillCreatePayloadResolvers<ContextType = Context, ParentType extends ResolversParentTypes['BackfillCreatePayload'] = ResolversParentTypes['BackfillCreatePayload']> = {
  backfill?: Resolver<Maybe<ResolversTypes['Backfill']>, ParentType, ContextType>;
  preview?: Resolver<Maybe<ResolversTypes['BackfillPreview']>, ParentType, ContextType>;
  userErrors?: Resolver<Array<ResolversTypes['UserError']>, ParentType, ContextType>;
};

export type BackfillEdgeResolvers<ContextType = Context, ParentType extends ResolversParentTypes['BackfillEdge'] = ResolversParentTypes['BackfillEdge']> = {
  cursor?: Resolver<ResolversTypes['String'], ParentType, ContextType>;
  node?: Resolver<ResolversTypes['Backfill'], ParentType, ContextType>;
};

export type BackfillIntervalResolvers<ContextType = Context, ParentType extends ResolversParentTypes['BackfillInterval'] = ResolversParentTypes['BackfillInterval']> = {
  action?: Resolver<ResolversTypes['BackfillAction'], ParentType, ContextType>;
  end?: Resolver<ResolversTypes['DateTime'], ParentType, ContextType>;
  runId?: Resolver<Maybe<ResolversTypes['ID']>, ParentType, ContextType>;
  start?: Resolver<ResolversTypes['DateTime'], ParentType, ContextType>;
};

export type BackfillPausePayloadResolvers<ContextType = Context, ParentType extends ResolversParentTypes['BackfillPausePayload'] = ResolversParentTypes['BackfillPausePayload']> = {
  backfill?: Resolver<Maybe<ResolversTypes['Backfill']>, ParentType, ContextType>;
  userErrors?: Resolver<Array<ResolversTypes['UserError']>, ParentType, ContextType>;
};

export type BackfillPreviewResolvers<ContextType = Context, ParentType extends ResolversParentTypes['BackfillPreview'] = ResolversParentTypes['BackfillPreview']> = {
  create?: Resolver<ResolversTypes['Int'], ParentType, ContextType>;
  from?: Resolver<ResolversTypes['DateTime'], ParentType, ContextType>;
  intervals?: Resolver<Array<ResolversTypes['BackfillInterval']>, ParentType, ContextType>;
  reprocess?: Resolver<ResolversTypes['Int'], ParentType, ContextType>;
  skip?: Resolver<ResolversTypes['Int'], ParentType, ContextType>;
  timezone?: Resolver<ResolversTypes['String'], ParentType, ContextType>;
  to?: Resolver<ResolversTypes['DateTime'], ParentType, ContextType>;
  total?: Resolver<ResolversTypes['Int'], ParentType, ContextType>;
};

export type BackfillProgressResolvers<ContextType = Context, ParentType extends ResolversParentTypes['BackfillProgress'] = ResolversParentTypes['BackfillProgress']> = {
  active?: Resolver<ResolversTypes['Int'], ParentType, ContextType>;
  cancelled?: Resolver<ResolversTypes['Int'], ParentType, ContextType>;
  failed?: Resolver<ResolversTypes['Int'], ParentType, ContextType>;
  pending?: Resolver<ResolversTypes['Int'], ParentType, ContextType>;
  skipped?: Resolver<ResolversTypes['Int'], ParentType, ContextType>;
  succeeded?: Resolver<ResolversTypes['Int'], ParentType, ContextType>;
  total?: Resolver<ResolversTypes['Int'], ParentType, ContextType>;
};

export type BackfillUnpausePayloadResolvers<ContextType = Context, ParentType extends ResolversParentTypes['BackfillUnpausePayload'] = ResolversParentTypes['BackfillUnpausePayload']> = {
  backfill?: Resolver<Maybe<ResolversTypes['Backfill']>, ParentType, ContextType>;
  userErrors?: Resolver<Array<ResolversTypes['UserError']>, ParentType, ContextType>;
};

export type CodeFileResolvers<ContextType = Context, ParentType extends ResolversParentTypes['CodeFile'] = ResolversParentTypes['CodeFile']> = {
  hiddenReason?: Resolver<Maybe<ResolversTypes['String']>, ParentType, ContextType>;
  kind?: Resolver<ResolversTypes['CodeFileKind'], ParentType, ContextType>;
  path?: Resolver<ResolversTypes['String'], ParentType, ContextType>;
  size?: Resolver<Maybe<ResolversTypes['Int']>, ParentType, ContextType>;
  text?: Resolver<Maybe<ResolversTypes['String']>, ParentType, ContextType>;
};

export type ConnectionResolvers<ContextType = Context, ParentType extends ResolversParentTypes['Connection'] = ResolversParentTypes['Connection']> = {
  description?: Resolver<Maybe<ResolversTypes['String']>, ParentType, ContextType>;
  extraKeys?: Resolver<Array<ResolversTypes['String']>, ParentType, ContextType>;
  hasPassword?: Resolver<ResolversTypes['Boolean'], ParentType, ContextType>;
  host?: Resolver<Maybe<ResolversTypes['String']>, ParentType, ContextType>;
  id?: Resolver<ResolversTypes['ID'], ParentType, ContextType>;
  login?: Resolver<Maybe<ResolversTypes['String']>, ParentType, ContextType>;
  port?: Resolver<Maybe<ResolversTypes['Int']>, ParentType, ContextType>;
  readable?: Resolver<ResolversTypes['Boolean'], ParentType, ContextType>;
  schema?: Resolver<Maybe<ResolversTypes['String']>, ParentType, ContextType>;
  source?: Resolver<ResolversTypes['SecretSource'], ParentType, ContextType>;
  type?: Resolver<ResolversTypes['String'], ParentType, ContextType>;
  updatedAt?: Resolver<Maybe<ResolversTypes['DateTime']>, ParentType, ContextType>;
};

export type ConnectionConnectionResolvers<ContextType = Context, ParentType extends ResolversParentTypes['ConnectionConnection'] = ResolversParentTypes['ConnectionConnection']> = {
  edges?: Resolver<Array<ResolversTypes['ConnectionEdge']>, ParentType, ContextType>;
  nodes?: Resolver<Array<ResolversTypes['Connection']>, ParentType, ContextType>;
  pageInfo?: Resolver<ResolversTypes['PageInfo'], ParentType, ContextType>;
  totalCount?: Resolver<ResolversTypes['Int'], ParentType, ContextType>;
};

export type ConnectionDeletePayloadResolvers<ContextType = Context, ParentType extends ResolversParentTypes['ConnectionDeletePayload'] = ResolversParentTypes['ConnectionDeletePayload']> = {
  deletedId?: Resolver<Maybe<ResolversTypes['ID']>, ParentType, ContextType>;
  userErrors?: Resolver<Array<ResolversTypes['UserError']>, ParentType, ContextType>;
};

export type ConnectionEdgeResolvers<ContextType = Context, ParentType extends ResolversParentTypes['ConnectionEdge'] = ResolversParentTypes['ConnectionEdge']> = {
  cursor?: Resolver<ResolversTypes['String'], ParentType, ContextType>;
  node?: Resolver<ResolversTypes['Connection'], ParentType, ContextType>;
};

export type ConnectionSetPayloadResolvers<ContextType = Context, ParentType extends ResolversParentTypes['ConnectionSetPayload'] = ResolversParentTypes['ConnectionSetPayload']> = {
  connection?: Resolver<Maybe<ResolversTypes['Connection']>, ParentType, ContextType>;
  userErrors?: Resolver<Array<ResolversTypes['UserError']>, ParentType, ContextType>;
};

export type ConnectionTestPayloadResolvers<ContextType = Context, ParentType extends ResolversParentTypes['ConnectionTestPayload'] = ResolversParentTypes['ConnectionTestPayload']> = {
  message?: Resolver<Maybe<ResolversTypes['String']>, ParentType, ContextType>;
  ok?: Resolver<Maybe<ResolversTypes['Boolean']>, ParentType, ContextType>;
  userErrors?: Resolver<Array<ResolversTypes['UserError']>, ParentType, ContextType>;
};

export type ConnectionsImportPayloadResolvers<ContextType = Context, ParentType extends ResolversParentTypes['ConnectionsImportPayload'] = ResolversParentTypes['ConnectionsImportPayload']> = {
  imported?: Resolver<Maybe<Array<ResolversTypes['ID']>>, ParentType, ContextType>;
  skipped?: Resolver<Maybe<Array<ResolversTypes['ID']>>, ParentType, ContextType>;
  userErrors?: Resolver<Array<ResolversTypes['UserError']>, ParentType, ContextType>;
};

export type DagResolvers<ContextType = Context, ParentType extends ResolversParentTypes['Dag'] = ResolversParentTypes['Dag']> = {
  backfills?: Resolver<ResolversTypes['BackfillConnection'], ParentType, ContextType, RequireFields<DagBackfillsArgs, 'first'>>;
  createdAt?: Resolver<ResolversTypes['DateTime'], ParentType, ContextType>;
  deploy?: Resolver<Maybe<ResolversTypes['String']>, ParentType, ContextType>;
  description?: Resolver<Maybe<ResolversTypes['String']>, ParentType, ContextType>;
  file?: Resolver<Maybe<ResolversTypes['String']>, ParentType, ContextType>;
  grid?: Resolver<ResolversTypes['Grid'], ParentType, ContextType, RequireFields<DagGridArgs, 'first' | 'order'>>;
  id?: Resolver<ResolversTypes['ID'], ParentType, ContextType>;
  importError?: Resolver<Maybe<ResolversTypes['ImportError']>, ParentType, ContextType>;
  latestVersion?: Resolver<ResolversTypes['DagVersion'], ParentType, ContextType>;
  nextRunAt?: Resolver<Maybe<ResolversTypes['DateTime']>, ParentType, ContextType>;
  nextRuns?: Resolver<Array<ResolversTypes['DataInterval']>, ParentType, ContextType, RequireFields<DagNextRunsArgs, 'first'>>;
  owner?: Resolver<Maybe<ResolversTypes['String']>, ParentType, ContextType>;
  paused?: Resolver<ResolversTypes['Boolean'], ParentType, ContextType>;
  pinned?: Resolver<ResolversTypes['Boolean'], ParentType, ContextType>;
  quarantine?: Resolver<Maybe<ResolversTypes['String']>, ParentType, ContextType>;
  removed?: Resolver<ResolversTypes['Boolean'], ParentType, ContextType>;
  runs?: Resolver<ResolversTypes['RunConnection'], ParentType, ContextType, RequireFields<DagRunsArgs, 'first' | 'order'>>;
  schedule?: Resolver<Maybe<ResolversTypes['Schedule']>, ParentType, ContextType>;
  schedules?: Resolver<ResolversTypes['NamedScheduleConnection'], ParentType, ContextType, RequireFields<DagSchedulesArgs, 'first'>>;
  tags?: Resolver<Array<ResolversTypes['String']>, ParentType, ContextType>;
  timezone?: Resolver<ResolversTypes['String'], ParentType, ContextType>;
  version?: Resolver<ResolversTypes['DagVersion'], ParentType, ContextType>;
  versions?: Resolver<ResolversTypes['DagVersionConnection'], ParentType, ContextType, RequireFields<DagVersionsArgs, 'first'>>;
};

export type DagConnectionResolvers<ContextType = Context, ParentType extends ResolversParentTypes['DagConnection'] = ResolversParentTypes['DagConnection']> = {
  edges?: Resolver<Array<ResolversTypes['DagEdge']>, ParentType, ContextType>;
  nodes?: Resolver<Array<ResolversTypes['Dag']>, ParentType, ContextType>;
  pageInfo?: Resolver<ResolversTypes['PageInfo'], ParentType, ContextType>;
  totalCount?: Resolver<ResolversTypes['Int'], ParentType, ContextType>;
};

export type DagDeletePayloadResolvers<ContextType = Context, ParentType extends ResolversParentTypes['DagDeletePayload'] = ResolversParentTypes['DagDeletePayload']> = {
  deletedId?: Resolver<Maybe<ResolversTypes['ID']>, ParentType, ContextType>;
  userErrors?: Resolver<Array<ResolversTypes['UserError']>, ParentType, ContextType>;
};

export type DagEdgeResolvers<ContextType = Context, ParentType extends ResolversParentTypes['DagEdge'] = ResolversParentTypes['DagEdge']> = {
  cursor?: Resolver<ResolversTypes['String'], ParentType, ContextType>;
  node?: Resolver<ResolversTypes['Dag'], ParentType, ContextType>;
};

export type DagPausePayloadResolvers<ContextType = Context, ParentType extends ResolversParentTypes['DagPausePayload'] = ResolversParentTypes['DagPausePayload']> = {
  dag?: Resolver<Maybe<ResolversTypes['Dag']>, ParentType, ContextType>;
  userErrors?: Resolver<Array<ResolversTypes['UserError']>, ParentType, ContextType>;
};

export type DagPinPayloadResolvers<ContextType = Context, ParentType extends ResolversParentTypes['DagPinPayload'] = ResolversParentTypes['DagPinPayload']> = {
  dag?: Resolver<Maybe<ResolversTypes['Dag']>, ParentType, ContextType>;
  userErrors?: Resolver<Array<ResolversTypes['UserError']>, ParentType, ContextType>;
};

export type DagRegisterPayloadResolvers<ContextType = Context, ParentType extends ResolversParentTypes['DagRegisterPayload'] = ResolversParentTypes['DagRegisterPayload']> = {
  dag?: Resolver<Maybe<ResolversTypes['Dag']>, ParentType, ContextType>;
  userErrors?: Resolver<Array<ResolversTypes['UserError']>, ParentType, ContextType>;
  version?: Resolver<Maybe<ResolversTypes['DagVersion']>, ParentType, ContextType>;
};

export type DagUnpausePayloadResolvers<ContextType = Context, ParentType extends ResolversParentTypes['DagUnpausePayload'] = ResolversParentTypes['DagUnpausePayload']> = {
  dag?: Resolver<Maybe<ResolversTypes['Dag']>, ParentType, ContextType>;
  userErrors?: Resolver<Array<ResolversTypes['UserError']>, ParentType, ContextType>;
};

export type DagUnpinPayloadResolvers<ContextType = Context, ParentType extends ResolversParentTypes['DagUnpinPayload'] = ResolversParentTypes['DagUnpinPayload']> = {
  dag?: Resolver<Maybe<ResolversTypes['Dag']>, ParentType, ContextType>;
  userErrors?: Resolver<Array<ResolversTypes['UserError']>, ParentType, ContextType>;
};

export type DagVersionResolvers<ContextType = Context, ParentType extends ResolversParentTypes['DagVersion'] = ResolversParentTypes['DagVersion']> = {
  build?: Resolver<Maybe<ResolversTypes['String']>, ParentType, ContextType>;
  codeStored?: Resolver<ResolversTypes['Boolean'], ParentType, ContextType>;
  commit?: Resolver<Maybe<ResolversTypes['String']>, ParentType, ContextType>;
  createdAt?: Resolver<ResolversTypes['DateTime'], ParentType, ContextType>;
  currentAt?: Resolver<Maybe<ResolversTypes['DateTime']>, ParentType, ContextType>;
  diff?: Resolver<Maybe<ResolversTypes['VersionDiff']>, ParentType, ContextType, Partial<DagVersionDiffArgs>>;
  doc?: Resolver<Maybe<ResolversTypes['String']>, ParentType, ContextType>;
  edges?: Resolver<Array<ResolversTypes['Dependency']>, ParentType, ContextType>;
  file?: Resolver<Maybe<ResolversTypes['CodeFile']>, ParentType, ContextType, RequireFields<DagVersionFileArgs, 'path'>>;
  files?: Resolver<Array<ResolversTypes['CodeFile']>, ParentType, ContextType>;
  groups?: Resolver<Array<ResolversTypes['TaskGroup']>, ParentType, ContextType>;
  hash?: Resolver<ResolversTypes['String'], ParentType, ContextType>;
  manifest?: Resolver<Maybe<ResolversTypes['JSON']>, ParentType, ContextType>;
  maxActiveRuns?: Resolver<ResolversTypes['Int'], ParentType, ContextType>;
  maxActiveTasks?: Resolver<Maybe<ResolversTypes['Int']>, ParentType, ContextType>;
  number?: Resolver<ResolversTypes['Int'], ParentType, ContextType>;
  paramsSchema?: Resolver<Maybe<ResolversTypes['JSON']>, ParentType, ContextType>;
  resultSchema?: Resolver<Maybe<ResolversTypes['JSON']>, ParentType, ContextType>;
  tasks?: Resolver<Array<ResolversTypes['Task']>, ParentType, ContextType>;
};

export type DagVersionConnectionResolvers<ContextType = Context, ParentType extends ResolversParentTypes['DagVersionConnection'] = ResolversParentTypes['DagVersionConnection']> = {
  edges?: Resolver<Array<ResolversTypes['DagVersionEdge']>, ParentType, ContextType>;
  nodes?: Resolver<Array<ResolversTypes['DagVersion']>, ParentType, ContextType>;
  pageInfo?: Resolver<ResolversTypes['PageInfo'], ParentType, ContextType>;
  totalCount?: Resolver<ResolversTypes['Int'], ParentType, ContextType>;
};

export type DagVersionEdgeResolvers<ContextType = Context, ParentType extends ResolversParentTypes['DagVersionEdge'] = ResolversParentTypes['DagVersionEdge']> = {
  cursor?: Resolver<ResolversTypes['String'], ParentType, ContextType>;
  node?: Resolver<ResolversTypes['DagVersion'], ParentType, ContextType>;
};

export type DataIntervalResolvers<ContextType = Context, ParentType extends ResolversParentTypes['DataInterval'] = ResolversParentTypes['DataInterval']> = {
  end?: Resolver<ResolversTypes['DateTime'], ParentType, ContextType>;
  start?: Resolver<ResolversTypes['DateTime'], ParentType, ContextType>;
};

export interface DateTimeScalarConfig extends GraphQLScalarTypeConfig<ResolversTypes['DateTime'], any> {
  name: 'DateTime';
}

export type DependencyResolvers<ContextType = Context, ParentType extends ResolversParentTypes['Dependency'] = ResolversParentTypes['Dependency']> = {
  from?: Resolver<ResolversTypes['ID'], ParentType, ContextType>;
  to?: Resolver<ResolversTypes['ID'], ParentType, ContextType>;
};

export type DeployChangeResolvers<ContextType = Context, ParentType extends ResolversParentTypes['DeployChange'] = ResolversParentTypes['DeployChange']> = {
  change?: Resolver<ResolversTypes['Difference'], ParentType, ContextType>;
  dagId?: Resolver<ResolversTypes['ID'], ParentType, ContextType>;
  pinned?: Resolver<ResolversTypes['Boolean'], ParentType, ContextType>;
  version?: Resolver<ResolversTypes['Int'], ParentType, ContextType>;
};

export type DeployPublishPayloadResolvers<ContextType = Context, ParentType extends ResolversParentTypes['DeployPublishPayload'] = ResolversParentTypes['DeployPublishPayload']> = {
  changes?: Resolver<Maybe<Array<ResolversTypes['DeployChange']>>, ParentType, ContextType>;
  lacking?: Resolver<Maybe<Array<ResolversTypes['String']>>, ParentType, ContextType>;
  userErrors?: Resolver<Array<ResolversTypes['UserError']>, ParentType, ContextType>;
};

export type DeployUploadPayloadResolvers<ContextType = Context, ParentType extends ResolversParentTypes['DeployUploadPayload'] = ResolversParentTypes['DeployUploadPayload']> = {
  hashes?: Resolver<Maybe<Array<ResolversTypes['String']>>, ParentType, ContextType>;
  userErrors?: Resolver<Array<ResolversTypes['UserError']>, ParentType, ContextType>;
};

export type EventResolvers<ContextType = Context, ParentType extends ResolversParentTypes['Event'] = ResolversParentTypes['Event']> = {
  at?: Resolver<ResolversTypes['DateTime'], ParentType, ContextType>;
  attempt?: Resolver<Maybe<ResolversTypes['Int']>, ParentType, ContextType>;
  cursor?: Resolver<ResolversTypes['String'], ParentType, ContextType>;
  dagId?: Resolver<ResolversTypes['ID'], ParentType, ContextType>;
  mapIndex?: Resolver<Maybe<ResolversTypes['Int']>, ParentType, ContextType>;
  progress?: Resolver<Maybe<ResolversTypes['Progress']>, ParentType, ContextType>;
  runId?: Resolver<ResolversTypes['ID'], ParentType, ContextType>;
  state?: Resolver<ResolversTypes['TaskState'], ParentType, ContextType>;
  taskId?: Resolver<Maybe<ResolversTypes['ID']>, ParentType, ContextType>;
  type?: Resolver<ResolversTypes['EventType'], ParentType, ContextType>;
};

export type EventBatchResolvers<ContextType = Context, ParentType extends ResolversParentTypes['EventBatch'] = ResolversParentTypes['EventBatch']> = {
  cursor?: Resolver<ResolversTypes['String'], ParentType, ContextType>;
  events?: Resolver<Array<ResolversTypes['Event']>, ParentType, ContextType>;
};

export type EventPageResolvers<ContextType = Context, ParentType extends ResolversParentTypes['EventPage'] = ResolversParentTypes['EventPage']> = {
  cursor?: Resolver<ResolversTypes['String'], ParentType, ContextType>;
  events?: Resolver<Array<ResolversTypes['Event']>, ParentType, ContextType>;
  hasMore?: Resolver<ResolversTypes['Boolean'], ParentType, ContextType>;
};

export type FileChangeResolvers<ContextType = Context, ParentType extends ResolversParentTypes['FileChange'] = ResolversParentTypes['FileChange']> = {
  change?: Resolver<ResolversTypes['Difference'], ParentType, ContextType>;
  hiddenReason?: Resolver<Maybe<ResolversTypes['String']>, ParentType, ContextType>;
  patch?: Resolver<Maybe<ResolversTypes['String']>, ParentType, ContextType>;
  path?: Resolver<ResolversTypes['String'], ParentType, ContextType>;
};

export type GrantResolvers<ContextType = Context, ParentType extends ResolversParentTypes['Grant'] = ResolversParentTypes['Grant']> = {
  dagIds?: Resolver<Maybe<Array<ResolversTypes['ID']>>, ParentType, ContextType>;
  operations?: Resolver<Array<ResolversTypes['String']>, ParentType, ContextType>;
  role?: Resolver<ResolversTypes['Role'], ParentType, ContextType>;
};

export type GridResolvers<ContextType = Context, ParentType extends ResolversParentTypes['Grid'] = ResolversParentTypes['Grid']> = {
  columns?: Resolver<Array<ResolversTypes['GridColumn']>, ParentType, ContextType>;
  legend?: Resolver<Array<ResolversTypes['TaskState']>, ParentType, ContextType>;
  pageInfo?: Resolver<ResolversTypes['PageInfo'], ParentType, ContextType>;
  taskIds?: Resolver<Array<ResolversTypes['ID']>, ParentType, ContextType>;
};

export type GridColumnResolvers<ContextType = Context, ParentType extends ResolversParentTypes['GridColumn'] = ResolversParentTypes['GridColumn']> = {
  cells?: Resolver<ResolversTypes['String'], ParentType, ContextType>;
  durationsMs?: Resolver<Array<Maybe<ResolversTypes['Float']>>, ParentType, ContextType>;
  mapped?: Resolver<Array<ResolversTypes['TaskSummary']>, ParentType, ContextType>;
  run?: Resolver<ResolversTypes['Run'], ParentType, ContextType>;
};

export type HistoryPrunePayloadResolvers<ContextType = Context, ParentType extends ResolversParentTypes['HistoryPrunePayload'] = ResolversParentTypes['HistoryPrunePayload']> = {
  runs?: Resolver<Maybe<ResolversTypes['Int']>, ParentType, ContextType>;
  taskInstances?: Resolver<Maybe<ResolversTypes['Int']>, ParentType, ContextType>;
  userErrors?: Resolver<Array<ResolversTypes['UserError']>, ParentType, ContextType>;
};

export type ImportErrorResolvers<ContextType = Context, ParentType extends ResolversParentTypes['ImportError'] = ResolversParentTypes['ImportError']> = {
  createdAt?: Resolver<ResolversTypes['DateTime'], ParentType, ContextType>;
  file?: Resolver<ResolversTypes['String'], ParentType, ContextType>;
  id?: Resolver<ResolversTypes['ID'], ParentType, ContextType>;
  message?: Resolver<ResolversTypes['String'], ParentType, ContextType>;
};

export type ImportErrorConnectionResolvers<ContextType = Context, ParentType extends ResolversParentTypes['ImportErrorConnection'] = ResolversParentTypes['ImportErrorConnection']> = {
  edges?: Resolver<Array<ResolversTypes['ImportErrorEdge']>, ParentType, ContextType>;
  nodes?: Resolver<Array<ResolversTypes['ImportError']>, ParentType, ContextType>;
  pageInfo?: Resolver<ResolversTypes['PageInfo'], ParentType, ContextType>;
  totalCount?: Resolver<ResolversTypes['Int'], ParentType, ContextType>;
};

export type ImportErrorEdgeResolvers<ContextType = Context, ParentType extends ResolversParentTypes['ImportErrorEdge'] = ResolversParentTypes['ImportErrorEdge']> = {
  cursor?: Resolver<ResolversTypes['String'], ParentType, ContextType>;
  node?: Resolver<ResolversTypes['ImportError'], ParentType, ContextType>;
};

export interface JsonScalarConfig extends GraphQLScalarTypeConfig<ResolversTypes['JSON'], any> {
  name: 'JSON';
}

export type LabelResolvers<ContextType = Context, ParentType extends ResolversParentTypes['Label'] = ResolversParentTypes['Label']> = {
  key?: Resolver<ResolversTypes['String'], ParentType, ContextType>;
  value?: Resolver<ResolversTypes['String'], ParentType, ContextType>;
};

export type LineageResolvers<ContextType = Context, ParentType extends ResolversParentTypes['Lineage'] = ResolversParentTypes['Lineage']> = {
  assets?: Resolver<Array<ResolversTypes['LineageAsset']>, ParentType, ContextType>;
  edges?: Resolver<Array<ResolversTypes['LineageEdge']>, ParentType, ContextType>;
  truncated?: Resolver<ResolversTypes['Boolean'], ParentType, ContextType>;
};

export type LineageAssetResolvers<ContextType = Context, ParentType extends ResolversParentTypes['LineageAsset'] = ResolversParentTypes['LineageAsset']> = {
  distance?: Resolver<ResolversTypes['Int'], ParentType, ContextType>;
  lastUpdatedAt?: Resolver<Maybe<ResolversTypes['DateTime']>, ParentType, ContextType>;
  name?: Resolver<ResolversTypes['String'], ParentType, ContextType>;
};

export type LineageEdgeResolvers<ContextType = Context, ParentType extends ResolversParentTypes['LineageEdge'] = ResolversParentTypes['LineageEdge']> = {
  dagId?: Resolver<ResolversTypes['ID'], ParentType, ContextType>;
  from?: Resolver<Maybe<ResolversTypes['String']>, ParentType, ContextType>;
  taskId?: Resolver<Maybe<ResolversTypes['ID']>, ParentType, ContextType>;
  to?: Resolver<Maybe<ResolversTypes['String']>, ParentType, ContextType>;
};

export type LogPageResolvers<ContextType = Context, ParentType extends ResolversParentTypes['LogPage'] = ResolversParentTypes['LogPage']> = {
  attempt?: Resolver<ResolversTypes['Int'], ParentType, ContextType>;
  cursor?: Resolver<ResolversTypes['String'], ParentType, ContextType>;
  hasMore?: Resolver<ResolversTypes['Boolean'], ParentType, ContextType>;
  text?: Resolver<ResolversTypes['String'], ParentType, ContextType>;
  times?: Resolver<Array<ResolversTypes['LogTime']>, ParentType, ContextType>;
};

export type LogTimeResolvers<ContextType = Context, ParentType extends ResolversParentTypes['LogTime'] = ResolversParentTypes['LogTime']> = {
  at?: Resolver<ResolversTypes['DateTime'], ParentType, ContextType>;
  offset?: Resolver<ResolversTypes['Int'], ParentType, ContextType>;
};

export type MessageResolvers<ContextType = Context, ParentType extends ResolversParentTypes['Message'] = ResolversParentTypes['Message']> = {
  createdAt?: Resolver<ResolversTypes['DateTime'], ParentType, ContextType>;
  dag?: Resolver<ResolversTypes['Dag'], ParentType, ContextType>;
  endedAt?: Resolver<Maybe<ResolversTypes['DateTime']>, ParentType, ContextType>;
  error?: Resolver<Maybe<ResolversTypes['String']>, ParentType, ContextType>;
  expiresAt?: Resolver<Maybe<ResolversTypes['DateTime']>, ParentType, ContextType>;
  id?: Resolver<ResolversTypes['ID'], ParentType, ContextType>;
  idempotencyKey?: Resolver<Maybe<ResolversTypes['String']>, ParentType, ContextType>;
  key?: Resolver<ResolversTypes['String'], ParentType, ContextType>;
  name?: Resolver<ResolversTypes['String'], ParentType, ContextType>;
  payload?: Resolver<Maybe<ResolversTypes['JSON']>, ParentType, ContextType>;
  preview?: Resolver<ResolversTypes['String'], ParentType, ContextType>;
  run?: Resolver<Maybe<ResolversTypes['Run']>, ParentType, ContextType>;
  sentBy?: Resolver<ResolversTypes['String'], ParentType, ContextType>;
  state?: Resolver<ResolversTypes['MessageState'], ParentType, ContextType>;
  taskId?: Resolver<Maybe<ResolversTypes['ID']>, ParentType, ContextType>;
};

export type MessageConnectionResolvers<ContextType = Context, ParentType extends ResolversParentTypes['MessageConnection'] = ResolversParentTypes['MessageConnection']> = {
  edges?: Resolver<Array<ResolversTypes['MessageEdge']>, ParentType, ContextType>;
  nodes?: Resolver<Array<ResolversTypes['Message']>, ParentType, ContextType>;
  pageInfo?: Resolver<ResolversTypes['PageInfo'], ParentType, ContextType>;
  totalCount?: Resolver<ResolversTypes['Int'], ParentType, ContextType>;
};

export type MessageEdgeResolvers<ContextType = Context, ParentType extends ResolversParentTypes['MessageEdge'] = ResolversParentTypes['MessageEdge']> = {
  cursor?: Resolver<ResolversTypes['String'], ParentType, ContextType>;
  node?: Resolver<ResolversTypes['Message'], ParentType, ContextType>;
};

export type MessageSendPayloadResolvers<ContextType = Context, ParentType extends ResolversParentTypes['MessageSendPayload'] = ResolversParentTypes['MessageSendPayload']> = {
  created?: Resolver<Maybe<ResolversTypes['Boolean']>, ParentType, ContextType>;
  message?: Resolver<Maybe<ResolversTypes['Message']>, ParentType, ContextType>;
  userErrors?: Resolver<Array<ResolversTypes['UserError']>, ParentType, ContextType>;
};

export type MutationResolvers<ContextType = Context, ParentType extends ResolversParentTypes['Mutation'] = ResolversParentTypes['Mutation']> = {
  approvalAnswer?: Resolver<ResolversTypes['ApprovalAnswerPayload'], ParentType, ContextType, RequireFields<MutationApprovalAnswerArgs, 'task'>>;
  assetEventPost?: Resolver<ResolversTypes['AssetEventPostPayload'], ParentType, ContextType, RequireFields<MutationAssetEventPostArgs, 'asset'>>;
  backfillCancel?: Resolver<ResolversTypes['BackfillCancelPayload'], ParentType, ContextType, RequireFields<MutationBackfillCancelArgs, 'id'>>;
  backfillCreate?: Resolver<ResolversTypes['BackfillCreatePayload'], ParentType, ContextType, RequireFields<MutationBackfillCreateArgs, 'dagId' | 'dryRun' | 'input'>>;
  backfillPause?: Resolver<ResolversTypes['BackfillPausePayload'], ParentType, ContextType, RequireFields<MutationBackfillPauseArgs, 'id'>>;
  backfillUnpause?: Resolver<ResolversTypes['BackfillUnpausePayload'], ParentType, ContextType, RequireFields<MutationBackfillUnpauseArgs, 'id'>>;
  connectionDelete?: Resolver<ResolversTypes['ConnectionDeletePayload'], ParentType, ContextType, RequireFields<MutationConnectionDeleteArgs, 'id'>>;
  connectionSet?: Resolver<ResolversTypes['ConnectionSetPayload'], ParentType, ContextType, RequireFields<MutationConnectionSetArgs, 'id' | 'input'>>;
  connectionTest?: Resolver<ResolversTypes['ConnectionTestPayload'], ParentType, ContextType, RequireFields<MutationConnectionTestArgs, 'id'>>;
  connectionsImport?: Resolver<ResolversTypes['ConnectionsImportPayload'], ParentType, ContextType, RequireFields<MutationConnectionsImportArgs, 'overwrite' | 'text'>>;
  dagDelete?: Resolver<ResolversTypes['DagDeletePayload'], ParentType, ContextType, RequireFields<MutationDagDeleteArgs, 'id'>>;
  dagPause?: Resolver<ResolversTypes['DagPausePayload'], ParentType, ContextType, RequireFields<MutationDagPauseArgs, 'id'>>;
  dagPin?: Resolver<ResolversTypes['DagPinPayload'], ParentType, ContextType, RequireFields<MutationDagPinArgs, 'id' | 'version'>>;
  dagRegister?: Resolver<ResolversTypes['DagRegisterPayload'], ParentType, ContextType, RequireFields<MutationDagRegisterArgs, 'manifest'>>;
  dagUnpause?: Resolver<ResolversTypes['DagUnpausePayload'], ParentType, ContextType, RequireFields<MutationDagUnpauseArgs, 'id'>>;
  dagUnpin?: Resolver<ResolversTypes['DagUnpinPayload'], ParentType, ContextType, RequireFields<MutationDagUnpinArgs, 'id'>>;
  deployPublish?: Resolver<ResolversTypes['DeployPublishPayload'], ParentType, ContextType, RequireFields<MutationDeployPublishArgs, 'input'>>;
  deployUpload?: Resolver<ResolversTypes['DeployUploadPayload'], ParentType, ContextType, RequireFields<MutationDeployUploadArgs, 'pieces'>>;
  historyPrune?: Resolver<ResolversTypes['HistoryPrunePayload'], ParentType, ContextType, RequireFields<MutationHistoryPruneArgs, 'before' | 'dryRun'>>;
  messageSend?: Resolver<ResolversTypes['MessageSendPayload'], ParentType, ContextType, RequireFields<MutationMessageSendArgs, 'dagId' | 'input' | 'name'>>;
  poolDelete?: Resolver<ResolversTypes['PoolDeletePayload'], ParentType, ContextType, RequireFields<MutationPoolDeleteArgs, 'name'>>;
  poolSet?: Resolver<ResolversTypes['PoolSetPayload'], ParentType, ContextType, RequireFields<MutationPoolSetArgs, 'input' | 'name'>>;
  runCancel?: Resolver<ResolversTypes['RunCancelPayload'], ParentType, ContextType, RequireFields<MutationRunCancelArgs, 'id'>>;
  runTeardownsStop?: Resolver<ResolversTypes['RunTeardownsStopPayload'], ParentType, ContextType, RequireFields<MutationRunTeardownsStopArgs, 'id'>>;
  runTokenCreate?: Resolver<ResolversTypes['RunTokenCreatePayload'], ParentType, ContextType, RequireFields<MutationRunTokenCreateArgs, 'lifetimeSeconds' | 'runId'>>;
  runTrigger?: Resolver<ResolversTypes['RunTriggerPayload'], ParentType, ContextType, RequireFields<MutationRunTriggerArgs, 'dagId'>>;
  runsClear?: Resolver<ResolversTypes['RunsClearPayload'], ParentType, ContextType, RequireFields<MutationRunsClearArgs, 'dropMessages' | 'dryRun' | 'keepVersion' | 'runs'>>;
  runsDelete?: Resolver<ResolversTypes['RunsDeletePayload'], ParentType, ContextType, RequireFields<MutationRunsDeleteArgs, 'ids'>>;
  runsImport?: Resolver<ResolversTypes['RunsImportPayload'], ParentType, ContextType, RequireFields<MutationRunsImportArgs, 'dagId' | 'runs'>>;
  runsMark?: Resolver<ResolversTypes['RunsMarkPayload'], ParentType, ContextType, RequireFields<MutationRunsMarkArgs, 'dryRun' | 'runs' | 'state'>>;
  runsTrigger?: Resolver<ResolversTypes['RunsTriggerPayload'], ParentType, ContextType, RequireFields<MutationRunsTriggerArgs, 'runs'>>;
  runsUpgrade?: Resolver<ResolversTypes['RunsUpgradePayload'], ParentType, ContextType, RequireFields<MutationRunsUpgradeArgs, 'dryRun' | 'runs'>>;
  scheduleDelete?: Resolver<ResolversTypes['ScheduleDeletePayload'], ParentType, ContextType, RequireFields<MutationScheduleDeleteArgs, 'dagId' | 'id'>>;
  schedulePause?: Resolver<ResolversTypes['SchedulePausePayload'], ParentType, ContextType, RequireFields<MutationSchedulePauseArgs, 'dagId' | 'id'>>;
  scheduleSet?: Resolver<ResolversTypes['ScheduleSetPayload'], ParentType, ContextType, RequireFields<MutationScheduleSetArgs, 'dagId' | 'id' | 'input'>>;
  scheduleUnpause?: Resolver<ResolversTypes['ScheduleUnpausePayload'], ParentType, ContextType, RequireFields<MutationScheduleUnpauseArgs, 'dagId' | 'id'>>;
  secretsReseal?: Resolver<ResolversTypes['SecretsResealPayload'], ParentType, ContextType>;
  tokenCreate?: Resolver<ResolversTypes['TokenCreatePayload'], ParentType, ContextType, RequireFields<MutationTokenCreateArgs, 'input'>>;
  tokenRevoke?: Resolver<ResolversTypes['TokenRevokePayload'], ParentType, ContextType, RequireFields<MutationTokenRevokeArgs, 'id'>>;
  variableDelete?: Resolver<ResolversTypes['VariableDeletePayload'], ParentType, ContextType, RequireFields<MutationVariableDeleteArgs, 'key'>>;
  variableSet?: Resolver<ResolversTypes['VariableSetPayload'], ParentType, ContextType, RequireFields<MutationVariableSetArgs, 'input' | 'key'>>;
  variablesImport?: Resolver<ResolversTypes['VariablesImportPayload'], ParentType, ContextType, RequireFields<MutationVariablesImportArgs, 'overwrite' | 'text'>>;
};

export type NamedScheduleResolvers<ContextType = Context, ParentType extends ResolversParentTypes['NamedSchedule'] = ResolversParentTypes['NamedSchedule']> = {
  createdAt?: Resolver<ResolversTypes['DateTime'], ParentType, ContextType>;
  dag?: Resolver<ResolversTypes['Dag'], ParentType, ContextType>;
  id?: Resolver<ResolversTypes['ID'], ParentType, ContextType>;
  nextRunAt?: Resolver<Maybe<ResolversTypes['DateTime']>, ParentType, ContextType>;
  params?: Resolver<ResolversTypes['JSON'], ParentType, ContextType>;
  paused?: Resolver<ResolversTypes['Boolean'], ParentType, ContextType>;
  runs?: Resolver<ResolversTypes['RunConnection'], ParentType, ContextType, RequireFields<NamedScheduleRunsArgs, 'first'>>;
  schedule?: Resolver<ResolversTypes['Schedule'], ParentType, ContextType>;
  timezone?: Resolver<ResolversTypes['String'], ParentType, ContextType>;
};

export type NamedScheduleConnectionResolvers<ContextType = Context, ParentType extends ResolversParentTypes['NamedScheduleConnection'] = ResolversParentTypes['NamedScheduleConnection']> = {
  edges?: Resolver<Array<ResolversTypes['NamedScheduleEdge']>, ParentType, ContextType>;
  nodes?: Resolver<Array<ResolversTypes['NamedSchedule']>, ParentType, ContextType>;
  pageInfo?: Resolver<ResolversTypes['PageInfo'], ParentType, ContextType>;
  totalCount?: Resolver<ResolversTypes['Int'], ParentType, ContextType>;
};

export type NamedScheduleEdgeResolvers<ContextType = Context, ParentType extends ResolversParentTypes['NamedScheduleEdge'] = ResolversParentTypes['NamedScheduleEdge']> = {
  cursor?: Resolver<ResolversTypes['String'], ParentType, ContextType>;
  node?: Resolver<ResolversTypes['NamedSchedule'], ParentType, ContextType>;
};

export type OptionChangeResolvers<ContextType = Context, ParentType extends ResolversParentTypes['OptionChange'] = ResolversParentTypes['OptionChange']> = {
  after?: Resolver<Maybe<ResolversTypes['JSON']>, ParentType, ContextType>;
  before?: Resolver<Maybe<ResolversTypes['JSON']>, ParentType, ContextType>;
  name?: Resolver<ResolversTypes['String'], ParentType, ContextType>;
  taskId?: Resolver<Maybe<ResolversTypes['ID']>, ParentType, ContextType>;
};

export type OutputResolvers<ContextType = Context, ParentType extends ResolversParentTypes['Output'] = ResolversParentTypes['Output']> = {
  attempt?: Resolver<ResolversTypes['Int'], ParentType, ContextType>;
  cursor?: Resolver<ResolversTypes['String'], ParentType, ContextType>;
  masked?: Resolver<ResolversTypes['Boolean'], ParentType, ContextType>;
  value?: Resolver<Maybe<ResolversTypes['JSON']>, ParentType, ContextType>;
};

export type OutputPageResolvers<ContextType = Context, ParentType extends ResolversParentTypes['OutputPage'] = ResolversParentTypes['OutputPage']> = {
  cursor?: Resolver<ResolversTypes['String'], ParentType, ContextType>;
  hasMore?: Resolver<ResolversTypes['Boolean'], ParentType, ContextType>;
  outputs?: Resolver<Array<ResolversTypes['Output']>, ParentType, ContextType>;
};

export type PageInfoResolvers<ContextType = Context, ParentType extends ResolversParentTypes['PageInfo'] = ResolversParentTypes['PageInfo']> = {
  endCursor?: Resolver<Maybe<ResolversTypes['String']>, ParentType, ContextType>;
  hasNextPage?: Resolver<ResolversTypes['Boolean'], ParentType, ContextType>;
  hasPreviousPage?: Resolver<ResolversTypes['Boolean'], ParentType, ContextType>;
  startCursor?: Resolver<Maybe<ResolversTypes['String']>, ParentType, ContextType>;
};

export type PoolResolvers<ContextType = Context, ParentType extends ResolversParentTypes['Pool'] = ResolversParentTypes['Pool']> = {
  description?: Resolver<Maybe<ResolversTypes['String']>, ParentType, ContextType>;
  holders?: Resolver<Array<ResolversTypes['TaskInstance']>, ParentType, ContextType, RequireFields<PoolHoldersArgs, 'first'>>;
  name?: Resolver<ResolversTypes['ID'], ParentType, ContextType>;
  slots?: Resolver<ResolversTypes['Int'], ParentType, ContextType>;
  used?: Resolver<Maybe<ResolversTypes['Int']>, ParentType, ContextType>;
  waiting?: Resolver<Maybe<ResolversTypes['Int']>, ParentType, ContextType>;
};

export type PoolDeletePayloadResolvers<ContextType = Context, ParentType extends ResolversParentTypes['PoolDeletePayload'] = ResolversParentTypes['PoolDeletePayload']> = {
  deletedName?: Resolver<Maybe<ResolversTypes['ID']>, ParentType, ContextType>;
  userErrors?: Resolver<Array<ResolversTypes['UserError']>, ParentType, ContextType>;
};

export type PoolSetPayloadResolvers<ContextType = Context, ParentType extends ResolversParentTypes['PoolSetPayload'] = ResolversParentTypes['PoolSetPayload']> = {
  pool?: Resolver<Maybe<ResolversTypes['Pool']>, ParentType, ContextType>;
  userErrors?: Resolver<Array<ResolversTypes['UserError']>, ParentType, ContextType>;
};

export type ProgressResolvers<ContextType = Context, ParentType extends ResolversParentTypes['Progress'] = ResolversParentTypes['Progress']> = {
  done?: Resolver<Maybe<ResolversTypes['Float']>, ParentType, ContextType>;
  message?: Resolver<Maybe<ResolversTypes['String']>, ParentType, ContextType>;
  total?: Resolver<Maybe<ResolversTypes['Float']>, ParentType, ContextType>;
};

export type QueryResolvers<ContextType = Context, ParentType extends ResolversParentTypes['Query'] = ResolversParentTypes['Query']> = {
  alerts?: Resolver<ResolversTypes['AlertConnection'], ParentType, ContextType, RequireFields<QueryAlertsArgs, 'first'>>;
  approvals?: Resolver<ResolversTypes['TaskInstanceConnection'], ParentType, ContextType, RequireFields<QueryApprovalsArgs, 'first'>>;
  asset?: Resolver<Maybe<ResolversTypes['Asset']>, ParentType, ContextType, RequireFields<QueryAssetArgs, 'name'>>;
  assetEvents?: Resolver<ResolversTypes['AssetEventConnection'], ParentType, ContextType, RequireFields<QueryAssetEventsArgs, 'first'>>;
  assets?: Resolver<ResolversTypes['AssetConnection'], ParentType, ContextType, RequireFields<QueryAssetsArgs, 'first'>>;
  auditEntries?: Resolver<ResolversTypes['AuditEntryConnection'], ParentType, ContextType, RequireFields<QueryAuditEntriesArgs, 'first'>>;
  backfill?: Resolver<Maybe<ResolversTypes['Backfill']>, ParentType, ContextType, RequireFields<QueryBackfillArgs, 'id'>>;
  backfills?: Resolver<ResolversTypes['BackfillConnection'], ParentType, ContextType, RequireFields<QueryBackfillsArgs, 'first'>>;
  connection?: Resolver<Maybe<ResolversTypes['Connection']>, ParentType, ContextType, RequireFields<QueryConnectionArgs, 'id'>>;
  connections?: Resolver<ResolversTypes['ConnectionConnection'], ParentType, ContextType, RequireFields<QueryConnectionsArgs, 'first'>>;
  dag?: Resolver<Maybe<ResolversTypes['Dag']>, ParentType, ContextType, RequireFields<QueryDagArgs, 'id'>>;
  dagOwners?: Resolver<Array<ResolversTypes['String']>, ParentType, ContextType>;
  dagTags?: Resolver<Array<ResolversTypes['String']>, ParentType, ContextType>;
  dags?: Resolver<ResolversTypes['DagConnection'], ParentType, ContextType, RequireFields<QueryDagsArgs, 'first'>>;
  events?: Resolver<ResolversTypes['EventPage'], ParentType, ContextType, RequireFields<QueryEventsArgs, 'first'>>;
  importErrors?: Resolver<ResolversTypes['ImportErrorConnection'], ParentType, ContextType, RequireFields<QueryImportErrorsArgs, 'first'>>;
  lineage?: Resolver<ResolversTypes['Lineage'], ParentType, ContextType, RequireFields<QueryLineageArgs, 'direction'>>;
  messages?: Resolver<ResolversTypes['MessageConnection'], ParentType, ContextType, RequireFields<QueryMessagesArgs, 'first'>>;
  pools?: Resolver<Array<ResolversTypes['Pool']>, ParentType, ContextType>;
  run?: Resolver<Maybe<ResolversTypes['Run']>, ParentType, ContextType, RequireFields<QueryRunArgs, 'id'>>;
  runStatistics?: Resolver<ResolversTypes['RunStatistics'], ParentType, ContextType, RequireFields<QueryRunStatisticsArgs, 'period'>>;
  runs?: Resolver<ResolversTypes['RunConnection'], ParentType, ContextType, RequireFields<QueryRunsArgs, 'first' | 'order'>>;
  schedule?: Resolver<Maybe<ResolversTypes['NamedSchedule']>, ParentType, ContextType, RequireFields<QueryScheduleArgs, 'dagId' | 'id'>>;
  taskInstance?: Resolver<Maybe<ResolversTypes['TaskInstance']>, ParentType, ContextType, RequireFields<QueryTaskInstanceArgs, 'task'>>;
  taskInstances?: Resolver<ResolversTypes['TaskInstanceConnection'], ParentType, ContextType, RequireFields<QueryTaskInstancesArgs, 'first'>>;
  tokens?: Resolver<ResolversTypes['TokenConnection'], ParentType, ContextType, RequireFields<QueryTokensArgs, 'first' | 'includeRevoked'>>;
  variable?: Resolver<Maybe<ResolversTypes['Variable']>, ParentType, ContextType, RequireFields<QueryVariableArgs, 'key'>>;
  variables?: Resolver<ResolversTypes['VariableConnection'], ParentType, ContextType, RequireFields<QueryVariablesArgs, 'first'>>;
  viewer?: Resolver<ResolversTypes['Viewer'], ParentType, ContextType>;
  workers?: Resolver<Array<ResolversTypes['Worker']>, ParentType, ContextType>;
  xcoms?: Resolver<ResolversTypes['XComConnection'], ParentType, ContextType, RequireFields<QueryXcomsArgs, 'first'>>;
};

export type RepairPayloadResolvers<ContextType = Context, ParentType extends ResolversParentTypes['RepairPayload'] = ResolversParentTypes['RepairPayload']> = {
  __resolveType: TypeResolveFn<'RunsClearPayload' | 'RunsMarkPayload' | 'RunsUpgradePayload', ParentType, ContextType>;
};

export type RunResolvers<ContextType = Context, ParentType extends ResolversParentTypes['Run'] = ResolversParentTypes['Run']> = {
  assetEvents?: Resolver<Maybe<ResolversTypes['JSON']>, ParentType, ContextType>;
  assetEventsMasked?: Resolver<ResolversTypes['Boolean'], ParentType, ContextType>;
  backfill?: Resolver<Maybe<ResolversTypes['Backfill']>, ParentType, ContextType>;
  children?: Resolver<ResolversTypes['RunConnection'], ParentType, ContextType, RequireFields<RunChildrenArgs, 'first'>>;
  createdAt?: Resolver<ResolversTypes['DateTime'], ParentType, ContextType>;
  dag?: Resolver<ResolversTypes['Dag'], ParentType, ContextType>;
  dagId?: Resolver<ResolversTypes['ID'], ParentType, ContextType>;
  deadlineAt?: Resolver<Maybe<ResolversTypes['DateTime']>, ParentType, ContextType>;
  deadlineMissed?: Resolver<ResolversTypes['Boolean'], ParentType, ContextType>;
  durationMs?: Resolver<Maybe<ResolversTypes['Float']>, ParentType, ContextType>;
  endedAt?: Resolver<Maybe<ResolversTypes['DateTime']>, ParentType, ContextType>;
  ending?: Resolver<Maybe<ResolversTypes['RunState']>, ParentType, ContextType>;
  error?: Resolver<Maybe<ResolversTypes['String']>, ParentType, ContextType>;
  failedTask?: Resolver<Maybe<ResolversTypes['TaskInstance']>, ParentType, ContextType>;
  id?: Resolver<ResolversTypes['ID'], ParentType, ContextType>;
  idempotencyKey?: Resolver<Maybe<ResolversTypes['String']>, ParentType, ContextType>;
  interval?: Resolver<ResolversTypes['DataInterval'], ParentType, ContextType>;
  labels?: Resolver<Array<ResolversTypes['Label']>, ParentType, ContextType>;
  logicalDate?: Resolver<ResolversTypes['DateTime'], ParentType, ContextType>;
  params?: Resolver<ResolversTypes['JSON'], ParentType, ContextType>;
  paramsMasked?: Resolver<ResolversTypes['Boolean'], ParentType, ContextType>;
  paramsSize?: Resolver<ResolversTypes['Int'], ParentType, ContextType>;
  parent?: Resolver<Maybe<ResolversTypes['Run']>, ParentType, ContextType>;
  parentTaskId?: Resolver<Maybe<ResolversTypes['ID']>, ParentType, ContextType>;
  priority?: Resolver<ResolversTypes['Int'], ParentType, ContextType>;
  quarantine?: Resolver<Maybe<ResolversTypes['String']>, ParentType, ContextType>;
  restartedAt?: Resolver<Maybe<ResolversTypes['DateTime']>, ParentType, ContextType>;
  result?: Resolver<Maybe<ResolversTypes['JSON']>, ParentType, ContextType>;
  resultMasked?: Resolver<ResolversTypes['Boolean'], ParentType, ContextType>;
  resultSize?: Resolver<Maybe<ResolversTypes['Int']>, ParentType, ContextType>;
  runAfter?: Resolver<ResolversTypes['DateTime'], ParentType, ContextType>;
  scheduleId?: Resolver<Maybe<ResolversTypes['ID']>, ParentType, ContextType>;
  startedAt?: Resolver<Maybe<ResolversTypes['DateTime']>, ParentType, ContextType>;
  state?: Resolver<ResolversTypes['RunState'], ParentType, ContextType>;
  taskCounts?: Resolver<Array<ResolversTypes['TaskStateCount']>, ParentType, ContextType>;
  taskInstances?: Resolver<ResolversTypes['TaskInstanceConnection'], ParentType, ContextType, RequireFields<RunTaskInstancesArgs, 'first'>>;
  taskSummaries?: Resolver<Array<ResolversTypes['TaskSummary']>, ParentType, ContextType>;
  triggeredBy?: Resolver<Maybe<ResolversTypes['String']>, ParentType, ContextType>;
  type?: Resolver<ResolversTypes['RunType'], ParentType, ContextType>;
  version?: Resolver<ResolversTypes['DagVersion'], ParentType, ContextType>;
  waitingFor?: Resolver<Array<ResolversTypes['WaitReason']>, ParentType, ContextType>;
};

export type RunCancelPayloadResolvers<ContextType = Context, ParentType extends ResolversParentTypes['RunCancelPayload'] = ResolversParentTypes['RunCancelPayload']> = {
  run?: Resolver<Maybe<ResolversTypes['Run']>, ParentType, ContextType>;
  userErrors?: Resolver<Array<ResolversTypes['UserError']>, ParentType, ContextType>;
};

export type RunConnectionResolvers<ContextType = Context, ParentType extends ResolversParentTypes['RunConnection'] = ResolversParentTypes['RunConnection']> = {
  edges?: Resolver<Array<ResolversTypes['RunEdge']>, ParentType, ContextType>;
  nodes?: Resolver<Array<ResolversTypes['Run']>, ParentType, ContextType>;
  pageInfo?: Resolver<ResolversTypes['PageInfo'], ParentType, ContextType>;
  totalCount?: Resolver<ResolversTypes['Int'], ParentType, ContextType>;
};

export type RunEdgeResolvers<ContextType = Context, ParentType extends ResolversParentTypes['RunEdge'] = ResolversParentTypes['RunEdge']> = {
  cursor?: Resolver<ResolversTypes['String'], ParentType, ContextType>;
  node?: Resolver<ResolversTypes['Run'], ParentType, ContextType>;
};

export type RunPeriodResolvers<ContextType = Context, ParentType extends ResolversParentTypes['RunPeriod'] = ResolversParentTypes['RunPeriod']> = {
  averageDurationMs?: Resolver<Maybe<ResolversTypes['Float']>, ParentType, ContextType>;
  counts?: Resolver<Array<ResolversTypes['RunStateCount']>, ParentType, ContextType>;
  maxDurationMs?: Resolver<Maybe<ResolversTypes['Float']>, ParentType, ContextType>;
  start?: Resolver<ResolversTypes['DateTime'], ParentType, ContextType>;
  total?: Resolver<ResolversTypes['Int'], ParentType, ContextType>;
};

export type RunStateCountResolvers<ContextType = Context, ParentType extends ResolversParentTypes['RunStateCount'] = ResolversParentTypes['RunStateCount']> = {
  count?: Resolver<ResolversTypes['Int'], ParentType, ContextType>;
  state?: Resolver<ResolversTypes['RunState'], ParentType, ContextType>;
};

export type RunStatisticsResolvers<ContextType = Context, ParentType extends ResolversParentTypes['RunStatistics'] = ResolversParentTypes['RunStatistics']> = {
  averageDurationMs?: Resolver<Maybe<ResolversTypes['Float']>, ParentType, ContextType>;
  counts?: Resolver<Array<ResolversTypes['RunStateCount']>, ParentType, ContextType>;
  maxDurationMs?: Resolver<Maybe<ResolversTypes['Float']>, ParentType, ContextType>;
  periods?: Resolver<Array<ResolversTypes['RunPeriod']>, ParentType, ContextType>;
  total?: Resolver<ResolversTypes['Int'], ParentType, ContextType>;
};

export type RunTeardownsStopPayloadResolvers<ContextType = Context, ParentType extends ResolversParentTypes['RunTeardownsStopPayload'] = ResolversParentTypes['RunTeardownsStopPayload']> = {
  run?: Resolver<Maybe<ResolversTypes['Run']>, ParentType, ContextType>;
  userErrors?: Resolver<Array<ResolversTypes['UserError']>, ParentType, ContextType>;
};

export type RunTokenCreatePayloadResolvers<ContextType = Context, ParentType extends ResolversParentTypes['RunTokenCreatePayload'] = ResolversParentTypes['RunTokenCreatePayload']> = {
  secret?: Resolver<Maybe<ResolversTypes['String']>, ParentType, ContextType>;
  token?: Resolver<Maybe<ResolversTypes['Token']>, ParentType, ContextType>;
  userErrors?: Resolver<Array<ResolversTypes['UserError']>, ParentType, ContextType>;
};

export type RunTriggerPayloadResolvers<ContextType = Context, ParentType extends ResolversParentTypes['RunTriggerPayload'] = ResolversParentTypes['RunTriggerPayload']> = {
  created?: Resolver<Maybe<ResolversTypes['Boolean']>, ParentType, ContextType>;
  run?: Resolver<Maybe<ResolversTypes['Run']>, ParentType, ContextType>;
  userErrors?: Resolver<Array<ResolversTypes['UserError']>, ParentType, ContextType>;
};

export type RunsClearPayloadResolvers<ContextType = Context, ParentType extends ResolversParentTypes['RunsClearPayload'] = ResolversParentTypes['RunsClearPayload']> = {
  changes?: Resolver<Maybe<Array<ResolversTypes['TaskChange']>>, ParentType, ContextType>;
  moves?: Resolver<Maybe<Array<ResolversTypes['VersionMove']>>, ParentType, ContextType>;
  plan?: Resolver<Maybe<ResolversTypes['String']>, ParentType, ContextType>;
  runs?: Resolver<Maybe<Array<ResolversTypes['Run']>>, ParentType, ContextType>;
  stale?: Resolver<Maybe<Array<ResolversTypes['StaleTask']>>, ParentType, ContextType>;
  userErrors?: Resolver<Array<ResolversTypes['UserError']>, ParentType, ContextType>;
  __isTypeOf?: IsTypeOfResolverFn<ParentType, ContextType>;
};

export type RunsDeletePayloadResolvers<ContextType = Context, ParentType extends ResolversParentTypes['RunsDeletePayload'] = ResolversParentTypes['RunsDeletePayload']> = {
  deletedCount?: Resolver<Maybe<ResolversTypes['Int']>, ParentType, ContextType>;
  userErrors?: Resolver<Array<ResolversTypes['UserError']>, ParentType, ContextType>;
};

export type RunsImportPayloadResolvers<ContextType = Context, ParentType extends ResolversParentTypes['RunsImportPayload'] = ResolversParentTypes['RunsImportPayload']> = {
  createdCount?: Resolver<Maybe<ResolversTypes['Int']>, ParentType, ContextType>;
  userErrors?: Resolver<Array<ResolversTypes['UserError']>, ParentType, ContextType>;
};

export type RunsMarkPayloadResolvers<ContextType = Context, ParentType extends ResolversParentTypes['RunsMarkPayload'] = ResolversParentTypes['RunsMarkPayload']> = {
  changes?: Resolver<Maybe<Array<ResolversTypes['TaskChange']>>, ParentType, ContextType>;
  moves?: Resolver<Maybe<Array<ResolversTypes['VersionMove']>>, ParentType, ContextType>;
  plan?: Resolver<Maybe<ResolversTypes['String']>, ParentType, ContextType>;
  runs?: Resolver<Maybe<Array<ResolversTypes['Run']>>, ParentType, ContextType>;
  stale?: Resolver<Maybe<Array<ResolversTypes['StaleTask']>>, ParentType, ContextType>;
  userErrors?: Resolver<Array<ResolversTypes['UserError']>, ParentType, ContextType>;
  __isTypeOf?: IsTypeOfResolverFn<ParentType, ContextType>;
};

export type RunsTriggerPayloadResolvers<ContextType = Context, ParentType extends ResolversParentTypes['RunsTriggerPayload'] = ResolversParentTypes['RunsTriggerPayload']> = {
  results?: Resolver<Maybe<Array<ResolversTypes['TriggeredRun']>>, ParentType, ContextType>;
  userErrors?: Resolver<Array<ResolversTypes['UserError']>, ParentType, ContextType>;
};

export type RunsUpgradePayloadResolvers<ContextType = Context, ParentType extends ResolversParentTypes['RunsUpgradePayload'] = ResolversParentTypes['RunsUpgradePayload']> = {
  changes?: Resolver<Maybe<Array<ResolversTypes['TaskChange']>>, ParentType, ContextType>;
  more?: Resolver<Maybe<ResolversTypes['Boolean']>, ParentType, ContextType>;
  moves?: Resolver<Maybe<Array<ResolversTypes['VersionMove']>>, ParentType, ContextType>;
  plan?: Resolver<Maybe<ResolversTypes['String']>, ParentType, ContextType>;
  runs?: Resolver<Maybe<Array<ResolversTypes['Run']>>, ParentType, ContextType>;
  skipped?: Resolver<Maybe<Array<ResolversTypes['UpgradeNote']>>, ParentType, ContextType>;
  stale?: Resolver<Maybe<Array<ResolversTypes['StaleTask']>>, ParentType, ContextType>;
  userErrors?: Resolver<Array<ResolversTypes['UserError']>, ParentType, ContextType>;
  warnings?: Resolver<Maybe<Array<ResolversTypes['UpgradeNote']>>, ParentType, ContextType>;
  __isTypeOf?: IsTypeOfResolverFn<ParentType, ContextType>;
};

export type ScheduleResolvers<ContextType = Context, ParentType extends ResolversParentTypes['Schedule'] = ResolversParentTypes['Schedule']> = {
  assetCondition?: Resolver<Maybe<ResolversTypes['JSON']>, ParentType, ContextType>;
  assets?: Resolver<Array<ResolversTypes['String']>, ParentType, ContextType>;
  catchup?: Resolver<ResolversTypes['Boolean'], ParentType, ContextType>;
  endDate?: Resolver<Maybe<ResolversTypes['DateTime']>, ParentType, ContextType>;
  expression?: Resolver<Maybe<ResolversTypes['String']>, ParentType, ContextType>;
  kind?: Resolver<ResolversTypes['ScheduleKind'], ParentType, ContextType>;
  startDate?: Resolver<Maybe<ResolversTypes['DateTime']>, ParentType, ContextType>;
};

export type ScheduleDeletePayloadResolvers<ContextType = Context, ParentType extends ResolversParentTypes['ScheduleDeletePayload'] = ResolversParentTypes['ScheduleDeletePayload']> = {
  deletedId?: Resolver<Maybe<ResolversTypes['ID']>, ParentType, ContextType>;
  userErrors?: Resolver<Array<ResolversTypes['UserError']>, ParentType, ContextType>;
};

export type SchedulePausePayloadResolvers<ContextType = Context, ParentType extends ResolversParentTypes['SchedulePausePayload'] = ResolversParentTypes['SchedulePausePayload']> = {
  schedule?: Resolver<Maybe<ResolversTypes['NamedSchedule']>, ParentType, ContextType>;
  userErrors?: Resolver<Array<ResolversTypes['UserError']>, ParentType, ContextType>;
};

export type ScheduleSetPayloadResolvers<ContextType = Context, ParentType extends ResolversParentTypes['ScheduleSetPayload'] = ResolversParentTypes['ScheduleSetPayload']> = {
  schedule?: Resolver<Maybe<ResolversTypes['NamedSchedule']>, ParentType, ContextType>;
  userErrors?: Resolver<Array<ResolversTypes['UserError']>, ParentType, ContextType>;
};

export type ScheduleUnpausePayloadResolvers<ContextType = Context, ParentType extends ResolversParentTypes['ScheduleUnpausePayload'] = ResolversParentTypes['ScheduleUnpausePayload']> = {
  schedule?: Resolver<Maybe<ResolversTypes['NamedSchedule']>, ParentType, ContextType>;
  userErrors?: Resolver<Array<ResolversTypes['UserError']>, ParentType, ContextType>;
};

export type SecretsResealPayloadResolvers<ContextType = Context, ParentType extends ResolversParentTypes['SecretsResealPayload'] = ResolversParentTypes['SecretsResealPayload']> = {
  count?: Resolver<Maybe<ResolversTypes['Int']>, ParentType, ContextType>;
  userErrors?: Resolver<Array<ResolversTypes['UserError']>, ParentType, ContextType>;
};

export type StaleTaskResolvers<ContextType = Context, ParentType extends ResolversParentTypes['StaleTask'] = ResolversParentTypes['StaleTask']> = {
  dagId?: Resolver<ResolversTypes['ID'], ParentType, ContextType>;
  runId?: Resolver<ResolversTypes['ID'], ParentType, ContextType>;
  taskId?: Resolver<ResolversTypes['ID'], ParentType, ContextType>;
};

export type SubscriptionResolvers<ContextType = Context, ParentType extends ResolversParentTypes['Subscription'] = ResolversParentTypes['Subscription']> = {
  changes?: SubscriptionResolver<Array<ResolversTypes['ChangeKind']>, "changes", ParentType, ContextType, Partial<SubscriptionChangesArgs>>;
  events?: SubscriptionResolver<ResolversTypes['EventBatch'], "events", ParentType, ContextType, Partial<SubscriptionEventsArgs>>;
  runEnded?: SubscriptionResolver<ResolversTypes['Run'], "runEnded", ParentType, ContextType, RequireFields<SubscriptionRunEndedArgs, 'id'>>;
  runsEnded?: SubscriptionResolver<Array<ResolversTypes['Run']>, "runsEnded", ParentType, ContextType, RequireFields<SubscriptionRunsEndedArgs, 'ids'>>;
  taskLog?: SubscriptionResolver<ResolversTypes['LogPage'], "taskLog", ParentType, ContextType, RequireFields<SubscriptionTaskLogArgs, 'task'>>;
  taskOutputs?: SubscriptionResolver<ResolversTypes['OutputPage'], "taskOutputs", ParentType, ContextType, RequireFields<SubscriptionTaskOutputsArgs, 'task'>>;
  taskProgress?: SubscriptionResolver<ResolversTypes['EventBatch'], "taskProgress", ParentType, ContextType, RequireFields<SubscriptionTaskProgressArgs, 'runId'>>;
};

export type TaskResolvers<ContextType = Context, ParentType extends ResolversParentTypes['Task'] = ResolversParentTypes['Task']> = {
  answerSchema?: Resolver<Maybe<ResolversTypes['JSON']>, ParentType, ContextType>;
  description?: Resolver<Maybe<ResolversTypes['String']>, ParentType, ContextType>;
  doc?: Resolver<Maybe<ResolversTypes['String']>, ParentType, ContextType>;
  emitsSchema?: Resolver<Maybe<ResolversTypes['JSON']>, ParentType, ContextType>;
  executionTimeoutMs?: Resolver<Maybe<ResolversTypes['Float']>, ParentType, ContextType>;
  groupId?: Resolver<Maybe<ResolversTypes['ID']>, ParentType, ContextType>;
  hasUndo?: Resolver<ResolversTypes['Boolean'], ParentType, ContextType>;
  id?: Resolver<ResolversTypes['ID'], ParentType, ContextType>;
  inlets?: Resolver<Array<ResolversTypes['String']>, ParentType, ContextType>;
  kind?: Resolver<ResolversTypes['TaskKind'], ParentType, ContextType>;
  mapped?: Resolver<ResolversTypes['Boolean'], ParentType, ContextType>;
  messageSchemas?: Resolver<Maybe<ResolversTypes['JSON']>, ParentType, ContextType>;
  operator?: Resolver<Maybe<ResolversTypes['String']>, ParentType, ContextType>;
  outlets?: Resolver<Array<ResolversTypes['String']>, ParentType, ContextType>;
  outputSchema?: Resolver<Maybe<ResolversTypes['JSON']>, ParentType, ContextType>;
  owner?: Resolver<Maybe<ResolversTypes['String']>, ParentType, ContextType>;
  pool?: Resolver<Maybe<ResolversTypes['String']>, ParentType, ContextType>;
  queue?: Resolver<ResolversTypes['String'], ParentType, ContextType>;
  retries?: Resolver<ResolversTypes['Int'], ParentType, ContextType>;
  setup?: Resolver<ResolversTypes['Boolean'], ParentType, ContextType>;
  teardown?: Resolver<ResolversTypes['Boolean'], ParentType, ContextType>;
  triggerRule?: Resolver<ResolversTypes['String'], ParentType, ContextType>;
  upstreamIds?: Resolver<Array<ResolversTypes['ID']>, ParentType, ContextType>;
};

export type TaskChangeResolvers<ContextType = Context, ParentType extends ResolversParentTypes['TaskChange'] = ResolversParentTypes['TaskChange']> = {
  dagId?: Resolver<ResolversTypes['ID'], ParentType, ContextType>;
  from?: Resolver<ResolversTypes['TaskState'], ParentType, ContextType>;
  kind?: Resolver<ResolversTypes['TaskChangeKind'], ParentType, ContextType>;
  mapIndex?: Resolver<ResolversTypes['Int'], ParentType, ContextType>;
  parentRunId?: Resolver<Maybe<ResolversTypes['ID']>, ParentType, ContextType>;
  runId?: Resolver<ResolversTypes['ID'], ParentType, ContextType>;
  taskId?: Resolver<ResolversTypes['ID'], ParentType, ContextType>;
  to?: Resolver<ResolversTypes['TaskState'], ParentType, ContextType>;
};

export type TaskErrorResolvers<ContextType = Context, ParentType extends ResolversParentTypes['TaskError'] = ResolversParentTypes['TaskError']> = {
  code?: Resolver<Maybe<ResolversTypes['String']>, ParentType, ContextType>;
  fields?: Resolver<Maybe<ResolversTypes['JSON']>, ParentType, ContextType>;
  message?: Resolver<ResolversTypes['String'], ParentType, ContextType>;
  name?: Resolver<Maybe<ResolversTypes['String']>, ParentType, ContextType>;
  stack?: Resolver<Maybe<ResolversTypes['String']>, ParentType, ContextType>;
};

export type TaskGroupResolvers<ContextType = Context, ParentType extends ResolversParentTypes['TaskGroup'] = ResolversParentTypes['TaskGroup']> = {
  description?: Resolver<Maybe<ResolversTypes['String']>, ParentType, ContextType>;
  id?: Resolver<ResolversTypes['ID'], ParentType, ContextType>;
  parentId?: Resolver<Maybe<ResolversTypes['ID']>, ParentType, ContextType>;
};

export type TaskInstanceResolvers<ContextType = Context, ParentType extends ResolversParentTypes['TaskInstance'] = ResolversParentTypes['TaskInstance']> = {
  approval?: Resolver<Maybe<ResolversTypes['Approval']>, ParentType, ContextType>;
  attempt?: Resolver<ResolversTypes['Int'], ParentType, ContextType>;
  attempts?: Resolver<Array<ResolversTypes['Attempt']>, ParentType, ContextType>;
  childRun?: Resolver<Maybe<ResolversTypes['Run']>, ParentType, ContextType>;
  durationMs?: Resolver<Maybe<ResolversTypes['Float']>, ParentType, ContextType>;
  endedAt?: Resolver<Maybe<ResolversTypes['DateTime']>, ParentType, ContextType>;
  error?: Resolver<Maybe<ResolversTypes['TaskError']>, ParentType, ContextType>;
  id?: Resolver<ResolversTypes['ID'], ParentType, ContextType>;
  label?: Resolver<Maybe<ResolversTypes['String']>, ParentType, ContextType>;
  mapIndex?: Resolver<ResolversTypes['Int'], ParentType, ContextType>;
  markedBy?: Resolver<Maybe<ResolversTypes['String']>, ParentType, ContextType>;
  progress?: Resolver<Maybe<ResolversTypes['Progress']>, ParentType, ContextType>;
  queuedAt?: Resolver<Maybe<ResolversTypes['DateTime']>, ParentType, ContextType>;
  run?: Resolver<ResolversTypes['Run'], ParentType, ContextType>;
  runId?: Resolver<ResolversTypes['ID'], ParentType, ContextType>;
  startedAt?: Resolver<Maybe<ResolversTypes['DateTime']>, ParentType, ContextType>;
  state?: Resolver<ResolversTypes['TaskState'], ParentType, ContextType>;
  task?: Resolver<Maybe<ResolversTypes['Task']>, ParentType, ContextType>;
  taskId?: Resolver<ResolversTypes['ID'], ParentType, ContextType>;
  undo?: Resolver<Maybe<ResolversTypes['TaskInstance']>, ParentType, ContextType>;
  waitingFor?: Resolver<Array<ResolversTypes['WaitReason']>, ParentType, ContextType>;
  xcoms?: Resolver<ResolversTypes['XComConnection'], ParentType, ContextType, RequireFields<TaskInstanceXcomsArgs, 'first'>>;
};

export type TaskInstanceConnectionResolvers<ContextType = Context, ParentType extends ResolversParentTypes['TaskInstanceConnection'] = ResolversParentTypes['TaskInstanceConnection']> = {
  edges?: Resolver<Array<ResolversTypes['TaskInstanceEdge']>, ParentType, ContextType>;
  nodes?: Resolver<Array<ResolversTypes['TaskInstance']>, ParentType, ContextType>;
  pageInfo?: Resolver<ResolversTypes['PageInfo'], ParentType, ContextType>;
  totalCount?: Resolver<ResolversTypes['Int'], ParentType, ContextType>;
};

export type TaskInstanceEdgeResolvers<ContextType = Context, ParentType extends ResolversParentTypes['TaskInstanceEdge'] = ResolversParentTypes['TaskInstanceEdge']> = {
  cursor?: Resolver<ResolversTypes['String'], ParentType, ContextType>;
  node?: Resolver<ResolversTypes['TaskInstance'], ParentType, ContextType>;
};

export type TaskStateCountResolvers<ContextType = Context, ParentType extends ResolversParentTypes['TaskStateCount'] = ResolversParentTypes['TaskStateCount']> = {
  count?: Resolver<ResolversTypes['Int'], ParentType, ContextType>;
  state?: Resolver<ResolversTypes['TaskState'], ParentType, ContextType>;
};

export type TaskSummaryResolvers<ContextType = Context, ParentType extends ResolversParentTypes['TaskSummary'] = ResolversParentTypes['TaskSummary']> = {
  attempt?: Resolver<ResolversTypes['Int'], ParentType, ContextType>;
  counts?: Resolver<Array<ResolversTypes['TaskStateCount']>, ParentType, ContextType>;
  endedAt?: Resolver<Maybe<ResolversTypes['DateTime']>, ParentType, ContextType>;
  mapped?: Resolver<ResolversTypes['Boolean'], ParentType, ContextType>;
  startedAt?: Resolver<Maybe<ResolversTypes['DateTime']>, ParentType, ContextType>;
  state?: Resolver<ResolversTypes['TaskState'], ParentType, ContextType>;
  taskId?: Resolver<ResolversTypes['ID'], ParentType, ContextType>;
  total?: Resolver<ResolversTypes['Int'], ParentType, ContextType>;
};

export type TokenResolvers<ContextType = Context, ParentType extends ResolversParentTypes['Token'] = ResolversParentTypes['Token']> = {
  createdAt?: Resolver<ResolversTypes['DateTime'], ParentType, ContextType>;
  dagIds?: Resolver<Maybe<Array<ResolversTypes['ID']>>, ParentType, ContextType>;
  expiresAt?: Resolver<Maybe<ResolversTypes['DateTime']>, ParentType, ContextType>;
  grants?: Resolver<Array<ResolversTypes['Grant']>, ParentType, ContextType>;
  id?: Resolver<ResolversTypes['ID'], ParentType, ContextType>;
  name?: Resolver<ResolversTypes['String'], ParentType, ContextType>;
  revokedAt?: Resolver<Maybe<ResolversTypes['DateTime']>, ParentType, ContextType>;
  role?: Resolver<ResolversTypes['Role'], ParentType, ContextType>;
  runId?: Resolver<Maybe<ResolversTypes['ID']>, ParentType, ContextType>;
  signIn?: Resolver<ResolversTypes['Boolean'], ParentType, ContextType>;
  subject?: Resolver<Maybe<ResolversTypes['String']>, ParentType, ContextType>;
};

export type TokenConnectionResolvers<ContextType = Context, ParentType extends ResolversParentTypes['TokenConnection'] = ResolversParentTypes['TokenConnection']> = {
  edges?: Resolver<Array<ResolversTypes['TokenEdge']>, ParentType, ContextType>;
  nodes?: Resolver<Array<ResolversTypes['Token']>, ParentType, ContextType>;
  pageInfo?: Resolver<ResolversTypes['PageInfo'], ParentType, ContextType>;
  totalCount?: Resolver<ResolversTypes['Int'], ParentType, ContextType>;
};

export type TokenCreatePayloadResolvers<ContextType = Context, ParentType extends ResolversParentTypes['TokenCreatePayload'] = ResolversParentTypes['TokenCreatePayload']> = {
  secret?: Resolver<Maybe<ResolversTypes['String']>, ParentType, ContextType>;
  token?: Resolver<Maybe<ResolversTypes['Token']>, ParentType, ContextType>;
  userErrors?: Resolver<Array<ResolversTypes['UserError']>, ParentType, ContextType>;
};

export type TokenEdgeResolvers<ContextType = Context, ParentType extends ResolversParentTypes['TokenEdge'] = ResolversParentTypes['TokenEdge']> = {
  cursor?: Resolver<ResolversTypes['String'], ParentType, ContextType>;
  node?: Resolver<ResolversTypes['Token'], ParentType, ContextType>;
};

export type TokenRevokePayloadResolvers<ContextType = Context, ParentType extends ResolversParentTypes['TokenRevokePayload'] = ResolversParentTypes['TokenRevokePayload']> = {
  token?: Resolver<Maybe<ResolversTypes['Token']>, ParentType, ContextType>;
  userErrors?: Resolver<Array<ResolversTypes['UserError']>, ParentType, ContextType>;
};

export type TriggeredRunResolvers<ContextType = Context, ParentType extends ResolversParentTypes['TriggeredRun'] = ResolversParentTypes['TriggeredRun']> = {
  created?: Resolver<ResolversTypes['Boolean'], ParentType, ContextType>;
  run?: Resolver<ResolversTypes['Run'], ParentType, ContextType>;
};

export type UpgradeNoteResolvers<ContextType = Context, ParentType extends ResolversParentTypes['UpgradeNote'] = ResolversParentTypes['UpgradeNote']> = {
  message?: Resolver<ResolversTypes['String'], ParentType, ContextType>;
  runId?: Resolver<ResolversTypes['ID'], ParentType, ContextType>;
};

export type UserErrorResolvers<ContextType = Context, ParentType extends ResolversParentTypes['UserError'] = ResolversParentTypes['UserError']> = {
  code?: Resolver<ResolversTypes['ErrorCode'], ParentType, ContextType>;
  message?: Resolver<ResolversTypes['String'], ParentType, ContextType>;
  path?: Resolver<Maybe<Array<ResolversTypes['String']>>, ParentType, ContextType>;
};

export type VariableResolvers<ContextType = Context, ParentType extends ResolversParentTypes['Variable'] = ResolversParentTypes['Variable']> = {
  description?: Resolver<Maybe<ResolversTypes['String']>, ParentType, ContextType>;
  key?: Resolver<ResolversTypes['String'], ParentType, ContextType>;
  readable?: Resolver<ResolversTypes['Boolean'], ParentType, ContextType>;
  secret?: Resolver<ResolversTypes['Boolean'], ParentType, ContextType>;
  source?: Resolver<ResolversTypes['SecretSource'], ParentType, ContextType>;
  updatedAt?: Resolver<Maybe<ResolversTypes['DateTime']>, ParentType, ContextType>;
  value?: Resolver<Maybe<ResolversTypes['String']>, ParentType, ContextType>;
};

export type VariableConnectionResolvers<ContextType = Context, ParentType extends ResolversParentTypes['VariableConnection'] = ResolversParentTypes['VariableConnection']> = {
  edges?: Resolver<Array<ResolversTypes['VariableEdge']>, ParentType, ContextType>;
  nodes?: Resolver<Array<ResolversTypes['Variable']>, ParentType, ContextType>;
  pageInfo?: Resolver<ResolversTypes['PageInfo'], ParentType, ContextType>;
  totalCount?: Resolver<ResolversTypes['Int'], ParentType, ContextType>;
};

export type VariableDeletePayloadResolvers<ContextType = Context, ParentType extends ResolversParentTypes['VariableDeletePayload'] = ResolversParentTypes['VariableDeletePayload']> = {
  deletedKey?: Resolver<Maybe<ResolversTypes['String']>, ParentType, ContextType>;
  userErrors?: Resolver<Array<ResolversTypes['UserError']>, ParentType, ContextType>;
};

export type VariableEdgeResolvers<ContextType = Context, ParentType extends ResolversParentTypes['VariableEdge'] = ResolversParentTypes['VariableEdge']> = {
  cursor?: Resolver<ResolversTypes['String'], ParentType, ContextType>;
  node?: Resolver<ResolversTypes['Variable'], ParentType, ContextType>;
};

export type VariableSetPayloadResolvers<ContextType = Context, ParentType extends ResolversParentTypes['VariableSetPayload'] = ResolversParentTypes['VariableSetPayload']> = {
  userErrors?: Resolver<Array<ResolversTypes['UserError']>, ParentType, ContextType>;
  variable?: Resolver<Maybe<ResolversTypes['Variable']>, ParentType, ContextType>;
};

export type VariablesImportPayloadResolvers<ContextType = Context, ParentType extends ResolversParentTypes['VariablesImportPayload'] = ResolversParentTypes['VariablesImportPayload']> = {
  imported?: Resolver<Maybe<Array<ResolversTypes['String']>>, ParentType, ContextType>;
  skipped?: Resolver<Maybe<Array<ResolversTypes['String']>>, ParentType, ContextType>;
  userErrors?: Resolver<Array<ResolversTypes['UserError']>, ParentType, ContextType>;
};

export type VersionDiffResolvers<ContextType = Context, ParentType extends ResolversParentTypes['VersionDiff'] = ResolversParentTypes['VersionDiff']> = {
  codeCompared?: Resolver<ResolversTypes['Boolean'], ParentType, ContextType>;
  edgesAdded?: Resolver<Array<ResolversTypes['Dependency']>, ParentType, ContextType>;
  edgesRemoved?: Resolver<Array<ResolversTypes['Dependency']>, ParentType, ContextType>;
  files?: Resolver<Array<ResolversTypes['FileChange']>, ParentType, ContextType>;
  from?: Resolver<ResolversTypes['DagVersion'], ParentType, ContextType>;
  options?: Resolver<Array<ResolversTypes['OptionChange']>, ParentType, ContextType>;
  tasksAdded?: Resolver<Array<ResolversTypes['ID']>, ParentType, ContextType>;
  tasksRemoved?: Resolver<Array<ResolversTypes['ID']>, ParentType, ContextType>;
};

export type VersionMoveResolvers<ContextType = Context, ParentType extends ResolversParentTypes['VersionMove'] = ResolversParentTypes['VersionMove']> = {
  dagId?: Resolver<ResolversTypes['ID'], ParentType, ContextType>;
  from?: Resolver<ResolversTypes['Int'], ParentType, ContextType>;
  runId?: Resolver<ResolversTypes['ID'], ParentType, ContextType>;
  to?: Resolver<ResolversTypes['Int'], ParentType, ContextType>;
};

export type ViewerResolvers<ContextType = Context, ParentType extends ResolversParentTypes['Viewer'] = ResolversParentTypes['Viewer']> = {
  dagIds?: Resolver<Maybe<Array<ResolversTypes['ID']>>, ParentType, ContextType>;
  expiresAt?: Resolver<Maybe<ResolversTypes['DateTime']>, ParentType, ContextType>;
  grants?: Resolver<Array<ResolversTypes['Grant']>, ParentType, ContextType>;
  name?: Resolver<ResolversTypes['String'], ParentType, ContextType>;
  operations?: Resolver<Array<ResolversTypes['String']>, ParentType, ContextType>;
  role?: Resolver<ResolversTypes['Role'], ParentType, ContextType>;
  runId?: Resolver<Maybe<ResolversTypes['ID']>, ParentType, ContextType>;
  subject?: Resolver<Maybe<ResolversTypes['String']>, ParentType, ContextType>;
};

export type WaitReasonResolvers<ContextType = Context, ParentType extends ResolversParentTypes['WaitReason'] = ResolversParentTypes['WaitReason']> = {
  dagId?: Resolver<Maybe<ResolversTypes['ID']>, ParentType, ContextType>;
  key?: Resolver<Maybe<ResolversTypes['String']>, ParentType, ContextType>;
  kind?: Resolver<ResolversTypes['WaitKind'], ParentType, ContextType>;
  limit?: Resolver<Maybe<ResolversTypes['Int']>, ParentType, ContextType>;
  message?: Resolver<ResolversTypes['String'], ParentType, ContextType>;
  names?: Resolver<Maybe<Array<ResolversTypes['String']>>, ParentType, ContextType>;
  pool?: Resolver<Maybe<ResolversTypes['String']>, ParentType, ContextType>;
  queue?: Resolver<Maybe<ResolversTypes['String']>, ParentType, ContextType>;
  runId?: Resolver<Maybe<ResolversTypes['ID']>, ParentType, ContextType>;
  taskId?: Resolver<Maybe<ResolversTypes['ID']>, ParentType, ContextType>;
  taskIds?: Resolver<Maybe<Array<ResolversTypes['ID']>>, ParentType, ContextType>;
  until?: Resolver<Maybe<ResolversTypes['DateTime']>, ParentType, ContextType>;
};

export type WorkerResolvers<ContextType = Context, ParentType extends ResolversParentTypes['Worker'] = ResolversParentTypes['Worker']> = {
  busy?: Resolver<Maybe<ResolversTypes['Int']>, ParentType, ContextType>;
  concurrency?: Resolver<ResolversTypes['Int'], ParentType, ContextType>;
  connectedAt?: Resolver<ResolversTypes['DateTime'], ParentType, ContextType>;
  dagIds?: Resolver<Array<ResolversTypes['ID']>, ParentType, ContextType>;
  id?: Resolver<ResolversTypes['ID'], ParentType, ContextType>;
  lastSeenAt?: Resolver<ResolversTypes['DateTime'], ParentType, ContextType>;
  name?: Resolver<ResolversTypes['String'], ParentType, ContextType>;
  operators?: Resolver<Array<ResolversTypes['String']>, ParentType, ContextType>;
  queues?: Resolver<Array<ResolversTypes['String']>, ParentType, ContextType>;
  state?: Resolver<ResolversTypes['WorkerState'], ParentType, ContextType>;
};

export type XComResolvers<ContextType = Context, ParentType extends ResolversParentTypes['XCom'] = ResolversParentTypes['XCom']> = {
  createdAt?: Resolver<ResolversTypes['DateTime'], ParentType, ContextType>;
  key?: Resolver<ResolversTypes['String'], ParentType, ContextType>;
  masked?: Resolver<ResolversTypes['Boolean'], ParentType, ContextType>;
  preview?: Resolver<ResolversTypes['String'], ParentType, ContextType>;
  size?: Resolver<ResolversTypes['Int'], ParentType, ContextType>;
  taskInstance?: Resolver<ResolversTypes['TaskInstance'], ParentType, ContextType>;
  text?: Resolver<ResolversTypes['String'], ParentType, ContextType>;
  value?: Resolver<Maybe<ResolversTypes['JSON']>, ParentType, ContextType>;
};

export type XComConnectionResolvers<ContextType = Context, ParentType extends ResolversParentTypes['XComConnection'] = ResolversParentTypes['XComConnection']> = {
  edges?: Resolver<Array<ResolversTypes['XComEdge']>, ParentType, ContextType>;
  nodes?: Resolver<Array<ResolversTypes['XCom']>, ParentType, ContextType>;
  pageInfo?: Resolver<ResolversTypes['PageInfo'], ParentType, ContextType>;
  totalCount?: Resolver<ResolversTypes['Int'], ParentType, ContextType>;
};

export type XComEdgeResolvers<ContextType = Context, ParentType extends ResolversParentTypes['XComEdge'] = ResolversParentTypes['XComEdge']> = {
  cursor?: Resolver<ResolversTypes['String'], ParentType, ContextType>;
  node?: Resolver<ResolversTypes['XCom'], ParentType, ContextType>;
};

export type Resolvers<ContextType = Context> = {
  Alert?: AlertResolvers<ContextType>;
  AlertConnection?: AlertConnectionResolvers<ContextType>;
  AlertEdge?: AlertEdgeResolvers<ContextType>;
  Approval?: ApprovalResolvers<ContextType>;
  ApprovalAnswerPayload?: ApprovalAnswerPayloadResolvers<ContextType>;
  Asset?: AssetResolvers<ContextType>;
  AssetConnection?: AssetConnectionResolvers<ContextType>;
  AssetEdge?: AssetEdgeResolvers<ContextType>;
  AssetEvent?: AssetEventResolvers<ContextType>;
  AssetEventConnection?: AssetEventConnectionResolvers<ContextType>;
  AssetEventEdge?: AssetEventEdgeResolvers<ContextType>;
  AssetEventPostPayload?: AssetEventPostPayloadResolvers<ContextType>;
  Attempt?: AttemptResolvers<ContextType>;
  AuditEntry?: AuditEntryResolvers<ContextType>;
  AuditEntryConnection?: AuditEntryConnectionResolvers<ContextType>;
  AuditEntryEdge?: AuditEntryEdgeResolvers<ContextType>;
  Backfill?: BackfillResolvers<ContextType>;
  BackfillCancelPayload?: BackfillCancelPayloadResolvers<ContextType>;
  BackfillConnection?: BackfillConnectionResolvers<ContextType>;
  BackfillCreatePayload?: BackfillCreatePayloadResolvers<ContextType>;
  BackfillEdge?: BackfillEdgeResolvers<ContextType>;
  BackfillInterval?: BackfillIntervalResolvers<ContextType>;
  BackfillPausePayload?: BackfillPausePayloadResolvers<ContextType>;
  BackfillPreview?: BackfillPreviewResolvers<ContextType>;
  BackfillProgress?: BackfillProgressResolvers<ContextType>;
  BackfillUnpausePayload?: BackfillUnpausePayloadResolvers<ContextType>;
  CodeFile?: CodeFileResolvers<ContextType>;
  Connection?: ConnectionResolvers<ContextType>;
  ConnectionConnection?: ConnectionConnectionResolvers<ContextType>;
  ConnectionDeletePayload?: ConnectionDeletePayloadResolvers<ContextType>;
  ConnectionEdge?: ConnectionEdgeResolvers<ContextType>;
  ConnectionSetPayload?: ConnectionSetPayloadResolvers<ContextType>;
  ConnectionTestPayload?: ConnectionTestPayloadResolvers<ContextType>;
  ConnectionsImportPayload?: ConnectionsImportPayloadResolvers<ContextType>;
  Dag?: DagResolvers<ContextType>;
  DagConnection?: DagConnectionResolvers<ContextType>;
  DagDeletePayload?: DagDeletePayloadResolvers<ContextType>;
  DagEdge?: DagEdgeResolvers<ContextType>;
  DagPausePayload?: DagPausePayloadResolvers<ContextType>;
  DagPinPayload?: DagPinPayloadResolvers<ContextType>;
  DagRegisterPayload?: DagRegisterPayloadResolvers<ContextType>;
  DagUnpausePayload?: DagUnpausePayloadResolvers<ContextType>;
  DagUnpinPayload?: DagUnpinPayloadResolvers<ContextType>;
  DagVersion?: DagVersionResolvers<ContextType>;
  DagVersionConnection?: DagVersionConnectionResolvers<ContextType>;
  DagVersionEdge?: DagVersionEdgeResolvers<ContextType>;
  DataInterval?: DataIntervalResolvers<ContextType>;
  DateTime?: GraphQLScalarType;
  Dependency?: DependencyResolvers<ContextType>;
  DeployChange?: DeployChangeResolvers<ContextType>;
  DeployPublishPayload?: DeployPublishPayloadResolvers<ContextType>;
  DeployUploadPayload?: DeployUploadPayloadResolvers<ContextType>;
  Event?: EventResolvers<ContextType>;
  EventBatch?: EventBatchResolvers<ContextType>;
  EventPage?: EventPageResolvers<ContextType>;
  FileChange?: FileChangeResolvers<ContextType>;
  Grant?: GrantResolvers<ContextType>;
  Grid?: GridResolvers<ContextType>;
  GridColumn?: GridColumnResolvers<ContextType>;
  HistoryPrunePayload?: HistoryPrunePayloadResolvers<ContextType>;
  ImportError?: ImportErrorResolvers<ContextType>;
  ImportErrorConnection?: ImportErrorConnectionResolvers<ContextType>;
  ImportErrorEdge?: ImportErrorEdgeResolvers<ContextType>;
  JSON?: GraphQLScalarType;
  Label?: LabelResolvers<ContextType>;
  Lineage?: LineageResolvers<ContextType>;
  LineageAsset?: LineageAssetResolvers<ContextType>;
  LineageEdge?: LineageEdgeResolvers<ContextType>;
  LogPage?: LogPageResolvers<ContextType>;
  LogTime?: LogTimeResolvers<ContextType>;
  Message?: MessageResolvers<ContextType>;
  MessageConnection?: MessageConnectionResolvers<ContextType>;
  MessageEdge?: MessageEdgeResolvers<ContextType>;
  MessageSendPayload?: MessageSendPayloadResolvers<ContextType>;
  Mutation?: MutationResolvers<ContextType>;
  NamedSchedule?: NamedScheduleResolvers<ContextType>;
  NamedScheduleConnection?: NamedScheduleConnectionResolvers<ContextType>;
  NamedScheduleEdge?: NamedScheduleEdgeResolvers<ContextType>;
  OptionChange?: OptionChangeResolvers<ContextType>;
  Output?: OutputResolvers<ContextType>;
  OutputPage?: OutputPageResolvers<ContextType>;
  PageInfo?: PageInfoResolvers<ContextType>;
  Pool?: PoolResolvers<ContextType>;
  PoolDeletePayload?: PoolDeletePayloadResolvers<ContextType>;
  PoolSetPayload?: PoolSetPayloadResolvers<ContextType>;
  Progress?: ProgressResolvers<ContextType>;
  Query?: QueryResolvers<ContextType>;
  RepairPayload?: RepairPayloadResolvers<ContextType>;
  Run?: RunResolvers<ContextType>;
  RunCancelPayload?: RunCancelPayloadResolvers<ContextType>;
  RunConnection?: RunConnectionResolvers<ContextType>;
  RunEdge?: RunEdgeResolvers<ContextType>;
  RunPeriod?: RunPeriodResolvers<ContextType>;
  RunStateCount?: RunStateCountResolvers<ContextType>;
  RunStatistics?: RunStatisticsResolvers<ContextType>;
  RunTeardownsStopPayload?: RunTeardownsStopPayloadResolvers<ContextType>;
  RunTokenCreatePayload?: RunTokenCreatePayloadResolvers<ContextType>;
  RunTriggerPayload?: RunTriggerPayloadResolvers<ContextType>;
  RunsClearPayload?: RunsClearPayloadResolvers<ContextType>;
  RunsDeletePayload?: RunsDeletePayloadResolvers<ContextType>;
  RunsImportPayload?: RunsImportPayloadResolvers<ContextType>;
  RunsMarkPayload?: RunsMarkPayloadResolvers<ContextType>;
  RunsTriggerPayload?: RunsTriggerPayloadResolvers<ContextType>;
  RunsUpgradePayload?: RunsUpgradePayloadResolvers<ContextType>;
  Schedule?: ScheduleResolvers<ContextType>;
  ScheduleDeletePayload?: ScheduleDeletePayloadResolvers<ContextType>;
  SchedulePausePayload?: SchedulePausePayloadResolvers<ContextType>;
  ScheduleSetPayload?: ScheduleSetPayloadResolvers<ContextType>;
  ScheduleUnpausePayload?: ScheduleUnpausePayloadResolvers<ContextType>;
  SecretsResealPayload?: SecretsResealPayloadResolvers<ContextType>;
  StaleTask?: StaleTaskResolvers<ContextType>;
  Subscription?: SubscriptionResolvers<ContextType>;
  Task?: TaskResolvers<ContextType>;
  TaskChange?: TaskChangeResolvers<ContextType>;
  TaskError?: TaskErrorResolvers<ContextType>;
  TaskGroup?: TaskGroupResolvers<ContextType>;
  TaskInstance?: TaskInstanceResolvers<ContextType>;
  TaskInstanceConnection?: TaskInstanceConnectionResolvers<ContextType>;
  TaskInstanceEdge?: TaskInstanceEdgeResolvers<ContextType>;
  TaskStateCount?: TaskStateCountResolvers<ContextType>;
  TaskSummary?: TaskSummaryResolvers<ContextType>;
  Token?: TokenResolvers<ContextType>;
  TokenConnection?: TokenConnectionResolvers<ContextType>;
  TokenCreatePayload?: TokenCreatePayloadResolvers<ContextType>;
  TokenEdge?: TokenEdgeResolvers<ContextType>;
  TokenRevokePayload?: TokenRevokePayloadResolvers<ContextType>;
  TriggeredRun?: TriggeredRunResolvers<ContextType>;
  UpgradeNote?: UpgradeNoteResolvers<ContextType>;
  UserError?: UserErrorResolvers<ContextType>;
  Variable?: VariableResolvers<ContextType>;
  VariableConnection?: VariableConnectionResolvers<ContextType>;
  VariableDeletePayload?: VariableDeletePayloadResolvers<ContextType>;
  VariableEdge?: VariableEdgeResolvers<ContextType>;
  VariableSetPayload?: VariableSetPayloadResolvers<ContextType>;
  VariablesImportPayload?: VariablesImportPayloadResolvers<ContextType>;
  VersionDiff?: VersionDiffResolvers<ContextType>;
  VersionMove?: VersionMoveResolvers<ContextType>;
  Viewer?: ViewerResolvers<ContextType>;
  WaitReason?: WaitReasonResolvers<ContextType>;
  Worker?: WorkerResolvers<ContextType>;
  XCom?: XComResolvers<ContextType>;
  XComConnection?: XComConnectionResolvers<ContextType>;
  XComEdge?: XComEdgeResolvers<ContextType>;
};

