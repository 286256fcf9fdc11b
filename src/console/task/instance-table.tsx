import { ListChecks } from "lucide-react";
import type { ReactNode } from "react";
import { TASK_STATES_BY_URGENCY } from "../../../sdk/contract/states.js";
import { useLiveList } from "../data/live.js";
import { InstanceList } from "../generated/documents.js";
import type { InstanceRowFragment } from "../generated/types.js";
import { taskParams, useChoice, useHref, useParams, useWholeNumber } from "../lib/address.js";
import { countOf, instanceName } from "../lib/format.js";
import { stateName } from "../lib/states.js";
import { ChoiceFilter } from "../ui/filters.js";
import { Empty } from "../ui/placeholders.js";
import { State } from "../ui/state.js";
import { type Column, ListTable } from "../ui/table.js";
import { Dash } from "../ui/text.js";
import { Elapsed, Time } from "../ui/time.js";

interface InstanceTableProps {
  dagId: string;
  runId: string;
  /** Lists only the instances of this mapped task. */
  taskId?: string;
  /** More controls for the toolbar. */
  children?: ReactNode;
}

export function InstanceTable({ dagId, runId, taskId, children }: InstanceTableProps): ReactNode {
  const href = useHref();
  const open = instanceName({ taskId: useParams().get("task") ?? "", mapIndex: useWholeNumber("index") ?? -1 });
  // Both kinds of table can be on one page.
  const filterName = taskId ? "instances" : "state";
  const state = useChoice(filterName, TASK_STATES_BY_URGENCY);
  const variables = { runId, taskIds: taskId ? [taskId] : undefined, states: state && [state], first: 200 };
  const list = useLiveList(InstanceList, variables, [`dag:${dagId}`], ({ run }) => run?.taskInstances);

  const columns: Column<InstanceRowFragment>[] = [
    {
      title: taskId ? "Index" : "Task",
      cell: (row) => (
        <>
          {taskId && row.mapIndex < 0 ? (
            "New items"
          ) : (
            <a href={href(taskParams(row.taskId, row.mapIndex))}>{taskId ? `[${row.mapIndex}]` : instanceName(row)}</a>
          )}{" "}
          <span className="muted">{row.label}</span>
        </>
      ),
    },
    { title: "State", width: 160, cell: (row) => <State state={row.state} /> },
    { title: "Attempts", width: 90, from: "medium", end: true, cell: ({ attempt }) => attempt || <Dash /> },
    { title: "Started", width: "var(--time-width)", from: "medium", cell: ({ startedAt }) => <Time at={startedAt} /> },
    { title: "Duration", width: 90, end: true, cell: (row) => <Elapsed of={row} /> },
  ];
  const empty = (
    <Empty icon={ListChecks} title={state ? "None is in this state" : "No task instances"}>
      {state ? "Choose another state." : "They appear when the run starts."}
    </Empty>
  );
  return (
    <>
      <div className="toolbar">
        {children}
        <ChoiceFilter
          name={filterName}
          label={taskId ? "State of the instance" : "State of the task"}
          all="Any state"
          choices={TASK_STATES_BY_URGENCY}
          nameOf={(choice) => stateName(choice)}
        />
        {list.total !== undefined && <span className="muted">{countOf(list.total, "instance")}</span>}
      </div>
      <ListTable
        label={taskId ? "Mapped instances" : "Task instances"}
        list={list}
        columns={columns}
        keyOf={instanceName}
        rowHeight={36}
        isSelected={(row) => instanceName(row) === open}
        empty={empty}
      />
    </>
  );
}
