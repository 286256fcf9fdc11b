import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { migrationsFolder, readMigrations } from "../../src/store/migrations.js";
import type { Dialect } from "../../src/store/store.js";
import { missingSql } from "./diff.js";
import { modelFor } from "./model.js";

/** Small rows under a key that is not one integer: SQLite then keeps one tree for them instead of two. */
const CLUSTERED =
  /(CREATE TABLE "(?:TaskInstance|Attempt|RunLabel|MessageWait|PieceUse|DagLink|RateStart|Counter)" \(.*?\n\));/gs;
/** Rows that change often. Room in the page lets PostgreSQL update them without touching an index. */
const OFTEN_UPDATED = /(CREATE TABLE "(?:TaskInstance|Lease|Dag)" \(.*?\n\));/gs;

/** Adds what a Prisma model cannot say. */
function tune(dialect: Dialect, sql: string): string {
  if (dialect === "sqlite") return sql.replace(CLUSTERED, "$1 WITHOUT ROWID;");
  // Byte order is SQLite's order too, and the quickest to compare.
  return sql.replace(/" TEXT\b/g, '$& COLLATE "C"').replace(OFTEN_UPDATED, "$1 WITH (fillfactor = 50);");
}

/** Writes the migration that brings the dialect's earlier ones in line with the model, if they differ. */
export async function writeMigration(dialect: Dialect, name: string): Promise<void> {
  if (!/^\w+$/.test(name)) throw new Error("A migration's name may have only letters, digits and underscores.");
  const sql = await missingSql(dialect, modelFor(dialect));
  if (!sql) return;
  const number = String(readMigrations(dialect).length + 1).padStart(4, "0");
  const file = join(migrationsFolder(dialect), `${number}_${name}.sql`);
  writeFileSync(file, `${tune(dialect, sql.replace(/^-- \w+\n/gm, "")).trim()}\n`);
  console.log(`Wrote ${file}`);
}
