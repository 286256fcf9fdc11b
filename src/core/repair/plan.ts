import { DagwireError, isFinalRunState, type RunState } from "../../../sdk/contract/index.js";
import { endingStates } from "../ending.js";
import { remappedSince } from "../expansion.js";
import type { Graph, TaskNode } from "../graph.js";
import type { RunMachine } from "../run-machine.js";
import { hasBegun, type Instance, type RunTask } from "../run-task.js";
import type { PlannedChange, RepairOrder, Trial } from "./order.js";
import { select } from "./selection.js";
import { copyRun, describe, RepairTrial } from "./trial.js";

export interface RunToRepair {
  state: RunState;
  graph: Graph;
  /** None if it has never started. */
  instances: Instance[];
  /** If it is told to end, its teardowns can still run. */
  sparesTeardowns?: boolean;
  /** It has been told to end. */
  ending?: boolean;
}

export interface RunPlan {
  /** False if the order finds nothing to do in the run, which is then left as it is, version and all. */
  affects: boolean;
  changes: PlannedChange[];
  /** The ids of the tasks that keep a result made from old values. */
  stale: string[];
  /** The ids of the mapped tasks whose lists may change. */
  remapped: string[];
  /** The ids of the tasks that are cleared whole, so that not even a removed instance keeps its result. */
  clearedWhole: string[];
  /** The run goes forwards again, so its undos are removed. */
  goesOn?: boolean;
  /** It does not change the state that the run ends in. */
  keepsEnding?: boolean;
}

const NO_PLAN: RunPlan = { affects: false, changes: [], stale: [], remapped: [], clearedWhole: [] };

/** Tries a repair on a copy of a run, fitted to `graph`, and says all that it does. It reads no values. */
export function planRun(run: RunToRepair, graph: Graph, order: RepairOrder): RunPlan {
  const machine = copyRun(run.instances, run.graph, graph);
  const { action, taskIds, onlyFailed, onlyMissing } = order;
  if (action !== "CLEAR" && action !== "UPGRADE" && taskIds === undefined) return planEnding(run, machine, action);

  const { targets, whole } = action === "UPGRADE" ? { targets: new Set<Trial>(), whole: [] } : select(machine, order);
  const ended = isFinalRunState(run.state);
  const ofUndos = targets.size > 0 && [...targets].every(({ taskId }) => graph.node(taskId)?.undoes);
  const goesOn = (action === "CLEAR" || action === "SUCCESS") && !ofUndos;
  const undone = undoneIn(machine);
  // A run that timed out, or was cancelled in the queue, has no task that failed.
  const revives =
    action === "CLEAR" &&
    !taskIds &&
    !onlyMissing &&
    ended &&
    (!onlyFailed || run.state !== "SUCCESS" || undone.size > 0);
  if (action === "UPGRADE" ? ended || run.graph === graph : targets.size === 0 && !revives) return NO_PLAN;
  if (goesOn && graph.undoNodes.some((node) => !machine.at(node).own.allDone)) {
    throw new DagwireError(
      "CONFLICT",
      "The run is being undone. Wait until it has ended, or stop its undos with `dagwire runs stop-teardowns`.",
    );
  }

  const trial = new RepairTrial(machine, remappedSince(run.graph, graph));
  const keepsEnding = ofUndos || action === "UPGRADE";
  if (ofUndos || (action === "UPGRADE" && run.ending)) trial.skipAdded();
  if (action === "UPGRADE") trial.wake();
  else if (action === "CLEAR") trial.clear(targets, onlyFailed);
  else trial.mark(targets, action);
  if (ofUndos) trial.releaseUndos();
  if (goesOn) {
    trial.redo(undone);
    trial.reviveSkipped();
  }
  let stale = trial.settle();
  while (order.includeStale && stale.size > 0) {
    trial.clear(stale, onlyFailed);
    stale = trial.settle();
  }
  // The tasks of a run that waits to start are no news.
  const changes = trial.changes().filter(({ kind }) => kind !== "ADDED" || ended || run.instances.length > 0);
  return {
    affects: changes.length > 0 || revives || run.graph !== graph,
    goesOn,
    keepsEnding,
    changes,
    stale: [...new Set([...stale].map(({ taskId }) => taskId))],
    remapped: [...trial.remapped].map(({ spec }) => spec.id),
    clearedWhole: action === "CLEAR" ? whole.map(({ spec }) => spec.id) : [],
  };
}

/** A child run may have been undone in part by an undo that failed. */
function undoneIn(machine: RunMachine<Trial>): Set<Trial> {
  const undone = machine.graph.undoNodes.flatMap((node) =>
    machine
      .at(node)
      .instances.filter((undo) => undo.state === "SUCCESS" || (!node.spec.body && hasBegun(undo)))
      .flatMap(({ mapIndex }) => machine.at(node.undoes as TaskNode).instance(mapIndex) ?? []),
  );
  return new Set(undone.filter(({ state }) => state === "SUCCESS"));
}

function planEnding(run: RunToRepair, machine: RunMachine<Trial>, state: "SUCCESS" | "FAILED"): RunPlan {
  const changes = endingStates(machine, state, run.sparesTeardowns ?? false).map(([instance, to]) => ({
    ...describe(instance, "MARKED"),
    to,
  }));
  return { ...NO_PLAN, changes, affects: changes.length > 0 || run.state !== state };
}

/**
 * Makes a plan's changes on the run itself, which must have been fitted to the plan's graph. `reset` gives a cleared
 * instance its fresh start.
 */
export function applyPlan<I extends Instance>(
  machine: RunMachine<I>,
  plan: RunPlan,
  reset: (instance: I) => void,
): void {
  if (plan.goesOn) machine.removeUndos();
  for (const taskId of plan.remapped) machine.reopen(machine.task(taskId) as RunTask<I>);
  for (const { taskId, mapIndex, kind, to, derived } of plan.changes) {
    const instance = machine.instance(taskId, mapIndex);
    if (!instance) continue;
    if (kind === "CLEARED" || kind === "UNDONE") {
      machine.set(instance, "NONE");
      reset(instance);
    }
    machine.set(instance, to, derived);
  }
}
