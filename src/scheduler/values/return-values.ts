import { LRUCache } from "lru-cache";
import { FRAMED_SIZE, isReference, type StoredValue, valueSize } from "../../../sdk/contract/index.js";
import type { TaskNode } from "../../core/graph.js";
import type { TaskInstanceRow } from "../../store/generated/rows.js";
import { keepPieces, type Pieces } from "../../store/pieces.js";
import { RETURN_KEY, type ValueReads } from "../../store/reads/values.js";
import { getOrAdd } from "../pass/maps.js";
import { type Pass, type Soon, whenReady } from "../pass/pass.js";
import type { ActiveRun, TaskInstance } from "../state/active-run.js";
import { gather, listOf, type TaskValues } from "./compose.js";

const CACHE_SIZE = 32 * 1024 * 1024;
const ENTRY_OVERHEAD = 200;
/** A value this short takes less room in its instance than an entry in the cache would. */
const SHORT_SIZE = 100;
/** A mapped task's values are joined in memory up to this size, and otherwise through pieces. */
const JOINED_SIZE = 256 * 1024;

/** A value was cleared while it was being read. */
export class ValueGone extends Error {}

// An attempt gives at most one return value, and a move to another index changes `handovers`, so no entry goes stale.
const cacheKey = ({ runId, taskId, mapIndex, attempt, handovers }: TaskInstanceRow): string =>
  `${runId}/${taskId}/${mapIndex}/${attempt}/${handovers}`;

export function withValues(run: ActiveRun, node: TaskNode): TaskInstance[] {
  return run.machine?.at(node).instances.filter(({ valueLength }) => valueLength !== null) ?? [];
}

/** Keeps a promise's result in its place, and forgets one that fails. */
export function remember<Key, Value>(map: Map<Key, Soon<Value>>, key: Key, make: () => Soon<Value>): Soon<Value> {
  return getOrAdd(map, key, () => {
    const made = make();
    if (made instanceof Promise) {
      made.then(
        (value) => map.get(key) === made && map.set(key, value),
        () => map.get(key) === made && map.delete(key),
      );
    }
    return made;
  });
}

/**
 * The return values that other tasks need. They stay at hand while there is room, and are read otherwise, so a method
 * that gives `Soon` may be called only while all that is in memory has been committed.
 */
