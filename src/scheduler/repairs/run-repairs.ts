import { canonicalJson, isFailure, isFinalRunState } from "../../../sdk/contract/index.js";
import type { TaskNode } from "../../core/graph.js";
import { isLeftOut, type PlannedChange, type RepairOrder } from "../../core/repair/order.js";
import { applyPlan, planRun, type RunPlan } from "../../core/repair/plan.js";
import { unneededTasks } from "../../core/repair/selection.js";
import type { TaskInstanceRow } from "../../store/generated/rows.js";
import type { Version } from "../../store/versions.js";
import type { Catalog } from "../catalog/catalog.js";
import { needsParsing, type Params } from "../catalog/params.js";
import { getOrAdd } from "../pass/maps.js";
import type { Pass } from "../pass/pass.js";
import type { RunLifecycle } from "../runs/lifecycle.js";
import type { RunLoader, RunSnapshot } from "../runs/loader.js";
import type { Quarantine } from "../runs/quarantine.js";
import type { RunQueues } from "../runs/run-queues.js";
import type { ActiveRun } from "../state/active-run.js";
import type { Events } from "../state/events.js";
import type { RunTable } from "../state/run-table.js";
import type { TaskLifecycle } from "../tasks/lifecycle.js";
import type { Past } from "../tasks/past.js";
import type { Transitions } from "../tasks/transitions.js";
import type { ItemKeys } from "../values/item-keys.js";
import type { ReturnValues } from "../values/return-values.js";

export type Order = RepairOrder & {
  keepVersion?: boolean;
  /** The version to move to, in place of the current one. */
  target?: Version;
  /** The run's params as the new version takes them. */
  params?: Params;
};

/** What an order does to one run. */
export interface RunRepair extends RunPlan {
  snapshot: RunSnapshot;
  order: Order;
  /** The versions that the run has before and afterwards. */
  previous: Version;
  version: Version;
  /** The failed tasks' child runs, which they take up again. */
  childRunIds: string[];
}

/** By task id, the keys of the items that its instances have now. */
export type KnownItems = Map<string, string[]>;

interface Parts {
  pass: Pass;
  catalog: Catalog;
  runs: RunTable;
  events: Events;
  returnValues: ReturnValues;
  itemKeys: ItemKeys;
  transitions: Transitions;
  past: Past;
  tasks: TaskLifecycle;
  queues: RunQueues;
  loader: RunLoader;
  lifecycle: RunLifecycle;
  quarantine: Quarantine;
}

const startsAgain = ({ kind, to }: PlannedChange): boolean =>
  to === "NONE" && (kind === "CLEARED" || kind === "UNDONE" || kind === "REEVALUATED");

function takesUpChild({ state, childRunId, upgradeChild }: TaskInstanceRow, { kind }: PlannedChange): boolean {
  return childRunId !== null && (state === "SUCCESS" ? kind === "UNDONE" : isFailure(state) || upgradeChild !== null);
}

/** Repairs one run: `plan` at any time, `prepare` when a step may read, and `apply` when it may change memory. */
export class RunRepairs {
  constructor(private readonly parts: Parts) {}

  /** It goes by memory if the run is there, and changes nothing. */
  plan(stored: RunSnapshot, order: Order): RunRepair {
    const snapshot = this.latest(stored);
    const { row, instances = [] } = snapshot;
    const moves = order.action === "UPGRADE" || (order.action === "CLEAR" && !order.keepVersion);
    const target = order.target ?? this.parts.catalog.byKey(row.dagKey).version;
    const version = moves && target.row.key !== row.versionKey ? target : snapshot.version;
    const quarantined = row.quarantine !== null;
    const sparesTeardowns = row.state === "RUNNING" && !quarantined;
    const plan = planRun(
      { state: row.state, graph: snapshot.version.graph, instances, sparesTeardowns, ending: row.ending !== null },
      version.graph,
      order,
    );
    const parents = new Map(
      instances.filter(({ childRunId }) => childRunId !== null).map((one) => [`${one.taskId}/${one.mapIndex}`, one]),
    );
    const childRunIds = (parents.size > 0 ? plan.changes.filter(startsAgain) : []).flatMap((change) => {
      const parent = parents.get(`${change.taskId}/${change.mapIndex}`);
      return parent && takesUpChild(parent, change) ? (parent.childRunId as string) : [];
    });
    // Any repair lifts a quarantine, but one that selects nothing leaves the version alone.
    const after = plan.affects ? version : snapshot.version;
    return {
      ...plan,
      affects: plan.affects || quarantined,
      snapshot: stored,
      order,
      previous: snapshot.version,
      version: after,
      childRunIds,
    };
  }

  /** Reads which item each instance has, while the lists that the repair may change are still there. */
  async prepare({ snapshot, order, affects, remapped }: RunRepair): Promise<KnownItems> {
    const { returnValues, itemKeys } = this.parts;
    const { row, version, instances = [] } = this.latest(snapshot);
    const known: KnownItems = new Map();
    if (affects && (order.action === "SUCCESS" || order.action === "FAILED")) {
      await returnValues.prefetch(row.id, version.graph.resultNodes, instances);
    }
    const byTask = new Map<string, TaskInstanceRow[]>();
    for (const one of instances) if (one.state !== "REMOVED") getOrAdd(byTask, one.taskId, () => []).push(one);
    const instancesOf = ({ spec }: TaskNode): TaskInstanceRow[] => byTask.get(spec.id) ?? [];
    for (const node of remapped.flatMap((id) => version.graph.node(id) ?? [])) {
      const own = instancesOf(node);
      if (own.some(({ mapIndex }) => mapIndex < 0) || own.every(({ item }) => item !== null)) continue;
      const keys = await itemKeys.read(row.id, node, instancesOf);
      if (keys.length === own.length) known.set(node.spec.id, keys);
    }
    return known;
  }

