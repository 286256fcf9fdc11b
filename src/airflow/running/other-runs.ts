// Triggering and sensing runs, and what is known of assets.
import type {
  EarlierRun,
  FoundRun,
  RunState,
  RunsQuery,
  Triggering,
  TriggeringEvent,
} from "../../../sdk/contract/index.js";
import {
  type Channel,
  errorReply,
  type Handlers,
  instantOrNull,
  isoformat,
  type Reply,
} from "../../operators/python/airflow-messages.js";
import { aliasName, type KnownAssets } from "../assets.js";
import { dagRunOf, sourceOf } from "./details.js";
import { airflowState, findRun, findRuns, runName } from "./run-names.js";

interface Filter {
  dag_id: string;
  logical_dates: string[] | null;
  run_ids: string[] | null;
  states?: string[] | null;
}

interface TaskFilter extends Filter {
  task_ids: string[] | null;
  task_group_id: string | null;
  map_index: number | null;
}

interface Trigger {
  dag_id: string;
  run_id: string;
  logical_date: string | null;
  conf: string;
  reset_dag_run: boolean | null;
}

async function runsOf(channel: Channel, filter: Filter, tasks?: string[]): Promise<FoundRun[]> {
  const logicalDates = filter.logical_dates?.length ? filter.logical_dates.map(Date.parse) : undefined;
  const query: RunsQuery = { dagId: filter.dag_id, logicalDates, tasks };
  if (filter.run_ids?.length) {
    const runs = await Promise.all(filter.run_ids.map((name) => findRun(channel, query, name)));
    return runs.filter((run) => run !== undefined);
  }
  const runs = await findRuns(channel, query);
  // Sensors count on Airflow's one run for each logical date. Of several, the newest stands for it.
  return logicalDates ? runs.filter((run, index) => run.logicalDate !== runs[index - 1]?.logicalDate) : runs;
}

async function instancesOf(channel: Channel, filter: TaskFilter) {
  const names = [...(filter.task_ids ?? []), ...(filter.task_group_id ? [filter.task_group_id] : [])];
  return (await runsOf(channel, filter, names)).flatMap((run) =>
    (run.tasks ?? [])
      .filter(({ mapIndex }) => mapIndex === (filter.map_index ?? mapIndex))
      .map((task) => ({ ...task, run: runName(run), state: task.state === "NONE" ? null : airflowState(task.state) })),
  );
}

const isWanted = ({ states }: Filter, state: string | null): boolean =>
  !states?.length || states.includes(state ?? "null");

export function otherRunsHandlers(channel: Channel): Handlers {
  const since = Date.now();
  return {
    async TriggerDagRun(trigger: Trigger) {
      const { dag_id: dagId, run_id: key, logical_date, conf, reset_dag_run } = trigger;
      const [logicalDate, reset] = [logical_date ? Date.parse(logical_date) : undefined, Boolean(reset_dag_run)];
      // Airflow has one run for each logical date. A date from `since` until now is the operator's default, the present
      // moment, which two tasks can share only because Dagwire drops the microseconds.
      const alone = logicalDate !== undefined && (logicalDate < since || logicalDate > Date.now());
      const params = conf === "null" ? "{}" : conf;
      const request = { op: "runTrigger", dagId, key, logicalDate, params, reset, alone } as const;
      const { existed, rival } = (await channel.request(request)) as Triggering;
      if (existed && !reset) return errorReply("DAGRUN_ALREADY_EXISTS");
      if (!rival) return { type: "OKResponse", ok: true };
      const problem = `DAG "${dagId}" already has the run "${runName(rival)}" for that logical date`;
      throw new Error(`${problem}, and reset_dag_run clears only one that was triggered as "${key}".`);
    },
    async GetDagRunState({ dag_id: dagId, run_id }: { dag_id: string; run_id: string }) {
      const run = await findRun(channel, { dagId }, run_id);
      if (!run) throw new Error(`DAG "${dagId}" has no run "${run_id}".`);
      return { type: "DagRunStateResult", state: airflowState(run.state) };
    },
    async GetDRCount(filter: Filter) {
      const runs = await runsOf(channel, filter);
      return { type: "DRCount", count: runs.filter(({ state }) => isWanted(filter, airflowState(state))).length };
    },
    async GetTICount(filter: TaskFilter) {
      const instances = await instancesOf(channel, filter);
      return { type: "TICount", count: instances.filter(({ state }) => isWanted(filter, state)).length };
    },
    async GetTaskStates(filter: TaskFilter) {
      const states: Record<string, Record<string, string | null>> = Object.create(null);
      for (const { run, taskId, mapIndex, state } of await instancesOf(channel, filter)) {
        states[run] ??= {};
        states[run][mapIndex < 0 ? taskId : `${taskId}_${mapIndex}`] = state;
      }
      return { type: "TaskStatesResult", task_states: states };
    },
    async GetPreviousDagRun(message: { dag_id: string; logical_date: string; state: string | null }) {
      const state = message.state?.toUpperCase() as RunState | undefined;
      const before = Date.parse(message.logical_date);
      const [run] = await findRuns(channel, { dagId: message.dag_id, before, state, limit: 1 });
      return { type: "PreviousDagRunResult", dag_run: run ? dagRunOf(message.dag_id, run) : null };
    },
    async GetPrevSuccessfulDagRun() {
      const run = (await channel.request({ op: "previousSuccess" })) as EarlierRun | null;
      return {
        type: "PrevSuccessfulDagRunResult",
        data_interval_start: instantOrNull(run?.intervalStart),
        data_interval_end: instantOrNull(run?.intervalEnd),
        start_date: instantOrNull(run?.startedAt),
        end_date: instantOrNull(run?.endedAt),
      };
    },
  };
}

export function assetHandlers(channel: Channel, assets: KnownAssets): Handlers {
  const assetResult = (known: string): Reply => ({ type: "AssetResult", ...assets.get(known) });
  async function eventsResult(name: string): Promise<Reply> {
    const events = (await channel.request({ op: "assetEvents", asset: name })) as TriggeringEvent[];
    const asset_events = events.map((event, index) => {
      const { asset, extra } = assets.explain(event);
      return { id: index + 1, timestamp: isoformat(event.at), asset, extra, created_dagruns: [], ...sourceOf(event) };
    });
    return { type: "AssetEventsResult", asset_events };
  }
  return {
    ValidateInletsAndOutlets: () => ({ type: "InactiveAssetsResult", inactive_assets: [] }),
    GetAssetByName: ({ name }: { name: string }) => assetResult(name),
    GetAssetByUri: ({ uri }: { uri: string }) => assetResult(uri),
    GetAssetEventByAsset: ({ name, uri }: { name: string | null; uri: string }) =>
      eventsResult(name ?? assets.get(uri).name),
    GetAssetEventByAssetAlias: ({ alias_name }: { alias_name: string }) => eventsResult(aliasName(alias_name)),
  };
}
