// Which options mean something for which kinds of task. One that would mean nothing is refused, never ignored.
import type { TaskSpec } from "./manifest.js";

/** As much of a task as decides its kind. */
export type TaskKind = Pick<TaskSpec, "body" | "role" | "executionTimeoutMs">;

interface Rule {
  /** As authors write them. A manifest's field for a duration adds `Ms`. */
  options: string[];
  applies(task: TaskKind): boolean;
  /** Ends the sentence "It would have no effect, because …". */
  because: string;
}

const startsRun = ({ body }: TaskKind): boolean => typeof body === "object" && body.kind === "triggerDag";

function takesTime({ body, role }: TaskKind): boolean {
  if (body !== undefined) return true;
  return role !== undefined && role.kind !== "latestOnly" && (role.kind !== "subDag" || role.wait);
}

/** These fail for good when their wait is in vain. A task that cannot fail at all keeps its promise to retry. */
function failsForGood({ body, role, executionTimeoutMs }: TaskKind): boolean {
  const givesUp =
    role?.kind === "externalTask" ||
    ((role?.kind === "approval" || role?.kind === "receive") && role.timeoutMs !== undefined);
  return givesUp && body === undefined && executionTimeoutMs === undefined;
}

const RULES: Rule[] = [
  {
    options: ["pool", "poolSlots", "queue", "isolation", "weightRule", "rateLimit", "label"],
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
    options: ["retries", "retryDelay", "retryExponentialBackoff", "maxRetryDelay", "onRetry", "emailOnRetry"],
    applies: (task) => !failsForGood(task),
    because: "a wait that is in vain is not repeated. Only one that passes its executionTimeout is",
  },
  {
    options: ["pokeInterval", "exponentialBackoff", "maxWait"],
    applies: (task) => task.role?.kind === "sensor" && !startsRun(task),
    because: "this task does not poll",
  },
  {
    options: ["undo", "hasUndo"],
    applies: ({ body }) => body !== undefined,
    because: "this task does no work to undo",
  },
  {
    options: ["output", "hasOutputSchema"],
    applies: (task) => task.body !== undefined && !startsRun(task),
    because: "no worker makes this task's value. For a child run's, give that DAG a result schema",
  },
];

const RULE_OF = new Map(
  RULES.flatMap((rule) =>
    rule.options.flatMap(
      (name) =>
        [
          [name, rule],
          [`${name}Ms`, rule],
        ] as const,
    ),
  ),
);

/** Says why the option would have no effect on this task, or gives undefined if it has one. */
export function whyIgnored(option: string, task: TaskKind): string | undefined {
  const rule = RULE_OF.get(option);
  return rule && !rule.applies(task)
    ? `sets ${option}, which would have no effect, because ${rule.because}`
    : undefined;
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
  return findIgnoredOption({ ...task, onRetry: task.alerts?.some(({ on }) => on === "retry") }, task);
}

/** Leaves out the options, or a manifest's fields, that would have no effect on this task. */
export function applicableTo<Options extends object>(task: TaskKind, options: Options): Options {
  return Object.fromEntries(Object.entries(options).filter(([option]) => !whyIgnored(option, task))) as Options;
}
