import { Ban, CalendarRange, Pause, Play } from "lucide-react";
import type { ReactNode } from "react";
import { canBackfill } from "../actions/backfill.js";
import { Confirm } from "../actions/confirm.js";
import { theList, useLiveList } from "../data/live.js";
import { useMutate } from "../data/mutate.js";
import { useCan } from "../data/session.js";
import { BackfillList, CancelBackfill, PauseBackfill, UnpauseBackfill } from "../generated/documents.js";
import type { BackfillRowFragment, BackfillState, DagDetailsFragment, TaskState } from "../generated/types.js";
import { dagPath, withParams } from "../lib/address.js";
import { formatNumber, inWords } from "../lib/format.js";
import { Action, IconButton } from "../ui/buttons.js";
import { Empty } from "../ui/placeholders.js";
import { State, StateBar } from "../ui/state.js";
import { type Column, ListTable } from "../ui/table.js";
import { Clipped } from "../ui/text.js";
import { RelativeTime, Time } from "../ui/time.js";
import { notifyFailure } from "../ui/toasts.js";

const LOOKS: Record<BackfillState, TaskState> = {
  RUNNING: "RUNNING",
  PAUSED: "DEFERRED",
  COMPLETED: "SUCCESS",
  CANCELLED: "CANCELLED",
};

function describeProgress({ progress }: BackfillRowFragment): string {
  const { total, succeeded, failed, cancelled, skipped, active } = progress;
  const notes = Object.entries({ failed, cancelled, skipped, active }).map(([name, count]) =>
    count ? `, ${formatNumber(count)} ${name}` : "",
  );
  return `${formatNumber(succeeded + failed + cancelled + skipped)} of ${formatNumber(total)} done${notes.join("")}`;
}

function Progress(backfill: BackfillRowFragment): ReactNode {
  const { total, succeeded, failed, cancelled, skipped, active } = backfill.progress;
  return (
    <span className="stacked">
      <small>{describeProgress(backfill)}</small>
      <StateBar
        total={total}
        counts={[
          { state: "SUCCESS", count: succeeded },
          { state: "SKIPPED", count: skipped },
          { state: "FAILED", count: failed },
          { state: "CANCELLED", count: cancelled },
          { state: "RUNNING", count: active },
        ]}
      />
    </span>
  );
}

function Controls({ id, state }: BackfillRowFragment): ReactNode {
  const mutate = useMutate();
  if (!useCan("backfillPause") || state === "COMPLETED" || state === "CANCELLED") return null;
  return (
    <>
      {state === "RUNNING" ? (
        <IconButton
          icon={Pause}
          label="Pause the backfill"
          onClick={() => mutate(PauseBackfill, { id }).catch(notifyFailure)}
        />
      ) : (
        <IconButton
          icon={Play}
          label="Resume the backfill"
          onClick={() => mutate(UnpauseBackfill, { id }).catch(notifyFailure)}
        />
      )}
      <Action
        needs="backfillCancel"
        icon={Ban}
        label="Cancel the backfill"
        iconOnly
        dialog={() => (
          <Confirm
            title="Cancel this backfill?"
            submitLabel="Cancel backfill"
            change={(run) => run(CancelBackfill, { id })}
          >
            Its active runs are cancelled too, and it cannot be resumed. To let them finish, pause it instead.
          </Confirm>
        )}
      />
    </>
  );
}

export function BackfillsView({ dag }: { dag: DagDetailsFragment }): ReactNode {
  const list = useLiveList(BackfillList, { dagId: dag.id }, ["BACKFILL", "RUN"], theList);
  const columns: Column<BackfillRowFragment>[] = [
    {
      title: `Dates in ${dag.timezone}`,
      width: "min(264px, 47cqw)",
      cell: ({ id, from, to }) => (
        <span className="stacked date-range">
          <a href={withParams(dagPath(dag.id, "runs"), { backfill: id })}>
            <Time at={from} zone={dag.timezone} />
          </a>
          <small>
            to <Time at={to} zone={dag.timezone} />
          </small>
        </span>
      ),
    },
    {
      title: "State",
      // "DAG paused" is longer than the name of any run's state.
      width: "calc(var(--state-width) + 8px)",
      cell: (backfill) => (
        <span className="stacked">
          <span>
            {dag.paused && backfill.state === "RUNNING" ? (
              <State state={LOOKS.PAUSED}>DAG paused</State>
            ) : (
              <State state={LOOKS[backfill.state]}>{inWords(backfill.state)}</State>
            )}
          </span>
          {/* Stands in for the Progress column where that has no room. */}
          <small data-below="small">{describeProgress(backfill)}</small>
        </span>
      ),
    },
    { title: "Progress", from: "small", cell: (backfill) => <Progress {...backfill} /> },
    { title: "Tasks", from: "medium", cell: ({ taskIds }) => <Clipped text={taskIds?.join(", ") ?? "All"} /> },
    {
      title: "Created",
      width: 200,
      from: "large",
      cell: ({ createdAt, createdBy }) => (
        <>
          <RelativeTime at={createdAt} />
          {createdBy && ` by ${createdBy}`}
        </>
      ),
    },
    { title: "Actions", untitled: true, width: 78, end: true, cell: (backfill) => <Controls {...backfill} /> },
  ];
  const empty = (
    <Empty icon={CalendarRange} title="No backfills">
      {canBackfill(dag)
        ? "Choose Backfill to run this DAG for a range of past dates."
        : "Give this DAG a cron or interval schedule to run it for past dates."}
    </Empty>
  );
  return (
    <ListTable label="Backfills" list={list} columns={columns} keyOf={({ id }) => id} rowHeight={52} empty={empty} />
  );
}
