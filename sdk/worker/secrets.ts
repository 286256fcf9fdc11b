import {
  connectionFromEnv,
  definesEntry,
  type Environment,
  isSensitiveName,
  secretsIn,
  secretsOf,
  variableFromEnv,
} from "../contract/connection-formats.js";
import { type Connection, DagwireError, type Json, type TaskRequest } from "../contract/index.js";
import { sourcesFor } from "./secret-sources/index.js";

async function findConnection(env: Environment, id: string): Promise<Json | undefined> {
  let found = connectionFromEnv(env, id);
  for (const source of sourcesFor(env, id)) found ??= await source.connection(id);
  return found as Json | undefined;
}

async function findVariable(
  env: Environment,
  key: string,
): Promise<{ value: string; secret: boolean; place: string } | undefined> {
  const value = variableFromEnv(env, key);
  if (value !== undefined) return { value, secret: isSensitiveName(key), place: "The worker's environment" };
  for (const source of sourcesFor(env, key)) {
    const value = await source.variable(key);
    // Whatever its key, it was put where secrets are kept.
    if (value !== undefined) return { value, secret: true, place: source.name };
  }
  return undefined;
}

/** What the worker's environment defines, or leads to in files or Vault, comes before the server's. */
export async function answerFromEnvironment(env: Environment, request: TaskRequest): Promise<Json | undefined> {
  if (request.op === "connection") return findConnection(env, request.id);
  if (request.op !== "variableGet" && request.op !== "variableSet" && request.op !== "variableDelete") return undefined;
  const found = await findVariable(env, request.key);
  if (!found) return undefined;
  if (request.op === "variableGet") return { value: found.value, secret: found.secret };
  // The change would be stored, and tasks would go on reading the old value.
  throw new DagwireError(
    "CONFLICT",
    `${found.place} defines the variable "${request.key}", and takes precedence. Change it there.`,
  );
}

const CREDENTIAL_NAME =
  /(PASSWORD|PASSWD|_PWD|PASSPHRASE|SECRET|SECRET_ID|TOKEN|(API|ACCESS|SECRET|PRIVATE|ENCRYPTION)_?KEY)$/i;
/** Percent-encoded pairs with commas between, which usually hold a collector's key. */
const OTLP_HEADERS = /^OTEL_EXPORTER_OTLP_\w*HEADERS$/;
/** Such a value is a setting, like `USE_TOKEN=true`. */
const SWITCH = /^(true|false|none|null)$/i;

/** The credentials that a process holds in its environment, apart from connections and variables. */
export function secretsInEnvironment(env: Environment): string[] {
  return Object.entries(env).flatMap(([name, value = ""]) => {
    if (definesEntry(name) || SWITCH.test(value)) return [];
    if (OTLP_HEADERS.test(name))
      return secretsIn(Object.fromEntries(new URLSearchParams(value.replace(/\s*,\s*/g, "&").replaceAll("+", "%2B"))));
    return CREDENTIAL_NAME.test(name) && value.trim() ? [value] : secretsIn(value);
  });
}

/** A short text or a single word, such as `prod` or `us-east-1`. Masking it would garble whatever else holds it. */
const SETTING = /^(.{0,9}|[A-Z]?[a-z]{0,15})$/s;

/** A variable often holds JSON, and a task then uses its fields. Those of a secret one need no sensitive name. */
function secretsOfVariable(value: string, secret: boolean): string[] {
  let parsed: Json = value;
  try {
    parsed = JSON.parse(value);
  } catch {
    // It is plain text.
  }
  if (!secret || SWITCH.test(value)) return secretsIn(parsed);
  const texts = secretsIn({ secret: parsed }).filter((text) => text === parsed || !SETTING.test(text));
  return [value, ...secretsIn(parsed), ...texts];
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
