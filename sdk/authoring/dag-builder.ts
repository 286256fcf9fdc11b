import type { Json, JsonObject, TriggerRule } from "../contract/index.js";
import type { TaskContext } from "../task/context.js";
import type { Dag } from "../task/dag.js";
import type { Operator } from "../task/operator.js";
import type { GroupHandle, TaskHandle } from "./handles.js";
import type { DataOptions, GroupOptions, PatienceOptions, SensorOptions, TaskOptions, WaitOptions } from "./options.js";
import type { InputOf, ParamsOf, Schema } from "./schemas/schema.js";
import type {
  AbsentUnder,
  Arguments,
  Expandable,
  Gathered,
  Jsonified,
  Refused,
  Returnable,
  Widened,
} from "./values.js";

type None = Record<never, never>;

type Fitting<Output> = Widened<InputOf<Output>> | PromiseLike<Widened<InputOf<Output>>>;
type ValueOf<Returned, Output> = Jsonified<Output extends Schema ? InputOf<Output> : Awaited<Returned>>;

/** The options of a task that a worker executes. */
export interface BodyOptions<
  Params,
  Inputs,
  Expand,
  Rule extends TriggerRule,
  Teardown extends boolean,
  Returned,
  Output = undefined,
  Emits = undefined,
> extends TaskOptions<Params, Rule, Teardown>,
    DataOptions<Inputs, Expand> {
  /** A function of the inputs and the context, or an operator. What it returns is the task's value. */
  run?:
    | ((
        inputs: Arguments<Inputs, Expand, AbsentUnder<Rule, Teardown>>,
        context: TaskContext<Params, Emits extends Schema ? InputOf<Emits> : unknown>,
      ) => [Output] extends [Schema] ? Fitting<Output> : Returned & Returnable<Returned>)
    | Operator<Returned>;
  /** A schema that the task's value must pass, and that types it. Its defaults and transforms do not apply. */
  output?: Output;
  /** Names each instance of a mapped task. */
  label?: (inputs: Arguments<Inputs, Expand, AbsentUnder<Rule, Teardown>>) => string;
}

type Target = string | TaskHandle | GroupHandle;
/** The tasks or groups to follow, by handle or by id. Inside a group, an id may leave out the group's prefix. */
export type BranchChoice = Target | readonly Target[] | null;

export interface BranchOptions<Params, Inputs, Expand, Rule extends TriggerRule>
  extends Omit<BodyOptions<Params, Inputs, Expand, Rule, false, unknown>, "run" | "output"> {
  /** An operator must give full ids. */
  run:
    | ((
        inputs: Arguments<Inputs, Expand, AbsentUnder<Rule, false>>,
        context: TaskContext<Params>,
      ) => BranchChoice | PromiseLike<BranchChoice>)
    | Operator;
}

export interface Approval<Answer = Json> {
  answer: Answer;
  /** Who gave it. */
  by: string;
  /** An ISO 8601 instant. */
  at: string;
}

/** One of the messages, told apart by its name. */
export type Received<Messages> = {
  [Name in keyof Messages]: { name: Name; payload: Jsonified<ParamsOf<Messages[Name]>> };
}[keyof Messages];

type Fits<Given, Params> = unknown extends Params
  ? unknown
  : [Given] extends [Params]
    ? unknown
    : None extends Given & Params
      ? unknown
      : Refused<"The inputs must fit the params of the DAG", Params>;

/** What a mapped group's function is given: a handle for one item of each list. */
type ItemHandles<Expand> = { [K in keyof Expand]: TaskHandle<Arguments<None, Expand, never>[K]> };

/** Outside a mapped group, each of its tasks stands for the values of all the items. */
type GatheredHandles<T> =
  T extends TaskHandle<infer Value>
    ? TaskHandle<Exclude<Value, undefined>[]>
    : T extends GroupHandle<infer Output>
      ? GroupHandle<GatheredHandles<Output>>
      : T extends Json | { toJSON(): unknown }
        ? T
        : { [K in keyof T]: GatheredHandles<T[K]> };

/** Declares a DAG's tasks. `Params` is what they receive, and `Default` the trigger rule that they inherit. */
export interface DagBuilder<Params = JsonObject, Default extends TriggerRule = "all_success"> {
  /** Without `run` the task is empty: it only joins or orders others. */
  task<
    Inputs extends object = None,
    Expand extends object = None,
    Rule extends TriggerRule = Default,
    Teardown extends boolean = false,
    Returned = undefined,
    Output extends Schema | undefined = undefined,
    Emits extends Schema | undefined = undefined,
  >(
    id: string,
    options?: BodyOptions<Params, Inputs, Expand, Rule, Teardown, Returned, Output, Emits> & {
      /** A schema that each emitted value must pass, and that types it. Its defaults and transforms do not apply. */
      emits?: Emits;
      /** Reverses the task's work, given its value, if the run then fails, times out or is cancelled. */
      undo?: (value: NoInfer<ValueOf<Returned, Output>>, context: TaskContext<Params>) => unknown;
    },
  ): TaskHandle<Gathered<ValueOf<Returned, Output>, Expand>>;

