import { checkInstant, DagwireError, isFinalRunState, LIMITS } from "../../../sdk/contract/index.js";
import { planRepair, type RepairOrder } from "../../core/repair.js";
import type { RunRow } from "../../store/generated/rows.js";
import type { RunReads } from "../../store/reads/runs.js";
import type { Version } from "../../store/versions.js";
import type { Catalog } from "../catalog/catalog.js";
import type { Pass } from "../pass/pass.js";
import type { RunLifecycle } from "../runs/lifecycle.js";
import type { RunLoader } from "../runs/loader.js";
import type { Quarantine } from "../runs/quarantine.js";
import type { ActiveRun } from "../state/active-run.js";
import type { Events } from "../state/events.js";
import type { RunTable } from "../state/run-table.js";
import type { TaskLifecycle } from "../tasks/lifecycle.js";
import type { Past } from "../tasks/past.js";
import type { Transitions } from "../tasks/transitions.js";
import type { Caller, RepairChange, RepairRequest, RunView } from "../types.js";
import type { ReturnValues } from "../values/return-values.js";

type Repair = Omit<RepairRequest, "runs">;

interface Parts {
  pass: Pass;
  catalog: Catalog;
  runs: RunTable;
  events: Events;
  returnValues: ReturnValues;
  transitions: Transitions;
  past: Past;
  tasks: TaskLifecycle;
  loader: RunLoader;
  lifecycle: RunLifecycle;
  quarantine: Quarantine;
  reads: RunReads;
}

function versionAfter(run: ActiveRun, { action, keepVersion }: Repair): Version {
  return action === "CLEAR" && !keepVersion ? run.dag.version : run.version;
}

/** Clearing, marking and cancelling. */
export class Repairs {
  constructor(private readonly parts: Parts) {}

  async repair(request: RepairRequest, caller: Caller): Promise<() => { changes: RepairChange[]; runs: RunView[] }> {
    const { pass, runs, events, returnValues, loader } = this.parts;
    const selector = request.runs;
    const snapshots =
      "runId" in selector
        ? [await loader.snapshot(selector.runId, true)]
        : await loader.snapshots(await this.#runsInRange(selector), true);
    for (const { row, version, instances } of request.action === "CLEAR" || request.dryRun ? [] : snapshots) {
      await returnValues.prefetch(
        row.id,
        version.graph.resultNodes,
        instances ?? runs.get(row.id)?.machine?.allInstances() ?? [],
      );
    }
    return () => {
      const selected = snapshots.map((snapshot) => loader.adopt(snapshot));
      for (const name of selected.length > 0 ? (request.taskIds ?? []) : []) {
        if (selected.some((run) => versionAfter(run, request).graph.named(name))) continue;
        const message = `DAG "${selected[0]?.dag.id}" has no task or group ${JSON.stringify(name.slice(0, 250))}.`;
        throw new DagwireError("TASK_NOT_FOUND", message, { path: ["taskIds"] });
      }
      const results = selected.map((run) => ({ run, ...this.repairRun(run, request) }));
      const affected = results.filter((result) => result.affected || "runId" in selector).map(({ run }) => run);
      const changes = results.flatMap((result) => result.changes);
      if (!request.dryRun && affected[0]) {
        const { action, taskIds = null } = request;
        const detail = { action, runIds: affected.map(({ row }) => row.id), taskIds, changed: changes.length };
        pass.audit(caller, action === "CLEAR" ? "runsClear" : "runsMark", affected[0].dag.id, detail);
      }
      return { changes, runs: affected.map((run) => events.of(run)) };
    };
  }

  /** Works the repair out on a copy, then makes exactly those changes unless it is a dry run. Any lifts a quarantine. */
  repairRun(run: ActiveRun, request: Repair): { changes: RepairChange[]; affected: boolean } {
    const { runs, transitions, past, tasks, lifecycle, quarantine } = this.parts;
    const { action, taskIds, dryRun } = request;
    const version = versionAfter(run, request);
    const marksRun = action !== "CLEAR" && taskIds === undefined;
    const order: RepairOrder = {
      ...request,
      spareTeardowns: run.state === "RUNNING" && run.row.ending === null && !run.quarantined,
    };
    const planned = planRepair(version.graph, run.machine?.allInstances() ?? [], order);
    const changes = planned.map(({ taskId, mapIndex, from, to }) => ({
      runId: run.row.id,
      taskId,
      mapIndex,
      from,
      to,
    }));
    // A run that was cancelled in the queue has no tasks to clear, and is cleared all the same.
    const revives =
      action === "CLEAR" &&
      taskIds === undefined &&
      isFinalRunState(run.state) &&
      (!request.onlyFailed || run.state !== "SUCCESS");
    const affected = planned.length > 0 || revives || (marksRun && run.state !== action) || run.quarantined;
    if (dryRun || !affected) return { changes, affected };

    if (version.row.key !== run.row.versionKey) lifecycle.moveTo(run, version);
    const machine = run.machine ?? tasks.build(run, []);
    if (marksRun) {
      lifecycle.stop(run, action);
      return { changes, affected };
    }
    past.forget(run);
    for (const { taskId, mapIndex, to, cleared, derived } of planned) {
      const instance = machine.instance(taskId, mapIndex);
      if (!instance) continue;
      if (cleared) {
        run.set(instance, "NONE");
        transitions.reset(instance);
      }
      // Which instances a mapped task has is for the run's own rules to settle.
      if (to !== "REMOVED") run.set(instance, to, derived);
    }
    quarantine.lift(run);
    run.row.ending = run.row.error = null;
    runs.save(run);
    runs.touched.add(run);
    if (machine.outcome && run.state !== "RUNNING") lifecycle.finish(run);
    else if (isFinalRunState(run.state)) lifecycle.requeue(run);
    return { changes, affected };
  }

  async cancel(runId: string, caller: Caller): Promise<() => RunView> {
    const { pass, events, loader, lifecycle } = this.parts;
    const snapshot = await loader.snapshot(runId, false);
    return () => {
      const run = loader.adopt(snapshot);
      if (run.state === "SUCCESS" || run.state === "FAILED") {
        throw new DagwireError("CONFLICT", `Run ${runId} has already ended as ${run.state}.`);
      }
      if (run.state !== "CANCELLED") {
        lifecycle.stop(run, "CANCELLED");
        pass.audit(caller, "runCancel", run.dag.id, { runId });
      }
      return events.of(run);
    };
  }

  async #runsInRange({ dagId, from, to }: { dagId: string; from?: number; to?: number }): Promise<RunRow[]> {
    const { catalog, reads } = this.parts;
    const [first, last] = [from, to].map((at, index) =>
      at === undefined ? at : checkInstant(at, index === 0 ? "from" : "to"),
    );
    const rows = await reads.between(catalog.require(dagId).row.key, first, last, LIMITS.runsPerRepair + 1);
    if (rows.length <= LIMITS.runsPerRepair) return rows;
    const message = `The range holds more than ${LIMITS.runsPerRepair} runs. Narrow it, or use a backfill that reprocesses.`;
    throw new DagwireError("LIMIT_EXCEEDED", message);
  }
}
