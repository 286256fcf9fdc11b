import { Braces } from "lucide-react";
import type { ReactNode } from "react";
import { theList, useLiveList } from "../data/live.js";
import { XComList } from "../generated/documents.js";
import type { XComListQuery } from "../generated/types.js";
import { taskPath } from "../lib/address.js";
import { instanceName } from "../lib/format.js";
import { TextFilter, useTextFilter } from "../ui/filters.js";
import { PageHeader } from "../ui/layout.js";
import { Empty, NoMatch } from "../ui/placeholders.js";
import { type Column, ListTable } from "../ui/table.js";
import { Clipped, DagLink } from "../ui/text.js";
import { RelativeTime } from "../ui/time.js";
import { ValuePreview } from "../ui/value.js";

const COLUMNS: Column<XComListQuery["list"]["nodes"][number]>[] = [
  {
    title: "Task",
    cell: ({ taskInstance }) => <a href={taskPath(taskInstance, "xcoms")}>{instanceName(taskInstance)}</a>,
  },
  { title: "DAG", from: "medium", cell: ({ taskInstance }) => <DagLink id={taskInstance.run.dagId} /> },
  { title: "Key", cell: ({ key }) => <Clipped text={key} /> },
  { title: "Value", width: "38%", cell: ({ preview, masked }) => <ValuePreview preview={preview} masked={masked} /> },
  { title: "Stored", width: 100, from: "medium", cell: ({ createdAt }) => <RelativeTime at={createdAt} /> },
];

export function XComsPage(): ReactNode {
  const filter = { dagId: useTextFilter("dag"), taskId: useTextFilter("task"), key: useTextFilter("key") };
  const list = useLiveList(XComList, { filter }, ["XCOM"], theList);
  const empty = Object.values(filter).some(Boolean) ? (
    <NoMatch what="XComs" />
  ) : (
    <Empty icon={Braces} title="No XComs yet">
      Trigger a DAG. What its tasks return or push appears here.
    </Empty>
  );
  return (
    <>
      <PageHeader title="XComs" />
      <div className="toolbar">
        <TextFilter name="dag" label="Exact DAG id" />
        <TextFilter name="task" label="Exact task id" />
        <TextFilter name="key" label="Exact key" />
      </div>
      <ListTable
        label="XComs"
        list={list}
        columns={COLUMNS}
        keyOf={({ taskInstance, key }) => `${taskPath(taskInstance)} ${key}`}
        empty={empty}
      />
    </>
  );
}
