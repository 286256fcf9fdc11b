// The worker protocol. A frame is one WebSocket message: an array of the messages below, encoded by `wire.ts`.
import * as v from "valibot";
import { type CodeReference, Digest, UploadedCodeSchema } from "./code.js";
import type { ErrorCode } from "./errors.js";
import { isJsonObject, type Json, type JsonObject, type JsonText } from "./json.js";
import { type AlertSpec, AssetName, Id, Name, type OperatorSpec, wholeNumber } from "./manifest.js";
import type { Shape } from "./shape.js";
import { RUN_STATES, type RunType } from "./states.js";
import { PIECE_SIZE, type StoredValue } from "./stored-value.js";

export const PROTOCOL_VERSION = 2;
export const WORKER_PATH = "/worker";
export const DEFAULT_QUEUE = "default";
export const DEFAULT_DEPLOY = "default";
export const PING_INTERVAL_MS = 1_000;

/** Names one hand-over of a task instance to a worker. It is never used twice. */
export type AssignmentId = string;

export interface AssignmentIdParts {
  runId: string;
  taskId: string;
  mapIndex: number;
  /** Counts the instance's hand-overs, across attempts and a sensor's checks. */
  part: number;
}

export function formatAssignmentId(runId: string, taskId: string, mapIndex: number, part: number): AssignmentId {
  return `${runId}/${taskId}/${mapIndex}/${part}`;
}

/** Gives undefined for anything but the id of a task's assignment, such as an alert's. */
export function parseAssignmentId(assignmentId: AssignmentId): AssignmentIdParts | undefined {
  const [, runId, taskId, mapIndex, part] =
    /^(\w{1,40})\/([^/\0]{1,250})\/(-1|\d{1,9})\/(\d{1,9})$/.exec(assignmentId) ?? [];
  return runId && taskId ? { runId, taskId, mapIndex: Number(mapIndex), part: Number(part) } : undefined;
}

const Millis = v.pipe(v.number(), v.minValue(0), v.maxValue(1e13));
const AnyObject = v.custom<JsonObject>(isJsonObject);
const TaskErrorSchema = v.object({
  message: v.string(),
  name: v.optional(v.string()),
  stack: v.optional(v.string()),
  code: v.optional(v.string()),
  /** The error's other properties that hold plain JSON. */
  fields: v.optional(AnyObject),
});
export type TaskError = v.InferOutput<typeof TaskErrorSchema>;

const OutcomeSchema = v.variant("status", [
  v.object({
    status: v.literal("success"),
    /** A branch's value is the full id of a task or group, a list of them, or null. */
    value: v.optional(v.string()),
    /** For a value that was uploaded: how many items it has, or -1 if it is no list. */
    length: v.optional(wholeNumber(-1)),
    /** For a branch's value that was uploaded: its text. */
    choice: v.optional(v.string()),
    /** The tasks after it that are to be skipped, for a task with `skipsDownstream`. */
    skip: v.optional(v.array(v.string())),
    /** The assets that it updated, beyond its outlets or with facts about the update. */
    assets: v.optional(v.array(v.object({ asset: AssetName, extra: v.optional(v.string()) }))),
  }),
  /** The author's schema accepted the input. `revived` is the worker's own note of what JSON cannot hold. */
  v.object({ status: v.literal("parsed"), value: v.string(), revived: v.optional(v.string()) }),
  v.object({ status: v.literal("refused"), message: v.string(), path: v.array(v.string()) }),
  v.object({ status: v.literal("skipped"), reason: v.optional(v.string()) }),
  /** `final` forbids a retry. `lost` means that the worker stopped the task because its lease ran out. */
  v.object({
    status: v.literal("failed"),
    error: TaskErrorSchema,
    cause: v.optional(v.picklist(["final", "timeout", "lost"])),
  }),
  /** A sensor's check found nothing yet. With `delayMs`, any task goes on after that time, in the same attempt. */
  v.object({ status: v.literal("waiting"), delayMs: v.optional(Millis) }),
  /** The task gives up its slot. It goes on once a person has answered or, without a question, a watch has ended. */
  v.object({
    status: v.literal("deferred"),
    question: v.optional(v.object({ prompt: v.string(), answerSchema: AnyObject, timeoutMs: v.optional(Millis) })),
  }),
  /** Asks the scheduler to start a run of another DAG on the task's behalf. */
  v.object({
    status: v.literal("trigger"),
    dagId: v.string(),
    params: v.string(),
    wait: v.boolean(),
    logicalDate: v.optional(v.number()),
  }),
  /** This process has not started the assignment and never will. */
  v.object({ status: v.literal("disowned") }),
]);
export type Outcome = v.InferOutput<typeof OutcomeSchema>;

