import { type Duration, toMilliseconds } from "../contract/duration.js";
import { applicableTo, findIgnoredOption, type TaskKind, whyIgnored } from "../contract/ignored-options.js";
import type { TaskRole, TaskSpec } from "../contract/index.js";
import { undoIdOf } from "../contract/undo.js";
import type { TaskContext } from "../task/context.js";
import type { TaskCode, TaskFunction } from "../task/dag.js";
import { isOperator, type Operator } from "../task/operator.js";
import { compileAlerts } from "./alerts.js";
import { type Draft, invalid } from "./draft.js";
import { withCheckedEmit } from "./emits.js";
import { type Handle, handlesIn } from "./handles.js";
import { checkOptionNames, DEFAULT_ARGS } from "./option-names.js";
import type { DefaultArgs, TaskOptions } from "./options.js";
import { checkSchema, describeSchema } from "./schemas/describe.js";
import { jsonParser, type Schema } from "./schemas/schema.js";
import { toAxes, toFields } from "./shapes.js";

/** A task's options with their types erased. */
export interface AnyTaskOptions extends TaskOptions {
  run?: TaskFunction | Operator;
  inputs?: object;
  expand?: object;
  label?: TaskCode["label"];
  output?: Schema;
  emits?: Schema;
  undo?: (value: unknown, context: TaskContext) => unknown;
}

/** Gives undefined for an absent option. */
export function optionalMs(duration: Duration | undefined, what: string, option: string): number | undefined {
  return duration === undefined ? undefined : toMilliseconds(duration, `${what}: ${option}`, "INVALID_DAG");
}

/** An option that is undefined is absent, and leaves the default in force. */
function withDefaults<Options extends DefaultArgs>(defaults: DefaultArgs, options: Options): Options {
  const given = Object.entries(options).filter(([, value]) => value !== undefined);
  return { ...defaults, ...Object.fromEntries(given) } as Options;
}

export function mergeDefaultArgs(outer: DefaultArgs, defaultArgs: DefaultArgs | undefined, what: string): DefaultArgs {
  if (defaultArgs === undefined) return outer;
  checkOptionNames(defaultArgs, DEFAULT_ARGS, `${what}: defaultArgs`);
  return withDefaults(outer, defaultArgs);
}

function compileRateLimit({ rateLimit }: DefaultArgs, what: string): TaskSpec["rateLimit"] {
  if (rateLimit === undefined) return undefined;
  checkOptionNames(rateLimit, ["limit", "period", "key", "per"], `${what}: rateLimit`);
  const periodMs = toMilliseconds(rateLimit.period, `${what}: rateLimit.period`, "INVALID_DAG");
  return { limit: rateLimit.limit, periodMs, key: rateLimit.key, per: rateLimit.per };
}

function checkCode(
  { run, label, expand, output, emits, undo }: AnyTaskOptions,
  what: string,
  inMappedGroup: boolean,
): void {
  if (run !== undefined && typeof run !== "function" && !isOperator(run)) {
    throw invalid(
      `${what}: run must be a function or an operator such as bash("…"). Pass the function; do not call it.`,
    );
  }
  if (label !== undefined && (typeof label !== "function" || !(expand || inMappedGroup) || !run)) {
    throw invalid(`${what}: label must be a function of the inputs, on a task that has expand and run.`);
  }
  if (undo !== undefined && typeof undo !== "function")
    throw invalid(`${what}: undo must be a function of the task's value.`);
  if (output !== undefined) checkSchema(output, `${what}: output`, { dates: true });
  if (emits === undefined) return;
  if (typeof run !== "function")
    throw invalid(`${what}: emits needs run to be a function, since nothing else can emit.`);
  checkSchema(emits, `${what}: emits`, { dates: true });
}

