import { Heap, type HeapItem } from "../pass/heap.js";
import type { ActiveRun } from "../state/active-run.js";

/** Queued runs start in order of logical date, then of creation. */
export function runPrecedes({ row: a }: ActiveRun, { row: b }: ActiveRun): boolean {
  return a.logicalDate === b.logicalDate ? a.id < b.id : a.logicalDate < b.logicalDate;
}

/** A limit on active runs: a DAG's, or that of one of its backfills. */
export class RunLimit {
  readonly active = new Set<ActiveRun>();
  readonly queues = new Map<string, RunQueue>();
  /** The queues that have a run waiting and room for it. */
  readonly open = new Heap<RunQueue>((a, b) =>
    a.head[0] && b.head[0]
      ? runPrecedes(a.head[0], b.head[0])
      : a.firstDate === b.firstDate
        ? !a.head[0]
        : a.firstDate < b.firstDate,
  );
  /** Active runs that can go on only after an earlier run of the DAG does. */
  readonly parked = new Set<ActiveRun>();
  /** Offers the room for a run to the schedule or the backfill. True if that made one. */
  produce: (() => boolean) | undefined;
  /** The runs that it makes take turns with the queued ones, so that neither starves. */
  producersTurn = false;

  constructor(
    readonly dagKey: number,
    /** How many runs may be active: in all, which is none during a pause, and for each value of the concurrency key. */
    readonly allowed: () => { runs: number; perKey: number },
  ) {}

  get room(): number {
    return this.allowed().runs - this.active.size;
  }
}

/** The runs that share a value of the concurrency key. The queued ones wait in the store, but for the first few. */
export class RunQueue implements HeapItem {
  heapIndex = -1;
  active = 0;
  /** The first queued runs, in order. */
  head: ActiveRun[] = [];
  /** While the store holds runs beyond the head: no logical date among them is earlier than this. */
  restFrom: number | undefined;
  refilling = false;

  constructor(
    readonly limit: RunLimit,
    readonly key: string,
  ) {}

  get room(): number {
    return (this.key.startsWith("key:") ? this.limit.allowed().perKey : Number.POSITIVE_INFINITY) - this.active;
  }

  get waiting(): boolean {
    return this.head.length > 0 || this.restFrom !== undefined || this.refilling;
  }

  get firstDate(): number {
    return this.head[0]?.row.logicalDate ?? this.restFrom ?? Number.NEGATIVE_INFINITY;
  }

  leaveInStore(logicalDate: number): void {
    this.restFrom = Math.min(this.restFrom ?? logicalDate, logicalDate);
  }
}
