import type { CodeFile } from "../../../sdk/contract/code.js";
import { messageOf, type Outcome } from "../../../sdk/contract/index.js";
import { Masker } from "../../../sdk/contract/masker.js";
import type { AttemptReporter, Job, StopReason } from "../../../sdk/worker/executor.js";
import { failure } from "../../../sdk/worker/outcomes.js";
import { LOAD_TIMEOUT_MS } from "../loading/inspector.js";
import type { DagSource, FromAttempt, FromChild, Sharing } from "../messages.js";
import { afterNextPoll, Child } from "../supervision/child-process.js";
import { removeScratch } from "../supervision/scratch.js";
import type { Watchdog } from "../supervision/watchdog.js";
import { relay } from "./relay.js";

/** A process that does not even acknowledge an abort in this time is spinning or blocked. */
const RESPONSE_MS = 1_000;
/** A process that has seen more secrets is replaced, so that masking stays cheap. */
const MAX_SECRETS = 100;

const identityOf = ({ kind, hash, links }: CodeFile): string => JSON.stringify([kind, hash, links]);

/** An attempt on its way to a process, or in one. */
export interface PoolTask {
  job: Job;
  reporter: AttemptReporter;
  source: DagSource | undefined;
  sharing: Sharing | undefined;
}

interface Running {
  task: PoolTask;
  /** Known, but not reported until the process is dead. */
  outcome?: Outcome;
  began?: boolean;
  /** Set once it has been told to stop. */
  graceMs?: number;
  killTimer?: NodeJS.Timeout;
  scratchFolders: string[];
}

export interface TaskProcessListener {
  /** It can take any task. `ms` is how long the last one ran, if that had the process to itself. */
  free(process: TaskProcess, ms?: number): void;
  gone(process: TaskProcess, how: string): void;
  /** The operator turns out to run code of the user's, so it needs a process to itself. */
  declined(task: PoolTask): void;
  /** Something for the worker's own output. */
  notice(text: string): void;
}

/** The worker's side of a process that runs one task at a time, or many that may share it. */
export class TaskProcess {
  ready = false;
  /** It takes no further task. */
  retired = false;
  /** When its task began to run or, without one, when it became free. Undefined while it starts or loads a file. */
  since: number | undefined;
  /** The digest of the code that it is loading ahead of any task. */
  preparing: string | undefined;
  /** The further tasks that it takes beside those that it runs. */
  sharing: Sharing | undefined;
  /** By digest: the DAG files that it has loaded. */
  readonly loaded = new Map<string, string>();
  private readonly child: Child;
  /** What each path stands for in the code that it has loaded. */
  private readonly files = new Map<string, string>();
  private readonly running = new Map<number, Running>();
  private lastId = 0;
  /** The attempt that gets what the process prints. */
  private alone: Running | undefined;
  /** A module can keep a secret from one task to the next, so the process's other attempts mask it too. */
  private readonly secrets = new Set<string>();
  private readonly unreported: { text: string }[] = [];
  private prepareTimer: NodeJS.Timeout | undefined;

  constructor(
    watchdog: Watchdog,
    private readonly listener: TaskProcessListener,
  ) {
    this.child = new Child("task", watchdog, {
      message: (message) => this.handle(message),
      output: (text) => {
        // A secret is announced on the other pipe, and that must be read first.
        const piece = { text };
        this.unreported.push(piece);
        afterNextPoll(() => this.unreported[0] === piece && this.reportOutput(1));
      },
      gone: (how) => this.gone(how),
    });
  }

  get busy(): boolean {
    return this.running.size > 0;
  }

  /** Whether it has loaded the code, or has begun to. */
  has({ digest }: DagSource): boolean {
    return this.loaded.has(digest);
  }

  /** Modules are shared within a process, so it never holds two versions of one file. */
  accepts(source: DagSource | undefined): boolean {
    if (this.retired) return false;
    if (!source || this.has(source)) return true;
    // Two versions of a DAG file can agree on all that they share, as when only one of them read a file.
    for (const file of this.loaded.values()) if (file === source.index.file) return false;
    return source.index.files.every((file) => (this.files.get(file.path) ?? identityOf(file)) === identityOf(file));
  }

  prepare(source: DagSource): void {
    this.preparing = source.digest;
    this.since = undefined;
    this.child.send({ type: "load", source });
    this.noteLoad(source);
    this.prepareTimer = setTimeout(() => this.kill(), LOAD_TIMEOUT_MS);
  }

  run(task: PoolTask): void {
    const { source, reporter, sharing } = task;
    const job = { run: task.job.run, task: task.job.task, server: task.job.server };
    const id = ++this.lastId;
    const running: Running = { task, scratchFolders: [] };
    if (!this.busy) this.since = undefined;
    this.running.set(id, running);
    this.sharing = sharing;
    if (!sharing) this.alone = running;
    if (sharing !== "operators") for (const secret of this.secrets) reporter.mask(secret);
    const needed = source && !this.has(source);
    this.child.send({ type: "run", id, job, sharing, digest: source?.digest, source: needed ? source : undefined });
    if (needed) this.noteLoad(source);
    // One that shares the process hears from it first, since its code may still be loading, or it may be declined.
    if (!needed && !sharing) this.begin(running);
    else {
      const outcome = failure(`${source?.index.file ?? "The task"} did not finish loading in the task's process.`);
      this.killAfter(running, LOAD_TIMEOUT_MS, outcome);
    }
  }

