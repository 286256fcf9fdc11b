import { Database, Send } from "lucide-react";
import type { ReactNode } from "react";
import { useSchemaForm } from "../actions/schema-form.js";
import { theList, useLive, useLiveList } from "../data/live.js";
import { useMutate } from "../data/mutate.js";
import { useIsLimited } from "../data/session.js";
import { AssetEventList, FindAsset, PostAssetEvent } from "../generated/documents.js";
import type { AssetEventListQuery } from "../generated/types.js";
import { runPath, taskParams, withParams } from "../lib/address.js";
import { Action } from "../ui/buttons.js";
import { Dialog } from "../ui/dialog.js";
import { Panel } from "../ui/layout.js";
import { Empty, Loaded, NotFound } from "../ui/placeholders.js";
import { type Column, ListTable } from "../ui/table.js";
import { Time } from "../ui/time.js";
import { ValuePreview } from "../ui/value.js";

const EVENT_COLUMNS: Column<AssetEventListQuery["list"]["nodes"][number]>[] = [
  { title: "Updated", width: "var(--time-width)", cell: ({ createdAt }) => <Time at={createdAt} /> },
  {
    title: "By",
    cell: ({ run, taskId }) =>
      run ? (
        <span className="stacked">
          <a href={withParams(runPath(run.id), taskParams(taskId ?? undefined))}>{run.dagId}</a>
          <small>
            for <Time at={run.logicalDate} />
          </small>
        </span>
      ) : (
        (taskId ?? "Posted")
      ),
  },
  { title: "Extra", cell: (event) => <ValuePreview {...event} /> },
];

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
    <Empty icon={Database} title={useIsLimited() ? "No updates that you can see" : "No updates yet"}>
      Run a DAG that produces it, or post an update.
    </Empty>
  );
  return (
    <>
      <div className="panel-summary">
        <Action needs="assetEventPost" icon={Send} label="Post an update" dialog={() => <PostDialog asset={asset} />} />
        <a className="button" href={withParams("/browse/assets", { view: "lineage", of: asset })}>
          See its lineage
        </a>
      </div>
      <ListTable label="Updates" list={list} columns={EVENT_COLUMNS} keyOf={({ id }) => id} empty={empty} />
    </>
  );
}

export function AssetPanel({ asset }: { asset: string }): ReactNode {
  const query = useLive(FindAsset, { name: asset }, ["ASSET", "DAG"]);
  return (
    <Panel title={asset} closing={{ asset: undefined }}>
      <Loaded from={query}>{(found) => (found.asset ? <Updates asset={asset} /> : <NotFound what="asset" />)}</Loaded>
    </Panel>
  );
}
