import { DagwireError, type TaskSpec } from "../../sdk/contract/index.js";
import { undoIdOf } from "../../sdk/contract/undo.js";
import type { TaskContext } from "../../sdk/task/context.js";
import type { Dag, TaskFunction } from "../../sdk/task/dag.js";
import { nearestJson } from "../../sdk/task/parsed-params.js";

/** Stands in for a task's body. An approval's mock returns the answer. */
// biome-ignore lint/suspicious/noExplicitAny: a DAG's type does not carry its tasks' inputs
export type Mock = (inputs: any, context: TaskContext<any>) => unknown;

const ROLES_THAT_STAY = new Set(["branch", "shortCircuit", "sensor"]);

/** The same DAG, unpaused, with these functions in place of its tasks' own bodies. */
export function withMocks(dag: Dag, mocks: Record<string, Mock>): Dag {
  const unknown = Object.keys(mocks).find(
    (id) => !dag.manifest.tasks.some((task) => task.id === id) && !dag.code.tasks.has(id),
  );
  if (unknown !== undefined) {
    throw new DagwireError("TASK_NOT_FOUND", `DAG "${dag.id}" has no task "${unknown}" to mock.`);
  }
  const plain = Object.keys(mocks).find((id) => typeof mocks[id] !== "function");
  if (plain !== undefined) {
    throw new DagwireError("INVALID_INPUT", `The mock of "${plain}" must be a function, as in () => value.`);
  }
  const code = new Map(dag.code.tasks);
  const tasks = dag.manifest.tasks.map((spec): TaskSpec => {
    const mock = Object.hasOwn(mocks, spec.id) ? mocks[spec.id] : undefined;
    const undoId = undoIdOf(spec.id);
    // The real undo must not be given what a mock made up.
    if (spec.hasUndo && (mock || mocks[undoId]))
      code.set(undoId, { alerts: [], ...code.get(undoId), run: mocks[undoId] ?? (() => {}) });
    if (!mock) return spec;
    const kind = spec.role?.kind ?? "";
    const parseAnswer = code.get(spec.id)?.parseAnswer ?? ((answer) => answer);
    const approve: TaskFunction = async (inputs, context) => ({
      answer: nearestJson(await parseAnswer(nearestJson(await mock(inputs, context)))),
      by: "runDag",
      at: new Date().toISOString(),
    });
    code.set(spec.id, { alerts: [], ...code.get(spec.id), run: kind === "approval" ? approve : mock });
    return { ...spec, body: "function", role: ROLES_THAT_STAY.has(kind) ? spec.role : undefined };
  });
  const children = dag.children.map((child) => unpaused(child));
  return { ...dag, manifest: { ...dag.manifest, paused: false, tasks }, code: { ...dag.code, tasks: code }, children };
}

// One copy of each, so that a sub-DAG that is used twice is still one DAG.
const copies = new WeakMap<Dag, Dag>();

function unpaused(dag: Dag): Dag {
  const copy = copies.get(dag) ?? withMocks(dag, {});
  copies.set(dag, copy);
  return copy;
}
