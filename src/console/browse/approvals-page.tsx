import { UserCheck } from "lucide-react";
import type { ReactNode } from "react";
import { AnswerAction } from "../actions/approval.js";
import { theList, useLiveList } from "../data/live.js";
import { ApprovalList } from "../generated/documents.js";
import type { ApprovalListQuery } from "../generated/types.js";
import { taskPath } from "../lib/address.js";
import { instanceName } from "../lib/format.js";
import { PageHeader } from "../ui/layout.js";
import { Empty } from "../ui/placeholders.js";
import { type Column, ListTable } from "../ui/table.js";
import { DagLink } from "../ui/text.js";
import { RelativeTime, Time } from "../ui/time.js";

const COLUMNS: Column<ApprovalListQuery["list"]["nodes"][number]>[] = [
  {
    title: "Task",
    cell: (task) => (
      <span className="stacked">
        <a href={taskPath(task)}>{instanceName(task)}</a>
        <small>{task.approval?.prompt}</small>
      </span>
    ),
  },
  { title: "DAG", width: "25%", cell: ({ run }) => <DagLink id={run.dagId} /> },
  {
    title: "Logical date",
    width: "var(--time-width)",
    from: "medium",
    cell: ({ run }) => <Time at={run.logicalDate} />,
  },
  { title: "Times out", width: 100, from: "medium", cell: ({ approval }) => <RelativeTime at={approval?.expiresAt} /> },
  { title: "Actions", untitled: true, width: 124, end: true, cell: (task) => <AnswerAction task={task} /> },
];

export function ApprovalsPage(): ReactNode {
  const list = useLiveList(ApprovalList, {}, ["TASK_INSTANCE"], theList);
  const empty = (
    <Empty icon={UserCheck} title="Nothing waits for an answer">
      A run that reaches a <code>d.approval()</code> task waits here until someone answers.
    </Empty>
  );
  return (
    <>
      <PageHeader title="Approvals" count={list.total} />
      <ListTable
        label="Approvals"
        list={list}
        columns={COLUMNS}
        keyOf={(task) => taskPath(task)}
        dagOf={({ run }) => run.dagId}
        rowHeight={52}
        empty={empty}
      />
    </>
  );
}
