import { Counter, exponentialBuckets, Gauge, Histogram, Registry } from "prom-client";
import { isFinalTaskState, RUN_STATES, TASK_STATES } from "../../../sdk/contract/index.js";
import type { Services } from "../../api/context.js";
import type { Commit, SchedulerStats } from "../../scheduler/types.js";
import type { LatestEnds, Totals } from "../../store/queries/figures.js";
import { closedAttempts } from "./attempts.js";

type Sources = Pick<Services, "store" | "scheduler" | "feed" | "logs">;

/** From a quarter of a millisecond to over an hour. */
const SECONDS = exponentialBuckets(0.00025, 4, 13);
const DAGS_WITH_SERIES = 1_000;
const IDLE: SchedulerStats = { activeRuns: 0, tasks: {}, queues: [], pendingAlerts: 0, pools: [], workers: [] };

function raise(tally: Map<string, number>, key: string): void {
  tally.set(key, (tally.get(key) ?? 0) + 1);
}

/** No label holds a task or a run, and only so many hold a DAG, so the number of series is bounded. */
export class Metrics {
  readonly #registry = new Registry();
  readonly #sources: Sources;
  readonly #commitTime = this.#histogram("commit_duration_seconds", "Time to write one batch.");
  readonly #delay = this.#histogram(
    "scheduling_delay_seconds",
    "From a task's being ready to its hand-over to a worker.",
  );
  readonly #attemptTime = this.#histogram("attempt_duration_seconds", "From an attempt's start to its end.");
  // Tallied in plain numbers, because a counter with labels is too slow to raise for each event.
  readonly #runTransitions = new Map<string, number>(RUN_STATES.map((state) => [state, 0]));
  readonly #taskTransitions = new Map<string, number>(TASK_STATES.map((state) => [state, 0]));
  #stats = IDLE;
  readonly #failuresByDag = new Map<string, number>();
  /** Undefined while the database is down. */
  #totals: Partial<Totals> | undefined;
  #latestEnds: LatestEnds[] = [];

  constructor(sources: Sources) {
    this.#sources = sources;
    const { scheduler, feed, logs } = sources;
    scheduler.onCommit((commit) => this.#observe(commit));
    this.#counter("run_transitions_total", "Runs that entered a state.", "state", () => this.#runTransitions);
    this.#counter(
      "task_transitions_total",
      "Task instances that entered a state.",
      "state",
      () => this.#taskTransitions,
    );

    this.#gauge("leader", "1 while this server leads.", () => Number(scheduler.leading));
    this.#gauge("active_runs", "Runs under way.", () => this.#stats.activeRuns);
    this.#total("queued_runs", "Runs that wait to start.", "queuedRuns");
    this.#total("quarantined_runs", "Runs that the scheduler has set aside.", "quarantinedRuns");
    this.#total("dags", "DAGs that have not been removed.", "dags");
    this.#total("quarantined_dags", "DAGs that the scheduler has set aside.", "quarantinedDags");
    this.#total("import_errors", "DAG files that fail to load.", "importErrors");
    this.#counter("dag_failures_total", "A DAG's runs that failed.", "dag", () =>
      this.#latestEnds.map(({ dagId }) => [dagId, this.#failuresByDag.get(dagId) ?? 0]),
    );
    for (const outcome of ["success", "failure"] as const) {
      this.#gauges(
        `dag_last_${outcome}_timestamp_seconds`,
        `The end of a DAG's latest ${outcome}; 0 for none.`,
        "dag",
        () => this.#latestEnds.map((ends) => [ends.dagId, (ends[outcome] ?? 0) / 1000]),
      );
    }
    this.#gauge(
      "queue_depth",
      "Task instances that are ready and wait for a slot.",
      () => this.#stats.tasks.SCHEDULED ?? 0,
    );
    this.#gauge("pending_alerts", "Alerts that wait for delivery.", () => this.#stats.pendingAlerts);
    this.#gauge("subscriptions", "Live subscriptions.", () => feed.subscribers + logs.subscribers);
    this.#gauge("resident_memory_bytes", "Memory of the server's process.", () => process.memoryUsage.rss());
    this.#gauges("tasks", "Unfinished task instances of active runs.", "state", () =>
      TASK_STATES.filter((state) => !isFinalTaskState(state)).map((state) => [state, this.#stats.tasks[state] ?? 0]),
    );
    this.#gauges("queue_demand", "Task instances that run, or wait for a worker.", "queue", () =>
      this.#stats.queues.map(({ name, demand }) => [name, demand]),
    );
    this.#gauges("pool_slots_used", "Slots in use.", "pool", () =>
      this.#stats.pools.map(({ name, used }) => [name, used]),
    );
    this.#gauges("pool_tasks_waiting", "Task instances that wait for the pool.", "pool", () =>
      this.#stats.pools.map(({ name, waiting }) => [name, waiting]),
    );
    this.#gauges("workers", "Known workers.", "state", () =>
      ["ACTIVE", "DRAINING", "DISCONNECTED"].map((state) => [
        state,
        this.#stats.workers.filter((worker) => worker.state === state).length,
      ]),
    );
    this.#gauges("worker_slots", "Task slots of the active workers.", "use", () => {
      const active = this.#stats.workers.filter(({ state }) => state === "ACTIVE");
      return [
        ["busy", active.reduce((sum, { busy }) => sum + busy, 0)],
        ["free", active.reduce((sum, { busy, concurrency }) => sum + concurrency - busy, 0)],
      ];
    });
  }

  async render(): Promise<{ contentType: string; text: string }> {
    const { scheduler, store } = this.#sources;
    try {
      const { figures } = store.queries;
      this.#totals = scheduler.leading ? await figures.totals() : {};
      this.#latestEnds = scheduler.leading ? await figures.latestEnds(DAGS_WITH_SERIES) : [];
    } catch {
      // The other figures matter most while the database is down.
      this.#totals = undefined;
    }
    this.#stats = scheduler.leading ? scheduler.stats() : IDLE;
    return { contentType: this.#registry.contentType, text: await this.#registry.metrics() };
  }

  #observe(commit: Commit): void {
    if (!commit.batch.isEmpty) this.#commitTime.observe(commit.durationMs / 1000);
    for (const { dagId, events } of commit.runs) {
      for (const event of events) {
        if (event.type === "RUN_STATE" && event.state === "FAILED") raise(this.#failuresByDag, dagId);
        if (event.type === "RUN_STATE") raise(this.#runTransitions, event.state);
        else if (event.type === "TASK_STATE") raise(this.#taskTransitions, event.state);
      }
    }
    for (const ms of commit.delaysMs) this.#delay.observe(ms / 1000);
    for (const { startedAt, endedAt } of closedAttempts(commit)) {
      if (startedAt !== null) this.#attemptTime.observe(Math.max(0, endedAt - startedAt) / 1000);
    }
  }

  #describe(name: string, help: string): { name: string; help: string; registers: Registry[] } {
    return { name: `dagwire_${name}`, help, registers: [this.#registry] };
  }

  #histogram(name: string, help: string): Histogram {
    return new Histogram({ ...this.#describe(name, help), buckets: SECONDS });
  }

  #counter(name: string, help: string, label: string, read: () => Iterable<[string, number]>): void {
    new Counter({
      ...this.#describe(name, help),
      labelNames: [label],
      collect(): void {
        this.reset();
        for (const [key, count] of read()) this.inc({ [label]: key }, count);
      },
    });
  }

  #total(name: string, help: string, total: keyof Totals): void {
    this.#gauge(name, help, () => (this.#totals ? (this.#totals[total] ?? 0) : Number.NaN));
  }

  #gauge(name: string, help: string, read: () => number): void {
    const gauge: Gauge = new Gauge({ ...this.#describe(name, help), collect: () => gauge.set(read()) });
  }

  #gauges(name: string, help: string, label: string, read: () => [string, number][]): void {
    new Gauge({
      ...this.#describe(name, help),
      labelNames: [label],
      collect(): void {
        this.reset();
        for (const [key, value] of read()) this.set({ [label]: key }, value);
      },
    });
  }
}
