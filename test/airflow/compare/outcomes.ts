import { isDeepStrictEqual } from "node:util";
import type { Plan } from "./project.js";

/** States are in lower case, and a mapped instance is named `task[index]`. */
export interface RunOutcome {
  /** "manual", "asset_triggered", or a scheduled run's data interval. */
  cause: string;
  state: string;
  tasks: Record<string, string>;
  xcoms: Record<string, Record<string, unknown>>;
}

export type Outcomes = Record<string, RunOutcome[]>;

export interface Observed {
  runs: { id: string; dagId: string; type: string; state: string; start: Date | string; end: Date | string }[];
  tasks: { run: string; taskId: string; mapIndex: number; state: string | null }[];
  xcoms: { run: string; taskId: string; mapIndex: number; key: string; value: unknown }[];
}

/** These hold a server's URL, the time of day or Dagwire's own record of an answer. */
const INCOMPARABLE = /^(_link_|trigger_run_id$|approval$)/;

const nameOf = ({ taskId, mapIndex }) => (mapIndex < 0 ? taskId : `${taskId}[${mapIndex}]`);
const sorted = <Value>(entries: [string, Value][]) => Object.fromEntries(entries.sort(([a], [b]) => (a < b ? -1 : 1)));

/** The order of skipped tasks is that of a Python set. */
const settled = (key: string, value) =>
  key === "skipmixin_key"
    ? Object.fromEntries(Object.keys(value).map((name) => [name, value[name].toSorted()]))
    : value;

export function outcomesOf({ runs, tasks, xcoms }: Observed, plan: Plan): Outcomes {
  const outcomes: Outcomes = {};
  for (const { id, dagId, type, state, start, end } of runs) {
    const values: RunOutcome["xcoms"] = {};
    for (const xcom of xcoms.filter(({ run, key }) => run === id && !INCOMPARABLE.test(key))) {
      const value = plan.varying?.includes(`${dagId}.${xcom.taskId}`) ? "(varies)" : settled(xcom.key, xcom.value);
      values[nameOf(xcom)] = { ...values[nameOf(xcom)], [xcom.key]: value };
    }
    const own = tasks.filter(({ run }) => run === id);
    outcomes[dagId] ??= [];
    outcomes[dagId].push({
      cause: type === "scheduled" ? [start, end].map((at) => new Date(at).toISOString()).join("/") : type,
      state: state.toLowerCase(),
      tasks: sorted(own.map((task) => [nameOf(task), task.state?.toLowerCase() ?? "none"])),
      xcoms: sorted(Object.entries(values)),
    });
  }
  const order = ({ cause, state, xcoms }: RunOutcome) => JSON.stringify([cause, state, xcoms]);
  for (const list of Object.values(outcomes)) list.sort((a, b) => (order(a) < order(b) ? -1 : 1));
  return sorted(Object.entries(outcomes));
}

/** The differences that the plan does not expect, and those that it expects in vain. */
export function surprises(airflow: Outcomes, dagwire: Outcomes, { safer = {} }: Plan): string[] {
  const [found, expected] = [differences(airflow, dagwire), Object.keys(safer)];
  return [
    ...found.filter((line) => !expected.some((path) => line.startsWith(path))),
    ...expected.filter((path) => !found.some((line) => line.startsWith(path))).map((path) => `${path}: no difference`),
  ];
}

/** One line for each value that differs. */
export function differences(airflow: unknown, dagwire: unknown, path = ""): string[] {
  if (isDeepStrictEqual(airflow, dagwire)) return [];
  if (!(airflow instanceof Object && dagwire instanceof Object) || Array.isArray(airflow) !== Array.isArray(dagwire)) {
    return [`${path}: ${JSON.stringify(airflow)} on Airflow, ${JSON.stringify(dagwire)} on Dagwire`];
  }
  const keys = Object.keys({ ...airflow, ...dagwire });
  return keys.flatMap((key) => differences(airflow[key], dagwire[key], path ? `${path} > ${key}` : key));
}
