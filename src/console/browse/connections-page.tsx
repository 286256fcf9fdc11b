import { Cable, PlugZap } from "lucide-react";
import { type ReactNode, useState } from "react";
import { DeleteAction } from "../actions/confirm.js";
import { theList, useLiveList } from "../data/live.js";
import { useMutate } from "../data/mutate.js";
import { useCan } from "../data/session.js";
import { ConnectionList, DeleteConnection, TestConnection } from "../generated/documents.js";
import type { ConnectionRowFragment } from "../generated/types.js";
import { IconButton } from "../ui/buttons.js";
import { TextFilter, useTextFilter } from "../ui/filters.js";
import { PageHeader } from "../ui/layout.js";
import { Empty, NoMatch } from "../ui/placeholders.js";
import { type Column, ListTable } from "../ui/table.js";
import { Clipped, Named } from "../ui/text.js";
import { RelativeTime } from "../ui/time.js";
import { notify, notifyFailure } from "../ui/toasts.js";
import { ConnectionDialog } from "./connection-dialog.js";
import { AddAction, EditAction, FromEnvironment } from "./entry-actions.js";
import { Unreadable } from "./entry-edits.js";

function TestButton({ id }: { id: string }): ReactNode {
  const mutate = useMutate();
  const [busy, setBusy] = useState(false);
  const test = async (): Promise<void> => {
    setBusy(true);
    await mutate(TestConnection, { id }).then(
      ({ ok, message }) => (ok ? notify : notifyFailure)(`${id}: ${message}`),
      notifyFailure,
    );
    setBusy(false);
  };
  return useCan("connectionTest") && <IconButton icon={PlugZap} label={`Test ${id}`} aria-busy={busy} onClick={test} />;
}

function Controls({ connection }: { connection: ConnectionRowFragment }): ReactNode {
  const { id, source } = connection;
  if (source === "ENVIRONMENT")
    return (
      <>
        <FromEnvironment />
        <TestButton id={id} />
      </>
    );
  return (
    <>
      <TestButton id={id} />
      <EditAction needs="connectionSet" name={id} dialog={() => <ConnectionDialog connection={connection} />} />
      <DeleteAction needs="connectionDelete" name={id} change={(mutate) => mutate(DeleteConnection, { id })}>
        Tasks that use it will fail, and its password cannot be recovered.
      </DeleteAction>
    </>
  );
}

const COLUMNS: Column<ConnectionRowFragment>[] = [
  { title: "Connection", cell: ({ id, description }) => <Named name={id} note={description} /> },
  { title: "Type", width: 110, cell: ({ type }) => <Clipped text={type} /> },
  {
    title: "Host",
    from: "medium",
    cell: ({ host, port, readable }) =>
      readable ? <Clipped text={host && (port ? `${host}:${port}` : host)} /> : <Unreadable />,
  },
  { title: "Login", width: 140, from: "large", cell: ({ login }) => <Clipped text={login} /> },
  { title: "Changed", width: 110, from: "medium", cell: ({ updatedAt }) => <RelativeTime at={updatedAt} /> },
  {
    title: "Actions",
    untitled: true,
    width: 116,
    end: true,
    cell: (connection) => <Controls connection={connection} />,
  },
];

export function ConnectionsPage(): ReactNode {
  const text = useTextFilter("q");
  const list = useLiveList(ConnectionList, { text }, ["CONNECTION"], theList);
  const empty = text ? (
    <NoMatch what="connections" />
  ) : (
    <Empty icon={Cable} title="No connections yet">
      Add one, or bring Airflow's with <code>dagwire connections import</code>.
    </Empty>
  );
  return (
    <>
      <PageHeader
        title="Connections"
        count={list.total}
        actions={<AddAction needs="connectionSet" name="connection" dialog={() => <ConnectionDialog />} />}
      />
      <div className="toolbar">
        <TextFilter name="q" label="Search connections" />
      </div>
      <ListTable
        label="Connections"
        list={list}
        columns={COLUMNS}
        keyOf={({ id }) => id}
        rowHeight={52}
        empty={empty}
      />
    </>
  );
}
