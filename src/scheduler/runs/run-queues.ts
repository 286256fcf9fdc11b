import type { RunRow } from "../../store/generated/rows.js";
import type { Sleepers, StoredQueue } from "../../store/reads/runs.js";
import type { Catalog } from "../catalog/catalog.js";
import { type DagState, DEFAULT_MAX_ACTIVE_RUNS } from "../catalog/dag-state.js";
import { keyParam, shorten } from "../catalog/key-params.js";
import { needsParsing, type Params } from "../catalog/params.js";
import { getOrAdd } from "../pass/maps.js";
import type { Pass } from "../pass/pass.js";
import type { ActiveRun } from "../state/active-run.js";
import type { RunTable } from "../state/run-table.js";
import { RunLimit, RunQueue, runPrecedes } from "./run-queue.js";

export const HEAD_LENGTH = 512;
const HEADS_SIZE = 32 * 1024 * 1024;
const BACKFILL = "backfill:";

const sizeOf = ({ row }: ActiveRun): number => 2_000 + row.params.length + (row.givenParams?.length ?? 0);

/** Far ahead of any priority. */
const WOKEN_RANK = -1_000_000_000;

/** The DAG's current version says which param is the key. */
export function keyFor({ version: { manifest } }: DagState, params: Params): string {
  return manifest.concurrency ? `key:${shorten(keyParam(params, manifest.concurrency.key))}` : "";
}

/** Where queued runs wait, and which runs are active under each limit. */
export class RunQueues {
  /** The limits under which a run may be able to start. */
  readonly loosened = new Set<RunLimit>();
  /** The limits of the backfills that have not ended, by their ids. */
  readonly backfills = new Map<string, RunLimit>();
  /** The queues whose check has yet to begin. */
  readonly toCheck = new Set<RunQueue>();
  /** The DAGs whose concurrency keys may be held by runs that are not in memory. */
  readonly #sleepOnKeys = new Set<number>();
  readonly #ofDags = new WeakMap<DagState, RunLimit>();
  readonly #slots = new Map<ActiveRun, RunQueue>();
  #headsSize = 0;

  constructor(private readonly parts: { pass: Pass; catalog: Catalog; runs: RunTable }) {}

  /** Whether memory holds as many queued runs as it should. */
  get full(): boolean {
    return this.#headsSize > HEADS_SIZE;
  }

  load(stored: StoredQueue[], sleepers: Sleepers): void {
    for (const [dagKey, count] of sleepers.slots) this.#limitByKey(dagKey, "").asleep = count;
    for (const dagKey of sleepers.dagsWithKeys) this.#sleepOnKeys.add(dagKey);
    for (const { dagKey, key, first } of stored) {
      const queue = this.#queue(this.#limitByKey(dagKey, key), key);
      queue.leaveInStore(first);
      this.#checkIfNeeded(queue);
      this.review(queue);
    }
  }

  limitOf(dag: DagState): RunLimit {
    return getOrAdd(
      this.#ofDags,
      dag,
      () =>
        new RunLimit(dag.row.key, () => {
          const { maxActiveRuns = DEFAULT_MAX_ACTIVE_RUNS, concurrency } = dag.version.manifest;
          return { runs: dag.startsRuns ? maxActiveRuns : 0, perKey: concurrency?.limit ?? Number.POSITIVE_INFINITY };
        }),
    );
  }

  /** The DAG's limits may have changed, or its schedule or a backfill may have a run to make. */
  loosenAll(dag: DagState, limitsChanged: boolean): void {
    const own = this.limitOf(dag);
    this.loosened.add(own);
    if (limitsChanged) for (const queue of [...own.queues.values()]) this.review(queue);
    for (const limit of this.backfills.values()) if (limit.dagKey === dag.row.key) this.loosened.add(limit);
  }

  /** The queue that a stored run waits in, if it is in one. */
  queueOf({ dagKey, queueKey }: RunRow): RunQueue | undefined {
    return queueKey === null ? undefined : this.#limitByKey(dagKey, queueKey).queues.get(queueKey);
  }

  /** The queue that a run with these params would join, if that has runs. */
  queueFor(dag: DagState, params: Params): RunQueue | undefined {
    return needsParsing(params) ? undefined : this.limitOf(dag).queues.get(keyFor(dag, params));
  }

  /** The queue whose slot an active run holds. */
  slotOf(run: ActiveRun): RunQueue | undefined {
    return this.#slots.get(run);
  }

  /** Puts a queued run in its queue, unless it is delayed, quarantined or waits to be parsed. */
  enqueue(run: ActiveRun): void {
    const { row } = run;
    if (row.runAfter > this.parts.pass.now || run.quarantined || needsParsing(row)) return;
    // A run that has kept its key needs only a slot.
    const queue = row.heldKey === null ? this.#queueOfRun(run) : this.#queue(this.limitOf(run.dag), "");
    const { head } = queue;
    row.queueKey = queue.key;
    row.queueRank = (row.asleep ? WOKEN_RANK : 0) - (row.priority ?? 0);
    this.#checkIfNeeded(queue);
    const index = head.findLastIndex((earlier) => runPrecedes(earlier, run)) + 1;
    if (index === head.length && (queue.restFrom !== undefined || queue.refilling)) queue.leaveInStore(row);
    else {
      head.splice(index, 0, run);
      this.buffer(run, true);
      const needed = head.length <= Math.min(queue.room, queue.limit.room);
      if (!needed && (head.length > HEAD_LENGTH || this.full)) {
        const last = head.pop() as ActiveRun;
        this.buffer(last, false);
        queue.leaveInStore(last.row);
      }
    }
    this.review(queue);
  }

