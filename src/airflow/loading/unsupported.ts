// What Airflow can do and Dagwire cannot. Such a DAG does not load, since it would not behave as its author meant.
import { userInfo } from "node:os";
import { leavesOf } from "../assets.js";
import type { DagDescription, Surroundings, TaskDescription } from "../description.js";

/** Its message names the feature. */
export class Unsupported extends Error {}

export const WEIGHT_RULES: Record<string, "absolute" | "downstream" | "upstream"> = {
  "airflow.task.priority_strategy._AbsolutePriorityWeightStrategy": "absolute",
  "airflow.task.priority_strategy._DownstreamPriorityWeightStrategy": "downstream",
  "airflow.task.priority_strategy._UpstreamPriorityWeightStrategy": "upstream",
};

interface Span {
  earliest: number | null;
  latest: number | null;
}

/** A start that has passed leaves no run without the task, unless the DAG catches up. */
function hasOwnDates(task: TaskDescription, dag: DagDescription, { earliest, latest }: Span, now: number): boolean {
  const start = task.start_date ?? Number.NEGATIVE_INFINITY;
  const startsLater = start > (earliest ?? start) && (dag.catchup || start > now);
  return startsLater || (task.end_date !== null && task.end_date !== latest);
}

export function checkSupported(dag: DagDescription, airflow: Surroundings, dates: Span, now: number): void {
  const ofTask = (task: TaskDescription): [boolean, string][] => [
    [!WEIGHT_RULES[task.weight_rule], "a custom priority strategy (weight_rule)"],
    [Boolean(task.run_as_user) && task.run_as_user !== userInfo().username, "run_as_user"],
    [task.flags.includes("assigned_users") && task.classes.includes("HITLOperator"), "assigned_users"],
    [task.depends_on_past && task.wait_for_past_depends_before_skipping, "wait_for_past_depends_before_skipping"],
    [hasOwnDates(task, dag, dates, now), "a start_date or end_date other than its DAG's"],
  ];
  const features: [boolean, string][] = [
    [leavesOf(dag.timetable.assets).some((asset) => "watchers" in asset), "an asset watcher"],
    [dag.has_deadline, "a deadline alert"],
    [dag.max_consecutive_failed_dag_runs > 0, "max_consecutive_failed_dag_runs"],
    [airflow.mutatesInstances, "the cluster policy task_instance_mutation_hook"],
    ...dag.tasks.flatMap((task) =>
      ofTask(task).map(([used, feature]): [boolean, string] => [used, `${feature} in the task "${task.task_id}"`]),
    ),
  ];
  const [, feature] = features.find(([used]) => used) ?? [];
  if (feature) throw new Unsupported(feature);
}
