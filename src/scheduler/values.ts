import { LRUCache } from "lru-cache";
import { assemble, DagwireError, type Json, type JsonText, type Shape } from "../../sdk/contract/index.js";
import type { TaskNode } from "../core/graph.js";
import type { CheckpointRow, TaskInstanceRow, XComRow } from "../store/generated/rows.js";
import { RETURN_KEY } from "../store/scheduler-reads.js";
import type { ActiveRun } from "./active-run.js";
import type { Engine } from "./engine.js";
import { getOrAdd } from "./maps.js";
import type { RunSnapshot } from "./runs.js";
import type { TaskInstance } from "./task-instance.js";

const CACHE_SIZE = 64 * 1024 * 1024;
const ENTRY_OVERHEAD = 200;

/** By task id. A mapped task gives an array, and a task that returned nothing is left out. */
export type TaskValues = Record<string, JsonText>;
export type Soon<Value> = Value | Promise<Value>;

export function whenReady<Value, Result>(value: Soon<Value>, use: (value: Value) => Result): Soon<Result> {
  return value instanceof Promise ? value.then(use) : use(value);
}

export function fillShape(shape: Shape, values: TaskValues): unknown {
  return assemble(shape, (taskId) =>
    Object.hasOwn(values, taskId) ? JSON.parse(values[taskId] as JsonText) : undefined,
  );
}

/** A value was cleared while it was being read. */
export class ValueGone extends Error {}

// An attempt gives at most one return value, so an entry never goes stale.
const cacheKey = ({ runId, taskId, mapIndex, attempt }: TaskInstanceRow): string =>
  `${runId}/${taskId}/${mapIndex}/${attempt}`;

