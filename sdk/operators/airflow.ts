import { DagwireError, type Json } from "../contract/index.js";
import type { Operator } from "../task/operator.js";
import { operatorOf } from "./spec.js";

/**
 * Runs an operator of any Airflow provider that the worker's Python has, and returns what it returns.
 * `path` is its module and class. `args` are its own arguments, by their Python names, and Airflow renders them.
 */
export function airflowOperator<Result = Json>(path: string, args: Record<string, Json> = {}): Operator<Result> {
  if (!/^\w+(\.\w+)+$/.test(path)) {
    const example = "airflow.providers.standard.operators.bash.BashOperator";
    throw new DagwireError(
      "INVALID_DAG",
      `airflowOperator needs a module and a class, as in "${example}", but got "${path}".`,
    );
  }
  const owned = ["task_id", "retries", "trigger_rule", "pool", "queue"].find((name) => name in args);
  if (owned)
    throw new DagwireError("INVALID_DAG", `airflowOperator takes no ${owned}. Set it on the task, with d.task().`);
  return operatorOf("airflow", { path, args }, { local: true });
}
