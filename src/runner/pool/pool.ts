import { availableParallelism } from "node:os";
import type { Outcome } from "../../../sdk/contract/index.js";
import type { AttemptReporter, Execution, Job } from "../../../sdk/worker/executor.js";
import { failure } from "../../../sdk/worker/outcomes.js";
import type { DagSource } from "../messages.js";
import type { Watchdog } from "../supervision/watchdog.js";
import { TaskProcess, type TaskProcessListener } from "./task-process.js";

const CORES = availableParallelism();
/** How often the pool considers growing, while work waits. */
const GROWTH_INTERVAL_MS = 15;
/** Tasks quicker than this keep the worker itself busy, so that more than a few processes gain nothing. */
const QUICK_TASK_MS = 1;
const PROCESSES_FOR_QUICK_TASKS = Math.min(4, CORES + 1);
const CHECKS_TO_EARN_A_PROCESS = 10;
const IDLE_MS = 15_000;

interface Waiting {
  job: Job;
  reporter: AttemptReporter;
  source: DagSource | undefined;
  /** The number of the growth check that it first waited for. */
  check: number;
  process?: TaskProcess;
}

/** Runs each task alone in a warm process. A process costs a thousand quick tasks, so it grows only for waiting work. */
export class TaskPool {
  private readonly processes = new Set<TaskProcess>();
  /** The most recently used last, so that the others can grow old. */
  private idle: TaskProcess[] = [];
  private readonly waiting = new Set<Waiting>();
  /** The digests of code that failed to load ahead. It loads with its tasks, which can then say why. */
  private readonly unpreparable = new Set<string>();
  /** A moving share of recent tasks that were not quick. */
  private slowShare = 0;
  private checks = 0;
  /** The checks in a row that found slow tasks waiting. */
  private pressure = 0;
  private growthTimer: NodeJS.Timeout | undefined;
  private readonly shrinkTimer = setInterval(() => this.shrink(), IDLE_MS / 3);
  private outputHeld = false;
  private onEmpty: (() => void) | undefined;
  private readonly listener: TaskProcessListener;

  constructor(
    private readonly watchdog: Watchdog,
    notice: (text: string) => void,
  ) {
    this.listener = {
      notice,
      free: (process, ms) => this.freed(process, ms),
      gone: (process, how) => this.gone(process, how),
    };
  }

  get busy(): boolean {
    return this.waiting.size > 0 || [...this.processes].some((process) => process.busy);
  }

  /** The digests of the code that its processes have loaded, or are to load. */
  get digests(): string[] {
    const awaited = [...this.waiting].flatMap(({ source }) => source?.digest ?? []);
    return [...awaited, ...[...this.processes].flatMap(({ digests }) => [...digests])];
  }

  /** Replaces the processes that have loaded code, each when its task has ended, with what their modules left going. */
  recycle(): void {
    this.unpreparable.clear();
    for (const process of this.processes) if (process.used) process.retire();
  }

  /** Has a process ready before the next task comes. */
  warm(): void {
    if (this.usable().length === 0 && !this.onEmpty) this.spawn();
  }

  start(job: Job, reporter: AttemptReporter, source: DagSource | undefined): Execution {
    const waiting: Waiting = { job, reporter, source, check: this.checks };
    const process = this.takeIdle(source);
    if (!process || !this.offer(waiting, process)) {
      this.waiting.add(waiting);
      this.checkSoon();
    }
    return { abort: (reason) => (waiting.process ? waiting.process.abort(reporter, reason) : this.turnAway(waiting)) };
  }

  /** The watchdog's old countdown may be ending just now, and would kill a new task with the process that it got. */
  leaseLapsed(): void {
    for (const process of this.processes) if (process.ready) process.retire();
  }

  congested(congested: boolean): void {
    this.outputHeld = congested;
    for (const process of this.processes) process.holdOutput(congested);
  }

  /** Resolves when every process is dead. Running tasks are left to end first. */
  close(): Promise<void> {
    clearInterval(this.shrinkTimer);
    clearTimeout(this.growthTimer);
    return new Promise((resolve) => {
      this.onEmpty = resolve;
      for (const process of this.processes) process.retire();
      if (this.processes.size === 0) resolve();
    });
  }

