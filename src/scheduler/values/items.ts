import { setImmediate } from "node:timers/promises";
import { ITEM_PREFIX, isReference, partsOf, type StoredValue, tasksIn } from "../../../sdk/contract/index.js";
import { ListIndex } from "../../../sdk/contract/list-index.js";
import { sharesItems, type TaskNode } from "../../core/graph.js";
import { axisPositions } from "../../core/mapping.js";
import type { Pieces } from "../../store/pieces.js";
import { getOrAdd } from "../pass/maps.js";
import { type Soon, whenReady } from "../pass/pass.js";
import type { ActiveRun, TaskInstance } from "../state/active-run.js";
import type { TaskValues } from "./compose.js";
import { type ReturnValues, remember, ValueGone, withValues } from "./return-values.js";

/** A list that tasks are mapped over. Its items stay in the store until they are asked for. */
export interface ItemList {
  readonly length: number;
  item(position: number): Soon<StoredValue>;
}

/** What an instance is given: the values that its inputs are made of, and the items of its own axes. */
export interface Inputs {
  values: TaskValues | undefined;
  items: TaskValues | undefined;
}

/** Gives each instance its inputs and, in a mapped task, its items. It reads, as `ReturnValues` does. */
export class Items {
  readonly #lists = new WeakMap<ActiveRun, Map<TaskNode, Soon<ItemList>>>();

  constructor(private readonly parts: { pieces: Pieces; returnValues: ReturnValues }) {}

  /** One of the task's instances has gained or lost its value. Without a task, any may have. */
  changed(run: ActiveRun, node?: TaskNode): void {
    if (node) this.#lists.get(run)?.delete(node);
    else this.#lists.delete(run);
  }

  inputsOf(instance: TaskInstance): Soon<Inputs> {
    const { node, run } = instance;
    if (node.undoes)
      return whenReady(this.#ofSameItem(instance, node.undoes), (values) => ({ values, items: undefined }));
    if (node.mappedGroup) return this.#inputsInGroup(instance);
    const items = node.axes && this.#of(instance);
    const values = node.inputs.length > 0 ? this.parts.returnValues.of(run, node.inputs) : undefined;
    return whenReady(all([values, items]), ([values, items]) => ({ values, items }));
  }

  /** In a mapped group, an input is the same item's value, and the items are among the values. */
  #inputsInGroup(instance: TaskInstance): Soon<Inputs> {
    const { returnValues } = this.parts;
    const { node, run } = instance;
    const named = (prefix: string, values: TaskValues): TaskValues =>
      Object.fromEntries(Object.entries(values).map(([name, value]) => [prefix + name, value]));
    const takesItems = tasksIn({ fields: node.spec.inputs ?? {} }).some((id) => id.startsWith(ITEM_PREFIX));
    const items = whenReady(takesItems ? this.#of(instance) : {}, (found) => named(ITEM_PREFIX, found));
    const ofItem = node.inputs
      .filter((input) => sharesItems(node, input))
      .map((input) => this.#ofSameItem(instance, input));
    const whole = returnValues.of(
      run,
      node.inputs.filter((input) => !sharesItems(node, input)),
    );
    return whenReady(all([items, whole, ...ofItem]), (parts) => ({
      values: Object.assign({}, ...parts),
      items: undefined,
    }));
  }

  #ofSameItem({ run, mapIndex }: TaskInstance, input: TaskNode): Soon<TaskValues> {
    const owner = run.machine?.at(input).instance(mapIndex);
    if (!owner || owner.valueLength === null) return {};
    return whenReady(this.parts.returnValues.ofInstance(owner), (value) => ({ [input.spec.id]: value }));
  }

  /** The instance's item on each axis. */
  #of({ run, node, mapIndex }: TaskInstance): Soon<TaskValues> {
    const positions = axisPositions(node, mapIndex, (source) => run.machine?.at(source).itemCount ?? null);
    const items = positions.map(([axis, position]): Soon<StoredValue> => {
      if ("items" in axis) return JSON.stringify(axis.items[position]);
      return whenReady(this.listOf(run, run.version.graph.node(axis.task) as TaskNode), (list) => list.item(position));
    });
    return whenReady(all(items), (found) =>
      Object.fromEntries(positions.map(([{ name }], index) => [name, found[index] as StoredValue])),
    );
  }

  /** The list that a task returned or, if it is mapped itself, its instances' values. It is indexed once. */
  listOf(run: ActiveRun, source: TaskNode): Soon<ItemList> {
    const { returnValues } = this.parts;
    const lists = getOrAdd(this.#lists, run, () => new Map<TaskNode, Soon<ItemList>>());
    return remember(lists, source, (): Soon<ItemList> => {
      const owners = withValues(run, source);
      if (source.axes) {
        return { length: owners.length, item: (position) => returnValues.ofInstance(owners[position] as TaskInstance) };
      }
      if (!owners[0]) throw new ValueGone();
      return whenReady(returnValues.ofInstance(owners[0]), (value) => this.split(value));
    });
  }

  /** Its length is -1 if the value is no array or object. */
  split(value: StoredValue): Soon<ItemList> {
    const parts = partsOf(value);
    const listOf = (index: ListIndex): ItemList => ({
      length: index.length,
      item: (position) => index.item(parts, position),
    });
    return whenReady(isReference(value) ? this.#index(value) : ListIndex.of(value), listOf);
  }

  async #index(value: StoredValue): Promise<ListIndex> {
    const index = new ListIndex();
    for await (const text of this.parts.pieces.stream(value)) {
      index.push(text);
      await setImmediate();
    }
    return index;
  }
}

function all<Value>(values: Soon<Value>[]): Soon<Value[]> {
  return values.some((value) => value instanceof Promise) ? Promise.all(values) : (values as Value[]);
}
