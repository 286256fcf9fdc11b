import { RotateCcw } from "lucide-react";
import type { ReactNode } from "react";
import { Confirm } from "../actions/confirm.js";
import { ImportErrorList } from "../dags/overview.js";
import { UnpauseDag } from "../generated/documents.js";
import type { DagDetailsFragment } from "../generated/types.js";
import { Action } from "../ui/buttons.js";
import { Callout } from "../ui/callout.js";
import { Code } from "../ui/code.js";
import { PinNotice } from "../versions/pin.js";

function QuarantineNotice({ id, reason }: { id: string; reason: string }): ReactNode {
  const dialog = (): ReactNode => (
    <Confirm title={`Try ${id} again?`} submitLabel="Try again" change={(mutate) => mutate(UnpauseDag, { id })}>
      It is switched on and starts runs again. If the cause remains, it is set aside once more.
    </Confirm>
  );
  return (
    <Callout tone="danger" action={<Action needs="dagUnpause" icon={RotateCcw} label="Try again" dialog={dialog} />}>
      <strong>This DAG is quarantined:</strong> it starts no runs until you deploy a new version or try again.
      <Code text={reason} />
    </Callout>
  );
}

/** What keeps a DAG from running its latest code. */
export function DagNotices({ dag }: { dag: DagDetailsFragment }): ReactNode {
  return (
    <>
      {dag.quarantine && <QuarantineNotice id={dag.id} reason={dag.quarantine} />}
      <PinNotice dag={dag} />
      {dag.importError && (
        <Callout tone="danger">
          <strong>Its file failed to load.</strong> Version {dag.version.number} stays in service.
          <ImportErrorList errors={[dag.importError]} />
        </Callout>
      )}
    </>
  );
}
