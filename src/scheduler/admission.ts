import { createHash } from "node:crypto";
import { canonicalJson, type JsonObject } from "../../sdk/contract/index.js";
import type { StoredLane } from "../store/scheduler-reads.js";
import type { ActiveRun } from "./active-run.js";
import type { DagState } from "./dag-state.js";
import type { Engine } from "./engine.js";
import { Lane, type Quota, runPrecedes } from "./lane.js";
import { getOrAdd } from "./maps.js";

const HEAD_LENGTH = 512;
const HEADS_SIZE = 32 * 1024 * 1024;
/** Keeps a pass short when a catch-up or a backlog could start without end. */
const STARTS_PER_PASS = 1_000;

const sizeOf = (run: ActiveRun): number => 2_000 + run.row.params.length;

/** Decides which queued run starts next, under the limits on active runs. */
export class Admission {
  readonly #engine: Engine;
  readonly #loosened = new Set<Quota>();
  #headsSize = 0;
  #startsLeft = 0;

  constructor(engine: Engine) {
    this.#engine = engine;
  }

  get hasWork(): boolean {
    return this.#loosened.size > 0;
  }

  load(stored: StoredLane[]): void {
    for (const { dagKey, key, firstDate } of stored) {
      const lane = this.#lane(this.#quotaOf(dagKey, key), key);
      lane.leaveInStore(firstDate);
      this.#review(lane);
    }
  }

  /** The quota's limits have changed, or its owner has a run to make. */
  loosen(quota: Quota, limitsChanged = false): void {
    this.#loosened.add(quota);
    if (limitsChanged) for (const lane of [...quota.lanes.values()]) this.#review(lane);
  }

  /** The lane that a stored run waits in, if it is in one. */
  laneOf({ dagKey, queueKey: lane }: ActiveRun["row"]): Lane | undefined {
    return lane === null ? undefined : this.#quotaOf(dagKey, lane).lanes.get(lane);
  }

  hasRoomFor(dag: DagState, params: JsonObject): boolean {
    const lane = dag.quota.lanes.get(laneKey(dag, params));
    return !lane || lane.room > 0;
  }