  /** Whether a run of this DAG may take a slot without a turn in its queue. */
  startsAtOnce(dag: DagState): boolean {
    return !this.#sleepOnKeys.has(dag.row.key) && dag.version.manifest.concurrency?.onLimit === undefined;
  }

  /** Counts a run as active. */
  occupy(run: ActiveRun, from?: RunQueue): void {
    const { row } = run;
    const queue =
      row.heldKey === null ? (from ?? this.#queueOfRun(run)) : this.#queue(this.limitOf(run.dag), row.heldKey);
    this.#slots.set(run, queue);
    queue.active.add(run);
    queue.limit.active.add(run);
    this.#endSleep(run);
    row.queueKey = null;
    row.queueRank = -(row.priority ?? 0);
    this.review(queue);
    if (from && from !== queue) this.review(from);
  }

  /** Takes a run out of its slot or out of its queue. */
  vacate(run: ActiveRun): void {
    const queue = this.#slots.get(run) ?? this.queueOf(run.row);
    if (queue && this.#slots.delete(run)) {
      queue.active.delete(run);
      queue.limit.active.delete(run);
      queue.limit.parked.delete(run);
    } else if (queue && run.buffered) {
      queue.head.splice(queue.head.indexOf(run), 1);
      this.buffer(run, false);
    }
    this.#endSleep(run);
    run.row.queueKey = null;
    if (queue) this.review(queue);
  }

  /** A sleeping run keeps its key. It keeps its slot unless it was triggered and the limit is only the default one. */
  putToSleep(run: ActiveRun): void {
    const { row, dag } = run;
    const queue = this.#slots.get(run) as RunQueue;
    const free = (row.type === "MANUAL" || row.type === "CHILD") && dag.version.manifest.maxActiveRuns === undefined;
    if (queue.keyed) {
      queue.asleep++;
      this.#sleepOnKeys.add(row.dagKey);
    }
    this.vacate(run);
    Object.assign(row, { asleep: true, holdsSlot: free ? null : true, heldKey: queue.keyed ? queue.key : null });
    if (!free) this.limitOf(dag).asleep++;
  }

  /** Gives a sleeping run its place among the active ones, or else puts it at the front of the queue. */
  tryToWake(run: ActiveRun): boolean {
    const { row, dag } = run;
    if (row.queueKey !== null) return false;
    const limit = this.limitOf(dag);
    const hasKey = row.heldKey !== null || keyFor(dag, row) === "";
    const mayGo =
      row.holdsSlot || (hasKey && limit.room > 0 && (limit.open.peek()?.first.queueRank ?? 0) > WOKEN_RANK / 2);
    if (mayGo) this.occupy(run);
    else this.enqueue(run);
    return mayGo;
  }

  requireCheck(queue: RunQueue): void {
    if (queue.check === undefined) this.toCheck.add(queue);
    queue.check = "due";
  }

  #checkIfNeeded(queue: RunQueue): void {
    const { dagKey } = queue.limit;
    if (!queue.keyed) return;
    const replaces = this.parts.catalog.byKey(dagKey).version.manifest.concurrency?.onLimit !== undefined;
    if (replaces || (this.#sleepOnKeys.has(dagKey) && !queue.counted)) this.requireCheck(queue);
    queue.counted = true;
  }

  #endSleep({ row, dag }: ActiveRun): void {
    if (!row.asleep) return;
    const limit = this.limitOf(dag);
    const held = row.heldKey === null ? undefined : limit.queues.get(row.heldKey);
    if (row.holdsSlot) limit.asleep--;
    if (held) held.asleep--;
    row.asleep = row.holdsSlot = row.heldKey = null;
    if (held) this.review(held);
    this.loosened.add(limit);
  }

  setParked(run: ActiveRun, parked: boolean): void {
    const limit = this.#slots.get(run)?.limit;
    if (!parked) limit?.parked.delete(run);
    else if (limit && !limit.parked.has(run)) {
      limit.parked.add(run);
      this.loosened.add(limit);
    }
  }

  buffer(run: ActiveRun, buffered: boolean): void {
    run.buffered = buffered;
    this.#headsSize += buffered ? sizeOf(run) : -sizeOf(run);
    if (!buffered) this.parts.runs.release(run);
  }

  review(queue: RunQueue): void {
    const { limit } = queue;
    limit.open.remove(queue);
    if (queue.waiting && queue.room > 0) limit.open.push(queue);
    if (!queue.waiting && queue.active.size === 0 && !queue.check) limit.queues.delete(queue.key);
    this.loosened.add(limit);
  }

  #queue(limit: RunLimit, key: string): RunQueue {
    return getOrAdd(limit.queues, key, () => new RunQueue(limit, key));
  }

  #queueOfRun({ dag, row }: ActiveRun): RunQueue {
    const backfill = row.backfillId === null ? undefined : this.backfills.get(row.backfillId);
    return backfill
      ? this.#queue(backfill, BACKFILL + row.backfillId)
      : this.#queue(this.limitOf(dag), keyFor(dag, row));
  }

  #limitByKey(dagKey: number, key: string): RunLimit {
    const backfill = key.startsWith(BACKFILL) ? this.backfills.get(key.slice(BACKFILL.length)) : undefined;
    return backfill ?? this.limitOf(this.parts.catalog.byKey(dagKey));
  }
}
