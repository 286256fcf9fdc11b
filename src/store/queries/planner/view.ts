import DataLoader from "dataloader";
import type { Table } from "../../batch.js";
import { type Rows, TABLES } from "../../generated/rows.js";
import { inChunks } from "../../in-chunks.js";
import type { Reader } from "../../reader.js";
import { checkRange, type Filter, type Maybe } from "../filters.js";
import { type Listing, listRows, oneEach, type RowList, rowList, within } from "./listing.js";
import { all, type Condition, column, equals, join, oneOf, raw, type Sql, sql } from "./sql.js";
import { BYTES_PER_ROW, type Meter, Statements } from "./statements.js";

/** Up to this many DAGs, each one's rows are read from its own range of an index and merged. */
const MAX_MERGED_DAGS = 100;
const MAX_TAGS = 100;
const MAX_TASKS_SEARCHED = 10;

export type Owner = Filter<{ dagId: string; runId: string; taskIds: string[] }>;

export function hasTags(tags: Maybe<string[]>): Sql[] {
  checkRange("The number of tags in a filter", tags?.length ?? 0, 0, MAX_TAGS);
  return (tags ?? []).map(
    (tag) => sql`t."key" IN (SELECT "dagKey" FROM "DagLink" WHERE "kind" = 'TAG' AND "name" = ${JSON.stringify(tag)})`,
  );
}

/** What the queries of one operation share: their statements, and the DAGs that they are limited to. */
export class View {
  readonly db: Reader;
  readonly statements: Statements;
  /** Null for all. */
  readonly dagIds: ReadonlySet<string> | null;
  readonly #meter: Meter | undefined;
  readonly #finding = new Map<string, Promise<unknown>>();

  constructor(db: Reader, dagIds: ReadonlySet<string> | null, meter?: Meter) {
    this.db = db;
    this.statements = new Statements(db, meter);
    this.dagIds = dagIds;
    this.#meter = meter;
  }

  /** The listing must keep to the scope: by its parent, or by a condition from this class. */
  list<T extends Table>(listing: Listing<T>): RowList<Rows[T]> {
    return rowList(this.statements, listing);
  }

