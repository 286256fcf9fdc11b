// Airflow's ways of writing a connection. No message here quotes its input, which may hold a password.
import * as v from "valibot";
import type { Connection } from "./connection.js";
import { DagwireError } from "./errors.js";
import { checkExactNumbers } from "./exact-json.js";
import { encodeJson, isJsonObject, type JsonObject } from "./json.js";
import { LIMITS } from "./limits.js";
import { parseWith } from "./parse.js";

export * from "./sensitive.js";

export type Environment = Record<string, string | undefined>;
export type ConnectionInput = Connection & { description?: string | null };

/** How the environment's names for connections and variables start. Ours comes before Airflow's. */
const PREFIXES = { connection: ["DAGWIRE_CONN_", "AIRFLOW_CONN_"], variable: ["DAGWIRE_VAR_", "AIRFLOW_VAR_"] };
export type EntryKind = keyof typeof PREFIXES;

const PORT_RULE = "must be a whole number from 1 to 65535";
const ID_RULE = new RegExp(`^[\\p{L}\\p{N}_#!().:/\\\\-]{1,${LIMITS.idLength}}$`, "u");
// type://[protocol://][login[:password]@]host[:port][/schema][?extras]
const URI =
  /^([\w+.-]+):\/\/([a-z][\w+.-]*:\/\/)?(?:([^/?#]*)@)?(\[[^\]/?#@]*\]|[^:/?#@]*)(?::(\d*))?(?:\/([^?#]*))?(?:\?([^#]*))?$/i;

const text = v.nullish(v.string("must be text"));
const connectionSchema = v.object({
  type: v.pipe(v.string("is missing"), v.regex(/^[\w+.-]{1,100}$/, "must be a word such as postgres or http")),
  host: text,
  port: v.nullish(
    v.pipe(v.number(PORT_RULE), v.integer(PORT_RULE), v.minValue(1, PORT_RULE), v.maxValue(65_535, PORT_RULE)),
  ),
  login: text,
  password: text,
  schema: text,
  extra: v.nullish(v.custom<JsonObject>(isJsonObject, "must be a JSON object")),
  description: text,
});

function invalid(id: string, problem: string): DagwireError {
  return new DagwireError("INVALID_INPUT", `The connection ${JSON.stringify(id.slice(0, 80))} ${problem}.`);
}

/** Validates a connection's fields, and leaves out the empty ones. */
export function checkConnection(id: string, fields: object): ConnectionInput {
  if (!ID_RULE.test(id)) throw invalid(id, `needs an id of 1 to ${LIMITS.idLength} letters, digits or _-.:/\\#!()`);
  const what = `The connection "${id}"`;
  const { type, extra, ...rest } = parseWith(connectionSchema, { type: undefined, ...fields }, what);
  const given = Object.entries(rest).filter(([, value]) => value);
  const connection = {
    id,
    type: type
      .toLowerCase()
      .replaceAll("-", "_")
      .replace(/^postgresql$/, "postgres"),
    ...Object.fromEntries(given),
    extra: extra ?? {},
  };
  encodeJson(connection, what, LIMITS.paramsSize, "INVALID_INPUT");
  return connection;
}

function parseJson(id: string, json: string, problem: string): unknown {
  checkExactNumbers(json, `The connection ${JSON.stringify(id.slice(0, 80))}`);
  try {
    return JSON.parse(json);
  } catch {
    throw invalid(id, problem);
  }
}

/** Like Python's `unquote`, it leaves a stray percent sign as it is. */
function unquote(part = ""): string {
  return new URLSearchParams(`part=${part.replace(/[+&]/g, encodeURIComponent)}`).get("part") ?? "";
}

function parseUri(id: string, uri: string): ConnectionInput {
  const [, type, protocol = "", user, host = "", port, schema = "", query] = URI.exec(uri) ?? [];
  // "user:12/34@host" would otherwise pass for a host, a port and a schema.
  if (!type || (user === undefined && port !== undefined && /@/.test(schema + (query?.split("=")[0] ?? "")))) {
    throw invalid(
      id,
      "must be JSON or a URI like type://login:password@host:port/schema?key=value, " +
        "with special characters in each part percent-encoded",
    );
  }
  const [login, ...password] = (user ?? "").split(":");
  const extra = Object.fromEntries(new URLSearchParams(query));
  return connectionFromFields(id, {
    conn_type: type,
    host: host && protocol + unquote(host.replace(/^\[(.*)\]$/, "$1")),
    port,
    login: unquote(login),
    password: unquote(password.join(":")),
    schema: unquote(schema),
    extra: extra.__extra__ ?? extra,
  });
}

const FIELDS = ["conn_type", "type", "host", "port", "login", "password", "schema", "extra", "extra_dejson"];
const OTHER_FIELDS = ["description", "conn_id", "id", "team_name"];

/** Reads Airflow's JSON form once it is parsed, where `port` and `extra` may be text. */
export function connectionFromFields(id: string, fields: unknown): ConnectionInput {
  if (!isJsonObject(fields)) throw invalid(id, "must be a URI or an object of fields");
  const known = [...(typeof fields.uri === "string" ? ["uri"] : FIELDS), ...OTHER_FIELDS];
  const unknown = Object.keys(fields).find((name) => !known.includes(name) && fields[name] !== null);
  if (unknown !== undefined) {
    throw invalid(id, `has the field ${JSON.stringify(unknown.slice(0, 40))}; it may have ${known.join(", ")}`);
  }
  if (typeof fields.uri === "string") {
    return checkConnection(id, { ...parseUri(id, fields.uri.trim()), description: fields.description });
  }
  // Airflow writes 0 for no port.
  const port = Number(fields.port ?? 0);
  const extra = fields.extra ?? fields.extra_dejson;
  return checkConnection(id, {
    ...fields,
    type: fields.conn_type ?? fields.type,
    port: port === 0 ? null : port,
    extra: typeof extra === "string" ? parseJson(id, extra.trim() || "{}", "has an extra that is not JSON") : extra,
  });
}

/** Reads a connection written as a URI or as JSON. */
export function parseConnection(id: string, written: string): ConnectionInput {
  const trimmed = written.trim();
  return trimmed.startsWith("{")
    ? connectionFromFields(id, parseJson(id, trimmed, "is not valid JSON"))
    : parseUri(id, trimmed);
}

/** The environment variable that defines an entry. An empty one defines a variable, but no connection. */
export function definingName(env: Environment, kind: EntryKind, name: string): string | undefined {
  const candidates = PREFIXES[kind].map((prefix) => prefix + name.toUpperCase());
  return candidates.find((candidate) => (kind === "variable" ? env[candidate] !== undefined : env[candidate]));
}

/** The ids or keys that the environment defines. A look-up is in upper case, so it finds no others. */
export function namesIn(env: Environment, kind: EntryKind): string[] {
  const names = PREFIXES[kind].flatMap((prefix) =>
    Object.keys(env).flatMap((name) => (name.startsWith(prefix) ? name.slice(prefix.length).toLowerCase() : [])),
  );
  return [...new Set(names)].filter((name) => name && definingName(env, kind, name));
}

export function definesEntry(environmentName: string): boolean {
  return Object.values(PREFIXES)
    .flat()
    .some((prefix) => environmentName.startsWith(prefix));
}

export function connectionFromEnv(env: Environment, id: string): ConnectionInput | undefined {
  const name = definingName(env, "connection", id);
  return name === undefined ? undefined : parseConnection(id, env[name] as string);
}

export function variableFromEnv(env: Environment, key: string): string | undefined {
  const name = definingName(env, "variable", key);
  return name && env[name];
}
