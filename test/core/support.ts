import { expandTasks, validateManifest } from "#sdk/contract/index.js";
import { Graph } from "#src/core/graph.js";
import { itemKeys } from "#src/core/mapping.js";
import { applyPlan, planRun } from "#src/core/repair/plan.js";
import { RunMachine } from "#src/core/run-machine.js";

export const over = (task) => [{ name: "item", task }];

/** `tasks` holds each task's options by id. A task follows what it is mapped over without saying so. */
export function graphOf(tasks, groups = undefined) {
  const specs = Object.entries(tasks).map(([id, { after = [], ...spec }]) => ({
    id,
    body: "function",
    upstream: [...new Set([after, expandTasks(spec)].flat())],
    ...spec,
  }));
  return new Graph(validateManifest({ format: 1, id: "d", timezone: "UTC", tasks: specs, groups }));
}

export const nameOf = ({ taskId, mapIndex }) => (mapIndex < 0 ? taskId : `${taskId}[${mapIndex}]`);

/** A state machine with the least that a scheduler does around it. An instance keeps its own `value`. */
export class Run {
  refusals = [];
  pastAsked = [];
  itemReads = [];
  transitions = 0;

  constructor(graph, stored = []) {
    this.#load(graph, stored);
    this.settle();
  }

  #load(graph, stored, previous = graph) {
    const blank = { derived: false, attempt: 0, attemptBase: 0, valueLength: null, follow: null };
    this.machine = new RunMachine(graph, {
      create: (taskId, mapIndex) => ({ taskId, mapIndex, state: "NONE", ...blank }),
      drop() {},
      changed: () => this.transitions++,
      ready: (instance) => this.machine.set(instance, "SCHEDULED"),
      refuse: (instance, reason) => {
        this.refusals.push(reason);
        this.machine.set(instance, "FAILED");
      },
      awaitPast: (task) => this.pastAsked.push(task.node.spec.id),
      awaitItems: (task, proceed) =>
        this.itemReads.push(
          (
            (keys) => () =>
              proceed(keys)
          )(this.#keys(task.node)),
        ),
      renumbered() {},
    });
    this.machine.load(stored, previous);
  }

  #keys({ axes, sources }) {
    const lists = sources.map((source) => {
      const values = this.machine.at(source).instances.flatMap(({ value }) => (value === undefined ? [] : [value]));
      return [source.spec.id, (source.axes ? values : (values[0] ?? [])).map((item) => JSON.stringify(item))];
    });
    return itemKeys(axes, new Map(lists), (text) => text);
  }

  settle({ read = true } = {}) {
    this.machine.settle();
    while (read && this.itemReads.length > 0) {
      this.itemReads.shift()();
      this.machine.settle();
    }
    return this;
  }

  get(name) {
    return this.machine.allInstances().find((instance) => nameOf(instance) === name);
  }

  get states() {
    return Object.fromEntries(this.machine.allInstances().map((instance) => [nameOf(instance), instance.state]));
  }

  get scheduled() {
    return Object.keys(this.states).filter((name) => this.states[name] === "SCHEDULED");
  }

  /** Gives a scheduled instance an attempt that leaves it in this state. */
  end(name, state = "SUCCESS", { value, follow, read } = {}) {
    const instance = this.get(name);
    if (instance?.state !== "SCHEDULED" && instance?.state !== "RUNNING")
      throw new Error(`${name} is ${instance?.state}.`);
    if (instance.state === "SCHEDULED") instance.attempt++;
    const valueLength = value === undefined ? null : Array.isArray(value) ? value.length : -1;
    Object.assign(instance, { value, valueLength, follow: follow ? JSON.stringify(follow) : null });
    this.machine.set(instance, state);
    return this.settle({ read });
  }

  finish() {
    while (this.scheduled.length > 0) this.end(this.scheduled[0]);
    return this;
  }

  /** The same run, built again from what would be stored. */
  reloaded() {
    return new Run(this.machine.graph, structuredClone(this.machine.allInstances()).reverse());
  }

  plan(order, graph = this.machine.graph, state = (order.action !== "UPGRADE" && this.machine.outcome) || "RUNNING") {
    const run = { state, sparesTeardowns: true, graph: this.machine.graph, instances: this.machine.allInstances() };
    return planRun(run, graph, { action: "CLEAR", ...order });
  }

  repair(order, graph = this.machine.graph) {
    const plan = this.plan(order, graph);
    for (const task of plan.remapped.flatMap((id) => this.machine.task(id) ?? [])) {
      if (task.standIn || !task.expanded) continue;
      for (const [index, key] of this.#keys(task.node).entries()) task.instances[index].item ??= key;
    }
    if (graph !== this.machine.graph) this.#load(graph, this.machine.allInstances(), this.machine.graph);
    applyPlan(this.machine, plan, (instance) =>
      Object.assign(instance, { value: undefined, valueLength: null, follow: null, attemptBase: instance.attempt }),
    );
    return this.settle();
  }
}
