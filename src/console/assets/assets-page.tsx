import { Database } from "lucide-react";
import type { ReactNode } from "react";
import { theList, useLiveList } from "../data/live.js";
import { AssetList } from "../generated/documents.js";
import type { AssetListQuery, DagIdsFragment } from "../generated/types.js";
import { useHref, useParams } from "../lib/address.js";
import { countOf } from "../lib/format.js";
import { TextFilter, useTextFilter } from "../ui/filters.js";
import { PageHeader, Split, Tabs } from "../ui/layout.js";
import { Empty, NoMatch } from "../ui/placeholders.js";
import { type Column, ListTable } from "../ui/table.js";
import { DagLink, Dash } from "../ui/text.js";
import { RelativeTime } from "../ui/time.js";

import { AssetPanel } from "./asset-panel.js";
import { LineageView } from "./lineage-view.js";

function DagLinks({ dags: { nodes, totalCount } }: { dags: DagIdsFragment }): ReactNode {
  if (totalCount === 0) return <Dash />;
  return (
    <>
      {nodes.map(({ id }, index) => (
        <span key={id}>
          {index > 0 && ", "}
          <DagLink id={id} />
        </span>
      ))}
      {totalCount > nodes.length && ` and ${totalCount - nodes.length} more`}
    </>
  );
}

function AssetTable({ open }: { open: string | null }): ReactNode {
  const href = useHref();
  const text = useTextFilter("q");
  const list = useLiveList(AssetList, { text }, ["ASSET", "DAG"], theList);
  const columns: Column<AssetListQuery["list"]["nodes"][number]>[] = [
    {
      title: "Asset",
      cell: ({ name }) => (
        <a href={href({ asset: name })} title={name}>
          {name}
        </a>
      ),
    },
    { title: "Produced by", from: "medium", cell: ({ producers }) => <DagLinks dags={producers} /> },
    { title: "Consumed by", cell: ({ consumers }) => <DagLinks dags={consumers} /> },
    { title: "Updated", width: 100, cell: ({ events }) => <RelativeTime at={events.nodes[0]?.createdAt} /> },
  ];
  const empty = text ? (
    <NoMatch what="assets" />
  ) : (
    <Empty icon={Database} title="No assets yet">
      Name one in a task's <code>outlets</code>, and schedule another DAG on it.
    </Empty>
  );
  return (
    <>
      <div className="toolbar">
        <TextFilter name="q" label="Search assets" />
        {!!list.total && <span className="muted">{countOf(list.total, "asset")}</span>}
      </div>
      <ListTable
        label="Assets"
        list={list}
        columns={columns}
        keyOf={({ name }) => name}
        isSelected={({ name }) => name === open}
        empty={empty}
      />
    </>
  );
}

const TABS = { "": "List", lineage: "Lineage" };

export function AssetsPage(): ReactNode {
  const href = useHref();
  const params = useParams();
  const open = params.get("asset");
  const view = params.get("view") === "lineage" ? "lineage" : "";
  return (
    <Split panel={open && <AssetPanel key={open} asset={open} />}>
      <PageHeader title="Assets" />
      <Tabs
        label="Views of the assets"
        tabs={TABS}
        current={view}
        hrefOf={(key) => href({ view: key, of: undefined })}
      />
      {view ? <LineageView of={params.get("of")} open={open} /> : <AssetTable open={open} />}
    </Split>
  );
}