export class ReturnValues {
  readonly #cache = new LRUCache<string, StoredValue>({
    maxSize: CACHE_SIZE,
    sizeCalculation: (value) => value.length + ENTRY_OVERHEAD,
  });
  /** The arrays of mapped tasks' values that had to be gathered. */
  readonly #gathered = new WeakMap<ActiveRun, Map<TaskNode, Soon<StoredValue>>>();

  constructor(private readonly parts: { pass: Pass; pieces: Pieces; reads: ValueReads }) {}

  add(instance: TaskInstance, value: StoredValue): void {
    // A run that may fall asleep needs its values to outlast its instances.
    instance.shortValue = value.length <= SHORT_SIZE && !instance.run.version.graph.hasWaits ? value : undefined;
    if (instance.shortValue === undefined && instance.node.consumed) this.#cache.set(cacheKey(instance), value);
  }

  /** One of the task's instances has gained or lost its value. */
  changed(run: ActiveRun, node: TaskNode): void {
    this.#gathered.get(run)?.delete(node);
  }

  /** Frees what a run kept at hand. */
  forget(run: ActiveRun): void {
    this.#gathered.delete(run);
    for (const { node, instances } of run.machine?.tasks ?? []) {
      if (!node.consumed) continue;
      for (const instance of instances)
        if (instance.valueLength !== null && instance.shortValue === undefined) this.#cache.delete(cacheKey(instance));
    }
  }

  /** Brings the first values of these tasks of a stored run to hand, so that a repair can end the run at once. */
  async prefetch(runId: string, nodes: TaskNode[], instances: TaskInstanceRow[]): Promise<void> {
    const owners = new Map(instances.map((instance) => [`${instance.taskId}/${instance.mapIndex}`, instance]));
    let size = 0;
    for (const { spec } of nodes) {
      for await (const { mapIndex, value } of this.parts.reads.mappedXcoms(runId, spec.id, RETURN_KEY)) {
        const owner = owners.get(`${spec.id}/${mapIndex}`);
        if (owner) this.#cache.set(cacheKey(owner), value);
        size += value.length;
        if (size > JOINED_SIZE) return;
      }
    }
  }

  /** The tasks' values, if that takes no read. */
  atHand(run: ActiveRun, nodes: TaskNode[]): TaskValues | undefined {
    const values: TaskValues = {};
    for (const node of nodes) {
      const value = this.#atHand(run, node);
      if (value === null) return undefined;
      if (value !== undefined) values[node.spec.id] = value;
    }
    return values;
  }

  of(run: ActiveRun, nodes: TaskNode[]): Soon<TaskValues> {
    return this.atHand(run, nodes) ?? this.#read(run, nodes);
  }

  /** The value of an instance that has one. */
  ofInstance(instance: TaskInstance): Soon<StoredValue> {
    const known = this.#known(instance);
    if (known !== undefined) return known;
    const key = cacheKey(instance);
    return this.parts.reads.xcom(instance, RETURN_KEY).then((value) => this.#found(instance, key, value));
  }

  /** The value as a frame should carry it: a short one that is at hand spares the worker its fetch. */
  forFrame(value: StoredValue): StoredValue {
    return (isReference(value) && valueSize(value) <= FRAMED_SIZE && this.parts.pieces.peek(value)) || value;
  }

  #known(owner: TaskInstance): StoredValue | undefined {
    return owner.shortValue ?? this.#cache.get(cacheKey(owner));
  }

  /** Undefined if the task has no value, and null if it must be read. */
  #atHand(run: ActiveRun, node: TaskNode): StoredValue | undefined | null {
    const owners = withValues(run, node);
    if (!node.axes) return owners[0] && (this.#known(owners[0]) ?? null);
    const gathered = this.#gathered.get(run)?.get(node);
    if (gathered !== undefined) return gathered instanceof Promise ? null : gathered;
    const values: StoredValue[] = [];
    let size = 0;
    for (const owner of owners) {
      const value = this.#known(owner);
      size += value?.length ?? 0;
      if (value === undefined || size > JOINED_SIZE) return null;
      values.push(value);
    }
    return listOf(values);
  }

  async #read(run: ActiveRun, nodes: TaskNode[]): Promise<TaskValues> {
    const known = nodes.map((node) => this.#atHand(run, node));
    const cold = nodes.filter((node, index) => known[index] === null && !node.axes);
    const rows = this.parts.reads.returnValues(
      run.row.id,
      cold.map(({ spec }) => spec.id),
    );
    const stored = rows.then((found) => new Map(found.map(({ taskId, value }) => [taskId, value])));
    const gathered = getOrAdd(this.#gathered, run, () => new Map<TaskNode, Soon<StoredValue>>());
    const values = nodes.map((node, index): Soon<StoredValue | undefined> => {
      if (known[index] !== null) return known[index];
      if (node.axes) return remember(gathered, node, () => this.#gather(run, node));
      const owner = withValues(run, node)[0] as TaskInstance;
      const key = cacheKey(owner);
      return whenReady(stored, (byTask) => this.#found(owner, key, byTask.get(owner.taskId)));
    });
    const [, ...loaded] = await Promise.all([stored, ...values]);
    return Object.fromEntries(
      nodes.flatMap(({ spec }, index) => (loaded[index] === undefined ? [] : [[spec.id, loaded[index]]])),
    );
  }

  async #gather(run: ActiveRun, node: TaskNode): Promise<StoredValue> {
    const { pass, pieces, reads } = this.parts;
    const owners = new Map(withValues(run, node).map((owner) => [owner.mapIndex, { owner, attempt: owner.attempt }]));
    async function* values(): AsyncGenerator<StoredValue> {
      for await (const { mapIndex, value } of reads.mappedXcoms(run.row.id, node.spec.id, RETURN_KEY)) {
        const wanted = owners.get(mapIndex);
        if (wanted?.owner.attempt === wanted?.attempt && owners.delete(mapIndex)) yield value;
      }
      if (owners.size > 0) throw new ValueGone();
    }
    const whole = await gather(pieces, values());
    pass.post(run.owner, () => run.deleted || keepPieces(pass.work, run.row.id, whole));
    return whole;
  }

  #found(owner: TaskInstance, key: string, value: StoredValue | null | undefined): StoredValue {
    if (value == null || cacheKey(owner) !== key) throw new ValueGone();
    this.#cache.set(key, value);
    return value;
  }
}
