import { type ReactNode, useMemo } from "react";
import { useDeletedRuns } from "../data/deleted-runs.js";
import { useLive } from "../data/live.js";
import { DagDurations } from "../generated/documents.js";
import type { DagDetailsFragment, DagDurationsQuery } from "../generated/types.js";
import { runPath, taskParams, useHref, useParams, withParams } from "../lib/address.js";
import { formatDuration } from "../lib/format.js";
import { cellState, statusOf } from "../lib/states.js";
import { Loaded } from "../ui/placeholders.js";
import { type Column, Table } from "../ui/table.js";
import { Dash } from "../ui/text.js";
import { type Bar, DurationChart } from "./duration-chart.js";
import { NoRuns } from "./no-runs.js";

type Grid = NonNullable<DagDurationsQuery["dag"]>["grid"];

interface Series {
  /** Absent for the whole run. */
  taskId?: string;
  latest: number | undefined;
  median: number | undefined;
  longest: number | undefined;
}

function summarise(newestFirst: (number | null | undefined)[]): Series {
  const known = newestFirst.filter((ms) => ms != null);
  const sorted = known.toSorted((a, b) => a - b);
  const [low, high] = [sorted[(sorted.length - 1) >> 1], sorted[sorted.length >> 1]];
  return {
    latest: known[0],
    median: low === undefined || high === undefined ? undefined : (low + high) / 2,
    longest: sorted.at(-1),
  };
}

/** The run, then its tasks from the slowest. */
function seriesOf({ taskIds, columns }: Grid): Series[] {
  const tasks = taskIds.map((taskId, row) => ({
    taskId,
    ...summarise(columns.map(({ durationsMs }) => durationsMs[row])),
  }));
  return [
    summarise(columns.map(({ run }) => run.durationMs)),
    ...tasks.sort((a, b) => (b.median ?? -1) - (a.median ?? -1)),
  ];
}

function barsOf({ taskIds, legend, columns }: Grid, taskId: string | undefined): Bar[] {
  const row = taskId ? taskIds.indexOf(taskId) : -1;
  return columns.toReversed().map(({ run, cells, durationsMs }) => ({
    at: run.logicalDate,
    href: withParams(runPath(run.id), taskParams(taskId)),
    state: taskId ? cellState(legend, cells, row) : statusOf(run).look,
    name: taskId ? undefined : statusOf(run).name,
    ms: (taskId ? durationsMs[row] : run.durationMs) ?? undefined,
  }));
}

const figure = (title: string, name: "latest" | "median" | "longest"): Column<Series> => ({
  title,
  width: "min(140px, 21cqw)",
  end: true,
  cell: ({ [name]: ms }) => (ms === undefined ? <Dash /> : formatDuration(ms)),
});

function Durations({ grid }: { grid: Grid }): ReactNode {
  const href = useHref();
  const wanted = useParams().get("task");
  const rows = useMemo(() => seriesOf(grid), [grid]);
  const chosen = rows.find(({ taskId }) => taskId === wanted) ?? (rows[0] as Series);
  const columns: Column<Series>[] = [
    { title: "Task", cell: ({ taskId }) => <a href={href({ task: taskId })}>{taskId ?? "Whole run"}</a> },
    figure("Latest", "latest"),
    figure("Median", "median"),
    figure("Longest", "longest"),
  ];
  return (
    <>
      <DurationChart title={chosen.taskId ?? "Whole run"} bars={barsOf(grid, chosen.taskId)} median={chosen.median} />
      <Table
        label="Durations by task"
        rows={rows}
        columns={columns}
        keyOf={({ taskId }) => taskId ?? ""}
        isSelected={(row) => row === chosen}
      />
    </>
  );
}

export function DurationsView({ dag }: { dag: DagDetailsFragment }): ReactNode {
  const variables = { id: dag.id, first: 50 };
  const query = useLive(DagDurations, variables, [`dag:${dag.id}`]);
  useDeletedRuns(variables, query.data?.dag?.grid.columns);
  return (
    <Loaded from={query}>
      {(data) => (data.dag?.grid.columns.length ? <Durations grid={data.dag.grid} /> : <NoRuns />)}
    </Loaded>
  );
}
