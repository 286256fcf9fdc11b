import type { CodeFile } from "../../../sdk/contract/code.js";
import { DagwireError, messageOf, type Outcome } from "../../../sdk/contract/index.js";
import { Masker } from "../../../sdk/contract/masker.js";
import type { AttemptReporter, Job, StopReason } from "../../../sdk/worker/executor.js";
import { failure } from "../../../sdk/worker/outcomes.js";
import { secretsRevealed } from "../../../sdk/worker/secrets.js";
import { LOAD_TIMEOUT_MS } from "../loading/inspector.js";
import type { DagSource, FromChild } from "../messages.js";
import { afterNextPoll, Child } from "../supervision/child-process.js";
import { removeScratch } from "../supervision/scratch.js";
import type { Watchdog } from "../supervision/watchdog.js";

/** A process that does not even acknowledge an abort in this time is spinning or blocked. */
const RESPONSE_MS = 1_000;
/** A process that has seen more secrets is replaced, so that masking stays cheap. */
const MAX_SECRETS = 100;

const identityOf = ({ kind, hash, links }: CodeFile): string => JSON.stringify([kind, hash, links]);

export interface TaskProcessListener {
  /** It can take a task. `ms` is how long the last one ran. */
  free(process: TaskProcess, ms?: number): void;
  gone(process: TaskProcess, how: string): void;
  /** Something for the worker's own output. */
  notice(text: string): void;
}

