import { DagwireError, Id, parseWith, type TaskSpec, wholeNumber } from "../../../sdk/contract/index.js";
import type { PoolRow, RateStartRow, RunRow } from "../../store/generated/rows.js";
import type { Version } from "../../store/versions.js";
import { type DagState, explainPause } from "../catalog/dag-state.js";
import { keyParam, shorten } from "../catalog/key-params.js";
import { getOrAdd } from "../pass/maps.js";
import type { Pass } from "../pass/pass.js";
import type { SchedulerStats, WaitReason } from "../types.js";
import type { Dispatcher } from "./dispatcher.js";
import { type Claim, ConcurrencyLimit } from "./limit.js";
import type { Worker } from "./worker.js";

/** Airflow's name for "no pool". It has no limit until it is given one. */
const DEFAULT_POOL = "default_pool";

/** A run, as far as the starting of its tasks goes. */
export interface RunScope {
  readonly dag: DagState;
  readonly version: Version;
  readonly row: RunRow;
}

interface Rate {
  limit: ConcurrencyLimit;
  /** The starts that still count, by when they stop counting. */
  starts: Map<number, RateStartRow>;
}

/** The limits that tasks must fit in: pauses, pools, rate limits and caps on active tasks. */
export class TaskLimits {
  readonly #pass: Pass;
  readonly #dispatcher: Dispatcher;
  readonly #poolRows = new Map<string, PoolRow>();
  readonly #pools = new Map<string, ConcurrencyLimit>();
  /** There is one for each customer, so each lives only as long as a start or a waiting task refers to it. */
  readonly #rates = new Map<string, WeakRef<Rate>>();
  readonly #forgetRate = new FinalizationRegistry<string>(
    (key) => this.#rates.get(key)?.deref() ?? this.#rates.delete(key),
  );
  readonly #pauses = new WeakMap<DagState, ConcurrencyLimit>();
  /** Of a DAG or a run: by task id, and under "" for all its tasks. */
  readonly #caps = new WeakMap<DagState | RunScope, Map<string, ConcurrencyLimit>>();

  constructor(pass: Pass, dispatcher: Dispatcher) {
    this.#pass = pass;
    this.#dispatcher = dispatcher;
  }

  load(pools: PoolRow[], starts: RateStartRow[]): void {
    for (const row of pools) this.#poolRows.set(row.name, row);
    for (const row of starts) {
      const rate = this.#rate(row.key);
      rate.limit.used += row.count;
      this.#countUntilExpiry(rate, row);
    }
  }

  /** The claims of a task, and a key that is equal for equal claims. `perRun` says that they differ between runs. */
  claimsOf(run: RunScope, spec: TaskSpec): { claims: Claim[]; key: string; perRun: boolean } {
    const { dag } = run;
    const { pool = DEFAULT_POOL, poolSlots = 1, maxActiveTisPerDag, maxActiveTisPerDagrun, rateLimit } = spec;
    const { maxActiveTasks } = run.version.manifest;
    const claims: Claim[] = [
      { on: this.#pause(dag), amount: 1 },
      { on: this.#pool(pool), amount: poolSlots },
    ];
    if (maxActiveTasks) claims.push(this.#capClaim(run, "", maxActiveTasks, explainRunCap));
    if (maxActiveTisPerDagrun) claims.push(this.#capClaim(run, spec.id, maxActiveTisPerDagrun, explainTaskCap));
    if (maxActiveTisPerDag) claims.push(this.#capClaim(dag, spec.id, maxActiveTisPerDag, explainTaskCap));
    const whose = rateLimit?.per === undefined ? "" : `/${shorten(keyParam(run.row, rateLimit.per))}`;
    if (rateLimit) claims.push(this.#rateClaim((rateLimit.key ?? `${dag.row.key}/${spec.id}`) + whose, rateLimit));

    const perRun = Boolean(maxActiveTasks ?? maxActiveTisPerDagrun);
    const perTask = Boolean(maxActiveTisPerDagrun ?? maxActiveTisPerDag ?? rateLimit);
    const scope =
      perRun || perTask ? `${run.version.row.key}/${perRun ? run.row.id : ""}/${perTask ? spec.id : ""}` : "";
    return { claims, key: `${dag.row.key}/${pool}/${poolSlots}/${scope}${whose}`, perRun: perRun || whose !== "" };
  }

  /** The DAG may have been paused or unpaused. */
  dagChanged(dag: DagState): void {
    const pause = this.#pauses.get(dag);
    if (!pause) return;
    pause.limit = roomUnder(dag);
    this.#dispatcher.loosen(pause);
  }

  pool(name: string): PoolRow | undefined {
    const row = this.#poolRows.get(name);
    return row && { ...row };
  }

  /** A description that is left out is kept. */
  setPool(name: string, slots: number, description: string | null | undefined): PoolRow {
    parseWith(Id, name, "The pool's name");
    parseWith(wholeNumber(0), slots, "The number of slots");
    const row = getOrAdd(this.#poolRows, name, (): PoolRow => ({ name, slots, description: null }));
    row.slots = slots;
    if (description !== undefined) row.description = description ? JSON.stringify(description) : null;
    this.#pass.work.put("pool", row);
    this.#resize(name);
    return { ...row };
  }

  deletePool(name: string): void {
    if (!this.#poolRows.delete(name)) throw new DagwireError("NOT_FOUND", `There is no pool "${name}".`);
    this.#pass.work.remove("pool", { name });
    this.#resize(name);
  }

  poolStats(workers: Worker[]): SchedulerStats["pools"] {
    const names = new Set([...this.#poolRows.keys(), ...this.#pools.keys()]);
    const stats = new Map<ConcurrencyLimit, SchedulerStats["pools"][number]>(
      [...names].map((name) => [this.#pool(name), { name, used: this.#pool(name).used, waiting: 0, holders: [] }]),
    );
    for (const { route, jobs } of this.#dispatcher.queues) {
      for (const pool of route.claims.flatMap(({ on }) => stats.get(on) ?? [])) pool.waiting += jobs.size;
    }
    for (const { job, claims } of workers.flatMap(({ assignments }) => [...assignments.values()])) {
      if (!job.task) continue;
      const { runId, taskId, mapIndex } = job.task;
      for (const { on } of claims) stats.get(on)?.holders.push({ runId, taskId, mapIndex });
    }
    return [...stats.values()];
  }

  #pause(dag: DagState): ConcurrencyLimit {
    return getOrAdd(this.#pauses, dag, () => new ConcurrencyLimit(roomUnder(dag), explainPause));
  }

  #capClaim(scope: DagState | RunScope, key: string, limit: number, explain: ConcurrencyLimit["explain"]): Claim {
    const caps = getOrAdd(this.#caps, scope, () => new Map<string, ConcurrencyLimit>());
    const on = getOrAdd(caps, key, () => new ConcurrencyLimit(limit, explain));
    on.limit = Math.max(on.limit, limit);
    return { on, amount: 1, limit };
  }

  #slots(name: string): number {
    return this.#poolRows.get(name)?.slots ?? (name === DEFAULT_POOL ? Number.POSITIVE_INFINITY : 0);
  }

  #resize(name: string): void {
    const pool = this.#pool(name);
    pool.limit = this.#slots(name);
    this.#dispatcher.loosen(pool);
  }

  #pool(name: string): ConcurrencyLimit {
    const explain = ({ on, amount }: Claim): WaitReason => ({
      kind: "POOL",
      pool: name,
      limit: on.limit,
      message: this.#poolRows.has(name)
        ? `Pool "${name}" has ${Math.max(0, on.limit - on.used)} of ${on.limit} slots free, and the task needs ${amount}.`
        : `Pool "${name}" does not exist. Create it to let the task start.`,
    });
    return getOrAdd(this.#pools, name, () => new ConcurrencyLimit(this.#slots(name), explain));
  }

  #rate(key: string): Rate {
    const known = this.#rates.get(key)?.deref();
    if (known) return known;
    const starts: Rate["starts"] = new Map();
    const limit = new ConcurrencyLimit(0, ({ limit }) => ({
      kind: "RATE_LIMIT",
      limit,
      until: starts.keys().next().value,
      message: `The rate limit's ${limit} starts for this period are used up.`,
    }));
    const rate = { limit, starts };
    this.#rates.set(key, new WeakRef(rate));
    this.#forgetRate.register(rate, key);
    return rate;
  }

  #rateClaim(key: string, { limit, periodMs }: { limit: number; periodMs: number }): Claim {
    const rate = this.#rate(key);
    rate.limit.limit = Math.max(rate.limit.limit, limit);
    const lapse = (): void => {
      const expiresAt = Math.ceil(this.#pass.now + periodMs);
      const row = rate.starts.get(expiresAt) ?? this.#countUntilExpiry(rate, { key, expiresAt, count: 0 });
      row.count++;
      this.#pass.work.put("rateStart", row);
    };
    return { on: rate.limit, amount: 1, limit, lapse };
  }

  #countUntilExpiry(rate: Rate, row: RateStartRow): RateStartRow {
    const { key, expiresAt } = row;
    rate.starts.set(expiresAt, row);
    this.#pass.timers.add(expiresAt, () => {
      rate.starts.delete(expiresAt);
      this.#pass.work.remove("rateStart", { key, expiresAt });
      this.#dispatcher.release([{ on: rate.limit, amount: row.count }]);
    });
    return row;
  }
}

const roomUnder = ({ row }: DagState): number => (row.paused ? 0 : Number.POSITIVE_INFINITY);

function explainRunCap({ limit }: Claim): WaitReason {
  return { kind: "MAX_ACTIVE_TASKS", limit, message: `The run is at its limit of ${limit} active tasks.` };
}

function explainTaskCap({ limit }: Claim): WaitReason {
  return { kind: "TASK_LIMIT", limit, message: `The task is at its limit of ${limit} active instances.` };
}
