import { DagwireError, type TaskSpec } from "../contract/index.js";

const HANDLE = Symbol.for("dagwire.handle");

/** A task or a group, or any number of them. */
export type Links = TaskHandle | GroupHandle | readonly Links[];

interface Linkable {
  /** The full id, with the prefixes of its groups. */
  readonly id: string;
  /** Runs this after the others. */
  setUpstream(...others: Links[]): void;
  /** Runs the others after this. */
  setDownstream(...others: Links[]): void;
}

/** Stands for a task. As another task's input it stands for the task's `Value`. */
export interface TaskHandle<Value = unknown> extends Linkable {
  readonly [HANDLE]: "task";
  /** Only a type: never set. */
  readonly "~value"?: [Value];
}

export interface GroupHandle<Output = unknown> extends Linkable {
  readonly [HANDLE]: "group";
  /** What the group's function returned. */
  readonly output: Output;
}

export interface DraftTask {
  spec: Omit<TaskSpec, "upstream">;
  upstream: Set<DraftTask>;
}

/** The DAG that a handle belongs to, while its function runs. */
interface Owner {
  readonly name: string;
  link(parent: Handle, child: Handle): void;
}

/** Where dependencies attach: a task itself, or a group's first and last tasks. */
interface Ends {
  first: DraftTask[];
  last: DraftTask[];
}

export class Handle implements Linkable {
  readonly [HANDLE]: "task" | "group";
  readonly id: string;
  readonly draft: Owner;
  readonly ends: Ends;
  readonly output: unknown;

  constructor(kind: "task" | "group", id: string, draft: Owner, ends: Ends, output?: unknown) {
    this[HANDLE] = kind;
    this.id = id;
    this.draft = draft;
    this.ends = ends;
    this.output = output;
  }

  get isGroup(): boolean {
    return this[HANDLE] === "group";
  }

  setUpstream(...others: Links[]): void {
    connect(others, this, "setUpstream");
  }

  setDownstream(...others: Links[]): void {
    connect(this, others, "setDownstream");
  }

  /** A handle that strays into a string or an operator's arguments would otherwise arrive as nonsense. */
  toJSON(): never {
    throw new DagwireError(
      "INVALID_DAG",
      `"${this.id}" is a handle, not a value. List it in a task's inputs option, and read it from the function's first argument or as {{ inputs.name }}.`,
    );
  }

  toString(): never {
    return this.toJSON();
  }

  /** Reached by `a >> b`, and by arithmetic. */
  valueOf(): never {
    throw new DagwireError(
      "INVALID_DAG",
      `"${this.id}" is a handle, not a value. To use its value, list it in a task's inputs option. For a >> b, write chain(a, b).`,
    );
  }

  [Symbol.iterator](): never {
    throw new DagwireError(
      "INVALID_DAG",
      `"${this.id}" is a handle, and has no items until it has run. For a task per item, write expand: { item: handle }.`,
    );
  }
}

export function isHandle(value: unknown): value is Handle {
  return typeof value === "object" && value !== null && HANDLE in value;
}

export function handlesIn(links: unknown, what: string): Handle[] {
  if (Array.isArray(links)) return links.flatMap((link) => handlesIn(link, what));
  if (isHandle(links)) return [links];
  const found = typeof links === "string" ? `the string "${links}"` : links === null ? "null" : typeof links;
  throw new DagwireError("INVALID_DAG", `${what} takes the handles that d.task and d.group return, but got ${found}.`);
}

export function connect(from: unknown, to: unknown, what: string): void {
  const children = handlesIn(to, what);
  for (const parent of handlesIn(from, what)) {
    for (const child of children) child.draft.link(parent, child);
  }
}

/** Runs every task in `to` after every task in `from`. */
export function crossDownstream(from: Links, to: Links): void {
  connect(from, to, "crossDownstream");
}

/** Runs each step after the one before it. Two arrays side by side are linked item by item. */
export function chain(...steps: Links[]): void {
  if (steps.length === 1 && Array.isArray(steps[0]) && steps[0].length > 1) {
    throw new DagwireError("INVALID_DAG", "chain got one array, which links nothing. Spread it: chain(...tasks).");
  }
  // An empty array must not cut the chain in two.
  const filled = steps.filter((step) => handlesIn(step, "chain").length > 0);
  for (const [index, to] of filled.slice(1).entries()) {
    const from = filled[index];
    if (!Array.isArray(from) || !Array.isArray(to)) {
      connect(from, to, "chain");
    } else if (from.length === to.length) {
      for (const [position, item] of from.entries()) connect(item, to[position], "chain");
    } else {
      throw new DagwireError(
        "INVALID_DAG",
        `chain links neighbouring arrays item by item, but their lengths are ${from.length} and ${to.length}. Use crossDownstream to link each to all.`,
      );
    }
  }
}
