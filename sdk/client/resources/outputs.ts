import type { Json } from "../../contract/json.js";
import { Resource, type Root } from "../api.js";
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

export class OutputsResource extends Resource {
  /** What a task emits, from all its attempts. It ends when the task has. */
  follow<Value = Json>(task: TaskRef, options: OutputOptions = {}): Stream<Output<Value>> {
    return this.#pages(task, options, ({ outputs }) => outputs as Output<Value>[]);
  }

  /** All that it has emitted so far. */
  async read<Value = Json>(task: TaskRef, options: OutputOptions = {}): Promise<Output<Value>[]> {
    const pages: OutputPage[] = [];
    for await (const page of this.#pages(task, options, (page) => [page])) {
      pages.push(page);
      if (!page.hasMore) break;
    }
    return pages.flatMap(({ outputs }) => outputs as Output<Value>[]);
  }

  #pages<Item>(task: TaskRef, { after, signal }: OutputOptions, items: (page: OutputPage) => Item[]): Stream<Item> {
    const resume = ({ cursor }: OutputPage) => ({ after: cursor });
    return this.api.stream(documents.FollowOutputs, { task: keyOf(task), after }, { items, resume, signal });
  }
}
