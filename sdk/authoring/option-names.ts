import { DagwireError, type ErrorCode, isJsonObject } from "../contract/index.js";
import type { AlertOptions, DagOptions, DefaultArgs, SensorOptions, TaskOptions } from "./options.js";

/** The compiler checks that the list is complete. */
export const namesOf = <Options>(names: Record<keyof Options, 1>): string[] => Object.keys(names);

const ALERTS: Record<keyof AlertOptions, 1> = { onFailure: 1, onRetry: 1, onSuccess: 1, onDeadline: 1 };

export const DEFAULT_ARGS = namesOf<DefaultArgs>({
  ...ALERTS,
  owner: 1,
  triggerRule: 1,
  retries: 1,
  retryDelay: 1,
  retryExponentialBackoff: 1,
  maxRetryDelay: 1,
  executionTimeout: 1,
  dependsOnPast: 1,
  waitForDownstream: 1,
  pool: 1,
  poolSlots: 1,
  queue: 1,
  isolation: 1,
  priorityWeight: 1,
  weightRule: 1,
  maxActiveTisPerDag: 1,
  maxActiveTisPerDagrun: 1,
  rateLimit: 1,
  email: 1,
  emailOnFailure: 1,
  emailOnRetry: 1,
});

export const TASK_OPTIONS = DEFAULT_ARGS.concat(
  namesOf<Omit<TaskOptions, keyof DefaultArgs>>({
    description: 1,
    doc: 1,
    after: 1,
    inlets: 1,
    outlets: 1,
    setup: 1,
    teardown: 1,
    onFailureFailRun: 1,
  }),
);

export const SENSOR_OPTIONS = namesOf<SensorOptions>({
  pokeInterval: 1,
  exponentialBackoff: 1,
  maxWait: 1,
  timeout: 1,
  softFail: 1,
});

export const DAG_OPTIONS = namesOf<DagOptions>({
  ...ALERTS,
  description: 1,
  doc: 1,
  owner: 1,
  tags: 1,
  schedule: 1,
  timezone: 1,
  startDate: 1,
  endDate: 1,
  catchup: 1,
  paused: 1,
  maxActiveRuns: 1,
  maxActiveTasks: 1,
  concurrency: 1,
  debounce: 1,
  failFast: 1,
  dagrunTimeout: 1,
  deadline: 1,
  onDeploy: 1,
  params: 1,
  result: 1,
  defaultArgs: 1,
  userDefinedMacros: 1,
  userDefinedFilters: 1,
});

/** What people who come from Airflow type, in lower case and without underscores. */
const OTHER_NAMES = new Map([
  ["scheduleinterval", "schedule"],
  ["ispauseduponcreation", "paused"],
  ["pythoncallable", "run"],
  ["opkwargs", "inputs"],
  ["onfailurecallback", "onFailure"],
  ["onretrycallback", "onRetry"],
  ["onsuccesscallback", "onSuccess"],
  ["slamisscallback", "onDeadline"],
  ["sla", "deadline"],
  ["mocks", "mock"],
  ["conf", "params"],
  ["executiondate", "logicalDate"],
  ["timeout", "executionTimeout"],
  ["interval", "pokeInterval"],
  ["mapindextemplate", "label"],
  ["docmd", "doc"],
  ["upstream", "after"],
  ["macros", "userDefinedMacros"],
  ["filters", "userDefinedFilters"],
  ["externaldagid", "dagId"],
  ["externaltaskid", "taskIds"],
  ["externaltaskids", "taskIds"],
  ["externaltaskgroupid", "groupId"],
]);

/** Airflow's options that have no namesake here. */
const REPLACED = new Map([
  ["mode", "Leave it out: a sensor never holds a slot between checks."],
  ["deferrable", "Leave it out: a task that waits never holds a slot."],
  ["providecontext", "Leave it out: the context is always the function's second argument."],
  ["doxcompush", "Leave it out: what a task returns is its XCom."],
  ["multipleoutputs", "Return an object, and read its fields in the task that takes it as an input."],
  ["opargs", "Name each argument in inputs."],
  ["bashcommand", 'Write run: bash("…").'],
]);

function advise(name: string, known: string[]): string {
  const plain = name.replaceAll("_", "").toLowerCase();
  const among = (names: string[]): string | undefined =>
    names.find((candidate) => candidate.toLowerCase() === plain || candidate === OTHER_NAMES.get(plain));
  const meant = among(known);
  if (meant) return `Did you mean "${meant}"?`;
  const replaced = REPLACED.get(plain);
  if (replaced) return replaced;
  if (known === DAG_OPTIONS && among(DEFAULT_ARGS)) return `Set "${among(DEFAULT_ARGS)}" in defaultArgs.`;
  if (known.includes("retries") && among(DAG_OPTIONS)) return `Set "${among(DAG_OPTIONS)}" on the DAG.`;
  return `Its options are: ${known.toSorted().join(", ")}.`;
}

/** A misspelt option would otherwise be ignored in silence. */
export function checkOptionNames(
  options: unknown,
  known: string[],
  what: string,
  code: ErrorCode = "INVALID_DAG",
): void {
  if (!isJsonObject(options)) throw new DagwireError(code, `${what} takes an object of options.`);
  const name = Object.keys(options).find((key) => !known.includes(key));
  if (name === undefined) return;
  throw new DagwireError(code, `${what} has no option "${name}". ${advise(name, known)}`);
}