  /** The plan must have been made since anything last changed. `actor` is who marks. */
  apply(repair: RunRepair, known: KnownItems, actor?: string): ActiveRun {
    const { pass, runs, tasks, loader, lifecycle, quarantine } = this.parts;
    const { order, version, changes, keepsEnding } = repair;
    const run = loader.adopt(repair.snapshot);
    if (!repair.affects) return run;
    for (const [taskId, keys] of known) {
      for (const instance of run.machine?.task(taskId)?.instances ?? []) {
        instance.item ??= keys[instance.mapIndex] ?? null;
        pass.work.put("taskInstance", instance);
      }
    }
    if (version.row.key !== run.row.versionKey) this.#move(run, repair);
    if (changes.length > 0 && !run.machine) tasks.build(run, []);

    const endsRun = order.taskIds === undefined && (order.action === "SUCCESS" || order.action === "FAILED");
    if (endsRun) lifecycle.stop(run, order.action as "SUCCESS" | "FAILED");
    else this.#change(run, repair);
    for (const { taskId, mapIndex, kind } of changes) {
      const instance = kind === "MARKED" && actor !== undefined && run.machine?.instance(taskId, mapIndex);
      if (instance) instance.markedBy = JSON.stringify(actor);
    }
    if (endsRun) return run;

    quarantine.lift(run);
    const { state, ending, error } = run.row;
    const kept = keepsEnding
      ? { ending: isFinalRunState(state) ? state : ending, error }
      : { ending: null, error: null };
    Object.assign(run.row, kept);
    if (run.row.partial && !run.machine?.allInstances().some(isLeftOut)) run.row.partial = null;
    runs.save(run);
    runs.touched.add(run);
    if (run.machine?.outcome && run.state !== "RUNNING") lifecycle.finish(run);
    else if (isFinalRunState(run.state)) {
      lifecycle.requeue(run);
      Object.assign(run.row, kept);
    }
    return run;
  }

  /** Skips the tasks that these do not need, in a run that has not started. */
  leaveOutOthers(run: ActiveRun, taskIds: string[]): void {
    const unneeded = unneededTasks(run.version.graph, taskIds);
    if (unneeded.length === 0) return;
    const machine = run.machine ?? this.parts.tasks.build(run, []);
    for (const node of unneeded) for (const instance of machine.at(node).instances) run.set(instance, "SKIPPED");
    run.row.partial = true;
    this.parts.runs.save(run);
  }

  /** Params that nobody has checked against the new version are parsed again, if its schema is another. */
  #move(run: ActiveRun, { version, order }: RunRepair): void {
    const { queues, lifecycle } = this.parts;
    const { row } = run;
    const schemaOf = ({ manifest }: Version): string =>
      canonicalJson([manifest.paramsSchema, manifest.paramsParsedByWorker]);
    const outdated = run.state !== "QUEUED" && schemaOf(run.version) !== schemaOf(version);
    const unqueued = run.state === "QUEUED" && needsParsing(row);
    const given = row.givenParams ?? row.params;
    lifecycle.moveTo(run, version);
    if (order.params) {
      lifecycle.setParams(run, order.params);
      if (unqueued) queues.enqueue(run);
    } else if (outdated) {
      const givenParams = version.manifest.paramsParsedByWorker ? given : null;
      lifecycle.setParams(run, { ...row, params: given, givenParams, revivedParams: null });
    }
  }

  #change(run: ActiveRun, repair: RunRepair): void {
    const { pass, events, transitions, past } = this.parts;
    const { machine } = run;
    if (!machine) return;
    past.forget(run);
    for (const change of repair.changes.filter(startsAgain)) {
      const instance = machine.instance(change.taskId, change.mapIndex);
      if (instance && repair.order.dropMessages) instance.message = null;
      if (instance) instance.upgradeChild = takesUpChild(instance, change) ? !repair.order.keepVersion : null;
    }
    for (const instance of repair.clearedWhole.flatMap((taskId) => machine.task(taskId)?.removed ?? [])) {
      instance.removedFrom = null;
      pass.work.put("taskInstance", instance);
    }
    applyPlan(machine, repair, (instance) => transitions.reset(instance));
    // An instance that has only been created has made no transition, and subscribers would not hear of it.
    for (const { taskId, mapIndex, kind, from, to } of repair.changes) {
      const instance = from === to && kind !== "MARKED" && machine.instance(taskId, mapIndex);
      if (instance) events.taskEvent(instance);
    }
  }

  /** The run as memory has it, if it is there. */
  latest(stored: RunSnapshot): RunSnapshot {
    const run = this.parts.runs.get(stored.row.id);
    return run
      ? { row: run.row, version: run.version, instances: run.machine?.allInstances() ?? stored.instances }
      : stored;
  }
}
