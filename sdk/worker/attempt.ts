import type { Clock } from "../contract/clock.js";
import type { Environment } from "../contract/connection-formats.js";
import {
  type AssignmentId,
  type Json,
  type JsonObject,
  type JsonText,
  LIMITS,
  type Outcome,
  type Progress,
  parseAssignmentId,
  type TaskError,
  type TaskRequest,
} from "../contract/index.js";
import { Masker } from "../contract/masker.js";
import { AttemptLog, type LogOutlet } from "./attempt-log.js";
import { AttemptOutputs } from "./attempt-outputs.js";
import { AttemptValues, hasReferences } from "./attempt-values.js";
import type { AttemptDetails, AttemptReporter, Execution, Executor, Job, StopReason } from "./executor.js";
import type { Outbox } from "./outbox.js";
import { attemptClosed, type Failure, finalFailure } from "./outcomes.js";
import { answerFromEnvironment, secretsRevealed } from "./secrets.js";
import type { ValueTransfer } from "./value-transfer.js";

export const STOP_GRACE_MS = 8_000;
const PROGRESS_INTERVAL_MS = 100;
const MAX_PROGRESS_MESSAGE = 1_000;
const MAX_RENDERED_SIZE = 256 * 1024;

/** What the attempts of one worker share. */
export interface AttemptSurroundings {
  clock: Clock;
  outbox: Outbox;
  transfer: ValueTransfer;
  env: Environment;
  onSecret?(secret: string): void;
  output(text: string): void;
  /** The server should hear of this attempt's start or details, unless it ends first. */
  announceSoon(attempt: Attempt): void;
  /** Called just before an outcome is settled. */
  checkLease(): void;
  ended(attempt: Attempt): void;
}

function shorten(text: string, length: number): string {
  return text.length > length ? `${text.slice(0, length - 1)}…` : text;
}

/** The worker's side of one hand-over. All that the attempt says passes through here, and is masked here. */
export class Attempt implements AttemptReporter {
  readonly assignmentId: AssignmentId;
  private execution: Execution | undefined;
  private beganAt: number | undefined;
  private finished = false;
  /** Why it was stopped, which replaces whatever the task makes of that. */
  private verdict: Failure | undefined;
  private cancelTimeout: (() => void) | undefined;
  private details: AttemptDetails | undefined;
  private masker: Masker | undefined;
  private storedValues: AttemptValues | undefined;
  private log: AttemptLog | undefined;
  private outputs: AttemptOutputs | undefined;
  private chunks = 0;
  private unsentProgress: Progress | undefined;
  private cancelProgressPause: (() => void) | undefined;

  constructor(
    readonly job: Job,
    private readonly worker: AttemptSurroundings,
  ) {
    this.assignmentId = job.task.assignmentId;
  }

  startOn(executor: Executor): void {
    if (!hasReferences(this.job)) {
      this.execution = executor.start(this.job, this);
      return;
    }
    // Until its inputs are here, the task can still be handed back at no cost.
    this.execution = { abort: () => this.finish({ status: "disowned" }) };
    this.values
      .fetchJob(this.job)
      .then((job) => {
        if (!this.finished) this.execution = executor.start(job, this);
      })
      .catch((error: unknown) => this.finish(finalFailure(error)));
  }

  begin(): void {
    const { timeoutMs } = this.job.task;
    this.beganAt = this.worker.clock.now();
    this.worker.announceSoon(this);
    if (timeoutMs === undefined) return;
    this.cancelTimeout = this.worker.clock.after(timeoutMs, () => this.timeOut());
  }

  stop(message: string, cause?: Failure["cause"], graceMs: number = STOP_GRACE_MS): void {
    if (this.finished || this.verdict) return;
    const name: StopReason["name"] = cause === "timeout" ? "TimeoutError" : "AbortError";
    this.verdict = { status: "failed", error: { name, message }, cause };
    this.execution?.abort({ name, message, graceMs });
  }

  /** Says nothing before the task has begun, since until then it may still be handed back at no cost. */
  announce(): void {
    if (this.beganAt !== undefined) this.worker.outbox.send({ type: "started", ...this.report() });
  }

  write(text: string): void {
    if (!this.finished) this.openLog().write(text);
  }

  mask(secret: string): void {
    this.masker ??= new Masker();
    this.masker.add(secret);
    this.worker.onSecret?.(secret);
  }

  describe(details: AttemptDetails): void {
    if (this.finished) return;
    this.details = { ...this.details, ...details };
    this.worker.announceSoon(this);
  }

  progress(progress: Progress): void {
    if (this.finished) return;
    this.unsentProgress = progress;
    if (!this.cancelProgressPause) this.sendProgressAndPause();
  }

  emit(value: JsonText): void {
    // An alert has no followers.
    if (this.finished || !parseAssignmentId(this.assignmentId)) return;
    this.masker ??= new Masker();
    this.outputs ??= new AttemptOutputs(this.masker, this.worker.clock, (outputs) =>
      this.sendChunk({ text: "", outputs }),
    );
    this.outputs.emit(value);
  }

  async request(request: TaskRequest): Promise<Json> {
    if (this.finished) throw attemptClosed();
    if (request.op === "holdsSecret") return (this.masker?.mask(request.text) ?? request.text) !== request.text;
    const { env, outbox } = this.worker;
    const reply =
      (await answerFromEnvironment(env, request)) ??
      (await outbox.request(this.assignmentId, await this.values.storeRequest(request)));
    for (const secret of secretsRevealed(request, reply)) this.mask(secret);
    return this.values.fetchReply(request, reply);
  }