  /** Puts a queued run in its lane, unless it is delayed. */
  enqueue(run: ActiveRun, params?: JsonObject): void {
    const { row } = run;
    if (row.runAfter > this.#engine.now) return;
    const lane = this.#laneFor(run, params);
    const { head } = lane;
    row.queueKey = lane.key;
    const index = head.findLastIndex((earlier) => runPrecedes(earlier, run)) + 1;
    if (index === head.length && (lane.restFrom !== undefined || lane.refilling)) lane.leaveInStore(row.logicalDate);
    else {
      head.splice(index, 0, run);
      this.#buffer(run, true);
      const needed = head.length <= Math.min(lane.room, lane.quota.room);
      if (!needed && (head.length > HEAD_LENGTH || this.#headsSize > HEADS_SIZE)) {
        const last = head.pop() as ActiveRun;
        this.#buffer(last, false);
        lane.leaveInStore(last.row.logicalDate);
      }
    }
    this.#review(lane);
  }

  /** Counts a run as active. */
  occupy(run: ActiveRun, lane = this.#laneFor(run)): void {
    run.lane = lane;
    run.row.queueKey = null;
    lane.active++;
    lane.quota.active++;
    this.#review(lane);
  }

  /** Takes a run out of its slot or out of the queue. */
  vacate(run: ActiveRun): void {
    const lane = run.lane ?? this.laneOf(run.row);
    if (lane && run.lane) {
      lane.active--;
      lane.quota.active--;
      lane.quota.parked.delete(run);
    } else if (lane && run.buffered) {
      lane.head.splice(lane.head.indexOf(run), 1);
      this.#buffer(run, false);
    }
    run.lane = undefined;
    run.row.queueKey = null;
    if (lane) this.#review(lane);
  }

  setParked(run: ActiveRun, parked: boolean): void {
    const quota = run.lane?.quota;
    if (!parked) quota?.parked.delete(run);
    else if (quota && !quota.parked.has(run)) {
      quota.parked.add(run);
      this.#loosened.add(quota);
    }
  }

  newPass(): void {
    this.#startsLeft = STARTS_PER_PASS;
  }

  /** Starts what may start. True if any run changed. */
  admit(): boolean {
    const before = this.#startsLeft;
    for (const quota of [...this.#loosened]) {
      if (this.#startsLeft === 0) break;
      let more = true;
      while (this.#startsLeft > 0 && more) {
        more = this.#startOne(quota) || this.#makeRoom(quota);
        if (more) this.#startsLeft--;
      }
      // One that is not done goes to the back, behind the DAGs that have not had their turn.
      this.#loosened.delete(quota);
      if (more) this.#loosened.add(quota);
    }
    return this.#startsLeft < before;
  }

  #startOne(quota: Quota): boolean {
    if (quota.room <= 0) return false;
    const lane = quota.open.peek();
    if ((quota.ownersTurn || !lane) && quota.owner.produce()) {
      quota.ownersTurn = false;
      return true;
    }
    const run = lane && this.#first(lane);
    if (!lane || !run) return false;
    lane.head.shift();
    this.#buffer(run, false);
    quota.ownersTurn = true;
    this.occupy(run, lane);
    this.#engine.runs.start(run);
    return true;
  }

  /** A run that waits for an earlier one gives up its slot to an earlier one, or clearing the past would deadlock. */
  #makeRoom(quota: Quota): boolean {
    if (quota.parked.size === 0 || quota.room < 0 || quota.owner.runLimit === 0) return false;
    let yielding: ActiveRun | undefined;
    for (const run of quota.parked) {
      const rivals = [run.lane?.room === 0 ? run.lane : undefined, quota.room === 0 ? quota.open.peek() : undefined];
      const overtaken = rivals.some((lane) => {
        const first = lane?.waiting && lane.firstDate <= run.row.logicalDate ? this.#first(lane) : undefined;
        return first && runPrecedes(first, run);
      });
      if (overtaken && run.busy === 0 && (!yielding || runPrecedes(yielding, run))) yielding = run;
    }
    if (!yielding) return false;
    quota.ownersTurn = false;
    this.#engine.runs.requeue(yielding);
    return true;
  }

  /** The lane's first run if it is in memory. Otherwise it will be in the next pass. */
  #first(lane: Lane): ActiveRun | undefined {
    if (lane.head.length === 0 && !lane.refilling) this.#refill(lane);
    return lane.head[0];
  }

  #refill(lane: Lane): void {
    const { reads, runs } = this.#engine;
    lane.refilling = true;
    this.#engine.defer(async () => {
      const room = Math.max(1, Math.min(lane.room, lane.quota.room));
      const count = Math.min(HEAD_LENGTH, this.#headsSize > HEADS_SIZE ? room : Math.max(room, lane.key ? 8 : 64));
      const rows = await reads.queuedRuns(lane.quota.dagKey, lane.key, count + 1);
      const snapshots = await runs.snapshots(rows.slice(0, count), false);
      lane.restFrom = rows[count]?.logicalDate;
      return () => {
        lane.refilling = false;
        lane.head = snapshots.map((snapshot) => runs.adopt(snapshot)).filter(({ row }) => row.queueKey === lane.key);
        for (const run of lane.head) this.#buffer(run, true);
        this.#review(lane);
      };
    });
  }

  #buffer(run: ActiveRun, buffered: boolean): void {
    run.buffered = buffered;
    this.#headsSize += buffered ? sizeOf(run) : -sizeOf(run);
    if (!buffered) this.#engine.runs.release(run);
  }

  #review(lane: Lane): void {
    const { quota } = lane;
    quota.open.remove(lane);
    if (lane.waiting && lane.room > 0) quota.open.push(lane);
    if (!lane.waiting && lane.active === 0) quota.lanes.delete(lane.key);
    this.#loosened.add(quota);
  }

  #lane(quota: Quota, key: string): Lane {
    return getOrAdd(quota.lanes, key, () => new Lane(quota, key));
  }

  #laneFor(run: ActiveRun, params?: JsonObject): Lane {
    const backfill = this.#engine.backfills.of(run);
    if (backfill) return this.#lane(backfill.quota, `backfill:${backfill.row.id}`);
    const keyed = run.dag.version.manifest.concurrency;
    return this.#lane(run.dag.quota, keyed ? laneKey(run.dag, params ?? JSON.parse(run.row.params)) : "");
  }

  #quotaOf(dagKey: number, laneKey: string): Quota {
    const backfill = laneKey.startsWith("backfill:")
      ? this.#engine.backfills.get(laneKey.slice("backfill:".length))
      : undefined;
    return (backfill ?? this.#engine.catalog.byKey(dagKey)).quota;
  }
}

function laneKey(dag: DagState, params: JsonObject): string {
  const { concurrency } = dag.version.manifest;
  if (!concurrency) return "";
  const value = canonicalJson(Object.hasOwn(params, concurrency.key) ? params[concurrency.key] : null);
  return `key:${value.length <= 64 ? value : createHash("sha256").update(value).digest("base64url")}`;
}