/** XComs and checkpoints. Return values that other tasks need stay at hand while there is room, and are read otherwise. */
export class Values {
  readonly #engine: Engine;
  readonly #cache = new LRUCache<string, JsonText>({
    maxSize: CACHE_SIZE,
    sizeCalculation: (text) => text.length + ENTRY_OVERHEAD,
  });
  readonly #checkpoints = new WeakMap<TaskInstance, CheckpointRow>();

  constructor(engine: Engine) {
    this.#engine = engine;
  }

  keepReturnValue(instance: TaskInstance, value: JsonText): void {
    this.#engine.changes.batch.insert("xCom", this.#newXcom(instance, RETURN_KEY, value));
    if (instance.node.consumed) this.#cache.set(cacheKey(instance), value);
  }

  push(instance: TaskInstance, name: string, value: JsonText): void {
    const { batch, xcoms } = this.#engine.changes;
    const key = JSON.stringify(name);
    if (key === RETURN_KEY) {
      throw new DagwireError(
        "INVALID_INPUT",
        `The key ${key} is kept for the task's return value. Return the value instead.`,
      );
    }
    for (const earlier of xcoms.get(instance) ?? []) if (earlier.key === key) batch.withdraw("xCom", earlier);
    batch.put("xCom", this.#newXcom(instance, key, value));
  }

  dropXcoms(instance: TaskInstance): void {
    const { batch, xcoms } = this.#engine.changes;
    const { runId, taskId, mapIndex } = instance;
    for (const row of xcoms.get(instance) ?? []) batch.withdraw("xCom", row);
    batch.remove("xCom", { runId, taskId, mapIndex });
  }

  setCheckpoint(instance: TaskInstance, value: JsonText): void {
    const { batch } = this.#engine.changes;
    const { runId, taskId, mapIndex } = instance;
    const row = { runId, taskId, mapIndex, value };
    this.#withdrawCheckpoint(instance);
    this.#checkpoints.set(instance, row);
    this.#engine.changes.afterCommit.push(() => this.#checkpoints.delete(instance));
    batch.put("checkpoint", row);
  }

  dropCheckpoint(instance: TaskInstance): void {
    const { runId, taskId, mapIndex } = instance;
    this.#withdrawCheckpoint(instance);
    this.#engine.changes.batch.remove("checkpoint", { runId, taskId, mapIndex });
  }

  /** Frees what a run that has ended kept at hand. */
  forget(run: ActiveRun): void {
    run.items = undefined;
    for (const { node, instances } of run.machine?.tasks ?? []) {
      if (!node.consumed) continue;
      for (const instance of instances) if (instance.valueLength !== null) this.#cache.delete(cacheKey(instance));
    }
  }

  /** Brings what a stored run's result is made of to hand, so that a repair can end the run at once. */
  async prepareResult({ row, version, instances }: RunSnapshot): Promise<void> {
    const taskIds = version.graph.resultNodes.map(({ spec }) => spec.id);
    const all = instances ?? this.#engine.runs.get(row.id)?.machine?.allInstances() ?? [];
    const owners = new Map(all.map((instance) => [`${instance.taskId}/${instance.mapIndex}`, instance]));
    for (const { taskId, mapIndex, value } of await this.#engine.reads.xcoms(row.id, taskIds, RETURN_KEY)) {
      const owner = owners.get(`${taskId}/${mapIndex}`);
      if (owner) this.#cache.set(cacheKey(owner), value);
    }
  }

  /** Whether `of` would answer without a read. */
  atHand(run: ActiveRun, nodes: TaskNode[]): boolean {
    return nodes.every((node) => valued(run, node).every((instance) => this.#cache.has(cacheKey(instance))));
  }

  /** The tasks' return values. It may read, so all that is in memory must have been committed. */
  of(run: ActiveRun, nodes: TaskNode[]): Soon<TaskValues> {
    return whenReady(this.#texts(run, nodes), (lists) => {
      const values: TaskValues = {};
      for (const [index, { spec }] of nodes.entries()) {
        const texts = lists[index] as JsonText[];
        const text = spec.expand ? `[${texts.join()}]` : texts[0];
        if (text !== undefined) values[spec.id] = text;
      }
      return values;
    });
  }

  /** The item on each axis for an instance of a mapped task. */
  itemsOf(instance: TaskInstance): Soon<Record<string, JsonText>> {
    const { run, node, mapIndex } = instance;
    const axes = (node.spec.expand ?? []).flatMap((axis) => ("count" in axis ? [] : [axis]));
    const lists = axes.map((axis) =>
      "items" in axis ? axis.items : this.#listOf(run, run.version.graph.node(axis.task) as TaskNode),
    );
    const ready = lists.some((list) => list instanceof Promise) ? Promise.all(lists) : (lists as Json[][]);
    return whenReady(ready, (loaded) => {
      let stride = loaded.reduce((product, list) => product * list.length, 1);
      if (mapIndex >= stride)
        throw new DagwireError(
          "INVALID_VALUE",
          `The list that this task is mapped over no longer has an item ${mapIndex}.`,
        );
      return Object.fromEntries(
        axes.map((axis, index) => {
          const list = loaded[index] as Json[];
          stride /= list.length;
          const item = list[Math.floor(mapIndex / stride) % list.length];
          return [axis.name, "items" in axis ? JSON.stringify(item) : (item as JsonText)];
        }),
      );
    });
  }

  /** Splits a list once, however many instances take an item from it. */
  #listOf(run: ActiveRun, source: TaskNode): Soon<JsonText[]> {
    run.items ??= new Map();
    const { items } = run;
    return getOrAdd(items, source, () => {
      const list = whenReady(this.#texts(run, [source]), ([texts = []]) => {
        if (source.spec.expand) return texts;
        if (texts[0] === undefined) throw new ValueGone();
        const whole: object = JSON.parse(texts[0]);
        return (Array.isArray(whole) ? whole : Object.entries(whole)).map((item) => JSON.stringify(item));
      });
      if (list instanceof Promise) {
        list.then(
          (loaded) => items.get(source) === list && items.set(source, loaded),
          () => items.get(source) === list && items.delete(source),
        );
      }
      return list;
    });
  }

  /** For each task, the values of those of its instances that have one. */
  #texts(run: ActiveRun, nodes: TaskNode[]): Soon<JsonText[][]> {
    const owners = nodes.map((node) => valued(run, node));
    const lists = owners.map((instances) => instances.map((instance) => this.#cache.get(cacheKey(instance))));
    const cold = nodes.filter((_, index) => lists[index]?.includes(undefined));
    if (cold.length === 0) return lists as JsonText[][];

    const keys = owners.map((instances) => instances.map(cacheKey));
    const taskIds = cold.map(({ spec }) => spec.id);
    return this.#engine.reads.xcoms(run.row.id, taskIds, RETURN_KEY).then((rows) => {
      const stored = new Map(rows.map(({ taskId, mapIndex, value }) => [`${taskId}/${mapIndex}`, value]));
      return owners.map((instances, list) =>
        instances.map((instance, position) => {
          const text = lists[list]?.[position] ?? stored.get(`${instance.taskId}/${instance.mapIndex}`);
          if (text === undefined || cacheKey(instance) !== keys[list]?.[position]) throw new ValueGone();
          this.#cache.set(cacheKey(instance), text);
          return text;
        }),
      );
    });
  }

  #newXcom(instance: TaskInstance, key: JsonText, value: JsonText): XComRow {
    const { runId, taskId, mapIndex } = instance;
    const row = { runId, taskId, mapIndex, key, value, size: value.length, createdAt: this.#engine.now };
    getOrAdd(this.#engine.changes.xcoms, instance, () => []).push(row);
    return row;
  }

  #withdrawCheckpoint(instance: TaskInstance): void {
    const earlier = this.#checkpoints.get(instance);
    if (earlier) this.#engine.changes.batch.withdraw("checkpoint", earlier);
  }
}

function valued(run: ActiveRun, node: TaskNode): TaskInstance[] {
  return run.machine?.at(node).instances.filter(({ valueLength }) => valueLength !== null) ?? [];
}
