import type { DagDescription, GroupDescription, TaskDescription } from "../description.js";

/** What an attempt needs to know of its DAG's shape. */
export class DagGraph {
  private readonly tasks: Map<string, TaskDescription>;
  /** For each group, the mapped group that it is or lies in. */
  private readonly mappedGroups = new Map<string | null, string | undefined>();

  constructor(readonly dag: DagDescription) {
    this.tasks = new Map(dag.tasks.map((task) => [task.task_id, task]));
    const visit = ({ id, expand, groups }: GroupDescription, outer?: string): void => {
      this.mappedGroups.set(id, expand ? id : outer);
      for (const group of groups) visit(group, this.mappedGroups.get(id));
    };
    for (const group of dag.groups) visit(group);
  }

  task(id: string): TaskDescription | undefined {
    return this.tasks.get(id);
  }

  isMapped(id: string): boolean {
    return Boolean(this.task(id)?.expand ?? this.mappedGroupOf(id));
  }

  /** Within a mapped group, an instance reads the instances with its own index. */
  upstreamIndexes(id: string, mapIndex: number): Record<string, number> {
    const upstream = this.task(id)?.upstream_task_ids ?? [];
    return Object.fromEntries(upstream.filter((other) => this.shareMappedGroup(id, other)).map((it) => [it, mapIndex]));
  }

  /** The tasks that an instance of a mapped branch or short circuit passes over: its children in its own group. */
  passedOver(id: string, { followed, skipped }: { followed?: string[]; skipped?: string[] }): string[] {
    return this.dag.tasks
      .filter((child) => child.upstream_task_ids.includes(id) && this.shareMappedGroup(id, child.task_id))
      .map((child) => child.task_id)
      .filter((child) => (followed ? !followed.includes(child) : skipped?.includes(child)));
  }

  private mappedGroupOf(id: string): string | undefined {
    return this.mappedGroups.get(this.task(id)?.group ?? null);
  }

  private shareMappedGroup(one: string, other: string): boolean {
    return this.mappedGroupOf(one) !== undefined && this.mappedGroupOf(one) === this.mappedGroupOf(other);
  }
}
