// Gives a store a long history by copying the rows of real runs back through time, with the server stopped.
import { join } from "node:path";
import Database from "libsql";
import { firstIdAt } from "#src/scheduler/pass/ids.js";
import { TABLES } from "#src/store/generated/rows.js";
import { runSql } from "../../test/support/postgres.js";
import { range } from "../support/sizes.js";
import type { Stage } from "../support/trial.js";

export const COPIED = ["run", "runLabel", "taskInstance", "attempt", "xCom", "eventGroup", "auditEntry"] as const;
export const MS_BETWEEN_COPIES = 8 * 3_600_000;
/** More than the events of the real runs. */
const SEQUENCES_PER_COPY = 1_000_000;

type Table = (typeof COPIED)[number];

/** Each list runs in order, and PostgreSQL runs the lists side by side. */
async function execute({ databaseUrl, server }: Stage, lists: string[][]): Promise<void> {
  if (databaseUrl) {
    await Promise.all(lists.map((list) => runSql(databaseUrl, list.join(";"))));
    return;
  }
  const database = new Database(join(server.data, "dagwire.db"));
  try {
    database.exec("PRAGMA journal_mode = OFF; PRAGMA synchronous = OFF; PRAGMA cache_size = -200000");
    for (const list of lists) database.exec(`BEGIN; ${list.join(";")}; COMMIT`);
  } finally {
    database.close();
  }
}

/** Sets the store's rows aside as the originals of all copies. */
export function keepOriginals(stage: Stage): Promise<void> {
  const events = stage.databaseUrl ? `CAST("events" AS json)` : `"events"`;
  const [firstSeq, firstAt] = [0, 1].map((index) => `CAST(${events} ->> ${index} AS BIGINT)`);
  const rest = `substr("events", length('[' || ${firstSeq} || ',' || ${firstAt}) + 1)`;
  const keep = (table: Table): string => {
    const { name, key } = TABLES[table];
    const more =
      table === "eventGroup" ? `, ${firstSeq} AS "firstSeq", ${firstAt} AS "firstAt", ${rest} AS "rest"` : "";
    return `CREATE TABLE "Original${name}" AS SELECT *${more} FROM "${name}" ORDER BY "${key.join('", "')}"`;
  };
  return execute(stage, [COPIED.map(keep)]);
}

function copyStatement(table: Table, copy: number, now: number, onPostgres: boolean): string {
  const [age, sequences] = [copy * MS_BETWEEN_COPIES, copy * SEQUENCES_PER_COPY];
  const value = ({ name, type }: { name: string; type: string }): string => {
    const column = `"${name}"`;
    // An id is its time and then what tells it from others of that time.
    if (name === "id" || name === "runId") return `'${firstIdAt(now - age)}' || substr(${column}, 5, 9)`;
    if (name === "idempotencyKey") return `'"${copy}-' || substr(${column}, 2)`;
    if (name === "lastSeq" || name === "commitSeq") return `${column} + ${sequences}`;
    if (name === "events") return `'[' || ("firstSeq" + ${sequences}) || ',' || ("firstAt" - ${age}) || "rest"`;
    if (type === "DateTime") return `${column} - ${onPostgres ? `INTERVAL '${age / 1_000} seconds'` : age}`;
    return column;
  };
  const { name, columns } = TABLES[table];
  const names = columns.map((column) => `"${column.name}"`);
  return `INSERT INTO "${name}" (${names}) SELECT ${columns.map(value)} FROM "Original${name}"`;
}

/** Adds the copies after number `from` up to number `to`. The higher its number, the older a copy is. */
export async function addCopies(stage: Stage, from: number, to: number, now: number): Promise<void> {
  const onPostgres = stage.databaseUrl !== undefined;
  const oldestFirst = range(to - from).map((index) => to - index);
  await execute(
    stage,
    COPIED.map((table) => oldestFirst.map((copy) => copyStatement(table, copy, now, onPostgres))),
  );
  // The upkeep that a store would have had while it grew, and that would otherwise run during the measurements.
  if (!onPostgres) return execute(stage, [["PRAGMA analysis_limit = 1000", "ANALYZE"]]);
  await execute(
    stage,
    COPIED.map((table) => [`VACUUM ANALYZE "${TABLES[table].name}"`]),
  );
  await execute(stage, [["CHECKPOINT"]]);
}
