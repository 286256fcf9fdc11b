import { Gauge } from "lucide-react";
import type { ReactNode } from "react";
import { DeleteAction } from "../actions/confirm.js";
import { useLive } from "../data/live.js";
import { useMutate } from "../data/mutate.js";
import { useSession } from "../data/session.js";
import { DeletePool, PoolList, SetPool } from "../generated/documents.js";
import type { PoolRowFragment } from "../generated/types.js";
import { poolPath, useParams } from "../lib/address.js";
import { formatNumber } from "../lib/format.js";
import { Dialog } from "../ui/dialog.js";
import { TextField, textOf } from "../ui/fields.js";
import { PageHeader, Split } from "../ui/layout.js";
import { Empty } from "../ui/placeholders.js";
import { type Column, ListTable } from "../ui/table.js";
import { Dash, Named } from "../ui/text.js";
import { AddAction, alreadyExists, EditAction } from "./entry-actions.js";
import { HoldersPanel } from "./pool-holders.js";
import { Usage } from "./usage.js";

function PoolDialog({ pool }: { pool?: PoolRowFragment }): ReactNode {
  const { client } = useSession();
  const mutate = useMutate();
  const save = async (form: FormData): Promise<void> => {
    const name = pool?.name ?? textOf(form, "name") ?? "";
    if (!pool && (await client.request(PoolList)).pools.some((other) => other.name === name)) throw alreadyExists(name);
    await mutate(SetPool, {
      name,
      input: { slots: Number(form.get("slots")), description: textOf(form, "description") },
    });
  };
  return (
    <Dialog title={pool ? `Edit ${pool.name}` : "Add a pool"} submitLabel="Save" onSubmit={save}>
      {!pool && <TextField label="Name" name="name" required />}
      <TextField label="Slots" name="slots" type="number" min={0} defaultValue={pool?.slots ?? 1} required />
      <TextField label="Description" name="description" defaultValue={pool?.description ?? ""} />
    </Dialog>
  );
}

const COLUMNS: Column<PoolRowFragment>[] = [
  { title: "Pool", cell: ({ name, description }) => <Named name={name} note={description} href={poolPath(name)} /> },
  { title: "Slots in use", width: "28%", cell: ({ used, slots }) => <Usage used={used} of={slots} /> },
  {
    title: "Waiting",
    width: "15%",
    end: true,
    cell: ({ waiting }) => (waiting === null ? <Dash /> : formatNumber(waiting)),
  },
  {
    title: "Actions",
    untitled: true,
    width: 84,
    end: true,
    cell: (pool) => (
      <>
        <EditAction needs="poolSet" name={pool.name} dialog={() => <PoolDialog pool={pool} />} />
        <DeleteAction needs="poolDelete" name={pool.name} change={(mutate) => mutate(DeletePool, { name: pool.name })}>
          Tasks that name this pool cannot start until it is added again.
        </DeleteAction>
      </>
    ),
  },
];

export function PoolsPage(): ReactNode {
  const query = useLive(PoolList, {}, ["POOL", "TASK_INSTANCE"]);
  const open = useParams().get("pool");
  const list = { ...query, data: query.data?.pools };
  const empty = (
    <Empty icon={Gauge} title="No pools yet">
      Add one, and name it in the <code>pool</code> of the tasks that share a scarce resource.
    </Empty>
  );
  return (
    <Split panel={open && <HoldersPanel pool={open} />}>
      <PageHeader
        title="Pools"
        count={list.data?.length}
        actions={<AddAction needs="poolSet" name="pool" dialog={() => <PoolDialog />} />}
      />
      <ListTable
        label="Pools"
        list={list}
        columns={COLUMNS}
        keyOf={({ name }) => name}
        rowHeight={52}
        isSelected={({ name }) => name === open}
        empty={empty}
      />
    </Split>
  );
}
