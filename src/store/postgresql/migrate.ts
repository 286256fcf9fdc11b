import pg from "pg";
import type { PostgresTarget } from "../../sql/postgresql-target.js";
import { CREATE_MIGRATION_TABLE, SELECT_MIGRATIONS, upgradeScript } from "../migrations.js";
import { createPool } from "./pool.js";

/** Creates the schema if need be and applies its migrations, all or none. Returns the schema's name. */
export async function migrate(target: PostgresTarget): Promise<string> {
  const pool = createPool(target, { max: 1 });
  try {
    const client = await pool.connect();
    // Closing the connection rolls back whatever a fault left open.
    return await migrateOn(client, target.schema).finally(() => client.release(true));
  } finally {
    await pool.end();
  }
}

async function migrateOn(client: pg.PoolClient, chosenSchema: string | undefined): Promise<string> {
  const [session] = (await client.query("SELECT current_schema() AS schema, getdatabaseencoding() AS encoding")).rows;
  if (session.encoding !== "UTF8") throw new Error(`its encoding is ${session.encoding}, and Dagwire needs UTF8`);
  const schema: string | null = chosenSchema ?? session.schema;
  if (!schema) throw new Error("no schema on the search path exists, so name one with ?schema=");

  await client.query("BEGIN");
  await client.query("SELECT pg_advisory_xact_lock(hashtext('dagwire'), hashtext($1))", [schema]);
  // IF NOT EXISTS would demand the right to create schemas even when this one is there.
  const found = await client.query("SELECT FROM pg_namespace WHERE nspname = $1", [schema]);
  if (found.rowCount === 0) await client.query(`CREATE SCHEMA ${pg.escapeIdentifier(schema)}`);
  await client.query(`SET search_path = ${pg.escapeIdentifier(schema)}; ${CREATE_MIGRATION_TABLE}`);
  const applied = (await client.query(SELECT_MIGRATIONS)).rows.map(({ name }) => name);
  await client.query(`${upgradeScript("postgresql", applied)} COMMIT`);
  return schema;
}
