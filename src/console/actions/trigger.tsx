import { Play } from "lucide-react";
import type { ReactNode } from "react";
import { navigate } from "wouter/use-browser-location";
import { useMutate } from "../data/mutate.js";
import { TriggerRun } from "../generated/documents.js";
import { runPath } from "../lib/address.js";
import { Action } from "../ui/buttons.js";
import { Callout } from "../ui/callout.js";
import { Dialog } from "../ui/dialog.js";
import { TextField, textOf } from "../ui/fields.js";
import { useSchemaForm } from "./schema-form.js";
import { type Runnable, WithParams } from "./with-params.js";

interface TriggerProps {
  dagId: string;
  /** An earlier run's, to start from. */
  params?: unknown;
}

function TriggerDialog({ dagId, params, dag }: TriggerProps & { dag: Runnable }): ReactNode {
  const mutate = useMutate();
  const { fields, read } = useSchemaForm("Params", dag.version.paramsSchema, params);
  const trigger = async (form: FormData): Promise<void> => {
    const { run } = await mutate(TriggerRun, {
      dagId,
      input: { params: read(), logicalDate: textOf(form, "logicalDate") },
    });
    if (run) navigate(runPath(run.id));
  };
  return (
    <Dialog title={`Trigger ${dagId}`} submitLabel="Trigger" onSubmit={trigger}>
      {dag.paused && (
        <Callout tone="warning">This DAG is paused. The run stays queued until you switch the DAG on.</Callout>
      )}
      {fields}
      <TextField
        label="Logical date"
        name="logicalDate"
        type="datetime-local"
        hint={`In ${dag.timezone}. If left empty, the present.`}
      />
    </Dialog>
  );
}

interface TriggerActionProps {
  dag: { id: string; removed: boolean };
  params?: unknown;
  iconOnly?: boolean;
}

export function TriggerAction({ dag: { id, removed }, params, iconOnly }: TriggerActionProps): ReactNode {
  if (removed) return null;
  const again = params !== undefined;
  return (
    <Action
      needs="runTrigger"
      icon={Play}
      label={again ? "Trigger with these params" : `Trigger${iconOnly ? ` ${id}` : ""}`}
      iconOnly={iconOnly}
      primary={!again}
      dialog={() => (
        <WithParams dagId={id}>{(dag) => <TriggerDialog dagId={id} params={params} dag={dag} />}</WithParams>
      )}
    />
  );
}