/** The task's own options, all of which must have an effect on it, and the defaults that have one. */
function optionsInForce(
  own: AnyTaskOptions,
  defaults: DefaultArgs,
  role: TaskRole | undefined,
  what: string,
): AnyTaskOptions {
  const body = isOperator(own.run) ? own.run.spec : own.run && "function";
  // A limit meant for the DAG's work must not cut short a wait for a person or a time.
  const works = body !== undefined || (role?.kind === "subDag" && role.wait);
  const executionTimeout = own.executionTimeout ?? (works ? defaults.executionTimeout : undefined);
  const kind: TaskKind = { body, role, executionTimeoutMs: optionalMs(executionTimeout, what, "executionTimeout") };
  const problem = findIgnoredOption(own, kind);
  if (problem) throw invalid(`${what} ${problem}.`);
  const options = applicableTo(kind, { ...withDefaults(defaults, own), executionTimeout });
  return whyIgnored("emailOnRetry", kind) ? { ...options, emailOnRetry: false } : options;
}

/** Adds a task to the draft. `what` names it in errors. */
export function compileTask(draft: Draft, id: string, what: string, own: AnyTaskOptions, role?: TaskRole): Handle {
  checkCode(own, what, draft.scope.items !== undefined);
  const options = optionsInForce(own, draft.scope.defaults, role, what);
  const { run, label, output, emits, undo } = options;
  const upstream = options.after === undefined ? [] : handlesIn(options.after, `${what}: after`);
  const alerts = compileAlerts(options, what, draft.code);
  if (label) draft.code.add(label);
  const parseOutput = output && jsonParser(output, "The task's value does not fit its output schema", "INVALID_VALUE");
  const checkedRun = emits && typeof run === "function" ? withCheckedEmit(run, emits) : run;
  draft.code.tasks.set(id, { run: checkedRun, label, parseOutput, alerts: alerts.handlers });
  if (undo) {
    draft.code.add(undo);
    draft.code.tasks.set(undoIdOf(id), {
      run: async ({ value }, context) => void (await undo(value, context)),
      alerts: alerts.handlers.filter((_, index) => alerts.specs?.[index]?.on === "failure"),
    });
  }

  const spec: Omit<TaskSpec, "upstream"> = {
    id,
    body: run && draft.code.body(run, label !== undefined || output !== undefined),
    role,
    inputs: options.inputs && toFields(options.inputs, `${what}: inputs`, upstream),
    expand: options.expand && toAxes(options.expand, `${what}: expand`, upstream),
    hasOutputSchema: output && true,
    hasUndo: undo && true,
    outputSchema: output && describeSchema(output).jsonSchema,
    emitsSchema: emits && describeSchema(emits).jsonSchema,
    group: draft.scope.group,
    description: options.description,
    doc: options.doc,
    owner: options.owner,
    // A rule meant for the DAG's work must not keep a teardown from cleaning up.
    triggerRule: options.teardown ? own.triggerRule : options.triggerRule,
    setup: options.setup,
    teardown: options.teardown,
    onFailureFailRun: options.onFailureFailRun,
    retries: options.retries,
    retryDelayMs: optionalMs(options.retryDelay, what, "retryDelay"),
    retryExponentialBackoff: options.retryExponentialBackoff,
    maxRetryDelayMs: optionalMs(options.maxRetryDelay, what, "maxRetryDelay"),
    executionTimeoutMs: optionalMs(options.executionTimeout, what, "executionTimeout"),
    dependsOnPast: options.dependsOnPast,
    waitForDownstream: options.waitForDownstream,
    pool: options.pool,
    poolSlots: options.poolSlots,
    queue: options.queue,
    isolation: options.isolation,
    priorityWeight: options.priorityWeight,
    weightRule: options.weightRule,
    maxActiveTisPerDag: options.maxActiveTisPerDag,
    maxActiveTisPerDagrun: options.maxActiveTisPerDagrun,
    rateLimit: compileRateLimit(options, what),
    inlets: options.inlets as string[] | undefined,
    outlets: options.outlets as string[] | undefined,
    alerts: alerts.specs,
  };
  return draft.addTask(spec, upstream);
}
