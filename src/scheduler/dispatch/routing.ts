import { type Body, canonicalJson, DEFAULT_QUEUE, type TaskSpec } from "../../../sdk/contract/index.js";
import { relatives, type TaskNode } from "../../core/graph.js";
import type { Version } from "../../store/versions.js";
import type { DagState } from "../catalog/dag-state.js";
import { getOrAdd } from "../pass/maps.js";
import type { WaitReason } from "../types.js";
import type { Route } from "./dispatcher.js";
import type { RunScope, TaskLimits } from "./task-limits.js";
import type { Worker, WorkerGroup } from "./worker.js";
import type { Workers } from "./workers.js";

/** What a job needs of a worker. */
export interface Need {
  dag: DagState;
  version: Version;
  body: Body;
  /** Absent when any queue will do. */
  queue?: string;
  /** Whether the DAG's current code can stand in for the version's own. */
  fits(current: Version): boolean;
}

function needsCode(body: Body): boolean {
  return body === "function" || body.local === true;
}

export function executes(worker: Worker, body: Body): boolean {
  return body === "function" || (worker.operators.get(body.kind) ?? 0) >= body.version;
}

export const bodyKind = (body: Body | undefined): string | undefined =>
  typeof body === "object" ? `:${body.kind}` : body;

function callSignature({ body, role, inputs, expand }: TaskSpec): string {
  const axes = expand?.map((axis) => ("task" in axis ? axis : axis.name));
  return canonicalJson([bodyKind(body), role?.kind, inputs, axes]);
}

function priorityOf(node: TaskNode): number {
  const { weightRule = "absolute" } = node.spec;
  const counted = weightRule === "absolute" ? [node] : [node, ...relatives([node], weightRule)];
  return counted.reduce((sum, { spec }) => sum + (spec.priorityWeight ?? 1), 0);
}

export function needOfTask({ dag, version }: RunScope, { spec }: TaskNode): Need {
  const fits = (current: Version): boolean => {
    const successor = current.graph.node(spec.id);
    return successor !== undefined && callSignature(successor.spec) === callSignature(spec);
  };
  return { dag, version, body: spec.body as Body, queue: spec.queue ?? DEFAULT_QUEUE, fits };
}

/** For work other than tasks, which goes ahead of them all and takes from no limit. */
export function urgentRoute(group: WorkerGroup, slotless: boolean): Route {
  const key = `urgent/${slotless}/${group.key}`;
  return { key, group, claims: [], priority: Number.POSITIVE_INFINITY, background: false };
}

/** Decides which workers can take a job. */
export class Routing {
  readonly #workers: Workers;
  readonly #limits: TaskLimits;
  /** By task index: where the task can run, for as long as the workers stay the same. */
  readonly #routes = new WeakMap<Version, (Route | undefined)[]>();

  constructor(workers: Workers, limits: TaskLimits) {
    this.#workers = workers;
    this.#limits = limits;
  }

  /** Code comes from a worker that has the version itself, or else from one that has the current version, if that fits. */
  groupFor({ dag, version, body, queue, fits }: Need): WorkerGroup {
    const able = (worker: Worker): boolean =>
      worker.mayRun(dag.id) && (queue === undefined || worker.queues.includes(queue)) && executes(worker, body);
    if (!needsCode(body)) return this.#workers.group(able);
    const hosting = ({ row }: Version): WorkerGroup =>
      this.#workers.group((worker) => worker.hosted.get(dag.id)?.row.hash === row.hash && able(worker));
    const exact = hosting(version);
    return exact.workers.length === 0 && fits(dag.version) ? hosting(dag.version) : exact;
  }

  /** The version whose code the worker runs for a task of this run. */
  versionOn(worker: Worker, { dag, version }: RunScope, body: Body): Version {
    const hosted = needsCode(body) ? worker.hosted.get(dag.id) : undefined;
    return hosted && hosted.row.hash !== version.row.hash ? hosted : version;
  }

  routeTask(run: RunScope, node: TaskNode): Route {
    const background = run.row.backfillId !== null;
    const routes = getOrAdd(this.#routes, run.version, newRoutes);
    const known = routes[node.index];
    if (known && !known.group.outdated && known.background === background) return known;

    const group = this.groupFor(needOfTask(run, node));
    const { claims, key, perRun } = this.#limits.claimsOf(run, node.spec);
    const priority = priorityOf(node);
    const route = { key: `${key}/${priority}/${background}/${group.key}`, group, claims, priority, background };
    if (!perRun) routes[node.index] = route;
    return route;
  }

  /** Why `groupFor` finds no worker. */
  whyNoWorker({ dag, version, body, queue }: Need): WaitReason {
    const reason = (message: string): WaitReason => ({ kind: "NO_WORKER", queue, message });
    const live = this.#workers.all.filter((worker) => worker.takesWork && worker.mayRun(dag.id));
    const serving = live.filter(({ queues }) => queue === undefined || queues.includes(queue));
    const where = queue === undefined ? "" : ` on the queue "${queue}"`;
    if (needsCode(body) && dag.row.removed)
      return { kind: "DAG_REMOVED", message: "The DAG is no longer in the dags folder, so no worker has its code." };
    if (live.length === 0) return reason("No worker is connected.");
    if (serving.length === 0) return reason(`No worker serves the queue "${queue}".`);
    if (body !== "function" && !serving.some((worker) => executes(worker, body))) {
      return reason(`No worker${where} executes the operator "${body.kind}". Operators need a \`dagwire worker\`.`);
    }
    if (!serving.some(({ hosted }) => hosted.has(dag.id))) return reason(`No worker${where} has this DAG's code.`);
    return reason(
      `No worker has the code of version ${version.row.number}, and the current version lacks this task or gives it other inputs. Clear the task to move the run to the current version.`,
    );
  }
}

const newRoutes = (): (Route | undefined)[] => [];
