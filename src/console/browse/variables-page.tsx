import { Lock, Variable } from "lucide-react";
import type { ReactNode } from "react";
import { DeleteAction } from "../actions/confirm.js";
import { theList, useLiveList } from "../data/live.js";
import { DeleteVariable, VariableList } from "../generated/documents.js";
import type { VariableRowFragment } from "../generated/types.js";
import { TextFilter, useTextFilter } from "../ui/filters.js";
import { PageHeader } from "../ui/layout.js";
import { Empty, NoMatch } from "../ui/placeholders.js";
import { type Column, ListTable } from "../ui/table.js";
import { Clipped, Named } from "../ui/text.js";
import { RelativeTime } from "../ui/time.js";
import { AddAction, EditAction, FromEnvironment } from "./entry-actions.js";
import { Unreadable } from "./entry-edits.js";
import { VariableDialog } from "./variable-dialog.js";

function Controls({ variable }: { variable: VariableRowFragment }): ReactNode {
  const { key, source } = variable;
  if (source === "ENVIRONMENT") return <FromEnvironment />;
  return (
    <>
      <EditAction needs="variableSet" name={key} dialog={() => <VariableDialog variable={variable} />} />
      <DeleteAction needs="variableDelete" name={key} change={(mutate) => mutate(DeleteVariable, { key })}>
        Its value cannot be recovered.
      </DeleteAction>
    </>
  );
}

const COLUMNS: Column<VariableRowFragment>[] = [
  { title: "Key", cell: ({ key, description }) => <Named name={key} note={description} /> },
  {
    title: "Value",
    cell: ({ secret, value, readable }) =>
      !readable ? (
        <Unreadable />
      ) : secret ? (
        <span className="row muted">
          <Lock />
          Secret
        </span>
      ) : (
        <Clipped code text={value} />
      ),
  },
  { title: "Changed", width: 110, from: "medium", cell: ({ updatedAt }) => <RelativeTime at={updatedAt} /> },
  { title: "Actions", untitled: true, width: 84, end: true, cell: (variable) => <Controls variable={variable} /> },
];

export function VariablesPage(): ReactNode {
  const text = useTextFilter("q");
  const list = useLiveList(VariableList, { text }, ["VARIABLE"], theList);
  const empty = text ? (
    <NoMatch what="variables" />
  ) : (
    <Empty icon={Variable} title="No variables yet">
      Add one, or bring Airflow's with <code>dagwire variables import</code>.
    </Empty>
  );
  return (
    <>
      <PageHeader
        title="Variables"
        count={list.total}
        actions={<AddAction needs="variableSet" name="variable" dialog={() => <VariableDialog />} />}
      />
      <div className="toolbar">
        <TextFilter name="q" label="Search variables" />
      </div>
      <ListTable
        label="Variables"
        list={list}
        columns={COLUMNS}
        keyOf={({ key }) => key}
        rowHeight={52}
        empty={empty}
      />
    </>
  );
}