const ProgressSchema = v.object({
  done: v.optional(v.pipe(v.number(), v.finite())),
  total: v.optional(v.pipe(v.number(), v.finite())),
  message: v.optional(v.pipe(v.string(), v.maxLength(1_000))),
});
export type Progress = v.InferOutput<typeof ProgressSchema>;

const RunsQuerySchema = v.object({
  dagId: v.string(),
  /** Run ids or idempotency keys. */
  ids: v.optional(v.array(v.string())),
  logicalDates: v.optional(v.array(v.number())),
  /** Their logical date is earlier. */
  before: v.optional(v.number()),
  state: v.optional(v.picklist(RUN_STATES)),
  limit: v.optional(wholeNumber(1)),
  /** The tasks or groups whose instances are wanted. An empty list means all. */
  tasks: v.optional(v.array(v.string())),
});
export type RunsQuery = v.InferOutput<typeof RunsQuerySchema>;

/** What a live attempt can ask of the server. Its values are JSON text, which the worker turns to and from `StoredValue`s. */
const RequestSchema = v.variant("op", [
  /** Stores a piece, sealed if it comes with secrets, and replies with its hash. It needs no attempt. */
  v.object({
    op: v.literal("piecePut"),
    text: v.pipe(v.string(), v.maxLength(PIECE_SIZE)),
    secrets: v.optional(v.array(v.string())),
  }),
  /** Replies whether the text holds a secret that the attempt knows. The worker answers it. */
  v.object({ op: v.literal("holdsSecret"), text: v.string() }),
  /** Replies with a `Piece`. It needs no attempt. */
  v.object({ op: v.literal("pieceGet"), hash: Name }),
  v.object({ op: v.literal("xcomPush"), key: Name, value: v.string() }),
  /** Replies with JSON text or null. Without `mapIndex`, a mapped task gives the array of its values. */
  v.object({
    op: v.literal("xcomPull"),
    taskId: Id,
    key: Name,
    mapIndex: v.optional(wholeNumber(-1)),
    runId: v.optional(Name),
  }),
  /** Replies with `FoundRun`s, the latest logical date first. */
  v.object({ op: v.literal("runs"), ...RunsQuerySchema.entries }),
  /** Starts a run that outlives the task, unless one has the key; `reset` then clears that. Replies with `Triggering`. */
  v.object({
    op: v.literal("runTrigger"),
    dagId: Id,
    key: Name,
    params: v.string(),
    logicalDate: v.optional(v.number()),
    reset: v.boolean(),
    /** Nothing is done if a run with another key has the logical date. */
    alone: v.optional(v.boolean()),
  }),
  /** Replies with the asset's latest updates as `TriggeringEvent`s, oldest first. */
  v.object({ op: v.literal("assetEvents"), asset: AssetName }),
  /** Replies with JSON text or null. */
  v.object({ op: v.literal("checkpointGet") }),
  v.object({ op: v.literal("checkpointSet"), value: v.string() }),
  /** Replies with an `EarlierRun` or null. */
  v.object({ op: v.literal("previousSuccess") }),
  /** Replies with `AttemptTimes`. */
  v.object({ op: v.literal("times") }),
  /** Replies with the run's `TriggeringEvent`s, oldest first. */
  v.object({ op: v.literal("triggeringEvents") }),
  /** Replies with a `Connection` or null. */
  v.object({ op: v.literal("connection"), id: Name }),
  /** Replies with `{ value: string, secret: boolean }` or null. */
  v.object({ op: v.literal("variableGet"), key: Name }),
  v.object({ op: v.literal("variableDelete"), key: Name }),
  v.object({ op: v.literal("variableSet"), key: Name, value: v.string(), secret: v.optional(v.boolean()) }),
]);
export type TaskRequest = v.InferOutput<typeof RequestSchema>;

/** Instants are milliseconds since the epoch. */
export type RunDates = { logicalDate: number; intervalStart: number; intervalEnd: number };
export type Span = { startedAt: number | null; endedAt: number | null };
export type RunTimes = Span & { runAfter: number };

/** A run that was marked a success may never have started. */
export type EarlierRun = RunDates & Span & { runId: string };

export type SourceRun = RunDates & RunTimes & { type: string; state: string; scheduleId?: string };

