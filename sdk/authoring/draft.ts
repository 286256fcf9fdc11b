import { DagwireError, type GroupSpec, ITEM_PREFIX, LIMITS, type TaskSpec } from "../contract/index.js";
import type { Dag, Parser } from "../task/dag.js";
import { CodeCollector } from "./code.js";
import { type DraftTask, Handle } from "./handles.js";
import type { DefaultArgs } from "./options.js";
import type { Schema } from "./schemas/schema.js";

/** The DAG itself, or the group that is being filled. */
interface Scope {
  group: string | undefined;
  defaults: DefaultArgs;
  /** In a mapped group, the handles of its items. */
  items?: Handle[];
}

export function invalid(message: string): DagwireError {
  return new DagwireError("INVALID_DAG", message);
}

/** A DAG while its function runs. */
export class Draft {
  readonly name: string;
  readonly timezone: string;
  readonly code: CodeCollector;
  readonly tasks: DraftTask[] = [];
  readonly groups: GroupSpec[] = [];
  readonly children = new Set<Dag>();
  readonly messages = new Map<string, { schema: Schema; parse: Parser }>();
  readonly handles = new Map<string, Handle>();
  scope: Scope;
  #edges = 0;
  #open = true;

  constructor(name: string, timezone: string, defaults: DefaultArgs, templateCode: Record<string, unknown>[]) {
    this.name = name;
    this.timezone = timezone;
    this.scope = { group: undefined, defaults };
    this.code = new CodeCollector(templateCode);
  }

  fullId(id: string): string {
    this.#checkOpen();
    if (typeof id !== "string" || id === "") {
      throw invalid(`${this.name}: a task or group needs an id as its first argument.`);
    }
    return this.scope.group === undefined ? id : `${this.scope.group}.${id}`;
  }

  addTask(spec: DraftTask["spec"], upstream: Handle[]): Handle {
    const task: DraftTask = { spec, upstream: new Set() };
    this.tasks.push(task);
    const handle = this.#register(new Handle("task", spec.id, this, { first: [task], last: [task] }));
    for (const parent of upstream) this.link(parent, handle);
    return handle;
  }

  addGroup(
    { id, ...group }: GroupSpec,
    defaults: DefaultArgs,
    fill: (items: Record<string, Handle>) => unknown,
  ): Handle {
    const outer = this.scope;
    const firstMember = this.tasks.length;
    this.groups.push({ id, parent: outer.group, ...group });
    const items = group.expand?.map(
      ({ name }) => [name, new Handle("task", ITEM_PREFIX + name, this, { first: [], last: [] })] as const,
    );
    this.scope = { group: id, defaults, items: items?.map(([, item]) => item) ?? outer.items };
    try {
      const output = fill(Object.fromEntries(items ?? []));
      const members = this.tasks.slice(firstMember);
      return this.#register(new Handle("group", id, this, { first: roots(members), last: leaves(members) }, output));
    } finally {
      this.scope = outer;
    }
  }

  link(parent: Handle, child: Handle): void {
    // A task in a mapped group has its item without following anything.
    if (this.scope.items?.includes(parent)) return;
    this.checkOwn(parent);
    this.#checkOpen();
    const empty = [parent, child].find(({ ends }) => ends.first.length === 0);
    if (empty) throw invalid(`${this.name}: group "${empty.id}" has no first task, so nothing can be linked to it.`);
    for (const { upstream } of child.ends.first) {
      this.#edges -= upstream.size;
      for (const task of parent.ends.last) upstream.add(task);
      this.#edges += upstream.size;
      if (this.#edges > LIMITS.edgesPerDag) {
        throw invalid(
          `${this.name}: it has more than ${LIMITS.edgesPerDag} dependencies; join wide layers through an empty task.`,
        );
      }
    }
  }

  /** A schema that its JSON Schema cannot replace counts as code. */
  parsedByWorker(schema: { exact: boolean } | undefined): true | undefined {
    if (!schema || schema.exact) return undefined;
    this.code.add("schema");
    return true;
  }

  checkOwn(handle: Handle): void {
    if (handle.id.startsWith(ITEM_PREFIX)) {
      const name = handle.id.slice(ITEM_PREFIX.length);
      throw invalid(`${this.name}: the item "${name}" can only be an input of a task in its own mapped group.`);
    }
    if (handle.draft === this) return;
    throw invalid(
      `${this.name} uses "${handle.id}", which belongs to ${handle.draft.name}. Reach another DAG with d.subDag or the externalTask sensor.`,
    );
  }

  close(): TaskSpec[] {
    this.#open = false;
    return this.tasks.map(({ spec, upstream }) => ({ ...spec, upstream: [...upstream].map((task) => task.spec.id) }));
  }

  #register(handle: Handle): Handle {
    this.handles.set(handle.id, handle);
    return handle;
  }

  #checkOpen(): void {
    if (this.#open) return;
    throw invalid(
      `${this.name} is already built. Declare tasks and dependencies inside its function; use expand for tasks that depend on data.`,
    );
  }
}

function roots(members: DraftTask[]): DraftTask[] {
  const inside = new Set(members);
  return members.filter((task) => ![...task.upstream].some((parent) => inside.has(parent)));
}

/** What follows a group waits for its work, not for its teardowns. */
function leaves(members: DraftTask[]): DraftTask[] {
  const work = members.filter((task) => !task.spec.teardown);
  const candidates = work.length > 0 ? work : members;
  const followed = new Set(candidates.flatMap((task) => [...task.upstream]));
  return candidates.filter((task) => !followed.has(task));
}
