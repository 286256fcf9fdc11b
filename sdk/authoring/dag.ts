import { toMilliseconds } from "../contract/duration.js";
import { MANIFEST_FORMAT, type Manifest, type Shape, type TriggerRule, validateManifest } from "../contract/index.js";
import { checkTimezone, toEpochMilliseconds } from "../contract/instant.js";
import { DAG_BRAND, type Dag } from "../task/dag.js";
import { compileAlerts } from "./alerts.js";
import { createBuilder, runFill } from "./builder.js";
import { mergeDefaultArgs, optionalMs } from "./compile-task.js";
import type { DagBuilder } from "./dag-builder.js";
import { Draft, invalid } from "./draft.js";
import type { Handle } from "./handles.js";
import { checkOptionNames, DAG_OPTIONS } from "./option-names.js";
import type { DagOptions, DefaultArgs } from "./options.js";
import { compileSchedule } from "./schedule.js";
import { checkSchema, describeSchema } from "./schemas/describe.js";
import { checkKeyParams, describeParams } from "./schemas/params.js";
import { type InputOf, jsonParser, type ParamsOf, paramsParser, type Schema } from "./schemas/schema.js";
import { toShape, unwrapGroup } from "./shapes.js";
import type { Jsonified, Refused, Resolved } from "./values.js";

/** These hear of every DAG that is built, so that the loader of a dags folder can notice one that is not exported. */
export const buildListeners = new Set<(dag: Dag) => void>();

type ResultOf<ResultSchema, Output> = ResultSchema extends Schema
  ? Jsonified<InputOf<ResultSchema>>
  : Exclude<Resolved<Output>, undefined> | (undefined extends Resolved<Output> ? null : never);

type Fits<ResultSchema, Output> = [Output] extends [PromiseLike<unknown>]
  ? Refused<"A DAG's function cannot be async">
  : ResultSchema extends Schema
    ? [Resolved<Output>] extends [Jsonified<InputOf<ResultSchema>>]
      ? unknown
      : unknown extends Resolved<Output>
        ? unknown
        : Refused<"What the function returns must fit the result schema", Jsonified<InputOf<ResultSchema>>>
    : unknown;

/** Builds a DAG. `fill` runs at once and declares its tasks; the handles that it returns make the run's result. */
export function dag<
  Id extends string,
  ParamsSchema extends Schema | undefined = undefined,
  ResultSchema extends Schema | undefined = undefined,
  Rule extends TriggerRule = "all_success",
  Output = undefined,
>(
  id: Id,
  options: DagOptions<ParamsSchema, ResultSchema, Rule>,
  fill: (d: DagBuilder<ParamsOf<ParamsSchema>, NoInfer<Rule>>) => Output & Fits<ResultSchema, Output>,
): Dag<Id, InputOf<ParamsSchema>, ResultOf<ResultSchema, Output>>;
export function dag(id: string, options: DagOptions, fill: unknown): Dag {
  if (typeof id !== "string") throw invalid("dag() needs an id as its first argument.");
  const name = `DAG "${id}"`;
  if (typeof options === "function")
    throw invalid(`${name} takes its options before its function: dag(id, {}, (d) => …).`);
  checkOptionNames(options, DAG_OPTIONS, name);
  const { timezone = "UTC", userDefinedMacros: macros, userDefinedFilters: filters } = options;
  checkTimezone(timezone, `${name}: timezone`, "INVALID_DAG");
  const instant = (option: "startDate" | "endDate"): string | undefined =>
    options[option] === undefined
      ? undefined
      : new Date(toEpochMilliseconds(options[option], timezone, `${name}: ${option}`, "INVALID_DAG")).toISOString();

  checkConcurrency(options, name);
  const schedule = compileSchedule(options.schedule, `${name}: schedule`);
  const params =
    options.params === undefined ? undefined : describeParams(options.params, name, schedule !== undefined);
  if (options.result !== undefined) checkSchema(options.result, `${name}: result`, { dates: true });
  const resultSchema = options.result && describeSchema(options.result);

  const builtAt = Date.now();
  const defaults = mergeDefaultArgs({}, options.defaultArgs as DefaultArgs, name);
  const draft = new Draft(name, timezone, defaults, [macros ?? {}, filters ?? {}]);
  const result = compileResult(runFill(fill, createBuilder(draft), name), draft);
  if (options.result && !result) throw invalid(`${name} has a result schema, but its function returns nothing.`);
  const alerts = compileAlerts(options as DefaultArgs, name, draft.code);

  const manifest = validateManifest({
    format: MANIFEST_FORMAT,
    id,
    description: options.description,
    doc: options.doc,
    owner: options.owner ?? defaults.owner,
    tags: options.tags,
    schedule,
    timezone,
    startDate: instant("startDate"),
    endDate: instant("endDate"),
    catchup: options.catchup,
    paused: options.paused,
    maxActiveRuns: options.maxActiveRuns,
    maxActiveTasks: options.maxActiveTasks,
    concurrency: options.concurrency,
    debounce: compileDebounce(options, name),
    failFast: options.failFast,
    dagrunTimeoutMs: optionalMs(options.dagrunTimeout, name, "dagrunTimeout"),
    deadlineMs: optionalMs(options.deadline, name, "deadline"),
    onDeploy: options.onDeploy,
    paramsSchema: params?.jsonSchema,
    paramsParsedByWorker: draft.parsedByWorker(params),
    resultSchema: resultSchema?.jsonSchema,
    resultParsedByWorker: draft.parsedByWorker(resultSchema),
    filters: filters && Object.keys(filters),
    result,
    groups: draft.groups.length > 0 ? draft.groups : undefined,
    tasks: draft.close(),
    alerts: alerts.specs,
    codeHash: draft.code.hash,
  });
  checkKeyParams(manifest, name);
  const parseParams = options.params && paramsParser(options.params);
  const parseResult =
    options.result && jsonParser(options.result, "The run's result does not fit its schema", "INVALID_VALUE");
  const built = {
    [DAG_BRAND]: true as const,
    id,
    // The copy drops absent options, and shares nothing with the author's objects.
    manifest: JSON.parse(JSON.stringify(manifest)),
    builtAt,
    code: {
      parseParams,
      parseResult,
      messages: draft.messages,
      tasks: draft.code.tasks,
      alerts: alerts.handlers,
      macros,
      filters,
    },
    children: [...draft.children],
  };
  for (const listener of buildListeners) listener(built);
  return built;
}

function checkConcurrency({ concurrency }: DagOptions, name: string): void {
  if (concurrency === undefined) return;
  if (typeof concurrency !== "object") {
    throw invalid(`${name}: concurrency takes { key, limit }. For a plain limit, set maxActiveTasks or maxActiveRuns.`);
  }
  checkOptionNames(concurrency, ["key", "limit", "onLimit"], `${name}: concurrency`);
}

function compileDebounce({ debounce }: DagOptions, name: string): Manifest["debounce"] {
  if (debounce === undefined) return undefined;
  checkOptionNames(debounce, ["key", "period", "maxWait"], `${name}: debounce`);
  const periodMs = toMilliseconds(debounce.period, `${name}: debounce.period`, "INVALID_DAG");
  return { key: debounce.key, periodMs, maxWaitMs: optionalMs(debounce.maxWait, name, "debounce.maxWait") };
}

function compileResult(output: unknown, draft: Draft): Shape | undefined {
  if (unwrapGroup(output) === undefined) return undefined;
  const used: Handle[] = [];
  const shape = toShape(output, `${draft.name}: result`, used);
  for (const handle of used) draft.checkOwn(handle);
  return shape;
}