  finish(reported: Outcome): void {
    if (this.finished) return;
    this.worker.checkLease();
    this.finished = true;
    this.cancelTimeout?.();
    this.cancelProgressPause?.();
    this.sendProgress();
    const outcome = reported.status === "disowned" ? reported : (this.verdict ?? reported);
    if (outcome.status === "failed") this.openLog().writeLine(explain(outcome.error));
    this.log?.close();
    this.outputs?.close();
    const result = { type: "finished", ...this.report(), outcome: this.masked(outcome) } as const;
    if (this.values.fitsFrame(outcome)) this.worker.outbox.sendResult(result);
    else {
      const stored = this.values.storeOutcome(outcome, this.job.task).catch(finalFailure);
      this.worker.outbox.sendResultSoon(
        this.assignmentId,
        stored.then((outcome) => ({ ...result, outcome })),
      );
    }
    this.worker.ended(this);
  }

  private get values(): AttemptValues {
    this.storedValues ??= new AttemptValues(this.worker.transfer, {
      learn: (secret) => this.mask(secret),
      foundIn: (text) => this.masker?.secretsInJson(text) ?? [],
    });
    return this.storedValues;
  }

  private timeOut(): void {
    const seconds = (this.job.task.timeoutMs ?? 0) / 1000;
    this.stop(`The task timed out: it ran longer than its executionTimeout of ${seconds} s.`, "timeout");
  }

  private report(): { assignmentId: AssignmentId; elapsedMs: number; label?: string; rendered?: string } {
    const elapsedMs = this.beganAt === undefined ? 0 : Math.round(this.worker.clock.now() - this.beganAt);
    if (!this.details) return { assignmentId: this.assignmentId, elapsedMs };
    const { label, rendered } = this.details;
    return {
      assignmentId: this.assignmentId,
      elapsedMs,
      label: label && this.safe(label, LIMITS.keyLength),
      rendered: rendered && this.encodeRendered(rendered),
    };
  }

  private encodeRendered(rendered: JsonObject): string {
    const limit = MAX_RENDERED_SIZE / 4;
    const text = JSON.stringify(rendered, (_, item) => (typeof item === "string" ? this.safe(item, limit) : item));
    return text.length > MAX_RENDERED_SIZE ? JSON.stringify({ truncated: shorten(text, limit) }) : text;
  }

  /** Masks before it shortens: a secret that is cut in two would not be found. */
  private safe(text: string, length: number = LIMITS.errorSize): string {
    return shorten(this.masker?.mask(text) ?? text, length);
  }

  private masked(outcome: Outcome): Outcome {
    if (outcome.status === "refused") return { ...outcome, message: this.safe(outcome.message) };
    if (outcome.status === "skipped") return { ...outcome, reason: outcome.reason && this.safe(outcome.reason) };
    if (outcome.status === "deferred" && outcome.question) {
      const mask = (_: string, item: unknown): unknown => (typeof item === "string" ? this.safe(item) : item);
      return { ...outcome, question: JSON.parse(JSON.stringify(outcome.question, mask)) };
    }
    if (outcome.status !== "failed") return outcome;
    const { name, message, stack, code, fields } = outcome.error;
    const error: TaskError = {
      name: name && this.safe(name),
      message: this.safe(message),
      stack: stack && this.safe(stack),
    };
    if (code !== undefined) error.code = this.safe(code, LIMITS.keyLength);
    if (fields) error.fields = this.masker ? JSON.parse(this.masker.maskJson(JSON.stringify(fields))) : fields;
    return { ...outcome, error };
  }

  private sendProgressAndPause(): void {
    this.cancelProgressPause = this.unsentProgress
      ? this.worker.clock.after(PROGRESS_INTERVAL_MS, () => this.sendProgressAndPause())
      : undefined;
    this.sendProgress();
  }

  private sendProgress(): void {
    if (!this.unsentProgress) return;
    const { done, total, message } = this.unsentProgress;
    const progress = { done, total, message: message && this.safe(message, MAX_PROGRESS_MESSAGE) };
    this.unsentProgress = undefined;
    this.worker.outbox.send({ type: "progress", assignmentId: this.assignmentId, progress });
  }

  private openLog(): AttemptLog {
    this.masker ??= new Masker();
    this.log ??= new AttemptLog(this.masker, this.worker.clock, this.logOutlet());
    return this.log;
  }

  private logOutlet(): LogOutlet {
    const { outbox, output } = this.worker;
    if (!parseAssignmentId(this.assignmentId)) return { send: (text) => output(text), full: () => false };
    return { send: (text, at) => this.sendChunk({ text, at }), full: () => outbox.logsFull };
  }

  private sendChunk(content: { text: string; outputs?: JsonText; at?: number }): void {
    const { assignmentId, attempt } = this.job.task;
    this.worker.outbox.sendLog({ type: "log", assignmentId, attempt, seq: this.chunks++, ...content });
  }
}

function explain({ message, stack }: TaskError): string {
  if (!stack) return `ERROR ${message}`;
  return stack.includes(message) ? `ERROR ${stack}` : `ERROR ${message}\n${stack}`;
}
