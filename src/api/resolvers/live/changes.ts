import type { Commit } from "../../../scheduler/types.js";
import type { Batch, Table } from "../../../store/batch.js";
import type { AssetEventRow, MessageRow, PoolRow } from "../../../store/generated/rows.js";
import { refusal, ruleFor } from "../../access/rules.js";
import type { Context } from "../../context.js";
import type { ChangeKind } from "../../generated/resolvers.js";
import { poolsUsedBy } from "../capacity.js";

/** For each kind, its tables and the query whose rule says who may hear of it. */
const CHANGES: Record<ChangeKind, [query: string, ...tables: (Table | "worker")[]]> = {
  DAG: ["dags", "dag", "dagVersion"],
  IMPORT_ERROR: ["importErrors", "importError"],
  RUN: ["runs", "run"],
  TASK_INSTANCE: ["taskInstances", "taskInstance"],
  XCOM: ["xcoms", "xCom"],
  BACKFILL: ["backfills", "backfill"],
  SCHEDULE: ["schedule", "namedSchedule"],
  POOL: ["pools", "pool"],
  WORKER: ["workers", "worker"],
  ASSET: ["assetEvents", "assetEvent"],
  ALERT: ["alerts", "alert"],
  MESSAGE: ["messages", "message"],
  CONNECTION: ["connections", "connection"],
  VARIABLE: ["variables", "variable"],
  TOKEN: ["tokens", "token"],
  AUDIT_ENTRY: ["auditEntries", "auditEntry"],
};

const TABLES_OF_A_DELETION: Table[] = ["dag", "run", "taskInstance", "xCom", "alert"];

/** The tables of which a commit wrote or deleted rows that belong to these DAGs. */
function tablesOfDags({ runs, batch, deletedFrom }: Commit, dagIds: ReadonlySet<string>): Set<string> {
  const deletes = [...deletedFrom].some((dagId) => dagIds.has(dagId));
  const tables = new Set<string>(deletes ? TABLES_OF_A_DELETION.filter((table) => batch.removals.has(table)) : []);
  const ownRuns = new Set(runs.filter(({ dagId }) => dagIds.has(dagId)).map(({ run }) => run.id));
  for (const written of [batch.inserts, batch.puts]) {
    for (const [table, rows] of written) {
      for (const row of rows as { id?: string; dagId?: string; runId?: string }[]) {
        const dagId = table === "dag" ? row.id : row.dagId;
        const runId = table === "run" ? row.id : row.runId;
        if (!dagIds.has(dagId ?? "") && !ownRuns.has(runId ?? "")) continue;
        tables.add(table);
        break;
      }
    }
  }
  // A backfill's row does not name its DAG, but its progress follows its runs.
  if (runs.some(({ run }) => run.backfillId && ownRuns.has(run.id))) tables.add("backfill");
  // Nor does a named schedule's, which changes with its runs and by commands that are audited.
  if (batch.tables.has("namedSchedule") && (tables.has("run") || tables.has("auditEntry"))) tables.add("namedSchedule");
  return tables;
}

/** The keys of some DAGs, and the pools and assets that they name. */
interface Named {
  dagKeys: Set<number | undefined>;
  pools: Set<string | undefined>;
  assets: Set<string>;
}

async function namedBy(context: Context, dagIds: ReadonlySet<string>): Promise<Named> {
  const dags = await Promise.all(Array.from(dagIds, (id) => context.reads.dag(id)));
  return {
    dagKeys: new Set(dags.map((dag) => dag?.key)),
    pools: await poolsUsedBy(context, dagIds),
    assets: new Set(await context.reads.queries.assets.names()),
  };
}

/** Rows that hold no id of a DAG or of its runs: messages, pools, and asset events that were posted from outside. */
function sharedTables({ batch }: Commit, named: Named): Table[] {
  const rowsOf = (table: Table, ...changes: Batch["puts"][]): object[] =>
    changes.flatMap((rows) => [...(rows.get(table) ?? [])]);
  const pools = rowsOf("pool", batch.inserts, batch.puts, batch.removals) as PoolRow[];
  const events = rowsOf("assetEvent", batch.inserts, batch.puts) as AssetEventRow[];
  const messages = rowsOf("message", batch.inserts, batch.puts) as MessageRow[];
  const tables: Table[] = messages.some(({ dagKey }) => named.dagKeys.has(dagKey)) ? ["message"] : [];
  if (pools.some(({ name }) => named.pools.has(name))) tables.push("pool");
  if (events.some(({ dagKey, asset }) => dagKey === null && named.assets.has(JSON.parse(asset))))
    tables.push("assetEvent");
  return tables;
}

async function tablesInScope(context: Context): Promise<(commit: Commit) => ReadonlySet<string>> {
  const { dagIds } = context.principal;
  if (!dagIds) return ({ changed }) => changed;
  let named = await namedBy(context, dagIds);
  const refresh = async (): Promise<void> => {
    named = await namedBy(context, dagIds);
  };
  return (commit) => {
    const tables = tablesOfDags(commit, dagIds);
    // If the read fails, the names stay as they were until the DAGs next change.
    if (tables.has("dag")) refresh().catch(() => {});
    for (const table of sharedTables(commit, named)) tables.add(table);
    return tables;
  };
}

/** Gives the function that picks, from a commit, the kinds of change that this token asked for and may hear of. */
export async function changeSelector(
  context: Context,
  wanted: ChangeKind[] | null | undefined,
): Promise<(commit: Commit) => ChangeKind[]> {
  const kinds = (Object.keys(CHANGES) as ChangeKind[])
    .filter(
      (kind) => (wanted?.includes(kind) ?? true) && !refusal(ruleFor("Query", CHANGES[kind][0]), context.principal),
    )
    .map((kind) => ({ kind, tables: CHANGES[kind].slice(1) }));
  const changedBy = await tablesInScope(context);
  return (commit) => {
    const changed = changedBy(commit);
    return kinds.filter(({ tables }) => tables.some((table) => changed.has(table))).map(({ kind }) => kind);
  };
}
