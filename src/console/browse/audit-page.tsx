import { ScrollText } from "lucide-react";
import type { ReactNode } from "react";
import { theList, useLiveList } from "../data/live.js";
import { AuditList } from "../generated/documents.js";
import type { AuditListQuery } from "../generated/types.js";
import { useHref, useParams } from "../lib/address.js";
import { Json } from "../ui/code.js";
import { TextFilter, useTextFilter } from "../ui/filters.js";
import { PageHeader, Panel, Scroller, Split } from "../ui/layout.js";
import { Empty, NoMatch } from "../ui/placeholders.js";
import { type Column, ListTable } from "../ui/table.js";
import { Clipped, DagLink, Dash, Facts } from "../ui/text.js";
import { Time } from "../ui/time.js";

function describe(detail: unknown): string {
  return Object.entries(detail ?? {})
    .map(([name, value]) => `${name}=${JSON.stringify(value)}`)
    .join(" ");
}

type Entry = AuditListQuery["list"]["nodes"][number];

function EntryLink({ entry: { id, action, actor } }: { entry: Entry }): ReactNode {
  return (
    <span className="stacked">
      <a href={useHref()({ entry: id })}>{action}</a>
      <small title={actor}>by {actor}</small>
    </span>
  );
}

const COLUMNS: Column<Entry>[] = [
  { title: "When", width: "var(--time-width)", cell: ({ createdAt }) => <Time at={createdAt} /> },
  { title: "Action", cell: (entry) => <EntryLink entry={entry} /> },
  { title: "DAG", from: "small", cell: ({ dagId }) => (dagId ? <DagLink id={dagId} /> : <Dash />) },
  { title: "Detail", width: "40%", from: "medium", cell: ({ detail }) => <Clipped code text={describe(detail)} /> },
];

/** All of an entry, which a row has no room for. */
function EntryPanel({ entry: { action, actor, subject, dagId, detail, createdAt } }: { entry: Entry }): ReactNode {
  return (
    <Panel title={action} closing={{ entry: undefined }}>
      <Scroller label="Entry" className="prose">
        <Facts
          facts={[
            ["When", <Time key="when" at={createdAt} />],
            ["Who", actor],
            ["Person", subject],
            ["DAG", dagId && <DagLink id={dagId} />],
          ]}
        />
        <h3>Detail</h3>
        <Json value={detail} />
      </Scroller>
    </Panel>
  );
}

export function AuditPage(): ReactNode {
  const filter = { actor: useTextFilter("actor"), action: useTextFilter("action"), dagId: useTextFilter("dag") };
  const list = useLiveList(AuditList, { filter }, ["AUDIT_ENTRY"], theList);
  const empty = Object.values(filter).some(Boolean) ? (
    <NoMatch what="entries" />
  ) : (
    <Empty icon={ScrollText} title="Nothing has been changed yet">
      Each trigger, repair and edit is recorded here, with who made it.
    </Empty>
  );
  const openId = useParams().get("entry");
  const open = list.data?.find(({ id }) => id === openId);
  return (
    <Split panel={open && <EntryPanel entry={open} />}>
      <PageHeader title="Audit log" />
      <div className="toolbar">
        <TextFilter name="actor" label="Exact name" />
        <TextFilter name="action" label="Exact action" />
        <TextFilter name="dag" label="Exact DAG id" />
      </div>
      <ListTable
        label="Audit log"
        list={list}
        columns={COLUMNS}
        keyOf={({ id }) => id}
        rowHeight={52}
        isSelected={(entry) => entry === open}
        empty={empty}
      />
    </Split>
  );
}
