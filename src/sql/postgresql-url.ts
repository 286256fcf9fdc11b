// Reads a PostgreSQL URL as libpq does, with its environment variables and default files.
import { existsSync } from "node:fs";
import { homedir } from "node:os";
import { join } from "node:path";
import type pg from "pg";
import { type PostgresTls, SSL_MODES } from "./postgresql-connect.js";

export interface PostgresUrl {
  config: pg.ClientConfig;
  tls: PostgresTls;
  /** Our own parameter, which libpq lacks. */
  schema: string | undefined;
}

/** Its message completes "The URL …", and never repeats a value. */
export class PostgresUrlError extends Error {}

const URL_PARTS =
  /^postgres(?:ql)?:\/\/(?:(?<credentials>(?:(?!\?\w+=)[^/])*)@)?(?:\[(?<address>[^\]]*)\]|(?<host>[^:/?]*))(?::(?<port>\d*))?(?:\/(?<dbname>[^?@#]*))?(?:\?(?<query>.*))?$/i;
const MALFORMED =
  "must look like postgresql://user:password@host:5432/database, with one host, " +
  "and any special characters in the password percent-encoded";
const SOCKET_FOLDERS = ["/var/run/postgresql", "/tmp"];

/** The parameters that we read, each with the variable that stands in for it. */
const VARIABLES = {
  host: "PGHOST",
  port: "PGPORT",
  dbname: "PGDATABASE",
  user: "PGUSER",
  password: "PGPASSWORD",
  options: "PGOPTIONS",
  sslmode: "PGSSLMODE",
  sslrootcert: "PGSSLROOTCERT",
  sslcrl: "PGSSLCRL",
  sslcert: "PGSSLCERT",
  sslkey: "PGSSLKEY",
  sslnegotiation: "PGSSLNEGOTIATION",
  channel_binding: "PGCHANNELBINDING",
  sslpassword: "",
  schema: "",
};
const DEFAULT_FILES = {
  sslrootcert: "root.crt",
  sslcrl: "root.crl",
  sslcert: "postgresql.crt",
  sslkey: "postgresql.key",
};
/** The store chooses these for itself. */
const OVERRIDDEN =
  /^((fallback_)?application_name|client_encoding|connect_timeout|keepalives(_\w+)?|tcp_user_timeout|target_session_attrs)=|^gssencmode=(disable|prefer)$/;

type Parameters = Partial<Record<keyof typeof VARIABLES, string>>;

/** Unlike in a web address, a plus is not a space. */
function decode(text: string): string {
  try {
    return decodeURIComponent(text);
  } catch {
    throw new PostgresUrlError(MALFORMED);
  }
}

function parametersIn(url: string): Parameters {
  const parts = URL_PARTS.exec(url.trim())?.groups;
  if (!parts) throw new PostgresUrlError(MALFORMED);
  const { credentials = "", address, host = address, port, dbname, query = "" } = parts;
  const [user, ...password] = credentials.split(":");
  const given = Object.entries({ user, password: password.join(":"), host, port, dbname });
  for (const pair of query.split("&")) {
    if (pair === "" || OVERRIDDEN.test(pair)) continue;
    const [, name, value] = /^(\w+)=(.*)$/.exec(pair === "ssl=true" ? "sslmode=require" : pair) ?? [];
    if (!name) throw new PostgresUrlError(MALFORMED);
    // A misspelt sslmode must not pass for none.
    if (!Object.hasOwn(VARIABLES, name)) {
      throw new PostgresUrlError(`has the parameter ${name}, which is none of ${Object.keys(VARIABLES).join(", ")}`);
    }
    given.push([name, value]);
  }
  return Object.fromEntries(given.flatMap(([name, value]) => (value ? [[name, decode(value)]] : [])));
}

function defaults(): Parameters {
  const files = Object.entries(DEFAULT_FILES).map(([name, file]) => [name, join(homedir(), ".postgresql", file)]);
  const variables = Object.entries(VARIABLES).map(([name, variable]) => [name, process.env[variable]]);
  return Object.fromEntries([
    ...files.filter(([, path]) => existsSync(path as string)),
    ...variables.filter(([, value]) => value),
  ]);
}

function oneOf<Choice extends string>(name: string, value: string | undefined, choices: readonly Choice[]) {
  if (value === undefined || choices.includes(value as Choice)) return value as Choice | undefined;
  throw new PostgresUrlError(`needs one of ${choices.join(", ")} as its ${name}`);
}

export function readPostgresUrl(url: string): PostgresUrl {
  const given = { ...defaults(), ...parametersIn(url) };
  const { user, password, dbname, options, schema, sslrootcert, sslcrl, sslcert, sslkey, sslpassword } = given;
  const port = Number(given.port ?? 5432);
  if (!Number.isInteger(port) || given.host?.includes(",")) throw new PostgresUrlError(MALFORMED);
  const host = given.host ?? SOCKET_FOLDERS.find((folder) => existsSync(`${folder}/.s.PGSQL.${port}`)) ?? "localhost";
  const sslmode = oneOf("sslmode", given.sslmode, SSL_MODES);
  const binding = oneOf("channel_binding", given.channel_binding, ["disable", "prefer", "require"]);
  const driverOnly = { sslnegotiation: oneOf("sslnegotiation", given.sslnegotiation, ["postgres", "direct"]) };
  return {
    config: {
      host,
      port,
      user,
      password,
      database: dbname,
      options,
      enableChannelBinding: binding === "require",
      ...driverOnly,
    },
    tls: { sslmode, sslrootcert, sslcrl, sslcert, sslkey, sslpassword },
    schema,
  };
}
