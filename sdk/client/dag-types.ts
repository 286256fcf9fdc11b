import { DagwireError } from "../contract/errors.js";
import type { Json } from "../contract/json.js";
import type { Dag } from "../task/dag.js";

/** What `dagwire generate` writes for each DAG. */
export interface DagTypes {
  params: unknown;
  result: unknown;
  taskId: string;
  /** Payloads, by the message's name. */
  messages?: object;
  /** By the approval's id. */
  answers?: object;
  /** The values of the tasks that have an output schema, by id. */
  outputs?: object;
  /** What the tasks that have an emits schema emit, by id. */
  emits?: object;
}

export type DagsShape<Dags> = Record<keyof Dags, DagTypes>;
export type AnyDags = Record<string, { params: unknown; result: Json; taskId: string }>;

export type DagId<Dags> = keyof Dags & string;

type TypesOf<Dags extends DagsShape<Dags>, Ref> =
  Ref extends Dag<string, infer Params, infer Result>
    ? { params: Params; result: Result; taskId: string }
    : Dags[Ref & keyof Dags];

export type ParamsFor<Dags extends DagsShape<Dags>, Ref> = TypesOf<Dags, Ref>["params"];
export type ResultFor<Dags extends DagsShape<Dags>, Ref> = TypesOf<Dags, Ref>["result"];
export type TaskIdFor<Dags extends DagsShape<Dags>, Ref> = TypesOf<Dags, Ref>["taskId"];

type Anything = Record<string, unknown>;

/** A DAG's own type cannot know what its function declares, so one given as an object is looked up by its id. */
type GeneratedFor<Dags, Ref> = Dags[(Ref extends Dag<infer Id> ? Id : Ref) & keyof Dags];

/** A DAG that was not generated, or was not named, allows any name and any value. */
export type NamedTypes<Dags extends DagsShape<Dags>, Ref, Kind extends "messages" | "answers" | "outputs" | "emits"> = [
  Ref,
] extends [never]
  ? Anything
  : string extends (Ref extends Dag<infer Id> ? Id : never)
    ? Anything
    : [GeneratedFor<Dags, Ref>] extends [never]
      ? Anything
      : GeneratedFor<Dags, Ref> extends Record<Kind, infer Named>
        ? Named
        : Anything;

/** Any JSON, unless the task has an `emits` schema. */
export type EmittedBy<Dags extends DagsShape<Dags>, Ref, Id> =
  NamedTypes<Dags, Ref, "emits"> extends Record<Id & string, infer Value>
    ? unknown extends Value
      ? Json
      : Value
    : Json;

/** A task's id starts with those of its groups. */
type GroupsOf<TaskId> = TaskId extends `${infer Group}.${infer Rest}` ? Group | `${Group}.${GroupsOf<Rest>}` : never;
export type TaskOrGroupFor<Dags extends DagsShape<Dags>, Ref> = TaskIdFor<Dags, Ref> | GroupsOf<TaskIdFor<Dags, Ref>>;

type NoParams = Record<never, never>;

/** `params` may be left out only if the DAG requires none. */
export type WithParams<Params> = NoParams extends Params ? { params?: Params } : { params: Params };
export type OptionsArgument<Params, Options> = NoParams extends Params
  ? [options?: Options & { params?: Params }]
  : [options: Options & { params: Params }];

/** A run's id, or an object that has it. What `trigger` returns also carries the type of the run's result. */
export type RunRef<Result = unknown> = string | { readonly id: string; readonly "~result"?: Result };

export function idOf(ref: string | { readonly id: string }): string {
  const id = typeof ref === "string" ? ref : ref?.id;
  if (typeof id === "string") return id;
  const given =
    ref instanceof Promise ? "a promise. Await it first" : ref && typeof ref === "object" ? "an object with none" : ref;
  throw new DagwireError("INVALID_INPUT", `Expected an id, or an object that has one, but got ${given}.`);
}
