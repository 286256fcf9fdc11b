import type { GraphTaskFragment, TaskDefinitionFragment } from "../generated/types.js";
import { formatDuration, inWords } from "../lib/format.js";
import type { Fact } from "../ui/text.js";

export function kindOf({ kind, operator }: Pick<GraphTaskFragment, "kind" | "operator">): string {
  if (kind === "TASK") return operator ?? "Function";
  return kind === "SUB_DAG" ? "Sub-DAG" : inWords(kind);
}

export function definitionFacts(task: TaskDefinitionFragment): Fact[] {
  const traits = (["mapped", "setup", "teardown"] as const).filter((trait) => task[trait]);
  return [
    ["Description", task.description],
    ["Kind", [kindOf(task), ...traits].join(", ")],
    ["Owner", task.owner],
    ["Follows", task.upstreamIds.join(", ")],
    ["Trigger rule", task.triggerRule],
    ["Undo", task.hasUndo && "Runs if the run fails or is cancelled"],
    ["Retries", task.retries],
    ["Time limit", task.executionTimeoutMs && formatDuration(task.executionTimeoutMs)],
    ["Pool", task.pool],
    ["Queue", task.queue],
    ["Reads assets", task.inlets.join(", ")],
    ["Updates assets", task.outlets.join(", ")],
  ];
}
