import { DagwireError, isFinalRunState, isJsonObject, LIMITS } from "../../../sdk/contract/index.js";
import type { RunRow } from "../../store/generated/rows.js";
import { encodeParams, type Params } from "../catalog/params.js";
import type { Parts } from "../parts.js";
import type { Loop, Memory } from "../pass/loop.js";
import { datesOf } from "../repairs/reach.js";
import type { Caller, Settings, UpgradeRequest, UpgradeResult } from "../types.js";

const RUNS_AT_ONCE = 20;
const PATIENCE_MS = 60_000;

/** The unfinished runs that are on another version than their DAG's current one. */
async function select(
  { catalog, loader, reads }: Parts,
  { runs }: UpgradeRequest,
): Promise<{ dagKey: number; rows: RunRow[] }> {
  if ("dagId" in runs) {
    const { row, version } = catalog.require(runs.dagId);
    return {
      dagKey: row.key,
      rows: await reads.upgrades.behind(row.key, version.row.key, datesOf(runs), LIMITS.runsPerRepair + 1),
    };
  }
  const { row } = await loader.snapshot(runs.runId, false);
  if (!isFinalRunState(row.state))
    return { dagKey: row.dagKey, rows: row.versionKey === catalog.byKey(row.dagKey).version.row.key ? [] : [row] };
  throw new DagwireError(
    "CONFLICT",
    `Run ${row.id} has already ended as ${row.state}. Clear its tasks to run them on the current version.`,
  );
}

/** Checks each run against the current version ahead of the pass, since that takes workers, and then moves those that can go. */
export async function upgrade(
  { leaseClock }: Settings,
  loop: Pick<Loop<Parts & Memory>, "submit">,
  parts: Parts,
  request: UpgradeRequest,
  caller: Caller,
): Promise<UpgradeResult> {
  const { catalog, loader, versionCheck } = parts;
  const more = request.params === undefined ? undefined : JSON.parse(encodeParams(request.params));
  if (more !== undefined && !isJsonObject(more))
    throw new DagwireError("INVALID_PARAMS", "The params must be an object.", { path: ["params"] });
  const { dagKey, rows } = await select(parts, request);
  const dag = catalog.requireInService(catalog.byKey(dagKey).id);
  const target = { dag, version: dag.version };
  const params = new Map<string, Params>();
  const [warnings, skipped]: [UpgradeResult["warnings"], UpgradeResult["skipped"]] = [[], []];

  async function check(row: RunRow): Promise<void> {
    try {
      params.set(row.id, await versionCheck.params(row, target, more));
    } catch (error) {
      if (!(error instanceof DagwireError) || "runId" in request.runs) throw error;
      skipped.push({ runId: row.id, message: error.message });
      return;
    }
    const [stored] = await loader.snapshots([row], true);
    const doubt = stored && (await versionCheck.doubt(parts.runRepairs.latest(stored), target));
    if (doubt) warnings.push({ runId: row.id, message: doubt.message });
  }

  const chosen = rows.slice(0, LIMITS.runsPerRepair);
  for (let from = 0; from < chosen.length; from += RUNS_AT_ONCE) {
    let cancel = (): void => {};
    await new Promise((resolve, reject) => {
      cancel = leaseClock.after(PATIENCE_MS, () =>
        reject(new DagwireError("UNAVAILABLE", "No worker checked the runs in time.")),
      );
      Promise.all(chosen.slice(from, from + RUNS_AT_ONCE).map(check)).then(resolve, reject);
    }).finally(() => cancel());
  }
  const runs = "runId" in request.runs ? request.runs : { runIds: [...params.keys()] };
  const checked = { versionKey: target.version.row.key, params };
  const { dryRun, plan } = request;
  const result = await loop.submit(({ repairs }) =>
    repairs.repair({ action: "UPGRADE", runs, dryRun, plan }, caller, checked),
  );
  const byRun = (a: { runId: string }, b: { runId: string }): number => (a.runId < b.runId ? -1 : 1);
  return { ...result, warnings: warnings.sort(byRun), skipped: skipped.sort(byRun), more: rows.length > chosen.length };
}
