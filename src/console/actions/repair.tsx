import { Flag, RotateCcw } from "lucide-react";
import { type ReactNode, useState } from "react";
import { useMutate } from "../data/mutate.js";
import { ClearTasks, MarkTasks } from "../generated/documents.js";
import type { ChangeFragment, MarkState, TaskSelector } from "../generated/types.js";
import { setParams } from "../lib/address.js";
import { countOf, instanceName } from "../lib/format.js";
import { Action } from "../ui/buttons.js";
import { Callout } from "../ui/callout.js";
import { Dialog } from "../ui/dialog.js";
import { Checkbox, SelectField } from "../ui/fields.js";
import { Loading } from "../ui/placeholders.js";
import { State } from "../ui/state.js";
import { type Column, Table } from "../ui/table.js";
import { Clipped } from "../ui/text.js";
import { notify } from "../ui/toasts.js";
import { usePreview } from "./preview.js";

/** A run, one of its tasks, or one instance of a mapped task. */
interface Target {
  runId: string;
  taskId?: string;
  mapIndex?: number;
  /** Whether there is a failure here, which makes clearing the likely wish. */
  failed: boolean;
  /** It stands for all the instances of a mapped task. */
  mapped?: boolean;
  /** A clear lifts the run's quarantine, even if it changes no task. */
  quarantined?: boolean;
}

const COLUMNS: Column<ChangeFragment>[] = [
  { title: "Task", cell: (change) => <Clipped text={instanceName(change)} /> },
  { title: "Now", width: 136, cell: ({ from }) => <State state={from} /> },
  {
    title: "Afterwards",
    width: "min(148px, 30cqw)",
    cell: ({ to }) => <State state={to} />,
  },
];

const RUN_MARK_EFFECTS: Record<MarkState, string> = {
  SUCCESS: "All its tasks succeed without running, failed ones too. Skipped tasks stay skipped.",
  FAILED: "Its tasks under way fail, and those that have not started are skipped.",
};

function RepairDialog({
  target: { runId, taskId, mapIndex = -1, failed, mapped, quarantined },
  clearing,
}: {
  target: Target;
  clearing: boolean;
}): ReactNode {
  const mutate = useMutate();
  const [state, setState] = useState<MarkState>("SUCCESS");
  const [options, setOptions] = useState({
    downstream: clearing,
    upstream: false,
    onlyFailed: clearing && (failed || !!quarantined) && (!taskId || !!mapped),
    keepVersion: false,
  });
  const option = (name: keyof typeof options, label: string): ReactNode => (
    <Checkbox
      label={label}
      checked={options[name]}
      onChange={({ target }) => setOptions({ ...options, [name]: target.checked })}
    />
  );

  const { keepVersion, onlyFailed, ...relatives } = options;
  const ofRun = onlyFailed ? { onlyFailed } : undefined;
  const tasks: TaskSelector | undefined = taskId
    ? { ...relatives, onlyFailed, taskIds: [taskId], mapIndexes: mapIndex < 0 ? undefined : [mapIndex] }
    : ofRun;
  const repair = async (dryRun: boolean): Promise<ChangeFragment[]> => {
    const payload = await (clearing
      ? mutate(ClearTasks, { runId, tasks, keepVersion, dryRun })
      : mutate(MarkTasks, { runId, tasks, state, dryRun }));
    return payload.changes ?? [];
  };
  const {
    data: changes,
    error,
    current,
  } = usePreview([runId, tasks, clearing, state, keepVersion], () => repair(true));

  const verb = clearing ? "Clear" : "Mark";
  const submit = async (): Promise<void> => {
    const changed = `${countOf((await repair(false)).length, "task instance")} changed.`;
    // An open log moves on to the attempt that follows.
    setParams({ attempt: undefined });
    notify(clearing || taskId ? changed : `Marked the run as ${state.toLowerCase()}. ${changed}`);
  };
  return (
    <Dialog
      title={`${verb} ${taskId ? instanceName({ taskId, mapIndex }) : "this run"}`}
      submitLabel={clearing ? "Clear and run again" : `Mark as ${state.toLowerCase()}`}
      disabled={!current || (!changes?.length && (clearing || !!taskId) && !quarantined)}
      onSubmit={submit}
    >
      {clearing ? (
        <p className="muted">Cleared tasks run again. Their earlier attempts and logs stay.</p>
      ) : (
        <SelectField
          label="Mark as"
          value={state}
          onChange={({ target }) => setState(target.value as MarkState)}
          hint={taskId ? "It does not run, and what follows it reacts to the new state." : RUN_MARK_EFFECTS[state]}
        >
          <option value="SUCCESS">Success</option>
          <option value="FAILED">Failed</option>
        </SelectField>
      )}
      {(taskId || clearing) && (
        <div className="options">
          {taskId && option("downstream", "Downstream")}
          {taskId && option("upstream", "Upstream")}
          {option("onlyFailed", "Only failed")}
          {clearing && option("keepVersion", "Keep the run's version")}
        </div>
      )}
      <div className="framed" aria-busy={!current}>
        {error && (
          <Callout tone="danger" alert>
            {error.message}
          </Callout>
        )}
        {!error && !changes && <Loading />}
        {changes && (
          <h3 aria-live="polite">
            {changes.length > 0 ? `${countOf(changes.length, "task instance")} will change` : "No task would change"}
          </h3>
        )}
        {!!changes?.length && (
          <Table label="Preview of the changes" rows={changes} columns={COLUMNS} keyOf={instanceName} rowHeight={32} />
        )}
      </div>
    </Dialog>
  );
}

export function RepairActions({ target }: { target: Target }): ReactNode {
  const what = target.taskId ? "task" : "run";
  return (
    <>
      <Action
        needs="runsMark"
        icon={Flag}
        label={`Mark ${what}`}
        dialog={() => <RepairDialog target={target} clearing={false} />}
      />
      <Action
        needs="runsClear"
        icon={RotateCcw}
        label={`Clear ${what}`}
        primary={target.failed && what === "task"}
        dialog={() => <RepairDialog target={target} clearing />}
      />
    </>
  );
}
