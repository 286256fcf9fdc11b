import { DagwireError } from "../contract/index.js";
import type { TaskFunction } from "../task/dag.js";
import { describeIssues, type Schema } from "./schemas/schema.js";

function checkEmitted(schema: Schema, value: unknown): void {
  const result = schema["~standard"].validate(value);
  if (result instanceof Promise) {
    result.catch(() => {});
    throw new DagwireError(
      "INVALID_DAG",
      "The emits schema threw or is async, but emit must check each value at once.",
    );
  }
  if (!result.issues) return;
  throw new DagwireError(
    "INVALID_VALUE",
    `The emitted value does not fit the emits schema: ${describeIssues(result.issues)}.`,
  );
}

/** Gives the function a context whose `emit` throws on a value that the schema refuses. */
export function withCheckedEmit(run: TaskFunction, schema: Schema): TaskFunction {
  return (inputs, context) => {
    const emit = (value: unknown): void => {
      checkEmitted(schema, value);
      context.emit(value);
    };
    // A copy would lose the context's getters.
    return run(inputs, new Proxy(context, { get: (_, key) => (key === "emit" ? emit : Reflect.get(context, key)) }));
  };
}
