import { Database, Send } from "lucide-react";
import type { ReactNode } from "react";
import { useSchemaForm } from "../actions/schema-form.js";
import { theList, useLive, useLiveList } from "../data/live.js";
import { useMutate } from "../data/mutate.js";
import { AssetEventList, AssetList, FindAsset, PostAssetEvent } from "../generated/documents.js";
import type { AssetEventListQuery, AssetListQuery, DagIdsFragment } from "../generated/types.js";
import { runPath, taskParams, useHref, useParams, withParams } from "../lib/address.js";
import { Action } from "../ui/buttons.js";
import { Dialog } from "../ui/dialog.js";
import { TextFilter, useTextFilter } from "../ui/filters.js";
import { PageHeader, Panel, Split } from "../ui/layout.js";
import { Empty, Loaded, NoMatch, NotFound } from "../ui/placeholders.js";
import { type Column, ListTable } from "../ui/table.js";
import { DagLink, Dash } from "../ui/text.js";
import { RelativeTime, Time } from "../ui/time.js";
import { ValuePreview } from "../ui/value.js";

const EVENT_COLUMNS: Column<AssetEventListQuery["list"]["nodes"][number]>[] = [
  { title: "Updated", width: "var(--time-width)", cell: ({ createdAt }) => <Time at={createdAt} /> },
  {
    title: "By",
    cell: ({ run, taskId }) =>
      run ? (
        <a href={withParams(runPath(run.id), taskParams(taskId ?? undefined))}>{run.dagId}</a>
      ) : (
        (taskId ?? "Posted")
      ),
  },
  { title: "Extra", cell: (event) => <ValuePreview {...event} /> },
];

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

function PostDialog({ asset }: { asset: string }): ReactNode {
  const mutate = useMutate();
  const { fields, read } = useSchemaForm("Extra", null);
  return (
    <Dialog
      title={`Post an update of ${asset}`}
      submitLabel="Post update"
      onSubmit={() => mutate(PostAssetEvent, { asset, extra: read() })}
    >
      <p className="muted">DAGs that are scheduled on this asset may start a run.</p>
      {fields}
    </Dialog>
  );
}

function Updates({ asset }: { asset: string }): ReactNode {
  // An update outlives the run that it links to.
  const list = useLiveList(AssetEventList, { asset }, ["ASSET", "RUN"], theList);
  const empty = (
    <Empty icon={Database} title="No updates yet">
      Run a DAG that produces it, or post an update.
    </Empty>
  );
  return (
    <>
      <div className="panel-summary">
        <Action needs="assetEventPost" icon={Send} label="Post an update" dialog={() => <PostDialog asset={asset} />} />
      </div>
      <ListTable label="Updates" list={list} columns={EVENT_COLUMNS} keyOf={({ id }) => id} empty={empty} />
    </>
  );
}

function AssetPanel({ asset }: { asset: string }): ReactNode {
  const query = useLive(FindAsset, { name: asset }, ["ASSET", "DAG"]);
  return (
    <Panel title={asset} closing={{ asset: undefined }}>
      <Loaded from={query}>{(found) => (found.asset ? <Updates asset={asset} /> : <NotFound what="asset" />)}</Loaded>
    </Panel>
  );
}

export function AssetsPage(): ReactNode {
  const href = useHref();
  const text = useTextFilter("q");
  const open = useParams().get("asset");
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
    <Split panel={open && <AssetPanel key={open} asset={open} />}>
      <PageHeader title="Assets" count={list.total} />
      <div className="toolbar">
        <TextFilter name="q" label="Search assets" />
      </div>
      <ListTable
        label="Assets"
        list={list}
        columns={columns}
        keyOf={({ name }) => name}
        isSelected={({ name }) => name === open}
        empty={empty}
      />
    </Split>
  );
}
