import { existsSync, mkdirSync, realpathSync, statSync, writeFileSync } from "node:fs";
import { dirname } from "node:path";
import Database from "libsql";
import { DagwireError } from "../../../sdk/contract/index.js";
import { resultCode } from "./connection.js";

const SQLITE_BUSY = 5;
/** For what a folder's time does not show, as on a file system that keeps whole seconds. */
const COMPARISON_INTERVAL_MS = 250;
const SECOND_SERVER =
  "Stop it, or give this one its own folder with --data. " +
  "To run several servers, set DAGWIRE_DATABASE_URL to a PostgreSQL database.";

// Closing any descriptor of a file drops the process's locks on it, so one that exists is never opened here.
function createPrivately(file: string): void {
  if (!existsSync(file)) writeFileSync(file, "", { flag: "a", mode: 0o600 });
}

const noteOf = (database: string): string => `${realpathSync(database)}.moved`;

/** Leaves a note beside a database that has been copied to PostgreSQL. Two live copies would run every task twice. */
export function markMoved(database: string): void {
  const text = `Moved to PostgreSQL at ${new Date().toISOString()}. Dagwire refuses the database while this file exists.\n`;
  writeFileSync(noteOf(database), text, { flush: true });
}

export function refuseMoved(database: string): void {
  const note = noteOf(database);
  if (!existsSync(note)) return;
  throw new DagwireError(
    "STARTUP_FAILED",
    `${database} has been moved to PostgreSQL. Set DAGWIRE_DATABASE_URL to use it there. ` +
      `To go back to the file, and lose what has happened since, stop all servers and delete ${note}.`,
  );
}

/**
 * Creates the database's file if need be, and keeps other servers away from it until the returned function is
 * called or the process dies. The lock is on a file beside it, so that backups can still read the database.
 * `advice` says what to do if a server has it.
 */
export function lockDatabase(file: string, advice: string = SECOND_SERVER): () => void {
  mkdirSync(dirname(file), { recursive: true, mode: 0o700 });
  createPrivately(file);
  refuseMoved(file);
  const lockFile = `${realpathSync(file)}.lock`;
  createPrivately(lockFile);
  const lock = new Database(lockFile);
  try {
    lock.exec("PRAGMA journal_mode = MEMORY; BEGIN EXCLUSIVE");
  } catch (error) {
    lock.close();
    if (resultCode(error) !== SQLITE_BUSY) throw error;
    throw new DagwireError("STARTUP_FAILED", `Another Dagwire server is using ${file}. ${advice}`);
  }
  return () => {
    lock.exec("ROLLBACK");
    lock.close();
  };
}

function identityOf(file: string): string | undefined {
  const stats = statSync(file, { bigint: true, throwIfNoEntry: false });
  return stats && `${stats.dev}:${stats.ino}`;
}

/**
 * SQLite goes on writing to a file that has been deleted or replaced, where nobody will find it. Returns the function
 * that throws once that has happened to the open database or its write-ahead log.
 */
export function watchFiles(database: string): () => void {
  const log = `${realpathSync(database)}-wal`;
  const folder = dirname(log);
  const files = [database, log].map((file) => ({ file, identity: identityOf(file) }));
  let comparedAt = Number.NEGATIVE_INFINITY;
  let folderChangedAt: number | undefined;
  return () => {
    // Once a file's times have been read, Linux must store those of its next write, which slows that sync by a third.
    // So the files are looked at when their folder has changed.
    const changedAt = statSync(folder, { throwIfNoEntry: false })?.ctimeMs;
    if (changedAt === folderChangedAt && performance.now() < comparedAt + COMPARISON_INTERVAL_MS) return;
    const gone = files.find(({ file, identity }) => identityOf(file) !== identity);
    if (gone) throw new Error(`${gone.file} was deleted or replaced while the server ran. Restart the server`);
    comparedAt = performance.now();
    folderChangedAt = changedAt;
  };
}
