import { Ban, OctagonX } from "lucide-react";
import type { ReactNode } from "react";
import { isFinalRunState } from "../../../sdk/contract/states.js";
import { CancelRun, StopTeardowns } from "../generated/documents.js";
import type { RunRowFragment } from "../generated/types.js";
import { Action } from "../ui/buttons.js";
import { Callout } from "../ui/callout.js";
import { Confirm } from "./confirm.js";

export function CancelAction({ run: { id, state, ending } }: { run: RunRowFragment }): ReactNode {
  if (isFinalRunState(state) || ending) return null;
  const dialog = (): ReactNode => (
    <Confirm title="Cancel this run?" submitLabel="Cancel run" change={(mutate) => mutate(CancelRun, { id })}>
      Its unfinished tasks and its child runs are stopped. Teardown tasks still run.
    </Confirm>
  );
  return <Action needs="runCancel" icon={Ban} label="Cancel run" dialog={dialog} />;
}

export function TeardownNotice({ run: { id, ending } }: { run: RunRowFragment }): ReactNode {
  const news = ending === "CANCELLED" ? "is being cancelled, and ends" : `ends as ${ending?.toLowerCase()}`;
  const dialog = (): ReactNode => (
    <Confirm
      title="Stop the teardowns?"
      submitLabel="Stop teardowns"
      change={(mutate) => mutate(StopTeardowns, { id })}
    >
      The run ends at once, and whatever they would have released or undone stays as it is.
    </Confirm>
  );
  return (
    <Callout
      tone="waiting"
      action={<Action needs="runTeardownsStop" icon={OctagonX} label="Stop teardowns" dialog={dialog} />}
    >
      This run {news} when its teardowns and undos have finished.
    </Callout>
  );
}