  /** Follows the children that it returns, and skips the others. */
  branch<Inputs extends object = None, Expand extends object = None, Rule extends TriggerRule = Default>(
    id: string,
    options: BranchOptions<Params, Inputs, Expand, Rule>,
  ): TaskHandle<Gathered<string | string[] | null, Expand>>;

  /** Skips all that follows it if it returns a falsy value, an empty array or an empty object. */
  shortCircuit<
    Inputs extends object = None,
    Expand extends object = None,
    Rule extends TriggerRule = Default,
    Returned = unknown,
    Output extends Schema | undefined = undefined,
  >(
    id: string,
    options: BodyOptions<Params, Inputs, Expand, Rule, false, Returned, Output> & {
      run: unknown;
      /** If false, only its children are skipped, and trigger rules decide the rest. Default: true. */
      ignoreDownstreamTriggerRules?: boolean;
    },
  ): TaskHandle<Gathered<ValueOf<Returned, Output>, Expand>>;

  /** Checks until `run` gives a truthy value that is no empty array or object. It holds no slot between checks. */
  sensor<
    Inputs extends object = None,
    Expand extends object = None,
    Rule extends TriggerRule = Default,
    Returned = unknown,
    Output extends Schema | undefined = undefined,
  >(
    id: string,
    options: Omit<BodyOptions<Params, Inputs, Expand, Rule, false, Returned>, "output"> &
      SensorOptions & { run: unknown; output?: Output },
  ): TaskHandle<Gathered<Exclude<ValueOf<Returned, Output>, false | null | undefined>, Expand>>;

  /** Waits `for` a duration, `until` an instant, or for a duration `afterIntervalEnd`. A task may compute the first two. */
  wait(id: string, options: TaskOptions<Params> & WaitOptions): TaskHandle<undefined>;

  /** Waits for the first of these messages that has its key. One that came early is delivered at once. */
  receive<Messages extends Record<string, Schema>, Expand extends object = None>(
    id: string,
    options: TaskOptions<Params> &
      PatienceOptions &
      Pick<DataOptions<None, Expand>, "expand"> & {
        /** A param's name, or a task that returns the key. A mapped task may take it from `expand: { key }`. */
        key?: (unknown extends Params ? string : keyof Params & string) | TaskHandle<string | number>;
        /** By name, the schema of each message's payload. */
        messages: Messages;
      },
  ): TaskHandle<Gathered<Received<Messages>, Expand>>;

  /** Waits for someone to answer through the API or the console. */
  approval<Answer extends Schema | undefined = undefined>(
    id: string,
    options?: TaskOptions<Params> & PatienceOptions & { prompt?: string; answer?: Answer },
  ): TaskHandle<Approval<Answer extends Schema ? Jsonified<ParamsOf<Answer>> : Json>>;

  /** Skips its children in a scheduled or backfill run that is not the latest. */
  latestOnly(id: string, options?: TaskOptions<Params>): TaskHandle;

  /** Runs another DAG as a child run, with the inputs as its params. */
  subDag<
    ChildParams = unknown,
    ChildResult = Json,
    const Inputs extends object = None,
    const Expand extends object = None,
    Rule extends TriggerRule = Default,
    Wait extends boolean = true,
  >(
    id: string,
    options: TaskOptions<Params, Rule, false> &
      DataOptions<Inputs, Expand> & {
        dag: (Dag<string, ChildParams, ChildResult> | string) &
          NoInfer<Fits<Arguments<Inputs, Expand, AbsentUnder<Rule, false>>, ChildParams>>;
        /** If false, the task ends once the child run exists. Default: true. */
        wait?: Wait;
      },
  ): TaskHandle<Gathered<Wait extends true ? ChildResult : { runId: string }, Expand>>;

  /** Prefixes the ids of the tasks that `fill` declares, and lets them be linked as one. */
  group<Output>(id: string, fill: (d: DagBuilder<Params, Default>) => Output): GroupHandle<Output>;
  /** Runs the group once for each item. `items` holds their handles, and each item advances at its own pace. */
  group<Output, Expand extends object, Rule extends TriggerRule = Default>(
    id: string,
    options: GroupOptions<Params, Rule> & { expand: Expand & Expandable<Expand> },
    fill: (d: DagBuilder<Params, NoInfer<Rule>>, items: ItemHandles<NoInfer<Expand>>) => Output,
  ): GroupHandle<GatheredHandles<Output>>;
  group<Output, Rule extends TriggerRule = Default>(
    id: string,
    options: GroupOptions<Params, Rule>,
    fill: (d: DagBuilder<Params, NoInfer<Rule>>) => Output,
  ): GroupHandle<Output>;
}
