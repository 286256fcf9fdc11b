import { CalendarClock } from "lucide-react";
import type { ReactNode } from "react";
import { ActiveSwitch } from "../actions/active-switch.js";
import { DeleteAction } from "../actions/confirm.js";
import { RunStrip } from "../dags/dag-parts.js";
import { useLiveList } from "../data/live.js";
import { DeleteSchedule, PauseSchedule, ScheduleList, UnpauseSchedule } from "../generated/documents.js";
import type { DagDetailsFragment, ScheduleRowFragment } from "../generated/types.js";
import { describeSchedule } from "../lib/schedule.js";
import { Empty } from "../ui/placeholders.js";
import { type Column, ListTable } from "../ui/table.js";
import { Clipped, Named } from "../ui/text.js";
import { RelativeTime } from "../ui/time.js";

/** The schedules that callers have given a DAG, beside the one in its code. */
export function SchedulesView({ dag: { id: dagId, paused: dagPaused } }: { dag: DagDetailsFragment }): ReactNode {
  const list = useLiveList(ScheduleList, { dagId }, ["SCHEDULE", `dag:${dagId}`], ({ dag }) => dag?.schedules);
  const columns: Column<ScheduleRowFragment>[] = [
    {
      title: "Active",
      untitled: true,
      width: 52,
      cell: ({ id, paused }) => (
        <ActiveSwitch
          name={id}
          paused={paused}
          needs="schedulePause"
          pause={(mutate) => mutate(PauseSchedule, { dagId, id })}
          unpause={(mutate) => mutate(UnpauseSchedule, { dagId, id })}
        />
      ),
    },
    {
      title: "Schedule",
      cell: ({ id, schedule, timezone }) => <Named name={id} note={describeSchedule(schedule, timezone)} />,
    },
    { title: "Params", from: "medium", cell: ({ params }) => <Clipped code text={JSON.stringify(params)} /> },
    {
      title: "Next run",
      width: 104,
      cell: ({ paused, nextRunAt }) =>
        paused || dagPaused ? (
          <span className="muted">{paused ? "Paused" : "DAG paused"}</span>
        ) : (
          <RelativeTime at={nextRunAt} />
        ),
    },
    {
      title: "Recent runs",
      width: "var(--strip-width)",
      from: "small",
      cell: ({ runs }) => <RunStrip runs={runs.nodes} />,
    },
    {
      title: "Actions",
      untitled: true,
      width: 52,
      end: true,
      cell: ({ id }) => (
        <DeleteAction needs="scheduleDelete" name={id} change={(mutate) => mutate(DeleteSchedule, { dagId, id })}>
          It makes no more runs. Those that it has made stay.
        </DeleteAction>
      ),
    },
  ];
  const empty = (
    <Empty icon={CalendarClock} title="No named schedules">
      Add one with <code>client.schedules.set()</code>, such as one for each customer.
    </Empty>
  );
  return (
    <ListTable label="Schedules" list={list} columns={columns} keyOf={({ id }) => id} rowHeight={52} empty={empty} />
  );
}