  /** By a unique key, whatever the scope. A page of runs asks for the same DAGs many times, so look-ups are shared. */
  find<T extends Table>(table: T, match: Record<string, string | number>): Promise<Rows[T] | null> {
    const name = table + JSON.stringify(match);
    let found = this.#finding.get(name);
    if (!found) {
      const order = TABLES[table].key as Listing<T>["order"];
      found = listRows(this.statements, { table, within: within(match), order }, 1)
        .then(([row]) => row ?? null)
        .finally(() => this.#finding.delete(name));
      this.#finding.set(name, found);
    }
    return found as Promise<Rows[T] | null>;
  }

  /** Has the runs that are asked about together share a Prisma query, so many at a time. */
  perRun<Row extends { runId: string }>(
    atOnce: number,
    read: (runIds: string[]) => Promise<Row[]>,
  ): DataLoader<string, Row[]> {
    const readAll = async (runIds: readonly string[]): Promise<Row[][]> => {
      const byRun = new Map(runIds.map((id): [string, Row[]] => [id, []]));
      const distinct = [...byRun.keys()];
      for (let from = 0; from < distinct.length; from += atOnce) {
        this.#meter?.(0);
        const rows = await read(distinct.slice(from, from + atOnce));
        this.#meter?.(rows.length * BYTES_PER_ROW);
        for (const row of rows) byRun.get(row.runId)?.push(row);
      }
      return runIds.map((id) => byRun.get(id) ?? []);
    };
    return new DataLoader(readAll, { cache: false });
  }

  /** Runs a Prisma query over the DAGs in scope, in as many parts as their number needs. */
  acrossDags<Row>(read: (dags: { id: { in: string[] } } | undefined) => Promise<Row[]>): Promise<Row[]> {
    return this.dagIds ? inChunks([...this.dagIds], (ids) => read({ id: { in: ids } })) : read(undefined);
  }

  /** A query for the keys of the DAGs in scope, named `t`, that meet the conditions. */
  dagKeys(...conditions: Condition[]): Sql {
    return sql`SELECT t."key" FROM "Dag" t WHERE ${all([this.inScope(column("id")), ...conditions])}`;
  }

  inScope(dagId: Sql): Condition {
    return oneOf(dagId, this.dagIds);
  }

  keyInScope(dagKey: Sql): Condition {
    return this.dagIds && sql`${dagKey} IN (${this.dagKeys()})`;
  }

  /** Undefined if there are too many to read one by one. */
  async fewKeys(dags: Sql): Promise<number[] | undefined> {
    const found = await this.statements.run<{ key: number }>(sql`${dags} LIMIT ${raw(`${MAX_MERGED_DAGS + 1}`)}`);
    return found.length > MAX_MERGED_DAGS ? undefined : found.map(({ key }) => Number(key));
  }

  /** That the row `t` belongs to a run, named `r`, of this DAG or else of any in scope. */
  ofVisibleRun(dagId: Maybe<string>, more?: Condition): Condition {
    const dagKey = column("dagKey", "r");
    const ofDag = dagId == null ? this.keyInScope(dagKey) : sql`${dagKey} IN (${this.dagKeys(equals("id", dagId))})`;
    const run = sql`FROM "Run" r WHERE ${all([sql`r."id" = t."runId"`, ofDag, more])}`;
    // Without the offset, PostgreSQL may turn this into a join that starts from every run of the DAG.
    return (ofDag || more) && sql`EXISTS (SELECT 1 ${run} LIMIT 1 OFFSET 0)`;
  }

  /** Rows that have a `dagKey`, newest first. */
  async listOfDags<T extends "backfill" | "alert" | "message">(
    table: T,
    dagId: Maybe<string>,
    where: Condition[],
  ): Promise<RowList<Rows[T]>> {
    const ranges = await this.#dagRanges({ dagId });
    const scope = !ranges && this.keyInScope(column("dagKey"));
    return this.list({ table, within: ranges, where: [...where, scope], order: ["id"], descending: true });
  }

  /** Rows whose primary key starts with their run's id, newest run first. */
  async listOfRuns<T extends "taskInstance" | "xCom">(
    { dagId, runId, taskIds }: Owner,
    listing: Pick<Listing<T>, "table" | "order"> & { where: Condition[] },
  ): Promise<RowList<Rows[T]>> {
    const ranges = runId == null ? await this.#dagRanges({ dagId, taskIds }) : undefined;
    if (ranges) {
      const through = { table: "run", column: "id", equals: "runId" } as const;
      return this.list({ ...listing, through, within: ranges, descending: true });
    }
    const where = [...listing.where, equals("runId", runId), this.ofVisibleRun(dagId)];
    return this.list({ ...listing, where, descending: true });
  }

  /**
   * The ranges of an index on `dagKey` that hold this DAG, or else the DAGs in scope that have these tasks.
   * Undefined if that is all or many.
   */
  async #dagRanges({ dagId, taskIds }: Owner): Promise<Listing<"run">["within"]> {
    // An index on task ids would slow every transition, and there are far fewer manifests than task instances.
    const searched = dagId == null && taskIds?.length && taskIds.length <= MAX_TASKS_SEARCHED ? taskIds : undefined;
    if (dagId == null && !this.dagIds && !searched) return undefined;
    const keys = await this.fewKeys(this.dagKeys(equals("id", dagId), searched && this.#mayHaveTask(searched)));
    return keys && oneEach("dagKey", keys);
  }

  /** That the DAG `t` has or once had one of these tasks, or else names one of them in some other way. */
  #mayHaveTask(taskIds: string[]): Sql {
    const find = raw(this.db.dialect === "sqlite" ? "instr" : "strpos");
    const mentions = taskIds.map((id) => sql`${find}(v."manifest", ${JSON.stringify(id)}) > 0`);
    return sql`t."key" IN (SELECT v."dagKey" FROM "DagVersion" v WHERE ${join(mentions, " OR ")})`;
  }
}

/** The named queries on one subject, for one operation. */
export abstract class Subject {
  protected readonly view: View;

  constructor(view: View) {
    this.view = view;
  }
}

/** The sorted, distinct texts of a column that holds them as JSON. */
export function decodeNames(encoded: (string | null)[]): string[] {
  return [...new Set(encoded)].flatMap((text) => (text === null ? [] : [JSON.parse(text) as string])).sort();
}
