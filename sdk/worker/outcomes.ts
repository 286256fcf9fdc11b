import { inspect, types } from "node:util";
import { DagwireError, encodeJson, type Handover, LIMITS, type Outcome, type TaskError } from "../contract/index.js";
import { isOperator } from "../task/operator.js";
import { signalOf } from "../task/signals.js";
import { plainFieldsOf } from "./error-fields.js";

export type Failure = Extract<Outcome, { status: "failed" }>;

const MAX_CAUSES = 5;
/** What Python counts as false, as JSON. */
const EMPTY_ANSWERS = new Set(["false", "null", "0", '""', "[]", "{}"]);

export function failure(message: string, cause?: Failure["cause"]): Failure {
  return { status: "failed", error: { message }, cause };
}

export function attemptClosed(): DagwireError {
  return new DagwireError("ATTEMPT_CLOSED", "The attempt has ended. Await this call in the task.");
}

function isError(value: unknown): value is Error {
  return value instanceof Error || types.isNativeError(value);
}

function stackOf(error: unknown, depth: number): string {
  if (!isError(error)) return inspect(error);
  const causes = error instanceof AggregateError ? error.errors : error.cause === undefined ? [] : [error.cause];
  const shown = depth < MAX_CAUSES ? causes.slice(0, MAX_CAUSES - depth) : [];
  return [String(error.stack ?? error), ...shown.map((cause) => stackOf(cause, depth + 1))].join("\nCaused by: ");
}

export function describeError(error: unknown): TaskError {
  if (!isError(error)) return { message: typeof error === "string" ? error : inspect(error) };
  const name = String(error.name);
  // Our own errors are written for users, and their stacks show only our code. Operators drop theirs.
  const stack = error instanceof DagwireError || (!error.stack && !error.cause) ? undefined : stackOf(error, 0);
  return { name, message: String(error.message) || name, stack, ...plainFieldsOf(error) };
}

export function outcomeOfError(error: unknown): Outcome {
  const signal = signalOf(error);
  if (signal === "skip") return { status: "skipped", reason: (error as Error).message || undefined };
  return { status: "failed", error: describeError(error), cause: signal === "fail" ? "final" : undefined };
}

/** A fault in the DAG's code or the run's params, which another try would only repeat. */
export function finalFailure(error: unknown): Failure {
  return { status: "failed", error: describeError(error), cause: "final" };
}

export function outcomeOfValue(task: Handover, value: unknown): Outcome {
  if (isOperator(value)) {
    const advice = "Write `run: bash(...)` in place of `run: () => bash(...)`";
    return failure(`The task's function returned an operator, which would never run. ${advice}.`, "final");
  }
  if (signalOf(value)) {
    return failure(`The task's function returned a ${(value as Error).name}. Throw it instead.`, "final");
  }
  if (task.alert) return { status: "success" };
  if (task.role === "sensor" && (value === false || value === null || value === undefined)) {
    return { status: "waiting" };
  }
  if (value === undefined) return { status: "success" };
  try {
    const text = encodeJson(value, "The task's return value", LIMITS.xcomSize);
    // Other operators judge for themselves: a command that succeeds may well print nothing.
    const usersOwnCheck = task.role === "sensor" && (!task.operator || task.operator.kind === "python");
    return usersOwnCheck && EMPTY_ANSWERS.has(text) ? { status: "waiting" } : { status: "success", value: text };
  } catch (error) {
    return finalFailure(error);
  }
}