/** `rival` is the run that has the logical date, for a trigger that was to be alone there. */
export type Triggering = { existed: boolean; rival?: FoundRun };

export type FoundRun = SourceRun & {
  runId: string;
  key: string | null;
  params: StoredValue;
  tasks?: { taskId: string; mapIndex: number; state: string; attempt?: number }[];
};

export type TriggeringEvent = {
  asset: string;
  at: number;
  extra: JsonText;
  /** Null for an event from outside. `dagId` and `run` are null once those have been deleted. */
  source: { dagId: string | null; runId: string; taskId: string; run: SourceRun | null } | null;
};

/** Of the attempt that asks or, for an alert, of the one that raised it. */
export type AttemptTimes = {
  run: RunTimes;
  /** Null for an alert of the whole DAG. */
  task: Span | null;
  /** A sensor's earlier checks in this attempt. Null if the number is not known. */
  reschedules: number | null;
};

export const DefinitionSchema = v.object({
  manifest: v.unknown(),
  /** When the author's code built the manifest, which tells a start date of "one day ago" from a fixed one. */
  builtAt: v.optional(v.number()),
  /** Relative to the dags folder. */
  file: v.optional(v.string()),
  /** The digest of the local files that it uses, if it came from a dags folder. */
  code: v.optional(Digest),
});
export type Definition = v.InferOutput<typeof DefinitionSchema>;

const details = {
  assignmentId: v.string(),
  /** Since the task started, by the worker's own clock. */
  elapsedMs: v.pipe(v.number(), v.finite(), v.minValue(0)),
  /** The label of a mapped instance. */
  label: v.optional(v.string()),
  /** An operator's arguments after rendering and masking, as JSON text. */
  rendered: v.optional(v.string()),
};

export const WorkerMessageSchema = v.variant("type", [
  /** Sent again on every connection until it is acknowledged. For an aborted assignment it means "stopped". */
  v.object({ type: v.literal("finished"), ...details, outcome: OutcomeSchema }),
  /** A quick task skips this: `finished` implies it. It may be repeated, to add details. */
  v.object({ type: v.literal("started"), ...details }),
  /** Chunks count from 0 for each assignment, precede its `finished`, and are sent again until acknowledged. */
  v.object({
    type: v.literal("log"),
    assignmentId: v.string(),
    attempt: wholeNumber(1),
    seq: wholeNumber(0),
    text: v.string(),
    /** Emitted values in place of text: a JSON list of `[value, masked]`. */
    outputs: v.optional(v.string()),
    /** When the first of it was written, by the worker's clock. */
    at: v.optional(Millis),
  }),
  v.object({ type: v.literal("progress"), assignmentId: v.string(), progress: ProgressSchema }),
  v.object({ type: v.literal("request"), id: v.number(), assignmentId: v.string(), request: RequestSchema }),
  /** Renews the lease on all of the worker's assignments. `sentAt` comes back in the pong. */
  v.object({ type: v.literal("ping"), sentAt: v.number() }),
  /** The first message on each connection. */
  v.object({
    type: v.literal("hello"),
    protocol: v.number(),
    /** New for each worker process. */
    workerId: Id,
    name: Name,
    concurrency: wholeNumber(1),
    queues: v.array(Id),
    /** What its dags folder is published as: the name of a deploy or, for want of one, where the folder is. */
    source: v.optional(v.string()),
    /** The assignments that it holds, running or with an unacknowledged result. It disowns all others. */
    assignmentIds: v.array(v.string()),
  }),
  /** Follows `hello`, and every change of code. No work is handed over before the first. */
  v.object({
    type: v.literal("catalog"),
    id: v.number(),
    /** The ids of all the DAGs that it hosts. */
    hosted: v.array(v.string()),
    /** The definitions that this connection has not carried yet. */
    definitions: v.array(DefinitionSchema),
    /** The operator kinds that it executes, each with its newest version. */
    operators: v.record(v.string(), v.number()),
    importErrors: v.array(v.object({ file: v.string(), message: v.string() })),
    /** The code that the server has said that it lacks, by digest. */
    codes: v.optional(v.record(Digest, UploadedCodeSchema)),
    /** The files that are broken or blank. Whatever they defined stays in service. */
    held: v.optional(v.array(v.string())),
    /** The folder may be half written, so what it lacks is not to be removed yet. */
    settling: v.optional(v.boolean()),
    /** The deploy whose stored code it runs, besides that of its folder. Absent if it cannot run stored code. */
    deploy: v.optional(Id),
    /** Names a service's code. */
    build: v.optional(Name),
    /** A digest of the lockfile of its packages. */
    lockfile: v.optional(Digest),
  }),
  /** Asks for no more work. */
  v.object({ type: v.literal("drain") }),
  /** Everything that it held has stopped, so its lease need not run out. */
  v.object({ type: v.literal("bye") }),
]);
export type WorkerMessage = v.InferOutput<typeof WorkerMessageSchema>;
export type WorkerMessageOf<Type extends WorkerMessage["type"]> = Extract<WorkerMessage, { type: Type }>;