  abort(task: PoolTask, reason: StopReason): void {
    const [id, running] = [...this.running].find(([, other]) => other.task === task) ?? [];
    if (id === undefined || !running) return;
    this.retired = true;
    running.graceMs = reason.graceMs;
    this.child.holdMessages(false);
    this.child.send({ type: "abort", id, reason });
    // A kill would end the others too, so a shared process gets all the time that there is.
    const alone = this.running.size === 1;
    this.killAfter(running, alone ? (running.began ? Math.min(RESPONSE_MS, reason.graceMs) : 0) : reason.graceMs);
  }

  holdOutput(held: boolean): void {
    this.child.output?.hold(held);
    // The output of tasks that share it comes as messages. One that has been told to stop must be heard.
    this.child.holdMessages(held && this.sharing !== undefined && !this.retired);
  }

  /** Ends the process, as soon as it has no task. */
  retire(): void {
    this.retired = true;
    if (!this.busy) this.child.kill();
  }

  private kill(): void {
    this.retired = true;
    this.child.kill();
  }

  private noteLoad({ digest, index }: DagSource): void {
    this.loaded.set(digest, index.file);
    for (const file of index.files) this.files.set(file.path, identityOf(file));
  }

  private begin(running: Running): void {
    running.began = true;
    this.since ??= performance.now();
    running.task.reporter.begin();
  }

  private killAfter(running: Running, delayMs: number, outcome?: Outcome): void {
    clearTimeout(running.killTimer);
    running.killTimer = setTimeout(() => {
      running.outcome ??= outcome;
      this.kill();
    }, delayMs);
  }

  private handle(message: FromChild): void {
    if ("attempt" in message) {
      const running = this.running.get(message.attempt);
      if (running) this.handleAttempt(message, running);
    } else if (message.type === "ready") {
      clearTimeout(this.prepareTimer);
      this.ready = true;
      this.preparing = undefined;
      this.free();
    } else if (message.type === "stray") {
      this.notice(`${message.owner} ${message.fatal ? "threw" : "wrote"}: ${message.text}`);
      if (message.fatal) this.retire();
    }
  }

  private handleAttempt(message: FromAttempt & { attempt: number }, running: Running): void {
    const { reporter, sharing } = running.task;
    switch (message.type) {
      case "done":
        running.outcome ??= message.outcome;
        if (sharing) this.done(message, running);
        else {
          this.child.output?.drain(true);
          afterNextPoll(() => this.running.has(message.attempt) && this.done(message, running));
        }
        break;
      case "loaded":
        if (running.graceMs === undefined) clearTimeout(running.killTimer);
        this.begin(running);
        break;
      case "declined":
        clearTimeout(running.killTimer);
        this.running.delete(message.attempt);
        if (running.graceMs === undefined) this.listener.declined(running.task);
        else reporter.finish({ status: "disowned" });
        this.vacated();
        break;
      case "stopping":
        this.killAfter(running, (running.graceMs ?? 0) + (this.running.size > 1 ? RESPONSE_MS : 0));
        break;
      case "scratch":
        running.scratchFolders.push(message.folder);
        break;
      default:
        relay(message, reporter, {
          send: (reply) => this.child.send(reply),
          learnt: (secret) => this.remember(secret),
        });
    }
  }

  private done(report: Extract<FromAttempt, { type: "done" }> & { attempt: number }, running: Running): void {
    const { attempt, ms, dirty = false, kept } = report;
    this.retired ||= dirty;
    if (this.running.size === 1 && (this.retired || (kept && this.child.hasLeftovers(kept)))) {
      this.kill();
      return;
    }
    this.child.output?.drain(false);
    this.finish(attempt, running, running.outcome as Outcome);
    this.vacated(running.task.sharing ? undefined : ms);
  }

  private vacated(ms?: number): void {
    if (this.busy) return;
    this.sharing = undefined;
    if (this.retired) this.child.kill();
    else this.free(ms);
  }

  private free(ms?: number): void {
    this.since = performance.now();
    if (!this.retired) this.listener.free(this, ms);
  }

  private gone(how: string): void {
    this.retired = true;
    clearTimeout(this.prepareTimer);
    const hint = /SIGABRT|SIGKILL/.test(how) ? " It may have run out of memory." : "";
    const shared = this.running.size > 1 ? " Other tasks shared it." : "";
    const lost = failure(`The task's process ${how} before the task ended.${hint}${shared}`);
    this.reportOutput(this.unreported.length);
    for (const [id, running] of this.running) this.finish(id, running, running.outcome ?? lost);
    this.listener.gone(this, how);
  }

  private finish(id: number, { task, killTimer, scratchFolders }: Running, outcome: Outcome): void {
    clearTimeout(killTimer);
    if (this.alone) this.reportOutput(this.unreported.length);
    this.alone = undefined;
    this.running.delete(id);
    task.reporter.finish(outcome);
    for (const folder of scratchFolders) {
      removeScratch(folder).catch((error) => this.notice(`Cannot remove a task's folder: ${messageOf(error)}.\n`));
    }
  }

  private reportOutput(count: number): void {
    if (count === 0) return;
    for (const { text } of this.unreported.splice(0, count)) {
      if (this.alone) this.alone.task.reporter.write(text);
      else this.notice(text);
    }
  }

  private remember(secret: string): void {
    if (this.secrets.has(secret)) return;
    this.secrets.add(secret);
    if (this.sharing === "functions") for (const { task } of this.running.values()) task.reporter.mask(secret);
    if (this.secrets.size > MAX_SECRETS) this.retire();
  }

  private notice(text: string): void {
    this.listener.notice(Masker.of([...this.secrets]).mask(text));
  }
}
