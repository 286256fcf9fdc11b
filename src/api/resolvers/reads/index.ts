import DataLoader from "dataloader";
import { DagwireError, isReference, isSealed } from "../../../../sdk/contract/index.js";
import type { TaskKey } from "../../../scheduler/types.js";
import type { Table } from "../../../store/batch.js";
import type { Rows, RunRow } from "../../../store/generated/rows.js";
import type { RowList, ScopedQueries } from "../../../store/queries/index.js";
import type { Store } from "../../../store/store.js";
import { type Principal, seesDag, seesRun } from "../../access/principal.js";
import type { Budget } from "../../values/budget.js";
import { placeholderFor } from "../../values/placeholders.js";
import { type Description, type StoredValues, sourceOf } from "../../values/stored-values.js";
import type { Backfill, Dag, DagVersion, Run, TaskInstance } from "../models.js";
import { type Page, type PageArgs, pageOfRows } from "./page.js";

const VERSIONS_PER_READ = 16;
const BYTES_PER_ITEM = 256;

/** One operation's view of the store. Its look-ups give null for what the token may not see. */
export class Reads {
  /** Its lists keep to the token's scope. */
  readonly queries: ScopedQueries;
  readonly #principal: Principal;
  readonly #versions: DataLoader<number, DagVersion>;
  readonly #values: StoredValues;
  readonly #budget: Budget;

  constructor(store: Store, values: StoredValues, principal: Principal, budget: Budget) {
    this.queries = store.queries.within(principal.dagIds, (bytes) => budget.spend(bytes));
    this.#principal = principal;
    this.#values = values;
    this.#budget = budget;
    this.#versions = new DataLoader<number, DagVersion>(async (keys) => {
      const versions: (DagVersion | Error)[] = [];
      for (let from = 0; from < keys.length; from += VERSIONS_PER_READ) {
        const part = keys.slice(from, from + VERSIONS_PER_READ);
        const found = await store.versions.get(part);
        for (const { row } of found.values()) budget.spend(row.manifest.length);
        for (const key of part)
          versions.push(found.get(key) ?? new DagwireError("DAG_NOT_FOUND", "The DAG has been deleted."));
      }
      return versions;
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

  /** What a field gives for a column that holds a user's value: the value if it is small, or else a placeholder. */
  json<T extends Table>(table: T, row: Partial<Rows[T]>, name: keyof Rows[T] & string): unknown {
    const source = sourceOf(table, row, name);
    return source === null ? null : this.#forReply(source, false);
  }

  /** As `json`, but the value's JSON text, whose numbers no parser has changed. */
  text<T extends Table>(table: T, row: Partial<Rows[T]>, name: keyof Rows[T] & string): string | Promise<string> {
    return this.#forReply(sourceOf(table, row, name) ?? "null", true) as string | Promise<string>;
  }

  #forReply(source: NonNullable<ReturnType<typeof sourceOf>>, asText: boolean): unknown {
    if (typeof source === "string" && !isReference(source)) {
      this.spend(source.length);
      return asText ? source : JSON.parse(source);
    }
    return this.#values.describe(source).then((value) => {
      const placeholder = placeholderFor(value, asText);
      this.spend(placeholder.length);
      this.#budget.spendOnValue(value.size);
      return placeholder;
    });
  }

  /** Null for a column that holds no value. */
  async describe<T extends Table>(
    table: T,
    row: Partial<Rows[T]>,
    name: keyof Rows[T] & string,
  ): Promise<Description | null> {
    const source = sourceOf(table, row, name);
    return source === null ? null : this.#values.describe(source);
  }

  /** Whether the value holds a secret. A small one needs no read, so the hottest operations wait for nothing. */
  masked<T extends Table>(table: T, row: Partial<Rows[T]>, name: keyof Rows[T] & string): boolean | Promise<boolean> {
    const source = sourceOf(table, row, name);
    if (source === null || typeof source === "string") return source !== null && isSealed(source);
    return this.#values.describe(source).then(({ masked }) => masked);
  }

  async preview<T extends Table>(
    table: T,
    row: Partial<Rows[T]>,
    name: keyof Rows[T] & string,
  ): Promise<string | null> {
    const source = sourceOf(table, row, name);
    return source === null ? null : this.#values.preview(source);
  }

  /** Counts bytes that the reply will hold, and refuses too many. */
  spend(bytes: number): void {
    this.#budget.spend(bytes);
  }

  /** For a list that has no `first`, whose length the limit on a query's cost cannot foresee. Returns it. */
  spendOn<Item>(items: Item[]): Item[] {
    this.spend(items.length * BYTES_PER_ITEM);
    return items;
  }
}
