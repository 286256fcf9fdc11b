import { DagwireError, isFinalRunState } from "../../../sdk/contract/index.js";
import type { RunReads } from "../../store/reads/runs.js";
import type { Catalog } from "../catalog/catalog.js";
import type { Params } from "../catalog/params.js";
import type { Pass } from "../pass/pass.js";
import type { KeyChecks } from "../runs/key-checks.js";
import type { RunLifecycle } from "../runs/lifecycle.js";
import type { RunLoader } from "../runs/loader.js";
import type { Events } from "../state/events.js";
import type { Caller, RepairRequest, RepairResult, RunView } from "../types.js";
import type { ChildRepairs } from "./child-repairs.js";
import { checkPlan, planToken } from "./plan-token.js";
import { Reach } from "./reach.js";
import type { KnownItems, RunRepair, RunRepairs } from "./run-repairs.js";

const AUDIT_ACTIONS = { CLEAR: "runsClear", SUCCESS: "runsMark", FAILED: "runsMark", UPGRADE: "runsUpgrade" };

/** Whether it sends a run that had ended, or was ending, forwards again. */
function resumes({ affects, keepsEnding, order, changes, snapshot: { row } }: RunRepair): boolean {
  if (!affects || keepsEnding || (!isFinalRunState(row.state) && row.ending === null)) return false;
  return order.action === "CLEAR" || changes.some(({ to }) => to === "NONE");
}

interface Parts {
  pass: Pass;
  catalog: Catalog;
  events: Events;
  loader: RunLoader;
  lifecycle: RunLifecycle;
  keyChecks: KeyChecks;
  runRepairs: RunRepairs;
  childRepairs: ChildRepairs;
  reads: RunReads;
}

/** The commands that clear, mark, upgrade and cancel runs. */
export class Repairs {
  constructor(private readonly parts: Parts) {}

  /** `checked` is for an upgrade: the version that the runs have been checked against, and their params for it. */
  async repair(
    request: RepairRequest,
    caller: Caller,
    checked?: { versionKey: number; params: Map<string, Params> },
  ): Promise<() => RepairResult> {
    const { catalog, events, loader, keyChecks, runRepairs, childRepairs } = this.parts;
    const reach = new Reach(this.parts, request);
    const previewed = await reach.runs(checked?.params);
    const children = await reach.children(previewed);
    const isListed = ({ affects }: RunRepair, index: number): boolean =>
      affects || (index === 0 && "runId" in request.runs);
    checkPlan(planToken([...previewed, ...children]), request.plan);
    await keyChecks.refuseReplaced(previewed.filter(resumes).map(({ snapshot }) => snapshot.row));
    if (request.dryRun) {
      const runs = previewed
        .filter(isListed)
        .map(({ snapshot: { row } }) => ({ dagId: catalog.byKey(row.dagKey).id, run: { ...row } }));
      return () => ({ ...this.#describe(previewed, children, request), runs });
    }

    const known: KnownItems[] = [];
    for (const repair of previewed) known.push(await runRepairs.prepare(repair));
    return () => {
      // Earlier steps of this pass may have moved a run on, or deleted it.
      for (const { snapshot } of previewed) loader.adopt(snapshot);
      const repairs = previewed.map(({ snapshot, order }) => runRepairs.plan(snapshot, order));
      if (checked && repairs.some(({ affects, version }) => affects && version.row.key !== checked.versionKey)) {
        throw new DagwireError("CONFLICT", "The DAG got another version while its runs were being checked. Try again.");
      }
      const result = this.#describe(repairs, children, request);
      checkPlan(result.plan, request.plan);
      const runs = repairs.map((repair, index) => runRepairs.apply(repair, known[index] as KnownItems, caller.actor));
      childRepairs.expect(children);
      this.#audit(repairs.filter(isListed), caller);
      return {
        ...result,
        runs: runs.filter((_, index) => isListed(repairs[index] as RunRepair, index)).map((run) => events.of(run)),
      };
    };
  }

  async cancel(runId: string, caller: Caller): Promise<() => RunView> {
    const { pass, events, loader, lifecycle } = this.parts;
    const snapshot = await loader.snapshot(runId, false);
    return () => {
      const run = loader.adopt(snapshot);
      if (run.state === "SUCCESS" || run.state === "FAILED") {
        throw new DagwireError("CONFLICT", `Run ${runId} has already ended as ${run.state}.`);
      }
      if (run.state !== "CANCELLED" && (run.row.ending !== "CANCELLED" || run.quarantined)) {
        lifecycle.stop(run, "CANCELLED");
        pass.audit(caller, "runCancel", run.dag.id, { runId });
      }
      return events.of(run);
    };
  }

  async stopTeardowns(runId: string, caller: Caller): Promise<() => RunView> {
    const { pass, events, loader, lifecycle } = this.parts;
    const snapshot = await loader.snapshot(runId, false);
    return () => {
      const run = loader.adopt(snapshot);
      if (isFinalRunState(run.state)) return events.of(run);
      if (run.ending === null) throw new DagwireError("CONFLICT", `Run ${runId} is not ending. Cancel it first.`);
      lifecycle.stopTeardowns(run);
      pass.audit(caller, "runTeardownsStop", run.dag.id, { runId });
      return events.of(run);
    };
  }

  /** A child run that the caller may not see is repaired all the same, as it was started, but is not listed. */
  #describe(repairs: RunRepair[], children: RunRepair[], { scope }: RepairRequest): Omit<RepairResult, "runs"> {
    const all = [...repairs, ...children];
    const listed = all
      .map(({ snapshot: { row }, previous, version, changes, stale }, index) => ({
        run: { dagId: version.manifest.id, runId: row.id },
        parentRunId: index < repairs.length ? null : row.parentRunId,
        move: { from: previous.row.number, to: version.row.number },
        changes,
        stale,
      }))
      .filter(({ run }) => !scope || scope.has(run.dagId));
    return {
      changes: listed.flatMap(({ run, parentRunId, changes }) =>
        changes.map(({ taskId, mapIndex, kind, from, to }) => ({
          ...run,
          parentRunId,
          taskId,
          mapIndex,
          kind,
          from,
          to,
        })),
      ),
      stale: listed.flatMap(({ run, stale }) => stale.map((taskId) => ({ ...run, taskId }))),
      moves: listed.filter(({ move }) => move.from !== move.to).map(({ run, move }) => ({ ...run, ...move })),
      plan: planToken(all),
    };
  }

  /** One entry for each DAG. */
  #audit(repairs: RunRepair[], caller: Caller): void {
    for (const dagId of new Set(repairs.map(({ version }) => version.manifest.id))) {
      const own = repairs.filter(({ version }) => version.manifest.id === dagId);
      const { action, taskIds = null } = (own[0] as RunRepair).order;
      const changed = own.reduce((count, { changes }) => count + changes.length, 0);
      const runIds = own.map(({ snapshot }) => snapshot.row.id);
      this.parts.pass.audit(caller, AUDIT_ACTIONS[action], dagId, { action, runIds, taskIds, changed });
    }
  }
}
