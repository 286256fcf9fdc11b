import type { RunRow } from "../../store/generated/rows.js";
import { Heap, type HeapItem } from "../pass/heap.js";
import type { ActiveRun } from "../state/active-run.js";

/** Where a run stands in a queue. */
export type Place = Pick<RunRow, "queueRank" | "logicalDate">;

/** Negative if `a` comes first. */
export function comparePlaces(a: Place, b: Place): number {
  return (a.queueRank ?? 0) - (b.queueRank ?? 0) || a.logicalDate - b.logicalDate;
}

/** Runs that have woken start first, and the others in order of priority, logical date and creation. */
export function runPrecedes({ row: a }: ActiveRun, { row: b }: ActiveRun): boolean {
  const order = comparePlaces(a, b);
  return order === 0 ? a.id < b.id : order < 0;
}

const FRONT: Place = { queueRank: -(2 ** 31), logicalDate: 0 };

/** A limit on active runs: a DAG's, or that of one of its backfills. */
export class RunLimit {
  readonly active = new Set<ActiveRun>();
  /** How many runs count against it while they sleep. */
  asleep = 0;
  readonly queues = new Map<string, RunQueue>();
  /** The queues that have a run waiting and room for it. */
  readonly open = new Heap<RunQueue>((a, b) => {
    if (a.head[0] && b.head[0]) return runPrecedes(a.head[0], b.head[0]);
    const order = comparePlaces(a.first, b.first);
    return order === 0 ? !a.head[0] : order < 0;
  });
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
    return this.allowed().runs - this.active.size - this.asleep;
  }
}

/** The runs that share a value of the concurrency key. The queued ones wait in the store, but for the first few. */
export class RunQueue implements HeapItem {
  heapIndex = -1;
  readonly active = new Set<ActiveRun>();
  /** How many sleeping runs hold the key. */
  asleep = 0;
  /** That number has been read, or needed no reading, and has been kept up since. */
  counted = false;
  /** While the store is to be asked about the key, or is being asked, no run starts. */
  check: "due" | "reading" | undefined;
  /** The first queued runs, in order. */
  head: ActiveRun[] = [];
  /** While the store holds runs beyond the head: none of them comes before this. */
  restFrom: Place | undefined;
  refilling = false;

  constructor(
    readonly limit: RunLimit,
    readonly key: string,
  ) {}

  get keyed(): boolean {
    return this.key.startsWith("key:");
  }

  get room(): number {
    if (this.check) return 0;
    return this.keyed ? this.limit.allowed().perKey - this.active.size - this.asleep : Number.POSITIVE_INFINITY;
  }

  get waiting(): boolean {
    return this.head.length > 0 || this.restFrom !== undefined || this.refilling;
  }

  get first(): Place {
    return this.head[0]?.row ?? this.restFrom ?? FRONT;
  }

  leaveInStore({ queueRank, logicalDate }: Place): void {
    const place = { queueRank, logicalDate };
    if (!this.restFrom || comparePlaces(place, this.restFrom) < 0) this.restFrom = place;
  }
}
