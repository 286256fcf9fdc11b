import type { Manifest } from "../contract/index.js";
import type { Alert, TaskContext } from "./context.js";
import type { Operator } from "./operator.js";

// Two copies of the package can be loaded at once. They share this symbol but not its type, so no type names it.
export const DAG_BRAND = Symbol.for("dagwire.dag");

export type TaskFunction = (inputs: Record<string, unknown>, context: TaskContext) => unknown;
export type AlertFunction = (alert: Alert, context: TaskContext) => unknown;
/** Applies the author's schema, with its refinements and transforms. Rejects with a `DagwireError` that says why. */
export type Parser = (value: unknown) => Promise<unknown>;

export interface TaskCode {
  /** A branch's function already returns full ids. */
  run?: TaskFunction | Operator;
  /** Names an instance of a mapped task. */
  label?: (inputs: Record<string, unknown>) => string;
  parseAnswer?: Parser;
  parseOutput?: Parser;
  /** In the order of the manifest's. */
  alerts: (AlertFunction | Operator)[];
}

/** What a manifest cannot carry. It stays in the process that hosts the DAG. */
export interface DagCode {
  parseParams?: Parser;
  parseResult?: Parser;
  /** By name. */
  messages?: Map<string, { parse: Parser }>;
  tasks: Map<string, TaskCode>;
  alerts: (AlertFunction | Operator)[];
  /** Values and functions that templates may use. */
  macros?: Record<string, unknown>;
  filters?: Record<string, (...args: never[]) => unknown>;
}

/** What `dag()` returns. `Params` is what callers pass, and `Result` what a successful run gives them. */
export interface Dag<Id extends string = string, Params = unknown, Result = unknown> {
  readonly id: Id;
  readonly manifest: Manifest;
  /** When `dag()` was called, in milliseconds since the epoch. */
  readonly builtAt: number;
  readonly code: DagCode;
  /** The sub-DAGs that it was given as objects. Whoever hosts it hosts them too. */
  readonly children: readonly Dag[];
  /** Only types: never set. */
  readonly "~types"?: { params: Params; result: Result };
}

export function isDag(value: unknown): value is Dag {
  return typeof value === "object" && value !== null && DAG_BRAND in value;
}
