import { type Dag, isDag } from "../task/dag.js";
import { isOperator } from "../task/operator.js";
import { type AnyTaskOptions, compileTask, mergeDefaultArgs, optionalMs } from "./compile-task.js";
import type { DagBuilder } from "./dag-builder.js";
import { type Draft, invalid } from "./draft.js";
import { connect, type Handle, isHandle } from "./handles.js";
import { checkOptionNames, SENSOR_OPTIONS, TASK_OPTIONS } from "./option-names.js";
import type { GroupOptions, PatienceOptions, SensorOptions, WaitOptions } from "./options.js";
import { type AnyReceiveOptions, compileReceive } from "./receive.js";
import { sensorRole, waitRole, withFullIds } from "./roles.js";
import { checkSchema, describeSchema } from "./schemas/describe.js";
import { jsonParser, type Schema } from "./schemas/schema.js";
import { toAxes } from "./shapes.js";

type Fill = (builder: DagBuilder, items: Record<string, Handle>) => unknown;

const WITH_BODY = ["run", "inputs", "expand", "label"];
const WITH_VALUE = [...WITH_BODY, "output"];

/** Calls the function of a DAG or a group. */
export function runFill(fill: unknown, builder: DagBuilder, what: string, items: Record<string, Handle> = {}): unknown {
  if (typeof fill !== "function") throw invalid(`${what} needs a function that declares its tasks: (d) => { … }.`);
  const output: unknown = fill(builder, items);
  if (!(output instanceof Promise)) return output;
  // Whatever it declares after its first await is refused too, and this error already says why.
  output.catch(() => {});
  throw invalid(`${what} has an async function. Await what it needs before calling dag(), or do that work in a task.`);
}

export function createBuilder(draft: Draft): DagBuilder {
  /** Makes a method that checks its options' names and then declares a task. */
  function method<Options>(
    extraNames: string[],
    declare: (id: string, what: string, options: AnyTaskOptions & Options) => Handle,
  ): (id: string, options?: object) => Handle {
    const names = [...TASK_OPTIONS, ...extraNames];
    return (localId, options = {}) => {
      const id = draft.fullId(localId);
      const what = `${draft.name}: task "${id}"`;
      if (typeof options === "function" || isOperator(options)) throw invalid(`${what} takes its body as { run: … }.`);
      checkOptionNames(options, names, what);
      return declare(id, what, options as AnyTaskOptions & Options);
    };
  }

  const sensor = method<SensorOptions>([...WITH_VALUE, ...SENSOR_OPTIONS], (id, what, options) =>
    compileTask(draft, id, what, options, sensorRole(options, what)),
  );
  const plainTask = method([...WITH_VALUE, "emits", "undo"], (id, what, options) =>
    compileTask(draft, id, what, options, isOperator(options.run) ? options.run.role : undefined),
  );

  const methods: Record<keyof DagBuilder, (id: string, ...rest: never[]) => Handle> = {
    task: (id, options?: AnyTaskOptions) =>
      (isOperator(options?.run) && options.run.sensor ? sensor : plainTask)(id, options),

    sensor,

    branch: method(WITH_BODY, (id, what, options) => {
      const handle = compileTask(draft, id, what, options, { kind: "branch" });
      const code = draft.code.tasks.get(id);
      if (typeof code?.run === "function") code.run = withFullIds(code.run, draft, id);
      return handle;
    }),

    shortCircuit: method<{ ignoreDownstreamTriggerRules?: boolean }>(
      [...WITH_VALUE, "ignoreDownstreamTriggerRules"],
      (id, what, options) => {
        const { ignoreDownstreamTriggerRules = true } = options;
        return compileTask(draft, id, what, options, { kind: "shortCircuit", ignoreDownstreamTriggerRules });
      },
    ),

    wait: method<WaitOptions>(["for", "until", "afterIntervalEnd"], (id, what, options) => {
      const inputs = isHandle(options.for)
        ? { for: options.for }
        : isHandle(options.until)
          ? { until: options.until }
          : undefined;
      return compileTask(draft, id, what, { ...options, inputs }, waitRole(options, what, draft.timezone));
    }),

    receive: method<AnyReceiveOptions>(["key", "messages", "expand", "timeout", "softFail"], (id, what, options) =>
      compileReceive(draft, id, what, options),
    ),

    approval: method<PatienceOptions & { prompt?: string; answer?: Schema }>(
      ["prompt", "answer", "timeout", "softFail"],
      (id, what, options) => {
        const { answer } = options;
        if (answer !== undefined) checkSchema(answer, `${what}: answer`, { dates: true });
        const described = answer && describeSchema(answer);
        const handle = compileTask(draft, id, what, options, {
          kind: "approval",
          prompt: options.prompt,
          answerSchema: described?.jsonSchema,
          answerParsedByWorker: draft.parsedByWorker(described),
          timeoutMs: optionalMs(options.timeout, what, "timeout"),
          softFail: options.softFail,
        });
        const code = draft.code.tasks.get(id);
        if (code && answer) code.parseAnswer = jsonParser(answer, "The answer is invalid", "INVALID_INPUT");
        return handle;
      },
    ),

    latestOnly: method([], (id, what, options) => compileTask(draft, id, what, options, { kind: "latestOnly" })),

    subDag: method<{ dag: Dag | string; wait?: boolean }>(["dag", "wait", "inputs", "expand"], (id, what, options) => {
      const { dag, wait = true } = options;
      if (isDag(dag)) draft.children.add(dag);
      else if (typeof dag !== "string") throw invalid(`${what} needs the option dag: a DAG or its id.`);
      return compileTask(draft, id, what, options, { kind: "subDag", dagId: isDag(dag) ? dag.id : dag, wait });
    }),

    group(localId, second: (GroupOptions & { expand?: object }) | Fill, third?: Fill) {
      const [options, fill] = typeof second === "function" ? [{}, second] : [second, third];
      const id = draft.fullId(localId);
      const what = `${draft.name}: group "${id}"`;
      checkOptionNames(options, ["description", "after", "defaultArgs", "expand"], what);
      const defaults = mergeDefaultArgs(draft.scope.defaults, options.defaultArgs, what);
      const lists: Handle[] = [];
      const expand = options.expand && toAxes(options.expand, `${what}: expand`, lists);
      const group = { id, description: options.description, expand };
      const handle = draft.addGroup(group, defaults, (items) => runFill(fill, builder, what, items));
      connect(lists, handle, `${what}: expand`);
      if (options.after !== undefined) connect(options.after, handle, `${what}: after`);
      return handle;
    },
  };
  // The generic signatures describe values that exist only once tasks run.
  const builder = methods as unknown as DagBuilder;
  return builder;
}