  private usable(source?: DagSource): TaskProcess[] {
    return [...this.processes].filter((process) => process.accepts(source));
  }

  private spawn(): void {
    const process = new TaskProcess(this.watchdog, this.listener);
    process.holdOutput(this.outputHeld);
    this.processes.add(process);
  }

  private takeIdle(source: DagSource | undefined): TaskProcess | undefined {
    const { idle } = this;
    let index = source ? idle.findLastIndex((process) => !process.retired && process.has(source)) : -1;
    if (index < 0) index = idle.findLastIndex((process) => process.accepts(source));
    return index < 0 ? undefined : idle.splice(index, 1)[0];
  }

  /** False if the process first loads the task's file by itself, since one that has it may be free sooner. */
  private offer(waiting: Waiting, process: TaskProcess): boolean {
    const { source } = waiting;
    const lacksFile = source && !process.has(source) && !this.unpreparable.has(source.digest);
    if (lacksFile && this.usable().some((other) => other.has(source))) {
      process.prepare(source);
      return false;
    }
    this.waiting.delete(waiting);
    waiting.process = process;
    process.run(waiting.job, source, waiting.reporter);
    return true;
  }

  private turnAway(waiting: Waiting, outcome: Outcome = { status: "disowned" }): void {
    if (this.waiting.delete(waiting)) waiting.reporter.finish(outcome);
  }

  private freed(process: TaskProcess, ms: number | undefined): void {
    if (ms !== undefined) this.slowShare += (Number(ms > QUICK_TASK_MS) - this.slowShare) / 8;
    for (const next of this.waiting) {
      if (!process.accepts(next.source)) continue;
      this.offer(next, process);
      return;
    }
    this.idle.push(process);
  }

  private gone(process: TaskProcess, how: string): void {
    this.processes.delete(process);
    this.idle = this.idle.filter((other) => other !== process);
    if (process.preparing) this.unpreparable.add(process.preparing);
    if (this.processes.size === 0) this.onEmpty?.();
    // Where no process can start at all, tasks must fail with the reason, and not wait for ever.
    if (process.ready || this.usable().some(({ ready }) => ready)) return;
    const [first] = this.waiting;
    if (first) this.turnAway(first, failure(`A new process for the task ${how}. See the worker's output.`));
  }

  private checkSoon(): void {
    // The immediate lets results that are already in a pipe be counted first.
    this.growthTimer ??= setTimeout(() => setImmediate(() => this.grow()), GROWTH_INTERVAL_MS);
  }

  private grow(): void {
    this.growthTimer = undefined;
    const [oldest] = this.waiting;
    const check = this.checks++;
    if (!oldest || this.onEmpty) return;
    this.checkSoon();

    const usable = this.usable(oldest.source);
    const starting = usable.filter(({ ready }) => !ready).length;
    const longAgo = performance.now() - 2 * GROWTH_INTERVAL_MS;
    const occupied = usable.filter(({ busy, since }) => busy && since !== undefined && since < longAgo).length;
    const loading = usable.filter(({ ready, since }) => ready && since === undefined).length;
    // Nothing moves while each process is held by a long task. Then the pool doubles at most, since one more process
    // may be all that the waiting tasks need. One that is still loading code is on its way too.
    const held = occupied > 0 && occupied + starting + loading === usable.length && oldest.check < check;
    // While short tasks keep moving, a new process must be earned by as much waiting as it costs to start.
    this.pressure = this.slowShare > 0.5 && starting + loading === 0 ? this.pressure + 1 : 0;
    const earned = this.pressure > CHECKS_TO_EARN_A_PROCESS;
    const room = held ? Math.max(CORES, occupied) - starting - loading : Number(earned);
    const lacking = (starting + loading === 0 ? PROCESSES_FOR_QUICK_TASKS : 1) - usable.length;
    const count = Math.min(this.waiting.size - starting, Math.max(room, Math.min(1, lacking)));
    for (let spawned = 0; spawned < count; spawned++) this.spawn();
  }

  private shrink(): void {
    const longAgo = performance.now() - IDLE_MS;
    const spare = this.idle.filter(({ retired }) => !retired).slice(0, -1);
    for (const process of spare) if ((process.since ?? 0) < longAgo) process.retire();
  }
}
