import { randomBytes } from "node:crypto";
import {
  closeSync,
  existsSync,
  fsyncSync,
  openSync,
  realpathSync,
  renameSync,
  rmSync,
  statSync,
  writeFileSync,
} from "node:fs";
import { dirname } from "node:path";
import { DagwireError, messageOf } from "../../../sdk/contract/index.js";
import { SELECT_MIGRATIONS, upgradeScript } from "../migrations.js";
import type { Value } from "../values.js";
import { Connection } from "./connection.js";
import { lockDatabase, refuseMoved } from "./file-lock.js";

export interface Contents {
  runs: number;
  unfinishedRuns: number;
  /** Connections and variables, which cannot be read without the encryption key. */
  secrets: number;
}

const EVENT_NUMBERS_PER_MS = 100;
const CONTENTS = `SELECT (SELECT count(*) FROM "Run"), (SELECT count(*) FROM "Run" WHERE "state" IN ('QUEUED', 'RUNNING')),
  (SELECT count(*) FROM "Connection") + (SELECT count(*) FROM "Variable")`;

function flush(path: string): void {
  const descriptor = openSync(path, "r");
  try {
    fsyncSync(descriptor);
  } finally {
    closeSync(descriptor);
  }
}

function withDatabase<Value>(file: string, use: (connection: Connection) => Value): Value {
  const connection = new Connection(file);
  try {
    return use(connection);
  } finally {
    connection.close();
  }
}

/** SQLite would create a file that is not there. */
export function requireDatabase(file: string, advice: string): void {
  try {
    if (statSync(file, { throwIfNoEntry: false })?.isFile()) return;
  } catch (error) {
    throw explained(error, `Cannot read ${file}`, advice);
  }
  throw new DagwireError("NOT_FOUND", `There is no file ${file}. ${advice}`);
}

function inspect(connection: Connection): Contents {
  const [problem] = connection.query("PRAGMA integrity_check(1)").rows.map(String);
  if (problem !== "ok") throw new Error(`it is damaged (${problem})`);
  const marked = connection.query(`SELECT 1 FROM sqlite_schema WHERE name IN ('_Migration', 'Run')`).rows.length === 2;
  if (!marked) throw new Error("it is not a Dagwire database");
  upgradeScript("sqlite", connection.query(SELECT_MIGRATIONS).rows.map(String));
  const [runs, unfinishedRuns, secrets] = connection.query(CONTENTS).rows[0] as [number, number, number];
  return { runs, unfinishedRuns, secrets };
}

/** Puts one moment of `source` at `target`, whole or not at all. `makeWay` runs once the copy is checked and on disk. */
function copyDatabase(source: string, target: string, makeWay?: (draft: string) => void): Contents {
  const draft = `${target}.${randomBytes(6).toString("hex")}.partial`;
  writeFileSync(draft, "", { flag: "wx", mode: 0o600 });
  try {
    withDatabase(source, (connection) => connection.prepare("VACUUM INTO ?").run([draft]));
    const contents = withDatabase(draft, inspect);
    flush(draft);
    makeWay?.(draft);
    renameSync(draft, target);
    flush(dirname(target));
    return contents;
  } finally {
    rmSync(draft, { force: true });
  }
}

function explained(error: unknown, failure: string, advice = ""): DagwireError {
  if (error instanceof DagwireError) return error;
  return new DagwireError("INVALID_INPUT", `${failure}: ${messageOf(error)}. ${advice}`.trimEnd(), { cause: error });
}

/** It only reads the database, in one transaction, so a server can go on writing. */
export function backUp(database: string, file: string): Contents {
  refuseMoved(database);
  if (existsSync(file)) throw new DagwireError("CONFLICT", `${file} exists already. Choose a new name for the backup.`);
  if (!existsSync(dirname(file)))
    throw new DagwireError("NOT_FOUND", `There is no folder ${dirname(file)}. Create it.`);
  try {
    return copyDatabase(database, file);
  } catch (error) {
    throw explained(error, `Cannot back up ${database} to ${file}`);
  }
}

/** A restore must not bring a revoked token back. A database that is being replaced may well be unreadable, though. */
function keepRevocations(replaced: string, draft: string): boolean {
  let revoked: Value[][];
  try {
    const select = `SELECT "revokedAt", "id" FROM "Token" WHERE "revokedAt" IS NOT NULL`;
    revoked = withDatabase(replaced, (connection) => connection.query(select).rows);
  } catch {
    return false;
  }
  withDatabase(draft, (connection) => {
    const update = connection.prepare(`UPDATE "Token" SET "revokedAt" = ? WHERE "id" = ?`);
    connection.transaction(() => {
      for (const row of revoked) update.run(row);
    });
  });
  return true;
}

/**
 * Subscribers hold cursors from after the backup, and would miss new events that got those numbers again. So numbering
 * goes on from the clock, at a pace that no scheduler reaches.
 */
function skipEventNumbers(draft: string): void {
  const upsert = `INSERT INTO "Counter" ("name", "value") VALUES ('eventHighWater', ?)
    ON CONFLICT ("name") DO UPDATE SET "value" = max("value", excluded."value")`;
  withDatabase(draft, (connection) => connection.prepare(upsert).run([Date.now() * EVENT_NUMBERS_PER_MS]));
}

/** The database that it replaces is not deleted, but renamed to `keptAs`. */
export function restore(
  file: string,
  database: string,
): Contents & { keptAs: string | null; keptRevocations: boolean } {
  const isNew = !existsSync(database);
  if (!isNew && realpathSync(file) === realpathSync(database)) {
    throw new DagwireError(
      "INVALID_INPUT",
      `${file} is the database itself. Name a file that \`dagwire db backup\` made.`,
    );
  }
  let unlock: () => void;
  try {
    unlock = lockDatabase(database, "Stop it, and then restore.");
  } catch (error) {
    throw explained(error, `Cannot restore to ${database}`, "Name a folder that you can write to with --data.");
  }
  const target = realpathSync(database);
  const keptAs = isNew ? null : `${target}.replaced-${new Date().toISOString().replace(/[-:.]/g, "")}`;
  let keptRevocations = false;
  const makeWay = (draft: string): void => {
    skipEventNumbers(draft);
    keptRevocations = !isNew && keepRevocations(target, draft);
    // A write-ahead log that stayed behind would be applied to the restored file.
    for (const suffix of ["", "-wal", "-shm"].filter((suffix) => existsSync(target + suffix))) {
      if (keptAs) renameSync(target + suffix, keptAs + suffix);
      else rmSync(target + suffix);
    }
  };
  try {
    return { ...copyDatabase(file, target, makeWay), keptAs, keptRevocations };
  } catch (error) {
    throw explained(error, `Cannot restore ${file}`);
  } finally {
    unlock();
  }
}
