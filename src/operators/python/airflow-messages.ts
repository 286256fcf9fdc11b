// What a task asks of Airflow's supervisor (airflow/sdk/execution_time/comms.py), as the bridge passes it on.
import { type JsonText, parseWith, WorkerMessageSchema } from "../../../sdk/contract/index.js";
import type { AttemptChannel } from "../../../sdk/worker/executor.js";
import { exactJson } from "./exact-json.js";

export type AirflowRequest = { op: "airflow"; message: { type: string } };

export type Channel = Pick<AttemptChannel, "request" | "mask">;

/** A user's value in it is an `Exact`. */
export type Reply = object | undefined;

/** By the type of the message, each giving a `Reply`. A message's `value`, `conf`, `extra` and `…_kwargs` are JSON text. */
export type Handlers = Record<string, (message: never) => unknown>;

export const errorReply = (error: string): Reply => ({ type: "ErrorResponse", error });

export function answerWith(handlers: Handlers): (request: AirflowRequest) => Promise<JsonText | undefined> {
  return async ({ message }) => {
    const handle = Object.hasOwn(handlers, message.type) ? handlers[message.type] : undefined;
    if (!handle) throw new Error(`Dagwire does not support Airflow's request ${message.type} here.`);
    const reply = await handle(message as never);
    return reply ? exactJson(reply) : undefined;
  };
}

/** Python's code chooses the names in a request, and one that the server cannot parse would end the worker's connection. */
export function checking(channel: Channel): Channel {
  return {
    mask: (secret) => channel.mask(secret),
    async request(request) {
      parseWith(WorkerMessageSchema, { type: "request", id: 0, assignmentId: "", request }, `The call ${request.op}`);
      return channel.request(request);
    },
  };
}

/** As Python writes an instant. */
export const isoformat = (at: number): string =>
  new Date(at).toISOString().replace("Z", "000+00:00").replace(".000000", "");

export const instantOrNull = (at: number | null | undefined): string | null => (at == null ? null : isoformat(at));
