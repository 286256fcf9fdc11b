import { Pin, PinOff } from "lucide-react";
import type { ReactNode } from "react";
import { Confirm } from "../actions/confirm.js";
import { PinDag, UnpinDag } from "../generated/documents.js";
import type { DagDetailsFragment } from "../generated/types.js";
import { versionPath } from "../lib/address.js";
import { Action } from "../ui/buttons.js";
import { Callout } from "../ui/callout.js";

export function PinAction({ dag, version }: { dag: DagDetailsFragment; version: number }): ReactNode {
  if (dag.pinned && dag.version.number === version) return null;
  const dialog = (): ReactNode => (
    <Confirm
      title={`Pin ${dag.id} to version ${version}?`}
      submitLabel="Pin"
      change={(mutate) => mutate(PinDag, { dagId: dag.id, version })}
    >
      New runs use this version, whatever is deployed, until the pin is lifted. Runs under way keep their own.
    </Confirm>
  );
  return <Action needs="dagPin" icon={Pin} label="Pin this version" dialog={dialog} />;
}

export function PinNotice({ dag: { id, pinned, version, latestVersion } }: { dag: DagDetailsFragment }): ReactNode {
  if (!pinned) return null;
  const dialog = (): ReactNode => (
    <Confirm
      title={`Lift the pin of ${id}?`}
      submitLabel="Lift the pin"
      change={(mutate) => mutate(UnpinDag, { dagId: id })}
    >
      New runs use the latest version, which is now {latestVersion.number}, and follow later deploys.
    </Confirm>
  );
  return (
    <Callout tone="warning" action={<Action needs="dagUnpin" icon={PinOff} label="Lift the pin" dialog={dialog} />}>
      Pinned to <a href={versionPath(id, version.number)}>version {version.number}</a>.{" "}
      {latestVersion.number !== version.number && (
        <>
          New runs do not use <a href={versionPath(id, latestVersion.number)}>version {latestVersion.number}</a>, the
          latest.
        </>
      )}
    </Callout>
  );
}
