import { randomUUID } from "node:crypto";
import type pg from "pg";
import type { PostgresTarget } from "../../sql/postgresql-target.js";
import { DISCONNECTED_LEASE_MS, LEADER_LEASE_MS, type StoreError } from "../store.js";
import { APPLICATION_NAME, createPool, run } from "./pool.js";

const NOW = "(clock_timestamp() AT TIME ZONE 'UTC')";
const EXPIRY = `${NOW} + interval '${LEADER_LEASE_MS} milliseconds'`;
// A holder's connection keeps an advisory lock, which the database frees when that connection ends.
const MAY_TAKE = `CASE
  WHEN "holder" = $1 OR "expiresAt" <= ${NOW} THEN TRUE
  WHEN "expiresAt" <= ${NOW} + interval '${LEADER_LEASE_MS - DISCONNECTED_LEASE_MS} milliseconds'
    THEN pg_try_advisory_xact_lock(hashtext("holder")) END`;
const LOCK_NOT_AVAILABLE = "55P03";

// An upsert would lock the row even to do nothing, and so make a standby's tries hold up the leader.
const ACQUIRE = `
  WITH taken AS (
    UPDATE "Lease" SET "epoch" = "epoch" + 1, "holder" = $1, "expiresAt" = ${EXPIRY}
    WHERE "id" = 1 AND ${MAY_TAKE} RETURNING "epoch"
  ), created AS (
    INSERT INTO "Lease" ("id", "epoch", "holder", "expiresAt") SELECT 1, 1, $1, ${EXPIRY}
    WHERE NOT EXISTS (SELECT FROM "Lease") ON CONFLICT DO NOTHING RETURNING "epoch"
  )
  SELECT "epoch" FROM taken UNION ALL SELECT "epoch" FROM created`;
const RENEW = `UPDATE "Lease" SET "expiresAt" = ${EXPIRY} WHERE "id" = 1 AND "holder" = $1`;
const RELEASE = `
  UPDATE "Lease" SET "epoch" = "epoch" + 1, "holder" = '', "expiresAt" = 'epoch' WHERE "id" = 1 AND "holder" = $1`;
const END_STALE_SESSIONS = `
  SELECT pg_terminate_backend(pid) FROM pg_locks JOIN pg_stat_activity USING (pid)
  WHERE relation = '"Lease"'::regclass AND mode IN ('RowShareLock', 'RowExclusiveLock')
    AND datname = current_database() AND usename = session_user AND application_name = '${APPLICATION_NAME}'
    AND xact_start < now() - interval '1 second'
    AND EXISTS (SELECT FROM "Lease" WHERE ${MAY_TAKE})`;

/** The leader lease, by the database's clock. It has its own connection, so a long batch never delays a renewal. */
export class Lease {
  readonly pool: pg.Pool;
  readonly #holder = randomUUID();
  /** The epoch that this server last took; 0, which matches none, before that. */
  epoch = 0;

  constructor(target: PostgresTarget) {
    const limits = { max: 1, query_timeout: LEADER_LEASE_MS / 2, connectionTimeoutMillis: LEADER_LEASE_MS };
    const settings = `SET lock_timeout = '1s'; SELECT pg_advisory_lock_shared(hashtext('${this.#holder}'))`;
    this.pool = createPool(target, limits, settings);
  }

  async acquire(): Promise<boolean> {
    const { rows } = await this.#run(ACQUIRE).catch(async (error: StoreError) => {
      if ((error.cause as pg.DatabaseError).code !== LOCK_NOT_AVAILABLE) throw error;
      // The lease is ours to take, but a batch of the old epoch still locks it, perhaps from a frozen process.
      await this.#run(END_STALE_SESSIONS);
      return this.#run(ACQUIRE);
    });
    if (rows[0]) this.epoch = rows[0].epoch;
    return rows.length > 0;
  }

  async renew(): Promise<boolean> {
    return (await this.#run(RENEW)).rowCount === 1;
  }

  async release(): Promise<void> {
    await this.#run(RELEASE);
  }

  #run(text: string): Promise<pg.QueryResult<{ epoch: number }>> {
    return run(this.pool, { text, values: [this.#holder] });
  }
}
