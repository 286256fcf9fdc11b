import DataLoader from "dataloader";
import { DagwireError } from "../../../../sdk/contract/index.js";
import type { TaskKey } from "../../../scheduler/types.js";
import type { Table } from "../../../store/batch.js";
import type { Rows, RunRow } from "../../../store/generated/rows.js";
import { queriesOf, type RowList, type ScopedQueries, sizeLeftBehind } from "../../../store/queries/index.js";
import type { Store } from "../../../store/store.js";
import { type Principal, seesDag, seesRun } from "../../access/principal.js";
import type { Backfill, Dag, DagVersion, Run, TaskInstance } from "../models.js";
import { decode } from "../values.js";
import { type Page, type PageArgs, pageOfRows } from "./page.js";

const MIB = 1024 * 1024;
const LARGE_BYTES_PER_OPERATION = 256 * MIB;
const BYTES_PER_ITEM = 256;

/** One operation's view of the store. Its look-ups give null for what the token may not see. */
export class Reads {
  /** Its lists keep to the token's scope. */
  readonly queries: ScopedQueries;
  readonly #principal: Principal;
  readonly #versions: DataLoader<number, DagVersion>;
  #largeBytes = 0;

  constructor(store: Store, principal: Principal) {
    this.queries = queriesOf(store).within(principal.dagIds);
    this.#principal = principal;
    this.#versions = new DataLoader<number, DagVersion>(async (keys) => {
      const versions = await store.versions.get(keys);
      return keys.map((key) => versions.get(key) ?? new DagwireError("DAG_NOT_FOUND", "The DAG has been deleted."));
    });
  }

  async dag(id: string): Promise<Dag | null> {
    return seesDag(this.#principal, id) ? this.queries.dags.find({ id }) : null;
  }

  async dagByKey(key: number): Promise<Dag | null> {
    const dag = await this.queries.dags.find({ key });
    return dag && seesDag(this.#principal, dag.id) ? dag : null;
  }

  /** For the key in a row that the token sees. */
  version(key: number): Promise<DagVersion> {
    return this.#versions.load(key);
  }

  async run(id: string | null): Promise<Run | null> {
    const row = id === null ? null : await this.queries.runs.find(id);
    return row && this.asRun(row);
  }

  async asRun(run: RunRow): Promise<Run | null> {
    const dag = await this.dagByKey(run.dagKey);
    return dag && seesRun(this.#principal, dag.id, run.id) ? { dagId: dag.id, run } : null;
  }

  async taskInstance({ runId, taskId, mapIndex }: TaskKey): Promise<TaskInstance | null> {
    if (this.#principal.dagIds && !(await this.run(runId))) return null;
    return this.queries.tasks.find({ runId, taskId, mapIndex });
  }

  async backfill(id: string | null): Promise<Backfill | null> {
    const backfill = id === null ? null : await this.queries.backfills.find(id);
    return backfill && (await this.dagByKey(backfill.dagKey)) && backfill;
  }

  runPage(list: RowList<RunRow>, args: PageArgs): Page<Run> {
    return pageOfRows(list, args).map((row) => this.asRun(row));
  }

  /** The value of a JSON column, which is read now if a list left it in the store. */
  json<T extends Table>(table: T, row: Partial<Rows[T]>, name: keyof Rows[T] & string): unknown {
    const text = row[name] as string | null;
    const size = sizeLeftBehind(text);
    if (size === undefined) return decode(text);
    this.spend(size);
    return this.queries.wholeColumn(table, row, name).then(decode);
  }

  /** Counts bytes that are about to be read, so that no one operation can exhaust the server's memory. */
  spend(bytes: number): void {
    this.#largeBytes += bytes;
    if (this.#largeBytes <= LARGE_BYTES_PER_OPERATION) return;
    const limit = `${LARGE_BYTES_PER_OPERATION / MIB} MiB`;
    throw new DagwireError("LIMIT_EXCEEDED", `The operation asks for over ${limit} of data. Ask for fewer.`);
  }

  /** For a list that has no `first`, whose length the limit on a query's cost cannot foresee. Returns it. */
  spendOn<Item>(items: Item[]): Item[] {
    this.spend(items.length * BYTES_PER_ITEM);
    return items;
  }
}
