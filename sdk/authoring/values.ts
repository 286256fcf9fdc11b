import type { Json, TriggerRule } from "../contract/index.js";
import type { Operator } from "../task/operator.js";
import type { GroupHandle, TaskHandle } from "./handles.js";

/** Nothing is assignable to this, so the compiler's error shows `Why`. */
export interface Refused<Why extends string, Expected = unknown> {
  readonly "~refused": [Why, Expected];
}

// biome-ignore lint/suspicious/noConfusingVoidType: this is what a function without a return statement gives.
type Nothing = undefined | void;
type Encodes<Encoded = unknown> = { toJSON(): Encoded };
type Unstorable =
  | bigint
  | symbol
  | ((...args: never[]) => unknown)
  | ReadonlyMap<unknown, unknown>
  | ReadonlySet<unknown>
  | PromiseLike<unknown>
  | RegExp;

/** A value as it is after JSON: a `Date` is a string, and `undefined` in an array is `null`. */
export type Jsonified<T> = unknown extends T
  ? T
  : T extends Json
    ? T
    : T extends Nothing
      ? undefined
      : T extends Encodes<infer Encoded>
        ? Encoded
        : T extends readonly unknown[]
          ? {
              -readonly [K in keyof T]: undefined extends T[K]
                ? Jsonified<Exclude<T[K], Nothing>> | null
                : Jsonified<T[K]>;
            }
          : { -readonly [K in keyof T]: Jsonified<T[K]> };

type Storable<T> = T extends Json | Nothing | Encodes
  ? T
  : T extends Unstorable
    ? never
    : T extends object
      ? { [K in keyof T]: Storable<T[K]> }
      : T;

/** Adds nothing to a type that a task's function may return, and refuses any other. */
export type Returnable<Returned, Value = Awaited<Returned>> = unknown extends Value
  ? unknown
  : [Extract<Value, Operator>] extends [never]
    ? [Value] extends [Storable<Value>]
      ? unknown
      : Refused<"A task's value must survive JSON: no bigint, function, Map, Set or nested promise">
    : Refused<"A function cannot return an operator: pass the operator itself as run">;

/** The compiler types a function's `"paid"` as a string before it reads the schema, so only the worker can check it. */
export type Widened<T> = T extends string
  ? string
  : T extends number
    ? number
    : T extends boolean
      ? boolean
      : T extends readonly (infer Item)[]
        ? readonly Widened<Item>[]
        : T extends Encodes
          ? T
          : T extends object
            ? { [K in keyof T]: Widened<T[K]> }
            : T;

/** What handles and literals, alone or in arrays and objects, stand for once the tasks have run. */
export type Resolved<T, Absent = never> =
  T extends TaskHandle<infer Value>
    ? Value | Absent
    : T extends GroupHandle<infer Output>
      ? Resolved<Output, Absent>
      : T extends Json | Nothing | Encodes
        ? Jsonified<T>
        : T extends object
          ? { -readonly [K in keyof T]: Resolved<T[K], Absent> }
          : T;

type ItemOf<Collection> = unknown extends Collection
  ? Collection
  : Collection extends readonly (infer Item)[]
    ? Item
    : Collection extends object
      ? [key: string, value: Collection[keyof Collection]]
      : never;

export type Expandable<Expand> = {
  [K in keyof Expand]: [Resolved<Expand[K]>] extends [string | number | boolean | null | undefined]
    ? Refused<"A task can be mapped only over an array or an object">
    : unknown;
};

/** Only `all_success` waits for every input to have a value. */
export type AbsentUnder<Rule extends TriggerRule, Teardown extends boolean> = [Rule, Teardown] extends [
  "all_success",
  false,
]
  ? never
  : undefined;

/** The first argument of a task's function: its inputs, and one item of each list that it is mapped over. */
export type Arguments<Inputs, Expand, Absent> = {
  [K in keyof Inputs | keyof Expand]: K extends keyof Inputs
    ? Resolved<Inputs[K], Absent>
    : ItemOf<Resolved<Expand[K & keyof Expand]>>;
} & {};

/** A mapped task gives the array of the values that its instances returned. */
export type Gathered<Value, Expand> = [keyof Expand] extends [never] ? Value : Exclude<Value, undefined>[];
