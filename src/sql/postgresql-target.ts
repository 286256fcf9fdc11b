import type pg from "pg";
import { connectPostgres, type Encryption } from "./postgresql-connect.js";
import type { PostgresUrl } from "./postgresql-url.js";

export const CONNECT_TIMEOUT_MS = 10_000;
const POOLER_ROUNDS = 8;

/** The database and schema that the store's pools connect to. */
export class PostgresTarget {
  /** Absent: the first schema on the role's search path. */
  schema: string | undefined;
  #ssl: Encryption = false;

  private constructor(private readonly url: PostgresUrl) {
    this.schema = url.schema;
  }

  /** Finds out how the server takes connections, and sets nothing on a session before it is known to be ours alone. */
  static async reach(url: PostgresUrl): Promise<PostgresTarget> {
    const target = new PostgresTarget(url);
    const clients = [await target.#connect()];
    try {
      const [first] = clients as [pg.Client & { processID: number }];
      // A pooler makes up the process id that it tells its clients.
      if ((await backendOf(first)) === first.processID) return target;
      clients.push(await target.#connect());
      if (await keepTheirSessions(clients)) return target;
      throw new Error(
        "it is behind a pooler in transaction or statement mode, and Dagwire's connections keep settings and locks. " +
          "Connect directly, or give Dagwire a pool with pool_mode=session",
      );
    } finally {
      await Promise.all(clients.map((client) => client.end()));
    }
  }

  get config(): pg.ClientConfig {
    return { ...this.url.config, ssl: this.#ssl };
  }

  /** For when the server has gained or lost TLS since the start. */
  async renegotiate(): Promise<void> {
    await (await this.#connect()).end();
  }

  async #connect(): Promise<pg.Client> {
    const limits = { connectionTimeoutMillis: CONNECT_TIMEOUT_MS, query_timeout: CONNECT_TIMEOUT_MS };
    const { client, ssl } = await connectPostgres({ ...this.url.config, ...limits }, this.url.tls);
    this.#ssl = ssl;
    return client;
  }
}

async function backendOf(client: pg.Client): Promise<number> {
  return (await client.query("SELECT pg_backend_pid() AS pid")).rows[0].pid;
}

/** A pooler that lends sessions soon gives a client a second one, or two clients the same. */
async function keepTheirSessions(clients: pg.Client[]): Promise<boolean> {
  const holders = new Map<number, pg.Client>();
  for (let round = 0; round < POOLER_ROUNDS; round++) {
    // Each asks twice, since sessions that are lent in rotation could keep in step with clients that alternate.
    for (const client of clients.flatMap((each) => [each, each])) {
      const backend = await backendOf(client);
      if ((holders.get(backend) ?? client) !== client) return false;
      holders.set(backend, client);
    }
  }
  return holders.size === clients.length;
}
