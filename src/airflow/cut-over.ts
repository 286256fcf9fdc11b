// Brings over what a DAG needs in order to go on where Airflow stopped.
import type { ImportedRun } from "../../sdk/client/generated/types.js";
import type { Client } from "../../sdk/client/index.js";
import { messageOf, type TaskState } from "../../sdk/contract/index.js";
import type { AirflowApi } from "./rest-api.js";

export interface CutOverOptions {
  /** How many of each DAG's latest runs, beside as many of its latest scheduled ones. */
  runs: number;
  dagIds?: string[];
  /** Pauses each DAG in Airflow before it goes on here. */
  pauseInAirflow?: boolean;
  dryRun?: boolean;
}

export interface DagCutOver {
  id: string;
  paused: boolean;
  runs: number;
  /** Why it was not brought over. */
  problem?: string;
}

interface AirflowRun {
  dag_run_id: string;
  run_type: string;
  state: string;
  logical_date: string | null;
  data_interval_start: string | null;
  data_interval_end: string | null;
  start_date: string | null;
  end_date: string | null;
}

const RUN_TYPES: Record<string, ImportedRun["type"]> = { scheduled: "SCHEDULED", backfill: "BACKFILL" };
const ENDED_STATES = ["success", "failed", "skipped", "upstream_failed", "removed"];
/** Airflow's -1. */
const UNLIMITED_SLOTS = 1e9;

async function importedRun(airflow: AirflowApi, dagId: string, run: AirflowRun): Promise<ImportedRun> {
  const path = ["dags", dagId, "dagRuns", run.dag_run_id, "taskInstances"];
  type Instance = { task_id: string; map_index: number; state: string };
  const instances = await airflow.list<Instance>(path, "task_instances", { order_by: "id" });
  const logicalDate = run.logical_date as string;
  return {
    key: run.dag_run_id,
    type: RUN_TYPES[run.run_type] ?? "MANUAL",
    state: run.state === "success" ? "SUCCESS" : "FAILED",
    logicalDate,
    intervalStart: run.data_interval_start ?? logicalDate,
    intervalEnd: run.data_interval_end ?? logicalDate,
    startedAt: run.start_date,
    endedAt: run.end_date,
    tasks: instances.map(({ task_id: taskId, map_index: mapIndex, state }) => ({
      taskId,
      mapIndex,
      // A run that was marked can hold tasks that never ended.
      state: (ENDED_STATES.includes(state) ? state.toUpperCase() : "CANCELLED") as TaskState,
    })),
  };
}

async function cutOverDag(airflow: AirflowApi, client: Client, id: string, paused: boolean, options: CutOverOptions) {
  if (!(await client.dags.get(id))) throw new Error("Dagwire has not loaded it. See `dagwire dags errors`.");
  const list = (query: Record<string, string | string[]>, most: number): Promise<AirflowRun[]> =>
    airflow.list(["dags", id, "dagRuns"], "dag_runs", { order_by: "-run_after", ...query }, most);
  const setPaused = async (is_paused: boolean): Promise<void> => {
    if (options.pauseInAirflow && !paused && !options.dryRun)
      await airflow.request("PATCH", ["dags", id], {}, { is_paused });
  };
  // First, so that no run can start there after the runs have been read.
  await setPaused(true);
  try {
    const [unfinished] = await list({ state: ["queued", "running"] }, 1);
    if (unfinished)
      throw new Error(`Its run ${unfinished.dag_run_id} has not ended. Let it end, or mark it, and try again.`);
    const latest = [...(await list({ run_type: "scheduled" }, options.runs)), ...(await list({}, options.runs))];
    const runs: ImportedRun[] = [];
    for (const run of new Map(latest.map((run) => [run.dag_run_id, run])).values()) {
      if (run.logical_date) runs.push(await importedRun(airflow, id, run));
    }
    if (options.dryRun) return runs.length;
    const created = await client.runs.import(id, runs);
    await (paused ? client.dags.pause(id) : client.dags.unpause(id));
    return created;
  } catch (error) {
    await setPaused(false);
    throw error;
  }
}

/** Can be repeated: a run that is here already is left alone. */
export async function cutOver(airflow: AirflowApi, client: Client, options: CutOverOptions) {
  await airflow.signIn();
  const pools = await airflow.list<{ name: string; slots: number; description: string | null }>(["pools"], "pools");
  for (const { name, slots, description } of options.dryRun ? [] : pools) {
    await client.pools.set(name, { slots: slots < 0 ? UNLIMITED_SLOTS : slots, description });
  }
  const all = await airflow.list<{ dag_id: string; is_paused: boolean }>(["dags"], "dags", { order_by: "dag_id" });
  const pausedById = new Map(all.map(({ dag_id, is_paused }) => [dag_id, is_paused]));
  const dags: DagCutOver[] = [];
  for (const id of options.dagIds ?? pausedById.keys()) {
    const paused = pausedById.get(id);
    try {
      if (paused === undefined) throw new Error("Airflow has no such DAG.");
      // An earlier cut-over may be what paused it there.
      const goesOnHere = paused && options.pauseInAirflow && (await client.dags.get(id))?.paused === false;
      if (goesOnHere) dags.push({ id, paused: false, runs: 0 });
      else dags.push({ id, paused, runs: await cutOverDag(airflow, client, id, paused, options) });
    } catch (error) {
      dags.push({ id, paused: paused ?? true, runs: 0, problem: messageOf(error) });
    }
  }
  const health = await airflow.request<{ scheduler: { status: string } }>("GET", ["monitor", "health"]);
  const bothSchedule = health.scheduler.status === "healthy" && !options.pauseInAirflow;
  return { pools: pools.map(({ name }) => name), dags, bothSchedule };
}