/** Instants are milliseconds since the epoch. */
export interface RunInfo {
  dagId: string;
  runId: string;
  type: RunType;
  params: StoredValue;
  /** Present if the author's schema has parsed `params` already. */
  parsed?: { revived?: StoredValue };
  logicalDate: number;
  intervalStart: number;
  intervalEnd: number;
  timezone: string;
  /** This and the next three are given to operators and alerts only. */
  runAfter?: number;
  startedAt?: number;
  /** Its idempotency key. */
  key?: string;
  triggeredBy?: string;
  /** Of the named schedule that made it. */
  scheduleId?: string;
  /** The asset events that caused the run: the latest of each asset, as `{ asset, id, at, extra, firstId? }`. */
  assetEvents?: JsonText;
  /** A W3C trace context. */
  traceParent?: string;
}

export interface Handover {
  assignmentId: AssignmentId;
  /** Empty for an alert of the whole DAG. */
  taskId: string;
  mapIndex: number;
  attempt: number;
  /** It may share its process with other tasks. */
  shared?: true;
  /** Absent when the body is the author's function. */
  operator?: OperatorSpec;
  role?: "branch" | "shortCircuit" | "sensor";
  inputs?: Record<string, Shape>;
  /** The return values that `inputs` names, by task id. A task that returned nothing is left out. */
  values?: Record<string, StoredValue>;
  /** This instance's item on each axis of a mapped task. */
  items?: Record<string, StoredValue>;
  /** Other tasks are mapped over its value. */
  mappedOver?: true;
  /** Present when the work is to pass `values.input` through a schema of the DAG, or of the task `taskId`. */
  parse?: { schema: "params" | "answer" | "output" | "result" | "message"; name?: string };
  /** The work is to remove what a lost attempt of this task started elsewhere, such as a pod. */
  cleanUp?: true;
  /** The work is to watch for what the deferred task waits for. It takes no slot, and ends as `waiting`. */
  watch?: true;
  /** For an operator: the last attempt that is followed by another if it fails. */
  maxTries?: number;
  /** For an operator: how often it has waited or deferred since it was last cleared. */
  resumes?: number;
  timeoutMs?: number;
  /** Present when the work is to deliver the alert at `index` in the task's or the DAG's list. */
  alert?: { on: AlertSpec["on"]; index: number; error?: TaskError };
}

export type ServerMessage =
  /** `code` is the stored code to run them from. A service's DAG has none, nor has a worker that runs only its operators. */
  | { type: "start"; run: RunInfo; code?: CodeReference; tasks: Handover[] }
  /** These results are stored, or were refused because the attempt had closed. */
  | { type: "ack"; assignmentIds: AssignmentId[] }
  /** Each assignment's log is stored up to and including that chunk. */
  | { type: "logAck"; chunks: [AssignmentId, number][] }
  /** Stop these, then report each as `finished`; one that is unknown as `disowned`. */
  | { type: "abort"; assignmentIds: AssignmentId[] }
  /** Nothing was heard of these. Report each that is unknown as `disowned`. */
  | { type: "probe"; assignmentIds: AssignmentId[] }
  | { type: "reply"; id: number; value?: Json; error?: { code: ErrorCode; message: string } }
  /** The worker's assignments stay its own until `leaseMs` after `sentAt`. Isolated tasks must be dead by then. */
  | { type: "pong"; sentAt: number; leaseMs: number }
  | { type: "welcome"; leaseMs: number }
  /** The catalog is stored. A rejected definition leaves the DAG's last good version in service. */
  | { type: "registered"; id: number; rejected: { dagId: string; message: string }[] }
  /** Nothing of the catalog is stored. It is to be sent again, with this code. */
  | { type: "lacking"; id: number; digests: string[] }
  /** Connecting again will not help. */
  | { type: "refused"; code: ErrorCode; message: string };
