// Which options mean something for which kinds of task. One that would mean nothing is refused, never ignored.
import type { AlertSpec, TaskSpec } from "./manifest.js";

/** As much of a task as decides its kind. */
export type TaskKind = Pick<TaskSpec, "body" | "role" | "executionTimeoutMs">;

interface Rule {
  /** As authors write them. A manifest's field for a duration adds `Ms`. */
  options: string[];
  applies(task: TaskKind): boolean;
  /** Ends the sentence "It would have no effect, because …". */
  because: string;
}

const ALERT_OPTIONS: Record<AlertSpec["on"], string> = {
  failure: "onFailure",
  retry: "onRetry",
  success: "onSuccess",
  deadline: "onDeadline",
};

const startsRun = ({ body }: TaskKind): boolean => typeof body === "object" && body.kind === "triggerDag";

function takesTime({ body, role }: TaskKind): boolean {
  if (body !== undefined) return true;
  return role !== undefined && role.kind !== "latestOnly" && (role.kind !== "subDag" || role.wait);
}

function canRetry({ body, role, executionTimeoutMs }: TaskKind): boolean {
  return body !== undefined || role?.kind === "subDag" || executionTimeoutMs !== undefined;
}

function canFail(task: TaskKind): boolean {
  const { role } = task;
  return canRetry(task) || role?.kind === "externalTask" || (role?.kind === "approval" && role.timeoutMs !== undefined);
}

const RULES: Rule[] = [
  {
    options: ["pool", "poolSlots", "queue", "weightRule", "rateLimit", "label"],
    applies: ({ body }) => body !== undefined,
    because: "no worker runs this task",
  },
  {
    options: ["maxActiveTisPerDag", "maxActiveTisPerDagrun"],
    applies: ({ body }) => body !== undefined,
    because: "it limits only tasks that a worker runs. To limit a sub-DAG, set its own maxActiveRuns",
  },
  { options: ["executionTimeout"], applies: takesTime, because: "this task ends at once" },
  {
    options: ["onFailure", "email", "emailOnFailure"],
    applies: canFail,
    because: "this task never fails",
  },
  {
    options: ["retries", "retryDelay", "retryExponentialBackoff", "maxRetryDelay", "onRetry", "emailOnRetry"],
    applies: canRetry,
    because: "no attempt of this task is ever repeated. One that waits is tried again only after an executionTimeout",
  },
  {
    options: ["pokeInterval", "exponentialBackoff", "maxWait"],
    applies: (task) => task.role?.kind === "sensor" && !startsRun(task),
    because: "this task does not poll",
  },
  {
    options: ["output", "hasOutputSchema"],
    applies: (task) => task.body !== undefined && !startsRun(task),
    because: "no worker makes this task's value. For a child run's, give that DAG a result schema",
  },
];

const RULE_OF = new Map(RULES.flatMap((rule) => rule.options.flatMap((name) => [[name, rule], [`${name}Ms`, rule]] as const)));

/** Says why the option would have no effect on this task, or gives undefined if it has one. */
export function whyIgnored(option: string, task: TaskKind): string | undefined {
  const rule = RULE_OF.get(option);
  return rule && !rule.applies(task) ? `sets ${option}, which would have no effect, because ${rule.because}` : undefined;
}

/** The first of these options that asks for something that the task would not do. Zero and false ask for nothing. */
export function findIgnoredOption(options: object, task: TaskKind): string | undefined {
  for (const [option, value] of Object.entries(options)) {
    const problem = value && !(Array.isArray(value) && value.length === 0) && whyIgnored(option, task);
    if (problem) return problem;
  }
  return undefined;
}

export function findIgnoredField(task: TaskSpec): string | undefined {
  const alerts = Object.fromEntries(task.alerts?.map(({ on }) => [ALERT_OPTIONS[on], true]) ?? []);
  return findIgnoredOption(task, task) ?? findIgnoredOption(alerts, task);
}

/** Leaves out the options, or a manifest's fields, that would have no effect on this task. */
export function applicableTo<Options extends object>(task: TaskKind, options: Options): Options {
  return Object.fromEntries(Object.entries(options).filter(([option]) => !whyIgnored(option, task))) as Options;
}
