// Python's values. Templates see nothing else, and every member comes from a table, so JavaScript is out of reach.
import { fail } from "../errors.js";
import { Text } from "../text.js";

/** An `int` is a bigint and a `float` a number. A tuple is a frozen array. */
export type Value = Key | Text | Value[] | Dict | PyObject | Callable | Undefined;
export type Key = null | boolean | bigint | number | string | KeyObject;
export type Dict = Map<Key, Value>;
export type Keywords = Map<string, Value>;
export type Pending<Result = Value> = Result | Promise<Result>;

/** It can be tested and given a default. Any other use is an error. */
export class Undefined {
  constructor(readonly problem: string) {}
}

/** What `a if condition` gives when the condition is false. Unlike other undefined values, it prints as nothing. */
export const OMITTED = new Undefined("the inline if has no else");

export class Callable {
  /** For a class: its static members. */
  members?: PyObject;

  constructor(readonly call: (args: Value[], keywords: Keywords) => Pending) {}
}

export abstract class PyObject {
  abstract readonly type: string;
  abstract member(name: string): Pending<Value | undefined>;

  str(): string {
    return fail(`${this.type} cannot be printed: use one of its members`);
  }

  repr(): string {
    return fail(`${this.type} cannot be printed inside a list or a dict`);
  }
}

/** An object that can be a dict's key. It equals only itself. */
export abstract class KeyObject extends PyObject {}

type Member = Value | undefined | (() => Pending<Value | undefined>);

/** An object with fixed members. A function among them is read when it is asked for. */
export class Namespace extends PyObject {
  readonly members: Map<string, Member>;

  constructor(
    readonly type: string,
    members: Record<string, Member>,
    private readonly fallback?: (name: string) => Pending<Value | undefined>,
  ) {
    super();
    this.members = new Map(Object.entries(members));
  }

  member(name: string): Pending<Value | undefined> {
    const member = this.members.get(name);
    if (member === undefined) return this.fallback?.(name);
    return typeof member === "function" ? member() : member;
  }
}

/** Matches arguments to a signature such as `"width fillchar?"`. An optional one that is left out is undefined. */
export function bind(signature: string, args: Value[], keywords: Keywords): Value[] {
  const parameters = signature.split(" ").filter(Boolean);
  const names = parameters.map((parameter) => parameter.replace("?", ""));
  const usage = (): string => `the arguments are (${parameters.join(", ")})`;
  if (args.length > names.length) fail(`too many arguments: ${usage()}`);
  for (const name of keywords.keys()) if (names.indexOf(name) < args.length) fail(`unexpected ${name}=: ${usage()}`);
  return names.map((name, index) => {
    const value = index < args.length ? args[index] : keywords.get(name);
    if (value === undefined && parameters[index] === name) fail(`${name} is missing: ${usage()}`);
    return value as Value;
  });
}

export function callable(signature: string, run: (...args: Value[]) => Pending): Callable {
  return new Callable((args, keywords) => run(...bind(signature, args, keywords)));
}

/** Methods or filters by name: the signature of what follows the subject, and the body. */
export type Methods<Self> = Record<string, [signature: string, run: (self: Self, ...args: Value[]) => Pending]>;

export function own<Entry>(table: Record<string, Entry>, name: string): Entry | undefined {
  return Object.hasOwn(table, name) ? table[name] : undefined;
}

export function methodOf<Self>(methods: Methods<Self>, self: Self, name: string): Callable | undefined {
  const method = own(methods, name);
  return method && callable(method[0], (...args) => method[1](self, ...args));
}

export const tuple = (items: Value[]): Value[] => Object.freeze(items) as Value[];
/** The names of the items of a named tuple. */
export const ITEM_NAMES = new WeakMap<Value[], string[]>();

export function namedTuple(items: Record<string, Value>): Value[] {
  const values = tuple(Object.values(items));
  ITEM_NAMES.set(values, Object.keys(items));
  return values;
}

const views = new WeakSet<Value[] | Dict>();
export const isView = (items: Value[] | Dict): boolean => views.has(items);

/** Python's generators, ranges, dict views and mappings work as lists or dicts here, but cannot be printed. */
export function view<Items extends Value[] | Dict>(items: Items): Items {
  views.add(items);
  return items;
}

export const isString = (value: Value): value is string | Text => typeof value === "string" || value instanceof Text;
export const isNumber = (value: Value): value is bigint | number | boolean =>
  typeof value === "bigint" || typeof value === "number" || typeof value === "boolean";

export function defined<Known extends Value>(value: Known): Exclude<Known, Undefined> {
  return value instanceof Undefined ? fail(value.problem) : (value as Exclude<Known, Undefined>);
}

export function typeOf(value: Value): string {
  if (defined(value) === null) return "None";
  if (isString(value)) return "str";
  if (Array.isArray(value)) return Object.isFrozen(value) ? "tuple" : "list";
  if (value instanceof Map) return "dict";
  if (value instanceof PyObject) return value.type;
  if (isNumber(value)) return typeof value === "bigint" ? "int" : typeof value === "number" ? "float" : "bool";
  return "function";
}

export function expected(what: string, value: Value): never {
  fail(`expected ${what} but got ${typeOf(value)}`);
}

export function asString(value: Value): string {
  return isString(value) ? value.toString() : expected("a string", value);
}

export function asInt(value: Value): number {
  return typeof value === "bigint" || typeof value === "boolean" ? Number(value) : expected("an integer", value);
}

export function asFloat(value: Value): number {
  return isNumber(value) ? Number(value) : expected("a number", value);
}

export function asKey(value: Value): Key {
  if (isString(value)) return value.toString();
  return value === null || isNumber(value) || value instanceof KeyObject
    ? value
    : expected("a string or a number as a key", value);
}

export function truthy(value: Value): boolean {
  if (value === OMITTED) return false;
  if (value instanceof Text || Array.isArray(value)) return value.length > 0;
  return value instanceof Map ? value.size > 0 : Number.isNaN(value) || Boolean(defined(value));
}

export function itemsOf(value: Value): Value[] {
  if (Array.isArray(value)) return value;
  if (value instanceof Map) return [...value.keys()];
  return isString(value) ? [...value.toString()] : expected("a list, a dict or a string", value);
}

export function pairsOf(dict: Dict): Value[][] {
  return [...dict].map(tuple);
}

export function dictOf(pairs: Value): Dict {
  if (pairs instanceof Map) return new Map(pairs);
  return new Map(
    itemsOf(pairs).map((pair) => {
      const [key, value, ...rest] = itemsOf(pair);
      return key === undefined || value === undefined || rest.length > 0 ? fail("expected pairs") : [asKey(key), value];
    }),
  );
}
