// What a task asks of Airflow's supervisor (airflow/sdk/execution_time/comms.py), as the bridge passes it on.
import { type JsonText, messageOf } from "../../../sdk/contract/index.js";
import type { AttemptChannel } from "../../../sdk/worker/executor.js";

export type AirflowRequest = { op: "airflow"; message: { type: string } };

export type Channel = Pick<AttemptChannel, "request" | "mask" | "write">;

/** An object, or its JSON where that holds a user's value, which must not pass through JavaScript's numbers. */
export type Reply = object | JsonText | undefined;

/** By the type of the message, each giving a `Reply`. A message's `value`, `conf` and `…_kwargs` are JSON text. */
export type Handlers = Record<string, (message: never) => unknown>;

export const errorReply = (error: string): Reply => ({ type: "ErrorResponse", error });

export function answerWith(
  handlers: Handlers,
  channel: Channel,
): (request: AirflowRequest) => Promise<JsonText | undefined> {
  return async ({ message }) => {
    try {
      const handle = Object.hasOwn(handlers, message.type) ? handlers[message.type] : undefined;
      if (!handle) throw new Error(`Dagwire does not support Airflow's request ${message.type} here.`);
      const reply = await handle(message as never);
      return typeof reply === "object" ? JSON.stringify(reply) : (reply as JsonText | undefined);
    } catch (error) {
      // Airflow takes any failure to get one of these for its absence, and says nothing of the cause.
      if (/^Get(Connection|Variable)$/.test(message.type)) channel.write(`ERROR ${messageOf(error)}\n`);
      throw error;
    }
  };
}

/** As Python writes an instant. */
export const isoformat = (at: number): string =>
  new Date(at).toISOString().replace("Z", "000+00:00").replace(".000000", "");

export const instantOrNull = (at: number | null | undefined): string | null => (at == null ? null : isoformat(at));
