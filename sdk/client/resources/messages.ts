import { DagwireError } from "../../contract/errors.js";
import type { Dag } from "../../task/dag.js";
import { type NodeOf, Resource } from "../api.js";
import { type DagId, type DagsShape, idOf, type NamedTypes } from "../dag-types.js";
import * as documents from "../generated/documents.js";
import type * as types from "../generated/types.js";
import { filterOf, type PageOptions, type Pages } from "../pages.js";
import type { CallOptions } from "../transport/options.js";
import { checkedJson, newIdempotencyKey } from "../values.js";

export type Message = NodeOf<types.ListMessagesQuery>;

export interface SentMessage extends types.MessageFieldsFragment {
  /** False if the idempotency key had been seen, so that this is the earlier message. */
  created: boolean;
}

export interface MessageOptions extends CallOptions {
  /** Which wait it is for. */
  key: string | number;
  /** A later message to this DAG with the same one is ignored, also after delivery. */
  idempotencyKey?: string | undefined;
  /** How long it is kept if no task waits for it. Default: 7 days. */
  keepSeconds?: number | undefined;
}

/** A payload that is left out is null. */
type WithPayload<Payload> = null extends Payload ? { payload?: Payload } : { payload: Payload };

export class MessagesResource<Dags extends DagsShape<Dags>> extends Resource {
  /** Resolves once the message is stored. It is delivered once, to the oldest task that waits for its name and key. */
  async send<Ref extends DagId<Dags> | Dag, Name extends keyof NamedTypes<Dags, Ref, "messages"> & string>(
    dag: Ref,
    name: Name,
    options: MessageOptions & WithPayload<NoInfer<NamedTypes<Dags, Ref, "messages">[Name]>>,
  ): Promise<SentMessage> {
    const { key, payload, idempotencyKey, keepSeconds } = filterOf<MessageOptions & { payload?: unknown }>(options);
    if (typeof key !== "string" && !Number.isFinite(key)) {
      throw new DagwireError("INVALID_INPUT", `A message's key must be a string or a number, but is ${String(key)}.`);
    }
    const input = {
      key: String(key),
      payload: checkedJson(payload, "The payload"),
      idempotencyKey: idempotencyKey ?? newIdempotencyKey(),
      keepSeconds,
    };
    const variables = { dagId: idOf(dag), name, input };
    const { message, created } = await this.api.mutate(documents.SendMessage, variables, options, "idempotent");
    return { ...message, created: created || idempotencyKey == null };
  }

  /** Newest first. `states: ["PENDING"]` gives those that no task has taken yet. */
  list(options: types.MessageFilter & PageOptions = {}): Pages<Message> {
    return this.api.pages(documents.ListMessages, { filter: filterOf(options) }, options);
  }
}
