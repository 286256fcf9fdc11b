import type { Json } from "../../contract/json.js";
import type { Dag } from "../../task/dag.js";
import { Resource, type Root } from "../api.js";
import type { DagId, DagsShape, EmittedBy, TaskIdFor } from "../dag-types.js";
import * as documents from "../generated/documents.js";
import type * as types from "../generated/types.js";
import type { CallOptions } from "../transport/options.js";
import type { Stream } from "../transport/stream.js";
import { keyOf, type TaskRef } from "../values.js";

type OutputPage = Root<types.FollowOutputsSubscription>;
export type Output<Value = Json> = Omit<OutputPage["outputs"][number], "value"> & { value: Value };

export interface OutputOptions extends CallOptions {
  /** The `cursor` of the value to continue after. */
  after?: string | undefined;
}

export class OutputsResource<Dags extends DagsShape<Dags>> extends Resource {
  /** What a task emits, from all its attempts. It ends when the task has. `dag` types the values. */
  follow<Ref extends DagId<Dags> | Dag, Id extends TaskIdFor<Dags, Ref>>(
    task: TaskRef & { dag: Ref; taskId: Id },
    options?: OutputOptions,
  ): Stream<Output<EmittedBy<Dags, Ref, Id>>>;
  follow<Value = Json>(task: TaskRef & { dag?: never }, options?: OutputOptions): Stream<Output<Value>>;
  follow(task: TaskRef, options: OutputOptions = {}): Stream<Output<unknown>> {
    return this.#pages(task, options, ({ outputs }) => outputs);
  }

  /** All that it has emitted so far. */
  read<Ref extends DagId<Dags> | Dag, Id extends TaskIdFor<Dags, Ref>>(
    task: TaskRef & { dag: Ref; taskId: Id },
    options?: OutputOptions,
  ): Promise<Output<EmittedBy<Dags, Ref, Id>>[]>;
  read<Value = Json>(task: TaskRef & { dag?: never }, options?: OutputOptions): Promise<Output<Value>[]>;
  async read(task: TaskRef, options: OutputOptions = {}): Promise<Output<unknown>[]> {
    const pages: OutputPage[] = [];
    for await (const page of this.#pages(task, options, (page) => [page])) {
      pages.push(page);
      if (!page.hasMore) break;
    }
    return pages.flatMap(({ outputs }) => outputs);
  }

  #pages<Item>(task: TaskRef, { after, signal }: OutputOptions, items: (page: OutputPage) => Item[]): Stream<Item> {
    const resume = ({ cursor }: OutputPage) => ({ after: cursor });
    return this.api.stream(documents.FollowOutputs, { task: keyOf(task), after }, { items, resume, signal });
  }
}
