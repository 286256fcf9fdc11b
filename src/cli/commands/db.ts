import { join, resolve } from "node:path";
import type { Command } from "commander";
import { toMilliseconds } from "../../../sdk/contract/duration.js";
import { DagwireError } from "../../../sdk/contract/errors.js";
import { DATABASE_FILE, DEFAULT_DATA } from "../../server/data-folder.js";
import { apiCommand } from "../connect.js";
import { count, type OutputFlags, report } from "../output.js";

interface PruneFlags {
  before?: string;
  olderThan?: string;
  dryRun?: boolean;
}

interface FolderFlags extends OutputFlags {
  data: string;
}

const NO_DATABASE = "Name the server's data folder with --data.";

function cutoffOf({ before, olderThan }: PruneFlags): string | Date {
  if (before && !olderThan) return before;
  if (olderThan && !before) return new Date(Date.now() - toMilliseconds(olderThan, "--older-than"));
  throw new DagwireError(
    "INVALID_INPUT",
    "Say which runs to delete, with either --older-than 90d or --before 2026-01-01.",
  );
}

function postgresUrl(): string | undefined {
  return process.env.DAGWIRE_DATABASE_URL?.trim() || undefined;
}

/** A server with this environment would not use the file, so a backup of it would be a stale one. */
function sqliteFile({ data }: FolderFlags, tool: string): string {
  if (!postgresUrl()) return resolve(data, DATABASE_FILE);
  const advice = `Use ${tool} for PostgreSQL, or unset the variable.`;
  throw new DagwireError("INVALID_INPUT", `This command is for SQLite, but DAGWIRE_DATABASE_URL is set. ${advice}`);
}

function keyNote(secrets: number, { data }: FolderFlags): string[] {
  const key = `DAGWIRE_ENCRYPTION_KEY, or else ${join(data, "encryption.key")}`;
  return secrets > 0
    ? [`Its connections and variables need the key that encrypted them (${key}), which it does not hold.`]
    : [];
}

async function backUp(file: string, flags: FolderFlags): Promise<void> {
  const database = sqliteFile(flags, "pg_dump");
  const sqlite = await import("../../store/sqlite/backup.js");
  sqlite.requireDatabase(database, NO_DATABASE);
  const contents = sqlite.backUp(database, resolve(file));
  const lines = [`Backed up ${count(contents.runs, "run")} to ${file}.`, ...keyNote(contents.secrets, flags)];
  report(flags, contents, lines.join("\n"));
}

async function restore(file: string, flags: FolderFlags): Promise<void> {
  const database = sqliteFile(flags, "pg_restore");
  const sqlite = await import("../../store/sqlite/backup.js");
  sqlite.requireDatabase(file, "Name a file that `dagwire db backup` made.");
  const restored = sqlite.restore(resolve(file), database);
  const { runs, unfinishedRuns, secrets, keptAs, keptRevocations } = restored;
  const lines = [
    `Restored ${count(runs, "run")}, ${unfinishedRuns} of them unfinished, from ${file}.`,
    ...keyNote(secrets, flags),
    ...(keptAs ? [`The database that it replaced is now ${keptAs}.`] : []),
    ...(keptRevocations
      ? []
      : ["Tokens that were revoked after the backup was made work again. Revoke them once more."]),
    "Tasks that ran after the backup was made can run again. To look first, start `dagwire server` with no worker.",
  ];
  report(flags, restored, lines.join("\n"));
}

async function move(flags: FolderFlags): Promise<void> {
  const [url, database] = [postgresUrl(), resolve(flags.data, DATABASE_FILE)];
  if (!url) throw new DagwireError("INVALID_INPUT", "Set DAGWIRE_DATABASE_URL to the PostgreSQL database to move to.");
  (await import("../../store/sqlite/backup.js")).requireDatabase(database, NO_DATABASE);
  const tables = await (await import("../../store/move.js")).moveToPostgres(database, url);
  const rows = Object.values(tables).reduce((sum, rows) => sum + rows);
  const lines = [
    `Moved ${count(tables.Run ?? 0, "run")} to PostgreSQL, ${count(rows, "row")} in all.`,
    `Start the server with this DAGWIRE_DATABASE_URL and the same data folder, ${flags.data}.`,
    "Servers elsewhere need its encryption.key as DAGWIRE_ENCRYPTION_KEY, and its admin-token as DAGWIRE_ADMIN_TOKEN.",
    `${database} keeps its data, and servers now refuse it.`,
  ];
  report(flags, { tables }, lines.join("\n"));
}

function folderCommand(db: Command, usage: string, description: string): Command {
  return db
    .command(usage)
    .description(description)
    .option("--data <folder>", "the server's data folder", DEFAULT_DATA)
    .option("--json", "print JSON for scripts");
}

export function register(program: Command): void {
  const db = program.command("db").description("look after the database");

  apiCommand<PruneFlags>(db, "prune", "delete old finished runs with all their data", async (client, flags) => {
    const pruned = await client.runs.prune({ before: cutoffOf(flags), dryRun: flags.dryRun });
    const amount = `${count(pruned.runs, "run")} with ${count(pruned.taskInstances, "task instance")}`;
    report(flags, pruned, `${flags.dryRun ? "Would delete" : "Deleted"} ${amount}.`);
  })
    .option("--older-than <duration>", "the runs that ended longer ago than this, such as 90d")
    .option("--before <date>", "the runs that ended before this")
    .option("--dry-run", "only count what would go");

  folderCommand(db, "backup <file>", "copy the SQLite database to a new file, also while the server runs").action(
    backUp,
  );
  folderCommand(db, "restore <file>", "replace the SQLite database of a stopped server with a backup").action(restore);
  folderCommand(
    db,
    "move",
    "copy a stopped server's SQLite database into the empty one at DAGWIRE_DATABASE_URL",
  ).action(move);
}
