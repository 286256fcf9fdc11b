import { ChevronDown, ChevronRight } from "lucide-react";
import type { ReactNode } from "react";
import { isFinalTaskState } from "../../../sdk/contract/states.js";
import { useLive } from "../data/live.js";
import { InstanceList } from "../generated/documents.js";
import type { TaskSummaryFragment } from "../generated/types.js";
import { type Params, taskParams } from "../lib/address.js";
import { countOf, formatNumber } from "../lib/format.js";
import type { Item, Toggle } from "../lib/outline.js";
import { describeUndo, stateName } from "../lib/states.js";
import { type RunTasks, stateOfItem } from "../run/run-tasks.js";
import { kindOf } from "../task/definition.js";
import { IconButton } from "../ui/buttons.js";
import { StateBar, StateIcon } from "../ui/state.js";
import { Elapsed } from "../ui/time.js";
import type { Size } from "./arrange.js";
import { type Box, NODE_HEIGHT } from "./layout.js";

const LISTED_INSTANCES = 8;
const INSTANCE_HEIGHT = 26;
const CHARACTER_WIDTH = 7.4;

type Href = (changes: Params) => string;

/** `instances` is given for a mapped task that is unfolded. */
export function sizeOfNode({ name, task }: Item, instances = 0): Size {
  const chrome = task?.mapped || !task ? 84 : 56;
  const width = Math.min(300, Math.max(task?.mapped ? 196 : 156, Math.ceil(name.length * CHARACTER_WIDTH) + chrome));
  return { width, height: NODE_HEIGHT + Math.min(instances, LISTED_INSTANCES + 1) * INSTANCE_HEIGHT };
}

function Instances({
  run,
  summary: { taskId, total },
  href,
}: {
  run: RunTasks;
  summary: TaskSummaryFragment;
  href: Href;
}): ReactNode {
  const { data } = useLive(InstanceList, { runId: run.id, taskIds: [taskId], first: LISTED_INSTANCES }, [
    `dag:${run.dagId}`,
  ]);
  return (
    <div className="instances">
      {data?.run?.taskInstances.nodes.map(({ mapIndex, label, state }) => (
        <a key={mapIndex} href={href(taskParams(taskId, mapIndex))}>
          <StateIcon state={state} />
          <span className="clipped">{label ?? (mapIndex < 0 ? "New items" : `Index ${mapIndex}`)}</span>
          <span className="unseen">{stateName(state)}</span>
        </a>
      ))}
      {data && total > LISTED_INSTANCES && <a href={href(taskParams(taskId))}>All {formatNumber(total)}…</a>}
    </div>
  );
}

function caption({ task, taskIds }: Item, summary: TaskSummaryFragment | undefined): ReactNode {
  if (!task) return countOf(taskIds.length, "task");
  if (!summary) return `${kindOf(task)}${task.mapped ? ", mapped" : ""}`;
  const { state, mapped, counts, total, startedAt, endedAt } = summary;
  if (mapped) {
    const done = counts.reduce((sum, entry) => sum + (isFinalTaskState(entry.state) ? entry.count : 0), 0);
    return (
      <>
        {stateName(state)} · {done < total && `${formatNumber(done)}/`}
        {formatNumber(total)}
        {done === total && " mapped"}
      </>
    );
  }
  return (
    <>
      {stateName(state)}
      {startedAt && (endedAt || state === "RUNNING") && (
        <>
          {" "}
          · <Elapsed of={summary} />
        </>
      )}
    </>
  );
}

interface NodeProps {
  box: Box;
  run: RunTasks | undefined;
  href: Href;
  /** Whether a group shows its tasks, or a mapped task its instances. */
  open: boolean;
  toggle: Toggle;
  selected: boolean;
  tiny: boolean;
}

export function GraphNode({
  box: { item, x, y, width, height },
  run,
  href,
  open,
  toggle,
  selected,
  tiny,
}: NodeProps): ReactNode {
  const { id, name, task } = item;
  const style = { left: x, top: y, width, height };
  const summary = run?.summaries.get(id);
  const undo = task && run?.summaries.get(`${id}.undo`);
  const state = run && stateOfItem(item, run);
  const Chevron = open ? ChevronDown : ChevronRight;
  if (open && !task) {
    return (
      <div className="graph-group" style={style}>
        <button type="button" aria-expanded onClick={() => toggle(id)}>
          <Chevron />
          <span className="clipped">{name}</span>
        </button>
      </div>
    );
  }

  const face = tiny ? (
    <span className="unseen">{id}</span>
  ) : (
    <>
      {state && <StateIcon state={state} />}
      <span className="stacked">
        <strong>{name}</strong>
        <small>
          {!summary && run && `${stateName(state)} · `}
          {undo ? describeUndo(undo.state) : caption(item, summary)}
        </small>
      </span>
    </>
  );
  return (
    <div
      className="graph-node"
      style={style}
      data-state={state}
      data-stack={!task || task.mapped || undefined}
      data-selected={selected || undefined}
      data-tiny={tiny || undefined}
    >
      <div className="face">
        {task ? (
          <a href={href(taskParams(id))} title={id}>
            {face}
          </a>
        ) : (
          <button type="button" aria-expanded={false} title={id} onClick={() => toggle(id)}>
            {face}
            <Chevron />
          </button>
        )}
        {summary?.mapped && (
          <IconButton icon={Chevron} label={`Instances of ${id}`} aria-expanded={open} onClick={() => toggle(id)} />
        )}
        {summary?.mapped && <StateBar counts={summary.counts} total={summary.total} />}
      </div>
      {open && run && summary?.mapped && <Instances run={run} summary={summary} href={href} />}
    </div>
  );
}
