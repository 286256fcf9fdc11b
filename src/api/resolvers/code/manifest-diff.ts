import { canonicalJson, isJsonObject, type Manifest } from "../../../../sdk/contract/index.js";

export interface OptionChange {
  /** Null for an option of the DAG. */
  taskId: string | null;
  name: string;
  before: unknown;
  after: unknown;
}

export interface ManifestDiff {
  tasksAdded: string[];
  tasksRemoved: string[];
  edgesAdded: { from: string; to: string }[];
  edgesRemoved: { from: string; to: string }[];
  options: OptionChange[];
}

function changesOf(taskId: string | null, before: unknown, after: unknown, path: string[] = []): OptionChange[] {
  if (isJsonObject(before) && isJsonObject(after)) {
    const names = [...new Set([...Object.keys(before), ...Object.keys(after)])];
    return names.flatMap((name) => changesOf(taskId, before[name], after[name], [...path, name]));
  }
  const same = canonicalJson([before ?? null]) === canonicalJson([after ?? null]);
  return same ? [] : [{ taskId, name: path.join("."), before, after }];
}

/** The tasks and edges of `manifest` that `other` lacks. */
function onlyIn(manifest: Manifest, other: Manifest): { tasks: string[]; edges: ManifestDiff["edgesAdded"] } {
  const upstreams = new Map(other.tasks.map(({ id, upstream }) => [id, new Set(upstream)]));
  return {
    tasks: manifest.tasks.map(({ id }) => id).filter((id) => !upstreams.has(id)),
    edges: manifest.tasks.flatMap(({ id, upstream }) =>
      upstream.filter((from) => !upstreams.get(id)?.has(from)).map((from) => ({ from, to: id })),
    ),
  };
}

export function diffManifests(before: Manifest, after: Manifest): ManifestDiff {
  const [added, removed] = [onlyIn(after, before), onlyIn(before, after)];
  const earlier = new Map(before.tasks.map((task) => [task.id, task]));
  const noOptions = { tasks: null, codeHash: null, format: null };
  return {
    tasksAdded: added.tasks,
    tasksRemoved: removed.tasks,
    edgesAdded: added.edges,
    edgesRemoved: removed.edges,
    options: [
      ...changesOf(null, { ...before, ...noOptions }, { ...after, ...noOptions }),
      ...after.tasks.flatMap((task) =>
        earlier.has(task.id)
          ? changesOf(task.id, { ...earlier.get(task.id), upstream: null }, { ...task, upstream: null })
          : [],
      ),
    ],
  };
}
