import type { Outcome } from "../../../sdk/contract/index.js";
import type { Execution } from "../../../sdk/worker/executor.js";
import { failure } from "../../../sdk/worker/outcomes.js";
import type { DagSource } from "../messages.js";
import type { Watchdog } from "../supervision/watchdog.js";
import { GROWTH_INTERVAL_MS, Growth } from "./growth.js";
import { type PoolTask, TaskProcess, type TaskProcessListener } from "./task-process.js";

const IDLE_MS = 15_000;

interface Waiting extends PoolTask {
  /** The number of the growth check that it first waited for. */
  check: number;
  process?: TaskProcess;
}

/** Runs tasks in warm processes. It grows only for waiting work. */
export class TaskPool {
  private readonly processes = new Set<TaskProcess>();
  /** The most recently used last, so that the others can grow old. */
  private idle: TaskProcess[] = [];
  private readonly waiting = new Set<Waiting>();
  /** The digests of code that failed to load ahead. It loads with its tasks, which can then say why. */
  private readonly unpreparable = new Set<string>();
  private readonly growth = new Growth();
  private checks = 0;
  private growthTimer: NodeJS.Timeout | undefined;
  private readonly shrinkTimer = setInterval(() => this.shrink(), IDLE_MS / 3);
  /** The code that the next spare process loads before any task needs it. */
  private ahead: DagSource[] = [];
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
      declined: (task) => this.place(Object.assign(task as Waiting, { sharing: undefined, process: undefined })),
      gone: (process, how) => this.gone(process, how),
    };
  }

  get busy(): boolean {
    return this.waiting.size > 0 || [...this.processes].some((process) => process.busy);
  }

  /** The digests of the code that its processes have loaded, or are to load. */
  get digests(): string[] {
    const awaited = [...this.waiting].flatMap(({ source }) => source?.digest ?? []);
    return [...awaited, ...[...this.processes].flatMap(({ loaded }) => [...loaded.keys()])];
  }

  /**
   * Replaces the processes that have loaded code, each when its task has ended, with what their modules left going.
   * Gives the DAG files that they had.
   */
  recycle(): Set<string> {
    this.unpreparable.clear();
    const used = this.usable().filter(({ loaded }) => loaded.size > 0);
    for (const process of used) process.retire();
    return new Set(used.flatMap(({ loaded }) => [...loaded.values()]));
  }

  /** Has a fresh process ready before the next task comes, with this code if it has the time to load it. */
  warm(ahead: DagSource[] = []): void {
    this.ahead = ahead;
    if (this.usable().every(({ loaded }) => loaded.size > 0) && !this.onEmpty) this.spawn();
    const spare = ahead.length > 0 ? this.takeIdle(undefined) : undefined;
    if (spare) this.freed(spare, undefined);
  }

  start(task: PoolTask): Execution {
    const waiting: Waiting = { ...task, check: this.checks };
    this.place(waiting);
    return { abort: (reason) => (waiting.process ? waiting.process.abort(waiting, reason) : this.turnAway(waiting)) };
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

  private place(waiting: Waiting): void {
    const { source, sharing } = waiting;
    const shared = sharing && this.usable(source).find((process) => process.sharing === sharing);
    const process = shared || (this.growth.hasEnoughAwake(this.processes) ? undefined : this.takeIdle(source));
    if (process && this.offer(waiting, process)) return;
    this.waiting.add(waiting);
    this.checkSoon();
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
    if (lacksFile && !waiting.sharing && this.usable().some((other) => other.has(source))) {
      process.prepare(source);
      return false;
    }
    for (const task of waiting.sharing && !process.sharing ? new Set([waiting, ...this.waiting]) : [waiting]) {
      if (task.sharing !== waiting.sharing || !process.accepts(task.source)) continue;
      this.waiting.delete(task);
      task.process = process;
      process.run(task);
    }
    if (this.outputHeld) process.holdOutput(true);
    return true;
  }

  private turnAway(waiting: Waiting, outcome: Outcome = { status: "disowned" }): void {
    if (this.waiting.delete(waiting)) waiting.reporter.finish(outcome);
  }

  private freed(process: TaskProcess, ms: number | undefined): void {
    if (ms !== undefined) this.growth.taskEnded(ms);
    for (const next of this.waiting) {
      if (!process.accepts(next.source)) continue;
      this.offer(next, process);
      return;
    }
    const source = this.ahead.pop();
    if (source && !process.has(source) && process.accepts(source)) process.prepare(source);
    else this.idle.push(process);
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

    // These were taken for quick tasks, and have waited a whole interval.
    for (const waiting of this.waiting) {
      const process = waiting.check < check ? this.takeIdle(waiting.source) : undefined;
      if (process) this.offer(waiting, process);
    }
    if (!this.waiting.has(oldest) || this.idle.some((process) => process.accepts(oldest.source))) return;

    // All that share a process need one between them.
    const wanted = new Set([...this.waiting].map((waiting) => waiting.sharing ?? waiting)).size;
    const count = this.growth.check(this.usable(oldest.source), wanted, oldest.check < check);
    for (let spawned = 0; spawned < count; spawned++) this.spawn();
  }

  private shrink(): void {
    const longAgo = performance.now() - IDLE_MS;
    const spare = this.idle.filter(({ retired }) => !retired).slice(0, -1);
    for (const process of spare) if ((process.since ?? 0) < longAgo) process.retire();
  }
}
