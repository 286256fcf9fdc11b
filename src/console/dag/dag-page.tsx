import type { ComponentType, ReactNode } from "react";
import { BackfillAction } from "../actions/backfill.js";
import { DeleteAction } from "../actions/confirm.js";
import { TriggerAction } from "../actions/trigger.js";
import { NextRun, PauseSwitch, Tags } from "../dags/dag-parts.js";
import { useLive } from "../data/live.js";
import { DagScope } from "../data/session.js";
import { DagPage as DagPageQuery, DeleteDag } from "../generated/documents.js";
import type { DagDetailsFragment } from "../generated/types.js";
import { GridView } from "../grid/grid-view.js";
import { dagPath, versionPath } from "../lib/address.js";
import { describeSchedule } from "../lib/schedule.js";
import { RunTable } from "../runs/run-table.js";
import { Doc } from "../ui/doc.js";
import { PageHeader, Scroller, Tabs } from "../ui/layout.js";
import { Loaded, NotFound } from "../ui/placeholders.js";
import { Facts } from "../ui/text.js";
import { shortCommit } from "../versions/describe.js";
import { VersionsView } from "../versions/versions-view.js";
import { BackfillsView } from "./backfills-view.js";
import { DagNotices } from "./dag-notices.js";
import { DurationsView } from "./durations-view.js";
import { SchedulesView } from "./schedules-view.js";
import { StructureView } from "./structure-view.js";

const TABS = {
  "": "Grid",
  graph: "Graph",
  runs: "Runs",
  durations: "Durations",
  backfills: "Backfills",
  versions: "Versions",
};
const VIEWS = new Map<string, ComponentType<{ dag: DagDetailsFragment }>>([
  ["", GridView],
  ["graph", StructureView],
  [
    "runs",
    ({ dag }) => (
      <div className="view">
        <RunTable dagId={dag.id} />
      </div>
    ),
  ],
  ["durations", DurationsView],
  ["backfills", BackfillsView],
  ["versions", VersionsView],
  ["schedules", SchedulesView],
  [
    "docs",
    ({ dag }) => (
      <Scroller label="Docs" className="prose">
        <Doc text={dag.version.doc ?? "This DAG has no `doc`."} />
      </Scroller>
    ),
  ],
]);

function tabsOf({ schedules, version }: DagDetailsFragment): Record<string, string> {
  return { ...TABS, ...(schedules.totalCount > 0 && { schedules: "Schedules" }), ...(version.doc && { docs: "Docs" }) };
}

function Header({ dag }: { dag: DagDetailsFragment }): ReactNode {
  return (
    <PageHeader
      title={dag.id}
      trail={<a href="/">DAGs</a>}
      status={
        <>
          <PauseSwitch dag={dag} />
          <Tags dag={dag} />
        </>
      }
      actions={
        <>
          {(dag.removed || dag.quarantine) && (
            <DeleteAction needs="dagDelete" name={dag.id} change={(mutate) => mutate(DeleteDag, { id: dag.id })}>
              Its versions, runs and logs go with it, and cannot be recovered.
            </DeleteAction>
          )}
          <BackfillAction dag={dag} />
          <TriggerAction dag={dag} />
        </>
      }
    >
      {dag.description && (
        <p className="description" title={dag.description}>
          {dag.description}
        </p>
      )}
      <Facts
        inline
        facts={[
          [
            "Schedule",
            <span key="words" title={dag.schedule?.expression ?? undefined}>
              {describeSchedule(dag.schedule, dag.timezone)}
            </span>,
          ],
          ["Next run", (dag.paused || dag.nextRunAt) && <NextRun dag={dag} />],
          ["Owner", dag.owner],
          [
            "Version",
            <a key="version" href={versionPath(dag.id, dag.version.number)}>
              {dag.version.number}
            </a>,
          ],
          ["Commit", dag.version.commit && <code>{shortCommit(dag.version.commit)}</code>],
          ["File", dag.file],
        ]}
      />
      <DagNotices dag={dag} />
    </PageHeader>
  );
}

export function DagPage({ id, view }: { id: string; view: string }): ReactNode {
  const query = useLive(DagPageQuery, { id }, ["DAG", "IMPORT_ERROR", "SCHEDULE"]);
  const View = VIEWS.get(view);
  if (!View) return <NotFound what="page" />;
  return (
    <Loaded from={query}>
      {({ dag }) =>
        !dag ? (
          <NotFound what="DAG" />
        ) : (
          <DagScope value={id}>
            <Header dag={dag} />
            <Tabs label="Views of the DAG" tabs={tabsOf(dag)} current={view} hrefOf={(key) => dagPath(id, key)} />
            <View dag={dag} />
          </DagScope>
        )
      }
    </Loaded>
  );
}
