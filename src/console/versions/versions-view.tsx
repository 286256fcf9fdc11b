import type { ReactNode } from "react";
import { useLiveList } from "../data/live.js";
import { VersionList } from "../generated/documents.js";
import type { DagDetailsFragment, VersionRowFragment } from "../generated/types.js";
import { useHref, useWholeNumber } from "../lib/address.js";
import { Split } from "../ui/layout.js";
import { type Column, ListTable } from "../ui/table.js";
import { Clipped } from "../ui/text.js";
import { Time } from "../ui/time.js";
import { describeDiff, shortCommit } from "./describe.js";
import { VersionPanel } from "./version-panel.js";

function Changes({ version, list }: { version: VersionRowFragment; list: VersionRowFragment[] }): ReactNode {
  const { number, diff, currentAt } = version;
  const rolledBack = currentAt && list.some((later) => later.number > number && later.createdAt < currentAt);
  return (
    <span className="stacked">
      <Clipped text={diff ? describeDiff(diff) : number === 1 ? "First version" : null} />
      {rolledBack && (
        <small>
          Brought back on <Time at={currentAt} />
        </small>
      )}
    </span>
  );
}

export function VersionsView({ dag }: { dag: DagDetailsFragment }): ReactNode {
  const href = useHref();
  const open = useWholeNumber("version");
  const list = useLiveList(VersionList, { dagId: dag.id }, ["DAG"], (data) => data.dag?.versions);
  const columns: Column<VersionRowFragment>[] = [
    {
      title: "Version",
      width: 164,
      cell: ({ number }) => (
        <span className="row">
          <a href={href({ version: number, from: undefined })}>Version {number}</a>
          {number === dag.version.number && <span className="tag">{dag.pinned ? "pinned" : "current"}</span>}
        </span>
      ),
    },
    { title: "Changes", cell: (version) => <Changes version={version} list={list.data ?? []} /> },
    {
      title: "Commit or build",
      width: 150,
      from: "medium",
      cell: ({ commit, build }) => <Clipped code text={commit ? shortCommit(commit) : build} />,
    },
    {
      title: "Registered",
      width: "var(--time-width)",
      from: "large",
      cell: ({ createdAt }) => <Time at={createdAt} />,
    },
  ];
  return (
    <Split panel={open !== undefined && <VersionPanel dag={dag} number={open} />}>
      <ListTable
        label="Versions"
        list={list}
        columns={columns}
        keyOf={({ number }) => number}
        rowHeight={52}
        isSelected={({ number }) => number === open}
        empty={null}
      />
    </Split>
  );
}
