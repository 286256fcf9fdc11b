import type { DiffSummaryFragment } from "../generated/types.js";

export function optionName({ taskId, name }: DiffSummaryFragment["options"][number]): string {
  return taskId ? `${name} of ${taskId}` : name;
}

export function edgeName({ from, to }: DiffSummaryFragment["edgesAdded"][number]): string {
  return `${from} → ${to}`;
}

/** One line for a list of versions. */
export function describeDiff(diff: DiffSummaryFragment): string {
  const changes = {
    Added: [...diff.tasksAdded, ...diff.edgesAdded.map(edgeName)],
    Removed: [...diff.tasksRemoved, ...diff.edgesRemoved.map(edgeName)],
    Changed: [...diff.options.map(optionName), ...diff.files.map(({ path }) => path)],
  };
  const sentences = Object.entries(changes).flatMap(([what, names]) =>
    names.length > 0 ? `${what} ${names.join(", ")}` : [],
  );
  return sentences.join(". ") || "Same graph and options";
}

/** Keeps the mark of uncommitted changes. */
export function shortCommit(commit: string): string {
  return commit.replace(/^([\da-f]{10})[\da-f]+/, "$1");
}
