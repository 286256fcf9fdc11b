// A process that runs tasks: one at a time, or many that may share it.

import { mkdtempSync } from "node:fs";
import { DagwireError, type Json, type Outcome } from "../../../sdk/contract/index.js";
import type { Dag } from "../../../sdk/task/dag.js";
import { isOperator } from "../../../sdk/task/operator.js";
import { AttemptExecution } from "../../../sdk/worker/execute.js";
import type { AttemptChannel, Job, StopReason } from "../../../sdk/worker/executor.js";
import { attemptClosed, failure, outcomeOfError } from "../../../sdk/worker/outcomes.js";
import { hasMissedDriver } from "../../operators/drivers.js";
import { keptProcesses } from "../../operators/python/kept.js";
import type { DagSource, FromAttempt, ToChild } from "../messages.js";
import { SCRATCH_VARIABLE, sessionsFolder } from "../supervision/scratch.js";
import { attributeEffects, type Owner, owners, writeOutput } from "./attribution.js";
import { listen, send } from "./channel.js";
import { hostOf, load, whenLoaded } from "./loaded-code.js";
import { restoreProcessState, watchProcessState } from "./process-state.js";

/** How long operators get to stop remote work after an uncaught error. */
const CRASH_GRACE_MS = 4_000;
/** Our own pipes and immediates, and other processes, which the worker looks for itself. */
const NOT_WORK = ["PipeWrap", "Immediate", "ProcessWrap"];

const scratchPrefix = process.env[SCRATCH_VARIABLE] as string;
delete process.env[SCRATCH_VARIABLE];
const sessions = sessionsFolder(scratchPrefix);

const requests = new Map<number, { resolve(value: Json): void; reject(error: Error): void }>();
const attempts = new Map<number, ChildAttempt>();
let lastRequestId = 0;
/** The attempt that has the process to itself. */
let alone: ChildAttempt | undefined;

function topLevelOf({ digest, index }: DagSource): Owner {
  return { name: `The top level of ${index.file}`, isCurrent: () => alone?.order.digest === digest };
}

/** Whether a timer, a socket, a file operation or the like would keep this process alive. */
function hasPendingWork(): boolean {
  return process.getActiveResourcesInfo().some((kind) => !NOT_WORK.includes(kind));
}

/** Whether running the operator means calling a function of the author's, such as a macro or a response check. */
function callsAuthor({ task }: Job, dag: Dag | undefined): boolean {
  if (!dag) return false;
  const code = dag.code.tasks.get(task.taskId);
  const body = task.alert ? (task.taskId ? code : dag.code)?.alerts[task.alert.index] : code?.run;
  const functions = { ...dag.code.macros, ...dag.code.filters, ...(isOperator(body) && body.code), label: code?.label };
  return Object.values(functions).some((value) => typeof value === "function");
}

class ChildAttempt implements Owner, AttemptChannel {
  private execution: AttemptExecution | undefined;
  private startedAt = performance.now();
  private uncaught: Outcome | undefined;
  readonly print: Owner["print"];

  constructor(readonly order: Extract<ToChild, { type: "run" }>) {
    attempts.set(order.id, this);
    if (order.sharing) this.print = (text) => this.tell({ type: "output", text });
    else alone = this;
  }

  get name(): string {
    const { run, task } = this.order.job;
    return `Attempt ${task.attempt} of ${run.dagId}.${task.taskId} in run ${run.runId}, which had ended,`;
  }

  isCurrent(): boolean {
    return attempts.has(this.order.id);
  }

  async start(): Promise<void> {
    const { job, digest, source, sharing } = this.order;
    const loading = source ? load(source, topLevelOf(source)) : whenLoaded(digest);
    if (loading) await loading.catch((message) => this.crash(failure(message)));
    if (!this.isCurrent()) return;
    const host = hostOf(digest, job.run.dagId, sessions, () => this.makeScratchFolder());
    if (sharing === "operators" && callsAuthor(job, host.dag)) {
      this.tell({ type: "declined" });
      attempts.delete(this.order.id);
      return;
    }
    if (source || sharing) this.tell({ type: "loaded" });
    this.startedAt = performance.now();
    // The immediate lets a promise that the task left rejected be noticed first.
    const end = (outcome: Outcome): unknown => setImmediate(() => this.end(outcome));
    this.execution = owners.run(this, () => new AttemptExecution(job, this, host, end));
  }

  abort(reason: StopReason): void {
    this.tell({ type: "stopping" });
    if (this.execution) this.execution.abort(reason);
    else this.end(failure(reason.message));
  }

  crash(outcome: Outcome): void {
    this.uncaught ??= outcome;
    if (!this.execution) this.end(outcome);
    this.execution?.abort({
      name: "AbortError",
      message: "The task threw an uncaught error.",
      graceMs: CRASH_GRACE_MS,
    });
  }

  write(text: string): void {
    writeOutput(text, this);
  }

  mask(secret: string): void {
    this.tell({ type: "mask", secret });
  }

  describe: AttemptChannel["describe"] = (details) => this.tell({ type: "describe", details });

  progress: AttemptChannel["progress"] = (progress) => this.tell({ type: "progress", progress });

  emit: AttemptChannel["emit"] = (value) => this.tell({ type: "emit", value });

  request: AttemptChannel["request"] = (request) =>
    new Promise((resolve, reject) => {
      if (!this.isCurrent()) throw attemptClosed();
      requests.set(++lastRequestId, { resolve, reject });
      this.tell({ type: "request", id: lastRequestId, request });
    });

  private makeScratchFolder(): string {
    const folder = mkdtempSync(scratchPrefix);
    this.tell({ type: "scratch", folder });
    return folder;
  }

  private tell(message: FromAttempt): void {
    if (this.isCurrent()) send({ ...message, attempt: this.order.id });
  }

  private end(reported: Outcome): void {
    if (!this.isCurrent()) return;
    const outcome = this.uncaught ?? reported;
    const isLast = attempts.size === 1;
    // What a failed task left going, such as the rest of a `Promise.all`, must not overlap its retry.
    const unfinished = this.uncaught !== undefined || (outcome.status === "failed" && isLast && hasPendingWork());
    const ms = Math.floor(performance.now() - this.startedAt);
    const kept = isLast && restoreProcessState().spawned ? keptProcesses() : undefined;
    send({
      type: "done",
      attempt: this.order.id,
      outcome,
      ms,
      dirty: unfinished || hasMissedDriver() || undefined,
      kept,
    });
    attempts.delete(this.order.id);
    alone = undefined;
  }
}

watchProcessState();
attributeEffects((error) => {
  const owner = owners.getStore();
  const attempt = owner instanceof ChildAttempt ? owner : alone;
  attempt?.crash(outcomeOfError(error));
  return attempt !== undefined;
});
listen((message) => {
  if (message.type === "run") void new ChildAttempt(message).start();
  else if (message.type === "load") {
    load(message.source, topLevelOf(message.source)).then(
      () => send({ type: "ready" }),
      () => process.exit(1),
    );
  } else if (message.type === "abort") attempts.get(message.id)?.abort(message.reason);
  else if (message.type === "reply") {
    const { id, value = null, error } = message;
    if (error) requests.get(id)?.reject(new DagwireError(error.code, error.message));
    else requests.get(id)?.resolve(value);
    requests.delete(id);
  }
});
