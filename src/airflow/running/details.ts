// What Airflow's task runner is told of a task instance and its run.
import { createHash } from "node:crypto";
import type { FoundRun, TriggeringEvent } from "../../../sdk/contract/index.js";
import type { Job } from "../../../sdk/worker/executor.js";
import { instantOrNull, isoformat } from "../../operators/python/airflow-messages.js";
import { pageOfTask } from "../../operators/python/console-url.js";
import { Exact } from "../../operators/python/exact-json.js";
import type { KnownAssets } from "../assets.js";
import { airflowRunType, airflowState, runName } from "./run-names.js";

/** What only the attempt knows. */
export interface AttemptFacts {
  /** The live dags folder. */
  folder: string;
  startedAt: number;
  endedAt?: number | null;
  /** Default: running. */
  state?: string;
  runState?: string;
  runEndedAt?: number | null;
  reschedules?: number;
  upstreamIndexes?: Record<string, number>;
  consumedEvents?: object[];
  /** Only the DAG's own timetable knows the data interval of a run that it did not schedule. */
  inferInterval?: boolean;
}

const uuidOf = (...parts: unknown[]): string => createHash("sha256").update(parts.join("/")).digest("hex").slice(0, 32);

export const nameOfRun = ({ run }: Job): string => runName({ ...run, runAfter: run.runAfter ?? run.intervalEnd });

export function dagRunOf(dagId: string, run: FoundRun): object {
  return {
    dag_id: dagId,
    run_id: runName(run),
    run_type: airflowRunType(run.type),
    state: airflowState(run.state),
    logical_date: isoformat(run.logicalDate),
    data_interval_start: isoformat(run.intervalStart),
    data_interval_end: isoformat(run.intervalEnd),
    run_after: isoformat(run.runAfter),
    start_date: isoformat(run.startedAt ?? run.runAfter),
    end_date: instantOrNull(run.endedAt),
    conf: new Exact(run.params),
    consumed_asset_events: [],
  };
}

export function sourceOf({ source }: TriggeringEvent): object {
  return {
    source_dag_id: source?.dagId,
    source_task_id: source?.taskId,
    source_run_id: source?.run ? runName({ ...source.run, runId: source.runId }) : source?.runId,
    source_map_index: -1,
  };
}

export function consumedEvent(event: TriggeringEvent, assets: KnownAssets): object {
  const { asset, extra, alias } = assets.explain(event);
  return {
    asset: { name: asset.name, uri: asset.uri, extra: asset.extra },
    extra,
    source_aliases: alias ? [{ name: alias }] : [],
    timestamp: isoformat(event.at),
    ...sourceOf(event),
  };
}

export function detailsOf(job: Job, facts: AttemptFacts) {
  const { run, task } = job;
  const { taskId, mapIndex, attempt, maxTries = 0 } = task;
  const times = { runAfter: run.runAfter ?? run.intervalEnd, startedAt: run.startedAt ?? null };
  const found = {
    ...run,
    ...times,
    key: run.key ?? null,
    state: facts.runState ?? "RUNNING",
    endedAt: facts.runEndedAt ?? null,
  };
  return {
    ti: {
      id: uuidOf(run.runId, taskId, mapIndex, attempt),
      dag_version_id: uuidOf(run.dagId),
      dag_id: run.dagId,
      run_id: nameOfRun(job),
      task_id: taskId,
      map_index: mapIndex,
      try_number: attempt,
      state: facts.state ?? "running",
      start_date: facts.startedAt,
      end_date: facts.endedAt ?? null,
    },
    context: {
      dag_run: {
        ...dagRunOf(run.dagId, found),
        triggering_user_name: run.triggeredBy,
        consumed_asset_events: facts.consumedEvents ?? [],
      },
      max_tries: maxTries,
      should_retry: attempt <= maxTries,
      task_reschedule_count: facts.reschedules ?? 0,
      upstream_map_indexes: facts.upstreamIndexes ?? {},
    },
    log_url: pageOfTask(job.server, run.runId, taskId, mapIndex),
    folder: facts.folder,
    infer_interval: facts.inferInterval,
  };
}

/** For the task that warms Airflow up. */
export function sampleDetails(): object {
  const dates = { logicalDate: 0, intervalStart: 0, intervalEnd: 0, timezone: "UTC" };
  const run = { dagId: "sample", runId: "sample", type: "MANUAL", params: "{}", ...dates } as const;
  return detailsOf(
    { run, task: { assignmentId: "", taskId: "sample", mapIndex: -1, attempt: 1 } },
    { folder: "/", startedAt: 0 },
  );
}
