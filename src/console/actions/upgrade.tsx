import { CircleArrowUp } from "lucide-react";
import type { ReactNode } from "react";
import { useLive } from "../data/live.js";
import { useMutate } from "../data/mutate.js";
import { RunVersions, UpgradeRuns } from "../generated/documents.js";
import { runPath } from "../lib/address.js";
import { countOf } from "../lib/format.js";
import { Action } from "../ui/buttons.js";
import { Callout } from "../ui/callout.js";
import { Dialog } from "../ui/dialog.js";
import { Scroller } from "../ui/layout.js";
import { notify } from "../ui/toasts.js";
import { PlanView, usePlan } from "./plan.js";
import { useSchemaForm } from "./schema-form.js";

type Runs = { runId: string } | { dagId: string };

function Notes({ title, notes }: { title: string; notes: { runId: string; message: string }[] | null }): ReactNode {
  if (!notes?.length) return null;
  return (
    <Callout tone="warning">
      <Scroller label={title} className="bounded">
        <strong>{title}</strong>
        {notes.map(({ runId, message }) => (
          <p key={`${runId} ${message}`}>
            <a href={runPath(runId)} target="_blank" rel="noreferrer">
              {runId}
            </a>
            : {message}
          </p>
        ))}
      </Scroller>
    </Callout>
  );
}

function UpgradeDialog({ runs }: { runs: Runs }): ReactNode {
  const mutate = useMutate();
  const { fields, read, draft } = useSchemaForm("Params to add or change", null);
  const preview = usePlan([runs, draft], async (request) => mutate(UpgradeRuns, { runs, params: read(), ...request }));
  const { data, current } = preview;
  const count = data?.runs?.length ?? 0;
  const submit = async (): Promise<void> => {
    const { runs: moved, more } = await preview.confirm();
    notify(`Upgraded ${countOf(moved?.length ?? 0, "run")}.${more ? " More are left: upgrade again." : ""}`);
  };
  return (
    <Dialog
      title={"runId" in runs ? "Upgrade this run" : `Upgrade the runs of ${runs.dagId}`}
      submitLabel={`Upgrade ${countOf(count, "run")}`}
      disabled={!current || count === 0}
      onSubmit={submit}
    >
      <p className="muted">Unfinished runs move to the current version. Nothing that has finished is repeated.</p>
      <Notes title="Left as they are" notes={data?.skipped ?? null} />
      <Notes title="Warnings" notes={data?.warnings ?? null} />
      <PlanView preview={preview} runId={"runId" in runs ? runs.runId : undefined} />
      {fields}
    </Dialog>
  );
}

export function UpgradeAction({ runs, label }: { runs: Runs; label: string }): ReactNode {
  return <Action needs="runsUpgrade" icon={CircleArrowUp} label={label} dialog={() => <UpgradeDialog runs={runs} />} />;
}

export function UpgradeRunAction({ runId }: { runId: string }): ReactNode {
  const run = useLive(RunVersions, { id: runId }, ["RUN", "DAG"]).data?.run;
  if (!run || run.version.number === run.dag.version.number) return null;
  return <UpgradeAction runs={{ runId }} label={`Upgrade to version ${run.dag.version.number}`} />;
}