/** The worker's side of a process that runs tasks. */
export class TaskProcess {
  ready = false;
  /** It takes no further task. */
  retired = false;
  /** When its task began to run or, without one, when it became free. Undefined while it starts or loads a file. */
  since: number | undefined;
  /** The digest of the code that it is loading ahead of any task. */
  preparing: string | undefined;
  /** Of the code that it has loaded. */
  readonly digests = new Set<string>();
  private readonly child: Child;
  /** What each path stands for in the code that it has loaded. */
  private readonly files = new Map<string, string>();
  private reporter: AttemptReporter | undefined;
  /** A module can keep a secret from one task to the next, so the process's later attempts mask it too. */
  private readonly secrets = new Set<string>();
  /** Known, but not reported until the process is dead. */
  private outcome: Outcome | undefined;
  private readonly unreported: { text: string }[] = [];
  private readonly scratchFolders: string[] = [];
  private killTimer: NodeJS.Timeout | undefined;
  private graceMs = 0;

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
    return this.reporter !== undefined;
  }

  /** Whether it has loaded any of the user's code. */
  get used(): boolean {
    return this.digests.size > 0;
  }

  /** Whether it has loaded the code, or has begun to. */
  has({ digest }: DagSource): boolean {
    return this.digests.has(digest);
  }

  /** Modules are shared within a process, so it never holds two versions of one file. */
  accepts(source: DagSource | undefined): boolean {
    if (this.retired) return false;
    if (!source || this.has(source)) return true;
    return source.index.files.every(
      (file) => !this.files.has(file.path) || this.files.get(file.path) === identityOf(file),
    );
  }

  prepare(source: DagSource): void {
    this.preparing = source.digest;
    this.child.send({ type: "load", source });
    this.awaitLoad(source);
  }

  run(job: Job, source: DagSource | undefined, reporter: AttemptReporter): void {
    this.reporter = reporter;
    for (const secret of this.secrets) reporter.mask(secret);
    const needed = source && !this.has(source);
    this.child.send({ type: "run", job, digest: source?.digest, source: needed ? source : undefined });
    if (needed) this.awaitLoad(source);
    else this.begin();
  }

  abort(reporter: AttemptReporter, reason: StopReason): void {
    if (this.reporter !== reporter) return;
    this.retired = true;
    this.graceMs = reason.graceMs;
    this.child.send({ type: "abort", reason });
    this.killAfter(this.since === undefined ? 0 : Math.min(RESPONSE_MS, reason.graceMs));
  }

  holdOutput(held: boolean): void {
    this.child.output?.hold(held);
  }

  /** Ends the process, as soon as it has no task. */
  retire(): void {
    this.retired = true;
    if (!this.busy) this.child.kill();
  }

  private awaitLoad({ digest, index }: DagSource): void {
    this.digests.add(digest);
    for (const file of index.files) this.files.set(file.path, identityOf(file));
    this.since = undefined;
    this.killAfter(LOAD_TIMEOUT_MS, failure(`${index.file} did not finish loading in the task's process.`));
  }

  private begin(): void {
    this.since = performance.now();
    this.reporter?.begin();
  }

  private killAfter(delayMs: number, outcome?: Outcome): void {
    clearTimeout(this.killTimer);
    this.killTimer = setTimeout(() => {
      this.retired = true;
      this.outcome ??= outcome;
      this.child.kill();
    }, delayMs);
  }

  private handle(message: FromChild): void {
    const { reporter } = this;
    switch (message.type) {
      case "done":
        this.child.output?.drain(true);
        this.outcome ??= message.outcome;
        afterNextPoll(() => this.reporter === reporter && this.done(message));
        break;
      case "ready":
        clearTimeout(this.killTimer);
        this.ready = true;
        this.preparing = undefined;
        this.free();
        break;
      case "loaded":
        if (this.graceMs === 0) clearTimeout(this.killTimer);
        this.begin();
        break;
      case "stopping":
        this.killAfter(this.graceMs);
        break;
      case "mask":
        this.remember(message.secret);
        reporter?.mask(message.secret);
        break;
      case "describe":
        reporter?.describe(message.details);
        break;
      case "progress":
        reporter?.progress(message.progress);
        break;
      case "emit":
        reporter?.emit(message.value);
        break;
      case "request":
        reporter?.request(message.request).then(
          (value) => {
            for (const secret of secretsRevealed(message.request, value)) this.remember(secret);
            this.child.send({ type: "reply", id: message.id, value });
          },
          (error) => {
            const code = error instanceof DagwireError ? error.code : "INTERNAL";
            this.child.send({ type: "reply", id: message.id, error: { code, message: messageOf(error) } });
          },
        );
        break;
      case "scratch":
        this.scratchFolders.push(message.folder);
        break;
      case "stray":
        this.notice(`${message.owner} ${message.fatal ? "threw" : "wrote"}: ${message.text}`);
        if (message.fatal) this.retire();
        break;
    }
  }

  private done({ ms, spawned, dirty, kept }: Extract<FromChild, { type: "done" }>): void {
    if (this.retired || dirty || (spawned && this.child.hasLeftovers(kept))) {
      this.retired = true;
      this.child.kill();
      return;
    }
    this.child.output?.drain(false);
    this.finish(this.outcome as Outcome);
    this.free(ms);
  }

  private free(ms?: number): void {
    this.since = performance.now();
    if (!this.retired) this.listener.free(this, ms);
  }

  private gone(how: string): void {
    this.retired = true;
    clearTimeout(this.killTimer);
    const hint = /SIGABRT|SIGKILL/.test(how) ? " It may have run out of memory." : "";
    this.finish(this.outcome ?? failure(`The task's process ${how} before the task ended.${hint}`));
    this.listener.gone(this, how);
  }

  private finish(outcome: Outcome): void {
    this.reportOutput(this.unreported.length);
    const { reporter } = this;
    this.reporter = undefined;
    this.outcome = undefined;
    reporter?.finish(outcome);
    for (const folder of this.scratchFolders.splice(0)) {
      removeScratch(folder).catch((error) => this.notice(`Cannot remove a task's folder: ${messageOf(error)}.\n`));
    }
  }

  private reportOutput(count: number): void {
    if (count === 0) return;
    for (const { text } of this.unreported.splice(0, count)) {
      if (this.reporter) this.reporter.write(text);
      else this.notice(text);
    }
  }

  private remember(secret: string): void {
    this.secrets.add(secret);
    if (this.secrets.size > MAX_SECRETS) this.retire();
  }

  private notice(text: string): void {
    const masker = new Masker();
    for (const secret of this.secrets) masker.add(secret);
    this.listener.notice(masker.mask(text));
  }
}
