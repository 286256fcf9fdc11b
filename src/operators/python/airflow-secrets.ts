import { isSensitiveName, secretsIn } from "../../../sdk/contract/connection-formats.js";
import type { Connection, Json } from "../../../sdk/contract/index.js";
import { type Channel, errorReply, type Handlers } from "./airflow-messages.js";

/** Airflow masks a text that has no name or a sensitive one, and in an object the values of sensitive keys. */
function secretsToMask(value: Json, name: string | null): string[] {
  if (Array.isArray(value)) return value.flatMap((item) => secretsToMask(item, name));
  if (typeof value !== "string") return secretsIn(value);
  // A connection's extra, which it masks whole.
  if (value === "{}") return [];
  const whole = name === null || isSensitiveName(name) ? [value] : [];
  try {
    return [...whole, ...secretsIn(JSON.parse(value))];
  } catch {
    return whole;
  }
}

/** Variables and connections. Airflow asks for them once its own secrets backends have found nothing. */
export function secretsHandlers(channel: Channel): Handlers {
  return {
    async GetConnection({ conn_id }: { conn_id: string }) {
      const found = (await channel.request({ op: "connection", id: conn_id })) as Connection | null;
      if (!found) return errorReply("CONNECTION_NOT_FOUND");
      const { type: conn_type, host, port, login, password, schema } = found;
      const extra = Object.keys(found.extra).length > 0 ? JSON.stringify(found.extra) : undefined;
      return { type: "ConnectionResult", conn_id, conn_type, host, port, login, password, schema, extra };
    },
    async GetVariable({ key }: { key: string }) {
      const found = (await channel.request({ op: "variableGet", key })) as { value: string } | null;
      return found ? { type: "VariableResult", key, value: found.value } : errorReply("VARIABLE_NOT_FOUND");
    },
    async PutVariable({ key, value }: { key: string; value: string }) {
      await channel.request({ op: "variableSet", key, value: JSON.parse(value) ?? "" });
    },
    async DeleteVariable({ key }: { key: string }) {
      await channel.request({ op: "variableDelete", key });
      return { type: "OKResponse", ok: true };
    },
    MaskSecret({ value, name }: { value: string; name: string | null }) {
      for (const secret of secretsToMask(JSON.parse(value), name)) if (secret) channel.mask(secret);
    },
  };
}
