import { CalendarRange } from "lucide-react";
import { type ChangeEvent, type ReactNode, useState } from "react";
import { navigate } from "wouter/use-browser-location";
import { useMutate } from "../data/mutate.js";
import { CreateBackfill } from "../generated/documents.js";
import type { BackfillInput, BackfillPreviewFragment, DagSummaryFragment, Reprocess } from "../generated/types.js";
import { dagPath } from "../lib/address.js";
import { countOf, formatInstant, formatNumber, isWholeDay } from "../lib/format.js";
import { useToggled } from "../lib/outline.js";
import { Action } from "../ui/buttons.js";
import { Callout } from "../ui/callout.js";
import { Dialog } from "../ui/dialog.js";
import { Checkbox, Checklist, SelectField, TextField } from "../ui/fields.js";
import { type Column, Table } from "../ui/table.js";
import { Time } from "../ui/time.js";
import { Previewed, usePreview } from "./preview.js";
import { useSchemaForm } from "./schema-form.js";
import { type Runnable, WithParams } from "./with-params.js";

type Interval = BackfillPreviewFragment["intervals"][number];

const REPROCESS: Record<Reprocess, string> = {
  NONE: "Leave them",
  FAILED: "Rerun those that failed",
  COMPLETED: "Rerun all that ended",
};
const ACTIONS: Record<Interval["action"], string> = { CREATE: "New run", REPROCESS: "Run again", SKIP: "Left alone" };

export function canBackfill({ schedule }: DagSummaryFragment): boolean {
  return schedule?.kind === "CRON" || schedule?.kind === "EVERY" || schedule?.kind === "INTERVALS";
}

function Intervals({ preview, zone }: { preview: BackfillPreviewFragment; zone: string }): ReactNode {
  const { total, create, reprocess, skip, to, intervals } = preview;
  const columns: Column<Interval>[] = [
    { title: "Logical date", cell: ({ start }) => formatInstant(start, zone) },
    { title: "Effect", width: 88, cell: ({ action }) => ACTIONS[action] },
  ];
  return (
    <>
      <p aria-live="polite">
        <strong>{countOf(total, "interval")}:</strong> {countOf(create, "new run")}, {formatNumber(reprocess)} run
        again, {formatNumber(skip)} left alone. The last is <Time at={to} zone={zone} />.{" "}
        {intervals.length < total && `The first ${formatNumber(intervals.length)} are listed.`}
      </p>
      <Table label="Intervals" rows={intervals} columns={columns} keyOf={({ start }) => start} rowHeight={32} />
    </>
  );
}

function BackfillDialog({ dagId, dag: { paused, timezone, version } }: { dagId: string; dag: Runnable }): ReactNode {
  const mutate = useMutate();
  const { fields, read, draft } = useSchemaForm("Params", version.paramsSchema);
  const [choices, setChoices] = useState({ firstDay: "", firstTime: "", lastDay: "", lastTime: "", reprocess: "NONE" });
  const bind = (
    name: keyof typeof choices,
  ): { value: string; onChange(event: ChangeEvent<{ value: string }>): void } => ({
    value: choices[name],
    onChange: ({ target }) => setChoices({ ...choices, [name]: target.value }),
  });
  const [selecting, setSelecting] = useState(false);
  const [selected, toggleTask] = useToggled();
  const taskIds = selecting ? [...selected] : undefined;
  const [keep, setKeep] = useState(true);
  const keepsParams = keep && choices.reprocess !== "NONE";
  const { firstDay, firstTime, lastDay, lastTime } = choices;
  const readInput = (): BackfillInput => ({
    from: `${firstDay}T${firstTime || "00:00"}`,
    to: `${lastDay}T${lastTime || "23:59"}:59.999`,
    reprocess: choices.reprocess as Reprocess,
    taskIds,
    params: keepsParams ? undefined : read(),
  });

  const preview = usePreview([dagId, choices, taskIds, keepsParams, draft], async () => {
    if (!isWholeDay(firstDay) || !isWholeDay(lastDay) || taskIds?.length === 0) return null;
    return (await mutate(CreateBackfill, { dagId, input: readInput(), dryRun: true })).preview;
  });
  const create = async (form: FormData): Promise<void> => {
    const input = { ...readInput(), maxActiveRuns: Number(form.get("maxActiveRuns")) };
    await mutate(CreateBackfill, { dagId, input, dryRun: false });
    navigate(dagPath(dagId, "backfills"));
  };

  return (
    <Dialog
      title={`Backfill ${dagId}`}
      submitLabel="Start backfill"
      disabled={!preview.current || !preview.data}
      onSubmit={create}
    >
      {paused && <Callout tone="warning">This DAG is paused. The backfill waits until you switch the DAG on.</Callout>}
      <p className="muted">Logical dates in {timezone}. A day with no time counts whole.</p>
      <div className="field-pair">
        <TextField label="First day" type="date" max="9999-12-31" required {...bind("firstDay")} />
        <TextField label="From the time" type="time" {...bind("firstTime")} />
        <TextField label="Last day" type="date" max="9999-12-31" required {...bind("lastDay")} />
        <TextField label="To the time" type="time" {...bind("lastTime")} />
        <SelectField label="Existing runs" {...bind("reprocess")}>
          {Object.entries(REPROCESS).map(([value, name]) => (
            <option key={value} value={value}>
              {name}
            </option>
          ))}
        </SelectField>
        <TextField label="Runs at once" name="maxActiveRuns" type="number" min={1} defaultValue={10} required />
      </div>
      <Checkbox label="Only some tasks" checked={selecting} onChange={() => setSelecting(!selecting)} />
      {selecting && (
        <Checklist label="Tasks" choices={version.tasks.map(({ id }) => id)} chosen={selected} toggle={toggleTask} />
      )}
      <Previewed from={preview}>{(found) => found && <Intervals preview={found} zone={timezone} />}</Previewed>
      {choices.reprocess !== "NONE" && (
        <Checkbox
          label="Keep the params of existing runs"
          hint="New runs get the defaults."
          checked={keep}
          onChange={() => setKeep(!keep)}
        />
      )}
      {!keepsParams && fields}
    </Dialog>
  );
}

export function BackfillAction({ dag }: { dag: DagSummaryFragment }): ReactNode {
  const dialog = (): ReactNode => (
    <WithParams dagId={dag.id}>{(found) => <BackfillDialog dagId={dag.id} dag={found} />}</WithParams>
  );
  return (
    canBackfill(dag) &&
    !dag.removed && <Action needs="backfillCreate" icon={CalendarRange} label="Backfill" dialog={dialog} />
  );
}
