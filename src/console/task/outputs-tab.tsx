import { Radio } from "lucide-react";
import { type ReactNode, useCallback } from "react";
import type { Loadable } from "../data/live.js";
import { type Follow, useStream } from "../data/stream.js";
import { TaskOutputs } from "../generated/documents.js";
import type { TaskInstanceKey, TaskOutputsSubscription } from "../generated/types.js";
import { countOf, formatNumber } from "../lib/format.js";
import { Empty, Loaded } from "../ui/placeholders.js";
import { type Column, Table } from "../ui/table.js";
import { ValuePreview } from "../ui/value.js";

const MOST_KEPT = 10_000;
const SHOWN_CHARACTERS = 1_000;

interface Row extends Omit<TaskOutputsSubscription["taskOutputs"]["outputs"][number], "value"> {
  number: number;
  preview: string;
}

const COLUMNS: Column<Row>[] = [
  { title: "Output", width: 84, cell: ({ number }) => formatNumber(number) },
  { title: "Attempt", width: 72, cell: ({ attempt }) => attempt },
  { title: "Value", cell: ({ preview, masked }) => <ValuePreview preview={preview} masked={masked} /> },
];

/** Newest first. */
function useOutputs({ runId, taskId, mapIndex }: TaskInstanceKey): Loadable<Row[]> {
  const follow = useCallback<Follow<Row[]>>(
    async (client, signal, show) => {
      const rows: Row[] = [];
      const pages = client.subscribe(
        TaskOutputs,
        { task: { runId, taskId, mapIndex } },
        { signal, resume: ({ taskOutputs }) => ({ after: taskOutputs.cursor }) },
      );
      for await (const { taskOutputs } of pages) {
        for (const { value, ...output } of taskOutputs.outputs) {
          const number = (rows.at(-1)?.number ?? 0) + 1;
          rows.push({ ...output, number, preview: JSON.stringify(value).slice(0, SHOWN_CHARACTERS) });
        }
        rows.splice(0, Math.max(0, rows.length - MOST_KEPT));
        show(() => rows.toReversed());
      }
    },
    [runId, taskId, mapIndex],
  );
  return useStream(follow);
}

export function OutputsTab({ task }: { task: TaskInstanceKey }): ReactNode {
  return (
    <Loaded from={useOutputs(task)}>
      {(rows) =>
        rows.length === 0 ? (
          <Empty icon={Radio} title="No outputs">
            What the task passes to <code>context.emit</code> appears here.
          </Empty>
        ) : (
          <>
            {rows.length === MOST_KEPT && (
              <small className="log-note">The latest {countOf(MOST_KEPT, "output")}.</small>
            )}
            <Table label="Outputs" rows={rows} columns={COLUMNS} keyOf={({ number }) => number} rowHeight={32} />
          </>
        )
      }
    </Loaded>
  );
}
