import { Flag, RotateCcw } from "lucide-react";
import { type ReactNode, useState } from "react";
import { useLive } from "../data/live.js";
import { useMutate } from "../data/mutate.js";
import { ClearTasks, MarkTasks, RunTaskKinds } from "../generated/documents.js";
import type { MarkState, TaskSelector } from "../generated/types.js";
import { setParams } from "../lib/address.js";
import { countOf, instanceName } from "../lib/format.js";
import { Action } from "../ui/buttons.js";
import { Dialog } from "../ui/dialog.js";
import { Checkbox, SelectField } from "../ui/fields.js";
import { notify } from "../ui/toasts.js";
import { PlanView, usePlan } from "./plan.js";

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
  const kinds = useLive(RunTaskKinds, { id: runId }, []).data?.run?.version.tasks;
  const receives = kinds?.some(({ kind }) => kind === "RECEIVE");
  const [state, setState] = useState<MarkState>("SUCCESS");
  const [options, setOptions] = useState({
    downstream: clearing,
    upstream: false,
    onlyFailed: clearing && (failed || !!quarantined) && (!taskId || !!mapped),
    includeStale: false,
    otherDags: false,
    keepVersion: false,
    dropMessages: false,
  });
  const option = (name: keyof typeof options, label: string): ReactNode => (
    <Checkbox
      label={label}
      checked={options[name]}
      onChange={({ target }) => setOptions({ ...options, [name]: target.checked })}
    />
  );

  const { keepVersion, dropMessages, upstream, downstream, ...filters } = options;
  const ofRun = Object.values(filters).some(Boolean) ? filters : undefined;
  const tasks: TaskSelector | undefined = taskId
    ? { ...filters, upstream, downstream, taskIds: [taskId], mapIndexes: mapIndex < 0 ? undefined : [mapIndex] }
    : ofRun;
  const preview = usePlan([runId, tasks, clearing, state, keepVersion, dropMessages], (request) =>
    clearing
      ? mutate(ClearTasks, { runId, tasks, keepVersion, dropMessages, ...request })
      : mutate(MarkTasks, { runId, tasks, state, ...request }),
  );

  const verb = clearing ? "Clear" : "Mark";
  const submit = async (): Promise<void> => {
    const { changes } = await preview.confirm();
    const changed = `${countOf(changes?.length ?? 0, "task instance")} changed.`;
    // An open log moves on to the attempt that follows.
    setParams({ attempt: undefined });
    notify(clearing || taskId ? changed : `Marked the run as ${state.toLowerCase()}. ${changed}`);
  };
  return (
    <Dialog
      title={`${verb} ${taskId ? instanceName({ taskId, mapIndex }) : "this run"}`}
      submitLabel={clearing ? "Clear and run again" : `Mark as ${state.toLowerCase()}`}
      disabled={!preview.current || (!preview.data?.changes?.length && (clearing || !!taskId) && !quarantined)}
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
          {clearing && option("includeStale", "Tasks with stale results")}
          {clearing && option("otherDags", "Dependants in other DAGs")}
          {clearing && receives && option("dropMessages", "Wait for new messages")}
          {clearing && option("keepVersion", "Keep the run's version")}
        </div>
      )}
      <PlanView preview={preview} runId={runId} />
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
