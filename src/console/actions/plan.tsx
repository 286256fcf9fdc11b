// What a repair will do, and the confirmation that does exactly that or nothing.
import type { ReactNode } from "react";
import type { ChangeFragment, MoveFragment, StaleFragment, TaskChangeKind } from "../generated/types.js";
import { countOf, instanceName } from "../lib/format.js";
import { Callout } from "../ui/callout.js";
import { Scroller } from "../ui/layout.js";
import { State } from "../ui/state.js";
import { type Column, Table } from "../ui/table.js";
import { Clipped, Dash } from "../ui/text.js";
import { type Preview, Previewed, usePreview } from "./preview.js";

interface Planned {
  plan: string | null;
  changes: ChangeFragment[] | null;
  stale: StaleFragment[] | null;
  moves: MoveFragment[] | null;
}

type Send<Payload> = (request: { dryRun: boolean; plan?: string | null | undefined }) => Promise<Payload>;

/** The run that the dialog is about, if it is about one. Changes in any other name their run. */
type Subject = string | undefined;

const NOTES: Partial<Record<TaskChangeKind, string>> = {
  ADDED: "New to this run",
  REMOVED: "No longer in this run",
  UNDONE: "It was undone",
  REMAPPED: "Runs for items that are new",
};

export function usePlan<Payload extends Planned>(
  choices: unknown,
  send: Send<Payload>,
): Preview<Payload> & { confirm(): Promise<Payload> } {
  const preview = usePreview(choices, () => send({ dryRun: true }));
  const confirm = async (): Promise<Payload> => {
    try {
      return await send({ dryRun: false, plan: preview.data?.plan });
    } catch (error) {
      // The run may have moved on, so the person gets a fresh preview to judge.
      preview.refetch();
      throw error;
    }
  };
  return { ...preview, confirm };
}

function TaskCell({ change, runId }: { change: ChangeFragment; runId: Subject }): ReactNode {
  const elsewhere =
    change.runId !== runId &&
    (runId ? `In ${change.parentRunId ? "a child run" : "a run"} of ${change.dagId}` : `In run ${change.runId}`);
  const note = [elsewhere, NOTES[change.kind]].filter(Boolean).join(". ");
  return (
    <span className="stacked">
      <Clipped text={instanceName(change)} />
      {note && <small title={note}>{note}</small>}
    </span>
  );
}

function Changes({ changes, runId }: { changes: ChangeFragment[]; runId: Subject }): ReactNode {
  const columns: Column<ChangeFragment>[] = [
    { title: "Task", cell: (change) => <TaskCell change={change} runId={runId} /> },
    {
      title: "Now",
      width: "min(136px, 28cqw)",
      cell: ({ kind, from }) => (kind === "ADDED" ? <Dash /> : <State state={from} />),
    },
    { title: "Afterwards", width: "min(148px, 30cqw)", cell: ({ to }) => <State state={to} /> },
  ];
  return (
    <>
      <h3 aria-live="polite">
        {changes.length > 0 ? `${countOf(changes.length, "task instance")} will change` : "No task would change"}
      </h3>
      {changes.length > 0 && (
        <Table
          label="Preview of the changes"
          rows={changes}
          columns={columns}
          rowHeight={44}
          keyOf={(change) => `${change.runId} ${instanceName(change)} ${change.kind}`}
        />
      )}
    </>
  );
}

function StaleTasks({ stale, runId }: { stale: StaleFragment[]; runId: Subject }): ReactNode {
  if (stale.length === 0) return null;
  const names = stale.map((task) => (task.runId === runId ? task.taskId : `${task.taskId} in ${task.dagId}`));
  return (
    <Callout tone="warning">
      <Scroller label="Stale tasks" className="bounded">
        <strong>{countOf(stale.length, "task")} will keep a result made from old values:</strong> {names.join(", ")}
      </Scroller>
    </Callout>
  );
}

function Moves({ moves }: { moves: MoveFragment[] }): ReactNode {
  const counts = new Map<string, number>();
  for (const { dagId, from, to } of moves) {
    const move = `of ${dagId} will move from version ${from} to ${to}.`;
    counts.set(move, (counts.get(move) ?? 0) + 1);
  }
  return Array.from(counts, ([move, count]) => (
    <p key={move}>
      {countOf(count, "run")} {move}
    </p>
  ));
}

export function PlanView({ preview, runId }: { preview: Preview<Planned>; runId: Subject }): ReactNode {
  return (
    <Previewed from={preview}>
      {({ changes, stale, moves }) => (
        <>
          <Moves moves={moves ?? []} />
          <StaleTasks stale={stale ?? []} runId={runId} />
          <Changes changes={changes ?? []} runId={runId} />
        </>
      )}
    </Previewed>
  );
}
