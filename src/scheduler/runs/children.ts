import { LRUCache } from "lru-cache";
import { checkInstant, DagwireError, LIMITS, type StoredValue } from "../../../sdk/contract/index.js";
import type { RunRow } from "../../store/generated/rows.js";
import type { Pieces } from "../../store/pieces.js";
import type { Version } from "../../store/versions.js";
import type { Catalog } from "../catalog/catalog.js";
import type { DagState } from "../catalog/dag-state.js";
import { checkStoredParams, type Params, sameParams } from "../catalog/params.js";
import { deployedWith } from "../catalog/sub-dags.js";
import type { Routing } from "../dispatch/routing.js";
import type { Pass } from "../pass/pass.js";
import type { ActiveRun, TaskInstance } from "../state/active-run.js";
import type { RunTable } from "../state/run-table.js";
import { type ChildWaits, RECURSION } from "../tasks/child-waits.js";
import type { Transitions } from "../tasks/transitions.js";
import { fillShape, objectOf } from "../values/compose.js";
import type { Items } from "../values/items.js";
import { ValueGone } from "../values/return-values.js";
import type { RunLifecycle } from "./lifecycle.js";
import type { RunQueues } from "./run-queues.js";

/** How many children's params are put together at once, which bounds the memory that it takes. */
const AT_ONCE = 256;

interface Plan {
  dag: DagState;
  /** The child's version, and the one that was current when that was chosen. */
  version: Version;
  current: Version;
  params: Params;
  wait: boolean;
  logicalDate: number | undefined;
  /** The parent's run and those above it, nearest first. */
  ancestors: RunRow[];
  /** The child of an earlier attempt is the very run that it asks for. */
  exists: boolean;
}

interface Parts {
  pass: Pass;
  pieces: Pieces;
  catalog: Catalog;
  routing: Routing;
  runs: RunTable;
  items: Items;
  transitions: Transitions;
  childWaits: ChildWaits;
  queues: RunQueues;
  lifecycle: RunLifecycle;
}

/** Creates the runs that sub-DAG and trigger tasks ask for, each in the same commit as its task's note of it. */
export class Children {
  /** By the id of the outermost run: how many runs below it are of a DAG that is also above them. */
  readonly #recursions = new LRUCache<string, number>({ max: 10_000 });
  /** The instances that go on with an earlier attempt's child. */
  readonly toTakeUp = new Set<TaskInstance>();
  #planning = 0;

  constructor(private readonly parts: Parts) {}

  advance(): void {
    const { pass, childWaits } = this.parts;
    for (const instance of childWaits.requests) {
      if (this.#planning === AT_ONCE) return;
      childWaits.requests.delete(instance);
      this.#planning++;
      let wanted = true;
      instance.untilChanged(() => {
        wanted = false;
      });
      pass.beside(
        instance.run.owner,
        () => (wanted ? this.#plan(instance) : undefined),
        (plan) => {
          this.#planning--;
          if (wanted) this.#start(instance, plan);
        },
      );
    }
  }

  /** Undefined if a value changed while it was read. */
  async #plan(instance: TaskInstance): Promise<Plan | undefined> {
    const { pieces, catalog, runs } = this.parts;
    const asked = instance.deferredFor;
    const { role } = instance.node.spec;
    const request =
      asked?.kind === "child"
        ? asked
        : { logicalDate: undefined, params: undefined, ...(role as { dagId: string; wait: boolean }) };
    try {
      const given = request.params ?? (await this.#inputsOf(instance));
      const dag = catalog.require(request.dagId);
      const current = dag.version;
      const version = await this.#versionFor(instance.run, dag);
      const ancestors: RunRow[] = [];
      for (
        let row: RunRow | undefined = instance.run.row;
        row;
        row = row.parentRunId ? await runs.row(row.parentRunId) : undefined
      ) {
        ancestors.push(row);
      }
      const params = await checkStoredParams(pieces, version, given);
      const { wait, logicalDate } = request;
      const earlier = wait && instance.childRunId !== null ? await runs.row(instance.childRunId) : undefined;
      const exists =
        earlier?.dagKey === dag.row.key &&
        Math.round(logicalDate ?? earlier.logicalDate) === earlier.logicalDate &&
        (await this.#hasParams(earlier, given));
      return { dag, version, current, params, wait, logicalDate, ancestors, exists };
    } catch (error) {
      if (error instanceof ValueGone) return undefined;
      throw error instanceof SyntaxError ? new DagwireError("INVALID_VALUE", error.message) : error;
    }
  }

  /** The one that was deployed with the parent's, if its code is still to be had, and else the current one. */
  async #versionFor(parent: ActiveRun, dag: DagState): Promise<Version> {
    const { catalog, routing } = this.parts;
    const own = await deployedWith(catalog, parent, dag);
    return own && (own.row.files !== null || routing.canRun(dag, own)) ? own : catalog.requireInService(dag.id).version;
  }

  /** They are judged by the run's own version, whose defaults it was given. */
  async #hasParams(run: RunRow, given: StoredValue): Promise<boolean> {
    const { pieces, catalog } = this.parts;
    const stored = run.givenParams ?? run.params;
    if (stored === given) return true;
    const version = await catalog.version(run.versionKey);
    const earlier = await pieces.inspect(stored, "The params", (text) => text);
    return pieces.inspect(given, "The params", (text) => {
      try {
        return sameParams(version, earlier, text);
      } catch (error) {
        if (error instanceof DagwireError) return false;
        throw error;
      }
    });
  }

  async #inputsOf(instance: TaskInstance): Promise<StoredValue> {
    const { node } = instance;
    const { values = {}, items = {} } = await this.parts.items.inputsOf(instance);
    const inputs = Object.entries(node.spec.inputs ?? {}).map(([name, shape]): [string, StoredValue | undefined] => [
      name,
      fillShape(shape, values),
    ]);
    return objectOf([...inputs, ...Object.entries(items)]);
  }

