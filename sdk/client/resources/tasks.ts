import type { Dag } from "../../task/dag.js";
import { type NodeOf, Resource, type Root } from "../api.js";
import { type DagId, type DagsShape, idOf, type NamedTypes, type RunRef } from "../dag-types.js";
import * as documents from "../generated/documents.js";
import type * as types from "../generated/types.js";
import { lineTimer } from "../log-times.js";
import { filterOf, type PageOptions, type Pages } from "../pages.js";
import type { CallOptions } from "../transport/options.js";
import type { Stream } from "../transport/stream.js";
import { checkedJson, foundRun, keyOf, type TaskRef } from "../values.js";

export type TaskInstance = types.TaskSummaryFieldsFragment;
export type TaskDetails = types.TaskDetailsFieldsFragment;
export type TaskSummary = NonNullable<Root<types.GetTaskSummariesQuery>>["taskSummaries"][number];
export type PendingApproval = types.ApprovalFieldsFragment;
export type XCom = NonNullable<Root<types.GetXComQuery>>["xcoms"]["nodes"][number];
export type LogPage = Root<types.FollowLogSubscription>;

export interface LogOptions extends CallOptions {
  /** Default: the latest. */
  attempt?: number | undefined;
  after?: string | undefined;
  /** Starts each line of the text with the time at which it was written. */
  times?: boolean | undefined;
}

export class TasksResource extends Resource {
  /** With its attempts, and in `waitingFor` why it has not ended. Null if it is unknown or its run has not started. */
  get(task: TaskRef, options?: CallOptions): Promise<TaskDetails | null> {
    return this.api.query(documents.GetTask, { task: keyOf(task) }, options);
  }

  list(options: types.TaskInstanceFilter & PageOptions = {}): Pages<TaskInstance> {
    return this.api.pages(documents.ListTasks, { filter: filterOf(options) }, options);
  }

  /** One entry for each task of a run, however many instances it has. */
  async summaries(run: RunRef, options?: CallOptions): Promise<TaskSummary[]> {
    const id = idOf(run);
    return foundRun(await this.api.query(documents.GetTaskSummaries, { id }, options), id).taskSummaries;
  }
}

export class LogsResource extends Resource {
  /** All that an attempt has logged so far. */
  async read(task: TaskRef, options: LogOptions = {}): Promise<string> {
    let log = "";
    for await (const { text, hasMore } of this.#pages(task, options, (page) => [page])) {
      log += text;
      if (!hasMore) break;
    }
    return log;
  }

  /** An attempt's log as it is written. It ends when the attempt has. */
  follow(task: TaskRef, options: LogOptions = {}): Stream<LogPage> {
    return this.#pages(task, options, (page) => (page.text ? [page] : []));
  }

  #pages(
    task: TaskRef,
    { attempt, after, times, signal }: LogOptions,
    items: (page: LogPage) => LogPage[],
  ): Stream<LogPage> {
    const variables = { task: keyOf(task), attempt, after };
    const withTimes = lineTimer();
    return this.api.stream(documents.FollowLog, variables, {
      items: times ? (page) => items({ ...page, text: withTimes(page), times: [] }) : items,
      resume: (page) => ({ attempt: page.attempt, after: page.cursor }),
      signal,
    });
  }
}

export class XComsResource<Dags extends DagsShape<Dags>> extends Resource {
  /** The task's return value, unless `key` names another XCom. Null if there is none. `dag` types the value. */
  get<Ref extends DagId<Dags> | Dag, Id extends keyof NamedTypes<Dags, Ref, "outputs"> & string>(
    task: TaskRef & { dag: Ref; taskId: Id },
    options?: CallOptions,
  ): Promise<(Omit<XCom, "value"> & { value: NamedTypes<Dags, Ref, "outputs">[Id] }) | null>;
  get(task: TaskRef & { dag?: never }, options?: CallOptions & { key?: string | undefined }): Promise<XCom | null>;
  async get(task: TaskRef, options?: CallOptions & { key?: string | undefined }): Promise<unknown> {
    const variables = { task: keyOf(task), key: options?.key ?? "return_value" };
    return (await this.api.query(documents.GetXCom, variables, options))?.xcoms.nodes[0] ?? null;
  }

  /** Values can be large, so the list has only their previews. */
  list(options: types.XComFilter & PageOptions = {}): Pages<NodeOf<types.ListXComsQuery>> {
    return this.api.pages(documents.ListXComs, { filter: filterOf(options) }, options);
  }
}

export class ApprovalsResource<Dags extends DagsShape<Dags>> extends Resource {
  /** The approvals that wait for an answer. */
  list(options: PageOptions & { dagId?: string | undefined; runId?: string | undefined } = {}): Pages<PendingApproval> {
    return this.api.pages(documents.ListApprovals, filterOf(options), options);
  }

  /** With `dag`, the task's id and the answer are typed. */
  async answer<
    Ref extends DagId<Dags> | Dag = never,
    Id extends keyof NamedTypes<Dags, Ref, "answers"> & string = never,
  >(
    task: TaskRef & { dag?: Ref; taskId: Id },
    answer?: NoInfer<NamedTypes<Dags, Ref, "answers">[Id]>,
    options?: CallOptions,
  ): Promise<TaskInstance> {
    const variables = { task: keyOf(task), answer: checkedJson(answer, "The answer") };
    return (await this.api.mutate(documents.AnswerApproval, variables, options, "once")).taskInstance;
  }
}
