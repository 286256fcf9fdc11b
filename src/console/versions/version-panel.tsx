import type { ReactNode } from "react";
import { UpgradeAction } from "../actions/upgrade.js";
import { useLive } from "../data/live.js";
import { VersionPage } from "../generated/documents.js";
import type { DagDetailsFragment, VersionDetailsFragment } from "../generated/types.js";
import { dagPath, useChoice, useHref, withParams } from "../lib/address.js";
import { Panel, Tabs } from "../ui/layout.js";
import { Loaded, NotFound } from "../ui/placeholders.js";
import { Facts } from "../ui/text.js";
import { Time } from "../ui/time.js";
import { ChangesTab } from "./changes-tab.js";
import { shortCommit } from "./describe.js";
import { PinAction } from "./pin.js";
import { SourceTab } from "./source-tab.js";

const TABS = { changes: "Changes", source: "Source" };
const TAB_KEYS = Object.keys(TABS);

function Version({ dag, version }: { dag: DagDetailsFragment; version: VersionDetailsFragment }): ReactNode {
  const { number, commit, build, createdAt } = version;
  const href = useHref();
  const tab = useChoice("tab", TAB_KEYS) ?? (number === 1 ? "source" : "changes");
  return (
    <>
      <div className="panel-summary">
        <Facts
          inline
          facts={[
            ["Registered", <Time key="registered" at={createdAt} />],
            ["Commit", commit && <code title={commit}>{shortCommit(commit)}</code>],
            ["Build", build && <code>{build}</code>],
          ]}
        />
        <div className="actions">
          <a className="button" href={withParams(dagPath(dag.id, "graph"), { version: number })}>
            See its graph
          </a>
          {number === dag.version.number && dag.latestVersion.number > 1 && (
            <UpgradeAction runs={{ dagId: dag.id }} label="Upgrade runs to it" />
          )}
          <PinAction dag={dag} version={number} />
        </div>
      </div>
      <Tabs label="Views of the version" tabs={TABS} current={tab} hrefOf={(key) => href({ tab: key })} />
      {tab === "changes" ? <ChangesTab dagId={dag.id} number={number} /> : <SourceTab dag={dag} version={version} />}
    </>
  );
}

export function VersionPanel({ dag, number }: { dag: DagDetailsFragment; number: number }): ReactNode {
  const query = useLive(VersionPage, { dagId: dag.id, number }, ["DAG"]);
  const closing = { version: undefined, from: undefined, tab: undefined, file: undefined };
  return (
    <Panel title={`Version ${number}`} closing={closing}>
      <Loaded from={query}>
        {(data) => {
          const version = data.dag?.versions.nodes[0];
          return version ? <Version dag={dag} version={version} /> : <NotFound what="version" />;
        }}
      </Loaded>
    </Panel>
  );
}
