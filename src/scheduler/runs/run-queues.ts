import { isReference } from "../../../sdk/contract/index.js";
import type { RunRow } from "../../store/generated/rows.js";
import type { StoredQueue } from "../../store/reads/runs.js";
import type { Catalog } from "../catalog/catalog.js";
import { type DagState, DEFAULT_MAX_ACTIVE_RUNS } from "../catalog/dag-state.js";
import { needsParsing, type Params, queueKeyOf } from "../catalog/params.js";
import { getOrAdd } from "../pass/maps.js";
import type { Pass } from "../pass/pass.js";
import type { ActiveRun } from "../state/active-run.js";
import type { RunTable } from "../state/run-table.js";
import { RunLimit, RunQueue, runPrecedes } from "./run-queue.js";

export const HEAD_LENGTH = 512;
const HEADS_SIZE = 32 * 1024 * 1024;
const BACKFILL = "backfill:";

const sizeOf = ({ row }: ActiveRun): number => 2_000 + row.params.length + (row.givenParams?.length ?? 0);

/** The DAG's current version says which param is the key. Params that would take a read keep the key that they had. */
function keyFor({ version }: DagState, { params, concurrencyKey }: Params): string {
  if (!version.manifest.concurrency) return "";
  return isReference(params) ? (concurrencyKey ?? queueKeyOf(version, "{}")) : queueKeyOf(version, params);
}

/** Where queued runs wait, and which runs are active under each limit. */
export class RunQueues {
  /** The limits under which a run may be able to start. */
  readonly loosened = new Set<RunLimit>();
  /** The limits of the backfills that have not ended, by their ids. */
  readonly backfills = new Map<string, RunLimit>();
  readonly #ofDags = new WeakMap<DagState, RunLimit>();
  readonly #slots = new Map<ActiveRun, RunQueue>();
  #headsSize = 0;

  constructor(private readonly parts: { pass: Pass; catalog: Catalog; runs: RunTable }) {}

  /** Whether memory holds as many queued runs as it should. */
  get full(): boolean {
    return this.#headsSize > HEADS_SIZE;
  }

  load(stored: StoredQueue[]): void {
    for (const { dagKey, key, firstDate } of stored) {
      const queue = this.#queue(this.#limitByKey(dagKey, key), key);
      queue.leaveInStore(firstDate);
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
    const queue = this.#queueOfRun(run);
    const { head } = queue;
    row.queueKey = queue.key;
    const index = head.findLastIndex((earlier) => runPrecedes(earlier, run)) + 1;
    if (index === head.length && (queue.restFrom !== undefined || queue.refilling)) queue.leaveInStore(row.logicalDate);
    else {
      head.splice(index, 0, run);
      this.buffer(run, true);
      const needed = head.length <= Math.min(queue.room, queue.limit.room);
      if (!needed && (head.length > HEAD_LENGTH || this.full)) {
        const last = head.pop() as ActiveRun;
        this.buffer(last, false);
        queue.leaveInStore(last.row.logicalDate);
      }
    }
    this.review(queue);
  }

  /** Counts a run as active. */
  occupy(run: ActiveRun, queue = this.#queueOfRun(run)): void {
    this.#slots.set(run, queue);
    run.row.queueKey = null;
    queue.active++;
    queue.limit.active.add(run);
    this.review(queue);
  }

  /** Takes a run out of its slot or out of its queue. */
  vacate(run: ActiveRun): void {
    const queue = this.#slots.get(run) ?? this.queueOf(run.row);
    if (queue && this.#slots.delete(run)) {
      queue.active--;
      queue.limit.active.delete(run);
      queue.limit.parked.delete(run);
    } else if (queue && run.buffered) {
      queue.head.splice(queue.head.indexOf(run), 1);
      this.buffer(run, false);
    }
    run.row.queueKey = null;
    if (queue) this.review(queue);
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
    if (!queue.waiting && queue.active === 0) limit.queues.delete(queue.key);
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
