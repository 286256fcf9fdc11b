import type { CodeReference } from "../../../sdk/contract/code.js";
import { type Body, canonicalJson, DEFAULT_QUEUE } from "../../../sdk/contract/index.js";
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
  /** For a task. It is never given to another build of a service. */
  run?: RunScope;
  /** Whether the DAG's current code can stand in for the version's own. */
  fits(current: Version): boolean;
}

function needsCode(body: Body): boolean {
  return body === "function" || body.local === true || /\{%[-+\s]*include\b/.test(JSON.stringify(body.args));
}

type Subject = Pick<Need, "dag" | "version">;

/** Its code is in a service. A version from before code was stored could be either, and counts as a folder's. */
export function isService({ row }: Version): boolean {
  return row.code === null && row.timesOutWaits === true;
}

/** Whether the worker can run this very version. */
function runs(worker: Worker, dag: DagState, { row }: Version): boolean {
  if (row.files !== null) return worker.serves(dag);
  const hosted = worker.hosted.get(dag.id)?.row;
  return hosted?.hash === row.hash && hosted.code === row.code && hosted.build === row.build;
}

/** Whether the worker has other code for the same manifest, as when a service and a folder both have one DAG. */
function hostsSameManifest(worker: Worker, dag: DagState, { row }: Version): boolean {
  return worker.hosted.get(dag.id)?.row.hash === row.hash;
}

/** The version whose code the worker runs for work of this version. Undefined if it has none of the DAG's. */
function versionOn(worker: Worker, { dag, version }: Subject): Version | undefined {
  if (runs(worker, dag, version)) return version;
  return !hostsSameManifest(worker, dag, version) && runs(worker, dag, dag.version)
    ? dag.version
    : worker.hosted.get(dag.id);
}

export function codeOn(worker: Worker, subject: Subject): CodeReference | undefined {
  const { code, files } = versionOn(worker, subject)?.row ?? {};
  return code && files ? { digest: code, files } : undefined;
}

export function executes(worker: Worker, body: Body): boolean {
  return body === "function" || (worker.operators.get(body.kind) ?? 0) >= body.version;
}

export const bodyKind = (body: Body | undefined): string | undefined =>
  typeof body === "object" ? `:${body.kind}` : body;

function callSignature({ spec: { body, role, inputs }, axes: expand }: TaskNode): string {
  const axes = expand?.map((axis) => ("task" in axis ? axis : axis.name));
  return canonicalJson([bodyKind(body), role?.kind, inputs, axes]);
}

function priorityOf(node: TaskNode): number {
  const { weightRule = "absolute" } = node.spec;
  const counted = weightRule === "absolute" ? [node] : [node, ...relatives([node], weightRule)];
  return counted.reduce((sum, { spec }) => sum + (spec.priorityWeight ?? 1), 0);
}

export function needOfTask(run: RunScope, node: TaskNode): Need {
  const { dag, version } = run;
  const { spec } = node;
  const fits = (current: Version): boolean => {
    const successor = current.graph.node(spec.id);
    return successor !== undefined && callSignature(successor) === callSignature(node);
  };
  return { dag, version, body: spec.body as Body, queue: spec.queue ?? DEFAULT_QUEUE, run, fits };
}

/** For work other than tasks, which goes ahead of them all and takes from no limit. */
export function urgentRoute(group: WorkerGroup, slotless: boolean): Route {
  const key = `urgent/${slotless}/${group.key}`;
  return { key, group, claims: [], runPriority: Number.POSITIVE_INFINITY, priority: 0, background: false };
}

/** Decides which workers can take a job. */
export class Routing {
  readonly #workers: Workers;
  readonly #limits: TaskLimits;
  /** By task index: where the task can run, for as long as the workers stay the same. */
  readonly #routes = new WeakMap<Version, (Route | undefined)[]>();

  /** Why a run has not been moved to the current version, and what to do about it. */
  readonly #notMoved = new WeakMap<RunScope, string>();

  constructor(workers: Workers, limits: TaskLimits) {
    this.#workers = workers;
    this.#limits = limits;
  }

  /**
   * Stored code runs on any worker of its deploy, and best on one with its packages. A service's tasks run on their
   * own build. Other work goes to a worker that has the version itself, or else the current one, if that fits.
   */
  groupFor({ dag, version, body, queue, run, fits }: Need): WorkerGroup {
    const able = (worker: Worker): boolean =>
      worker.mayRun(dag.id) && (queue === undefined || worker.queues.includes(queue)) && executes(worker, body);
    if (!needsCode(body)) return this.#workers.group(able);
    const testsFor = (wanted: Version): ((worker: Worker) => boolean)[] => [
      (worker) =>
        runs(worker, dag, wanted) &&
        ((worker.lockfile ?? null) === wanted.row.lockfile || worker.hosted.get(dag.id)?.row.key === wanted.row.key),
      (worker) => runs(worker, dag, wanted),
      (worker) => hostsSameManifest(worker, dag, wanted),
    ];
    const tests =
      run && isService(version)
        ? [(worker: Worker) => runs(worker, dag, version)]
        : [...testsFor(version), ...(version.row.files === null && fits(dag.version) ? testsFor(dag.version) : [])];
    const candidates = this.#workers.all.filter((worker) => worker.takesWork && able(worker));
    const best = tests.find((test) => candidates.some(test));
    return this.#workers.group((worker) => best !== undefined && able(worker) && best(worker));
  }

  needsCode({ spec: { body } }: TaskNode): boolean {
    return body !== undefined && needsCode(body);
  }

  /** The keys of the versions that workers have announced. */
  hostedVersions(): number[] {
    return this.#workers.all.flatMap(({ hosted }) => [...hosted.values()].map(({ row }) => row.key));
  }

  canRun(dag: DagState, version: Version): boolean {
    const codeless = version.manifest.codeHash === undefined;
    return codeless || this.#workers.all.some((worker) => worker.takesWork && runs(worker, dag, version));
  }

  /** A worker that is out of touch may come back, so it counts until its lease runs out. */
  hasLostBuild({ dag, version }: Subject): boolean {
    return isService(version) && !this.#workers.all.some((worker) => !worker.draining && runs(worker, dag, version));
  }

  noteNotMoved(run: RunScope, why: string): void {
    this.#notMoved.set(run, why);
  }

  /** The version whose code the worker runs for a task of this run. */
  versionOn(worker: Worker, run: RunScope, body: Body): Version {
    const version = versionOn(worker, run) ?? run.version;
    return version === run.version || needsCode(body) ? version : run.version;
  }

  routeTask(run: RunScope, node: TaskNode): Route {
    const background = run.row.backfillId !== null;
    const routes = getOrAdd(this.#routes, run.version, newRoutes);
    const runPriority = run.row.priority ?? 0;
    const known = runPriority === 0 ? routes[node.index] : undefined;
    if (known && !known.group.outdated && known.background === background) return known;

    const group = this.groupFor(needOfTask(run, node));
    const { claims, key, perRun } = this.#limits.claimsOf(run, node.spec);
    const priority = priorityOf(node);
    const route = {
      key: `${key}/${runPriority}/${priority}/${background}/${group.key}`,
      group,
      claims,
      runPriority,
      priority,
      background,
    };
    if (!perRun && runPriority === 0) routes[node.index] = route;
    return route;
  }

  /** Why `groupFor` finds no worker. */
  whyNoWorker({ dag, version, body, queue, run }: Need): WaitReason {
    const reason = (message: string): WaitReason => ({ kind: "NO_WORKER", queue, message });
    const live = this.#workers.all.filter((worker) => worker.takesWork && worker.mayRun(dag.id));
    const serving = live.filter(({ queues }) => queue === undefined || queues.includes(queue));
    const where = queue === undefined ? "" : ` on the queue "${queue}"`;
    if (needsCode(body) && dag.row.removed && version.row.files === null)
      return { kind: "DAG_REMOVED", message: "The DAG is no longer in the dags folder, so no worker has its code." };
    if (live.length === 0) return reason("No worker is connected.");
    if (serving.length === 0) return reason(`No worker serves the queue "${queue}".`);
    if (body !== "function" && !serving.some((worker) => executes(worker, body))) {
      return reason(`No worker${where} executes the operator "${body.kind}". Operators need a \`dagwire worker\`.`);
    }
    if (version.row.files !== null && dag.row.source !== null) {
      return reason(`No worker${where} serves this DAG's deploy, ${dag.row.source}.`);
    }
    if (!serving.some((worker) => versionOn(worker, { dag, version }))) {
      const errors = serving.flatMap((worker) => (worker.holds(dag) ? worker.importErrors : []));
      const fault = errors.find(({ file }) => JSON.stringify(file) === dag.row.file);
      const cause = fault ? ` ${fault.file} fails to load; \`dagwire dags errors\` says why.` : "";
      return reason(`No worker${where} has this DAG's code.${cause}`);
    }
    const { number, build, key } = version.row;
    const missing = `No worker${where} has the code of version ${number}${build ? ` (build ${build})` : ""}.`;
    if (key === dag.version.row.key) return reason(missing);
    const why = run && this.#notMoved.get(run);
    if (why)
      return reason(`${missing} The run cannot safely move to version ${dag.version.row.number} by itself. ${why}`);
    if (run && isService(version) && !this.canRun(dag, version) && this.canRun(dag, dag.version)) {
      const when = this.hasLostBuild(run)
        ? "The"
        : "Its worker is out of touch. If it is not back when its lease ends, the";
      return reason(`${missing} ${when} run moves to version ${dag.version.row.number} by itself, if that is safe.`);
    }
    return reason(
      `${missing} Run \`dagwire runs upgrade ${run?.row.id ?? "RUN"}\` to move the run to the current version.`,
    );
  }
}

const newRoutes = (): (Route | undefined)[] => [];
