import type { OperatorSpec, TaskRole } from "../contract/index.js";

const OPERATOR = Symbol.for("dagwire.operator");

/** The functions among an operator's arguments, such as a response check. They stay with the DAG's code. */
export type OperatorCode = Record<string, (...args: never[]) => unknown>;

export interface OperatorParts {
  /** What a worker executes. */
  spec?: OperatorSpec;
  code?: OperatorCode;
  /** It answers a sensor's check, so its task is a sensor. */
  sensor?: boolean;
  /** In place of `spec`, for what the scheduler does itself. */
  role?: TaskRole;
}

/** A task's body as data. `Result` is the value that it returns. */
export interface Operator<Result = unknown> extends Readonly<OperatorParts> {
  /** Only types: never set. A symbol would differ between two copies of the package. */
  readonly "~kind": "operator";
  readonly "~result"?: Result;
}

export function createOperator<Result>(parts: OperatorParts): Operator<Result> {
  return { ...parts, [OPERATOR]: true } as OperatorParts as Operator<Result>;
}

export function isOperator(value: unknown): value is Operator {
  return typeof value === "object" && value !== null && OPERATOR in value;
}
