// Which assets are made from which.

import type { Schedule } from "../../sdk/contract/index.js";
import { assetConditionOf, assetsIn } from "./assets.js";
import type { TaskNode } from "./graph.js";

/** A task makes `to` from `from`. One end is null if it has no known source, or updates nothing. */
export interface LineageEdge {
  from: string | null;
  to: string | null;
  dagId: string;
  /** Null where the DAG's schedule is what reads `from`. */
  taskId: string | null;
}

export type Direction = "UPSTREAM" | "DOWNSTREAM" | "BOTH";

/** The nearest assets on each path that leads to the task. */
function sourcesOf(task: TaskNode, scheduledOn: string[]): Set<string> {
  const sources = new Set<string>();
  const passing = new Set([task]);
  for (const { spec, upstream } of passing) {
    for (const asset of [...(spec.inlets ?? []), ...(upstream.length === 0 ? scheduledOn : [])]) sources.add(asset);
    for (const before of upstream) {
      if (!before.spec.outlets?.length) passing.add(before);
      for (const asset of before.spec.outlets ?? []) sources.add(asset);
    }
  }
  return sources;
}

/** Lazily, because a wide DAG has an edge for every pair of its inlets and outlets. */
export function* edgesOf(
  dagId: string,
  schedule: Schedule | undefined,
  tasks: readonly TaskNode[],
): Generator<LineageEdge> {
  const condition = assetConditionOf(schedule);
  const scheduledOn = [...new Set(condition === undefined ? [] : assetsIn(condition))];
  const used = new Set<string | null>();
  for (const task of tasks) {
    const { id: taskId, outlets = [] } = task.spec;
    if (outlets.length === 0) continue;
    const sources = sourcesOf(task, scheduledOn);
    for (const from of sources.size > 0 ? sources : [null]) {
      used.add(from);
      for (const to of new Set(outlets)) yield { from, to, dagId, taskId };
    }
  }
  for (const from of scheduledOn) if (!used.has(from)) yield { from, to: null, dagId, taskId: null };
  for (const { spec } of tasks) {
    for (const from of new Set(spec.inlets)) if (!used.has(from)) yield { from, to: null, dagId, taskId: spec.id };
  }
}

export interface Lineage {
  /** By name: how many edges away it lies, negative if upstream. */
  distances: Map<string, number>;
  edges: LineageEdge[];
  truncated: boolean;
}

const LINEAGE_LIMITS = { assets: 5_000, edges: 20_000 };

/** Collects edges and their ends, until the limits are reached. */
class LineageBuilder {
  readonly lineage: Lineage = { distances: new Map(), edges: [], truncated: false };
  readonly #seen = new Set<string>();

  /** False once it is full. An end that is new gets the distance. */
  add(edge: LineageEdge, distance: number): boolean {
    const { distances, edges } = this.lineage;
    const key = JSON.stringify(edge);
    if (this.#seen.has(key)) return true;
    const fresh = [edge.from, edge.to].filter((end) => end !== null && !distances.has(end)) as string[];
    if (edges.length >= LINEAGE_LIMITS.edges || distances.size + fresh.length > LINEAGE_LIMITS.assets) {
      this.lineage.truncated = true;
      return false;
    }
    this.#seen.add(key);
    edges.push(edge);
    for (const name of fresh) distances.set(name, distance);
    return true;
  }
}

/** Walks outwards from the asset, both ways in step, so that a limit cuts off what is farthest. */
export function lineageOf(all: LineageEdge[], asset: string, direction: Direction, depth: number): Lineage {
  const builder = new LineageBuilder();
  builder.lineage.distances.set(asset, 0);
  const ways = [
    { name: "UPSTREAM", near: "to", far: "from", sign: -1 },
    { name: "DOWNSTREAM", near: "from", far: "to", sign: 1 },
  ] as const;
  const walks = ways
    .filter(({ name }) => direction === "BOTH" || direction === name)
    .map((way) => {
      const byEnd = new Map<string | null, LineageEdge[]>();
      for (const edge of all) byEnd.get(edge[way.near])?.push(edge) ?? byEnd.set(edge[way.near], [edge]);
      return { ...way, byEnd, frontier: [asset] };
    });
  for (let step = 1; step <= depth && walks.some(({ frontier }) => frontier.length > 0); step++) {
    for (const { byEnd, frontier, far, sign } of walks) {
      for (const name of frontier.splice(0)) {
        for (const edge of byEnd.get(name) ?? []) {
          if (!builder.add(edge, sign * step)) return builder.lineage;
          const next = edge[far];
          if (next !== null) frontier.push(next);
        }
        // Each asset is left only once, which ends a cycle.
        byEnd.delete(name);
      }
    }
  }
  return builder.lineage;
}

export function wholeLineage(all: LineageEdge[]): Lineage {
  const builder = new LineageBuilder();
  for (const edge of all) if (!builder.add(edge, 0)) break;
  return builder.lineage;
}
