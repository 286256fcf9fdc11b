import {
  connectionFromEnv,
  definesEntry,
  type Environment,
  isSensitiveName,
  secretsIn,
  secretsOf,
  variableFromEnv,
} from "../contract/connection-formats.js";
import type { Connection, Json, TaskRequest } from "../contract/index.js";

/** The worker's own DAGWIRE_CONN_ and DAGWIRE_VAR_ values come before the server's. */
export function answerFromEnvironment(env: Environment, request: TaskRequest): Json | undefined {
  if (request.op === "connection") return connectionFromEnv(env, request.id) as Json | undefined;
  if (request.op !== "variableGet") return undefined;
  const value = variableFromEnv(env, request.key);
  return value === undefined ? undefined : { value, secret: isSensitiveName(request.key) };
}

const CREDENTIAL_NAME =
  /(PASSWORD|PASSWD|_PWD|PASSPHRASE|SECRET|SECRET_ID|TOKEN|(API|ACCESS|SECRET|PRIVATE|ENCRYPTION)_?KEY)$/i;
/** Such a value is a setting, like `USE_TOKEN=true`. */
const SWITCH = /^(true|false|none|null)$/i;

/** The credentials that a process holds in its environment, apart from connections and variables. */
export function secretsInEnvironment(env: Environment): string[] {
  return Object.entries(env).flatMap(([name, value = ""]) => {
    if (definesEntry(name) || SWITCH.test(value)) return [];
    return CREDENTIAL_NAME.test(name) && value.trim() ? [value] : secretsIn(value);
  });
}

/** A variable often holds JSON, and a task then uses its fields. */
function secretsOfVariable(value: string, secret: boolean): string[] {
  let parsed: Json = value;
  try {
    parsed = JSON.parse(value);
  } catch {
    // It is plain text.
  }
  return [...(secret ? [value] : []), ...secretsIn(parsed)];
}

/** What must be masked once a request has had this reply. */
export function secretsRevealed(request: TaskRequest, reply: Json): string[] {
  if (request.op === "variableSet") {
    // Only the server knows whether the variable was secret already.
    const stored = reply as { secret: boolean } | null;
    return secretsOfVariable(request.value, stored?.secret ?? request.secret ?? isSensitiveName(request.key));
  }
  if (reply === null) return [];
  if (request.op === "variableGet") {
    const { value, secret } = reply as { value: string; secret: boolean };
    return secretsOfVariable(value, secret);
  }
  if (request.op !== "connection") return [];
  // The credential of a header such as "Bearer abc" is also used by itself.
  return secretsOf(reply as unknown as Connection).flatMap((text) => [
    text,
    text.replace(/^(Bearer|Basic|Token) /i, ""),
  ]);
}
