import { resolve } from "node:path";
import * as v from "valibot";
import { type Duration, HOUR, toMilliseconds } from "../../sdk/contract/duration.js";
import { DagwireError, parseWith } from "../../sdk/contract/index.js";
import type { Dag } from "../../sdk/task/dag.js";
import type { OidcSettings } from "../api/sign-in/provider.js";
import { checkAdminToken, DEFAULT_DATA, DEFAULT_PORT } from "./data-folder.js";
import { checkOidc, type OidcOptions, oidcFromEnv } from "./oidc-options.js";

const LOG_LEVELS = ["silent", "error", "warn", "info", "debug"] as const;
export type LogLevel = (typeof LOG_LEVELS)[number];

export interface ServerOptions {
  /** Default: 4800. 0 takes any free port. */
  port?: number;
  /** Default: 127.0.0.1, which only this machine can reach. */
  host?: string;
  /** The folder for the SQLite database, the admin token and the encryption key. Default: `.dagwire`. */
  data?: string;
  /** A PostgreSQL URL. Default: `DAGWIRE_DATABASE_URL`, or else SQLite in the data folder. */
  databaseUrl?: string;
  /** Default: `DAGWIRE_ADMIN_TOKEN`, or else the token in the data folder, which the first start makes. */
  adminToken?: string;
  /** A folder, whose tasks run isolated under a supervised worker, or DAGs whose tasks run in this process. */
  dags?: string | readonly Dag[];
  /** How many tasks of `dags` run at once. */
  concurrency?: number;
  /** The origins whose pages may call the API, or `["*"]`. Default: `DAGWIRE_CORS`, separated by commas, or none. */
  cors?: readonly string[];
  /** How long a silent worker keeps its tasks. Default: `DAGWIRE_WORKER_LEASE`, or 30 seconds. */
  workerLease?: Duration;
  /** How long ended runs are kept, such as `"90d"`. Default: `DAGWIRE_RETENTION`, or for ever. */
  retention?: Duration;
  /** Single sign-on through OpenID Connect. Default: the `DAGWIRE_OIDC_` variables, or none. */
  oidc?: OidcOptions;
  /** Where browsers reach the server, for single sign-on. Default: `DAGWIRE_PUBLIC_URL`, or what each request says. */
  publicUrl?: string;
  /** Default: `DAGWIRE_LOG_LEVEL`, or `"warn"`. */
  logLevel?: LogLevel;
}

const PORT_RULE = "must be a whole number from 0 to 65535";
const Origin = v.pipe(
  v.string(),
  v.trim(),
  v.check(
    (text) => text === "*" || (/^https?:/i.test(text) && URL.canParse(text)),
    'must be "*" or an origin like https://app.example.com',
  ),
  v.transform((text) => (text === "*" ? text : new URL(text).origin)),
);
const SettingsSchema = v.object({
  port: v.pipe(v.number(PORT_RULE), v.integer(PORT_RULE), v.minValue(0, PORT_RULE), v.maxValue(65_535, PORT_RULE)),
  host: v.pipe(v.string(), v.nonEmpty("must not be empty")),
  data: v.pipe(
    v.string(),
    v.nonEmpty("must not be empty"),
    v.transform((path) => resolve(path)),
  ),
  cors: v.array(Origin, "must be a list of origins"),
  publicUrl: v.optional(
    v.pipe(
      v.string(),
      v.url("must be a URL like https://dagwire.example.com"),
      v.transform((url) => new URL(url).origin),
    ),
  ),
  logLevel: v.picklist(LOG_LEVELS, `must be one of ${LOG_LEVELS.join(", ")}`),
});

export type Settings = v.InferOutput<typeof SettingsSchema> &
  Pick<ServerOptions, "databaseUrl" | "adminToken" | "dags" | "concurrency"> &
  Record<"workerLeaseMs" | "retentionMs", number | undefined> & {
    oidc: OidcSettings | undefined;
    signInLifetimeMs: number;
  };

/** An empty variable counts as unset. */
function fromEnv(name: string): string | undefined {
  return process.env[name]?.trim() || undefined;
}

function lengthOf(duration: Duration | undefined, what: string): number | undefined {
  const length = duration === undefined ? undefined : toMilliseconds(duration, what, "STARTUP_FAILED");
  if (length === 0) throw new DagwireError("STARTUP_FAILED", `${what} must be longer than zero.`);
  return length;
}

export function resolveSettings(options: ServerOptions): Settings {
  const adminToken = options.adminToken ?? fromEnv("DAGWIRE_ADMIN_TOKEN");
  const oidc = options.oidc ?? oidcFromEnv(fromEnv);
  const given = {
    publicUrl: oidc && (options.publicUrl ?? fromEnv("DAGWIRE_PUBLIC_URL")),
    port: options.port ?? DEFAULT_PORT,
    host: options.host ?? "127.0.0.1",
    data: options.data ?? DEFAULT_DATA,
    cors: options.cors ?? fromEnv("DAGWIRE_CORS")?.split(",") ?? [],
    logLevel: options.logLevel ?? fromEnv("DAGWIRE_LOG_LEVEL")?.toLowerCase() ?? "warn",
  };
  return {
    ...parseWith(SettingsSchema, given, "The server's settings", "STARTUP_FAILED"),
    databaseUrl: options.databaseUrl ?? fromEnv("DAGWIRE_DATABASE_URL"),
    adminToken: adminToken === undefined ? undefined : checkAdminToken(adminToken, "The admin token setting"),
    workerLeaseMs: lengthOf(options.workerLease ?? fromEnv("DAGWIRE_WORKER_LEASE"), "The worker lease"),
    retentionMs: lengthOf(options.retention ?? fromEnv("DAGWIRE_RETENTION"), "The retention"),
    oidc: oidc && checkOidc(oidc),
    signInLifetimeMs: lengthOf(oidc?.lifetime, "The lifetime of a sign-in") ?? 12 * HOUR,
    dags: options.dags,
    concurrency: options.concurrency,
  };
}
