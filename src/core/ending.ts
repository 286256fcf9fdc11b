import { isFailure, isFinalTaskState, type TaskState } from "../../sdk/contract/index.js";
import type { RunMachine } from "./run-machine.js";
import { hasBegun, type Instance, type RunTask } from "./run-task.js";

/** The ways in which a run can be told to end: by cancelling, by its timeout, or by marking it. */
export type Ending = "CANCELLED" | "TIMEOUT" | "SUCCESS" | "FAILED";

function stateAfter(ending: Ending, instance: Instance): TaskState {
  const { state } = instance;
  if (ending === "SUCCESS") return isFinalTaskState(state) && !isFailure(state) ? state : "SUCCESS";
  if (isFinalTaskState(state)) return state;
  if (ending === "CANCELLED") return "CANCELLED";
  return ending === "FAILED" && hasBegun(instance) ? "FAILED" : "SKIPPED";
}

/** There may be something to tear down: a setup has succeeded or, without setups, some work has begun. */
function isOwed<I extends Instance>(machine: RunMachine<I>, { node, own }: RunTask<I>): boolean {
  if (node.undoes) return true;
  if (!node.spec.teardown || own.allDone) return false;
  const setups = node.upstream.filter(({ spec }) => spec.setup);
  if (setups.length > 0) return setups.some((setup) => machine.at(setup).own.success > 0);
  return node.upstream.some((parent) => machine.at(parent).instances.some(hasBegun));
}

/** The transitions that end a run's tasks. */
export function endingStates<I extends Instance>(
  machine: RunMachine<I>,
  ending: Ending,
  spareTeardowns: boolean,
): [I, TaskState][] {
  return machine.tasks
    .filter((task) => !(spareTeardowns && isOwed(machine, task)))
    .flatMap(({ instances }) => instances.map((instance): [I, TaskState] => [instance, stateAfter(ending, instance)]))
    .filter(([instance, state]) => instance.state !== state);
}
