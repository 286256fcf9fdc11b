import pg from "pg";
import { messageOf } from "../../../sdk/contract/index.js";
import { PostgresClient, refusesEncryption } from "../../sql/postgresql-connect.js";
import { CONNECT_TIMEOUT_MS, type PostgresTarget } from "../../sql/postgresql-target.js";
import { fencedError, StoreError } from "../store.js";

export const APPLICATION_NAME = "dagwire";

const SESSION = `
  SET application_name = '${APPLICATION_NAME}';
  SET jit = off;
  SET DateStyle = ISO;
  SET default_transaction_isolation = 'read committed';
  SET idle_in_transaction_session_timeout = '30s';
  SELECT set_config('synchronous_commit', 'on', false) WHERE current_setting('synchronous_commit') = 'off';`;

function clientOf(target: PostgresTarget): new (config?: pg.ClientConfig) => pg.Client {
  return class extends PostgresClient {
    constructor(config?: pg.ClientConfig) {
      super({ ...config, ...target.config });
      const onRefusal = (error: unknown): unknown => refusesEncryption(error) && target.renegotiate().catch(ignore);
      this.connection.once("error", onRefusal).once("errorMessage", onRefusal);
    }
  };
}

/** Connections open on demand, and one that fails or hangs is replaced. `settings` is SQL for each new session. */
export function createPool(target: PostgresTarget, config: pg.PoolConfig, settings = ""): pg.Pool {
  const { schema } = target;
  const searchPath = schema === undefined ? "" : `SET search_path = ${pg.escapeIdentifier(schema)};`;
  const pool = new pg.Pool({
    Client: clientOf(target),
    connectionTimeoutMillis: CONNECT_TIMEOUT_MS,
    idleTimeoutMillis: 60_000,
    allowExitOnIdle: true,
    keepAlive: true,
    keepAliveInitialDelayMillis: 10_000,
    onConnect: async (client) => {
      await client.query(SESSION + searchPath + settings);
    },
    ...config,
  });
  return pool.on("error", ignore);
}

// A lost connection also fails the query that uses it, and that is where it is reported.
function ignore(): void {}

/** Why a call failed. A host with several addresses gives an error for each, and no message of its own. */
export function reasonOf(error: unknown): string {
  return messageOf(error instanceof AggregateError ? error.errors[0] : error);
}

// SQLSTATE classes: cardinality violation, data exception, integrity violation, and a limit such as a key's size.
const CONTENT_FAULTS = /^(21|22|23|54)/;
/** How a batch's fence fails. No other statement divides. */
const DIVISION_BY_ZERO = "22012";

export async function run<Row extends pg.QueryResultRow>(
  pool: pg.Pool | pg.PoolClient,
  query: pg.QueryConfig & { query_timeout?: number },
): Promise<pg.QueryResult<Row>> {
  try {
    return await pool.query<Row>(query);
  } catch (error) {
    const code = (error instanceof pg.DatabaseError && error.code) || "";
    if (code === DIVISION_BY_ZERO) throw fencedError();
    const rejected = CONTENT_FAULTS.test(code);
    throw new StoreError(rejected ? "rejected" : "unavailable", `PostgreSQL could not write: ${reasonOf(error)}.`, {
      cause: error,
    });
  }
}