  #start(instance: TaskInstance, plan: Plan | DagwireError | undefined): void {
    const { pass, catalog, transitions, childWaits, queues, lifecycle } = this.parts;
    if (plan instanceof DagwireError) {
      transitions.fail(instance, { message: plan.message });
      return;
    }
    if (!plan || plan.dag.version !== plan.current || catalog.get(plan.dag.id) !== plan.dag) {
      childWaits.arm(instance);
      return;
    }
    if (plan.exists) {
      this.toTakeUp.add(instance);
      instance.untilChanged(() => this.toTakeUp.delete(instance));
      return;
    }
    const parent = instance.run.row;
    const { dag, version, params, wait, logicalDate } = plan;
    const problem = this.#whyEndless(instance.run, plan);
    if (problem) {
      transitions.fail(instance, { name: RECURSION, message: problem }, "final");
      return;
    }
    try {
      checkInstant(logicalDate ?? parent.logicalDate, "logicalDate");
    } catch (error) {
      transitions.fail(instance, { message: (error as DagwireError).message });
      return;
    }
    const child = lifecycle.create(
      dag,
      params,
      {
        type: "CHILD",
        version,
        logicalDate: Math.round(logicalDate ?? parent.logicalDate),
        ...(logicalDate === undefined && { intervalStart: parent.intervalStart, intervalEnd: parent.intervalEnd }),
        parentRunId: parent.id,
        parentTaskId: instance.taskId,
        depth: parent.depth + 1,
        priority: parent.priority,
        traceParent: parent.traceParent,
      },
      instance.run.owner,
    );
    queues.enqueue(child);
    instance.deferral = instance.childRunId = instance.upgradeChild = null;
    if (!wait) transitions.succeed(instance, { value: JSON.stringify({ runId: child.row.id }) });
    // Only now, or the end of the task would cancel a child that it does not wait for.
    instance.childRunId = child.row.id;
    if (wait) childWaits.arm(instance, child.row);
    pass.work.put("taskInstance", instance);
  }

  /** Why starting this child would never end, or never begin. */
  #whyEndless(parent: ActiveRun, { dag, params, wait, ancestors }: Plan): string | undefined {
    const { queues } = this.parts;
    if (parent.row.depth >= LIMITS.childRunDepth) {
      return `Child runs are nested more than ${LIMITS.childRunDepth} deep. Does a DAG start itself?`;
    }
    if (!ancestors.some(({ dagKey }) => dagKey === dag.row.key)) return undefined;
    const rootId = (ancestors.at(-1) as RunRow).id;
    const count = (this.#recursions.get(rootId) ?? 0) + 1;
    this.#recursions.set(rootId, count);
    if (count > LIMITS.recursiveRuns) {
      return `DAG "${dag.id}" starts itself, and has done so more than ${LIMITS.recursiveRuns} times below the run ${rootId}.`;
    }
    if (!wait || !dag.startsRuns) return undefined;

    const above = new Set(ancestors.map(({ id }) => id));
    const waitsForChildren = (run: ActiveRun): boolean =>
      (run.machine?.allInstances() ?? []).some((other) =>
        above.has(run.row.id)
          ? other.state === "DEFERRED"
          : other.watch?.reason?.kind === "CHILD_RUN" && other.watch.reason.dagId === dag.id,
      );
    const limit = queues.limitOf(dag);
    const queue = queues.queueFor(dag, params);
    const holders = [...limit.active];
    const stuck = `The child run of DAG "${dag.id}" could never start: the runs that fill its`;
    if (queue && queue.room <= 0 && queue.asleep === 0 && !queue.check && [...queue.active].every(waitsForChildren)) {
      return `${stuck} concurrency key wait for it. Give the child another key.`;
    }
    if (limit.room > 0 || limit.asleep > 0 || !holders.every(waitsForChildren)) return undefined;
    return `${stuck} maxActiveRuns all wait for runs of the same DAG. Does it start itself without end?`;
  }
}
