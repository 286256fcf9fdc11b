import DataLoader from "dataloader";
import type { Reader } from "../../reader.js";
import { bindable, type Dialect, join, raw, type Sql, sql } from "./sql.js";

/** Values for the columns `k0`, `k1`, … of the table `p`. */
export type Key = (string | number)[];

/** Is told of the bytes that were read, and throws once there are too many. */
export type Meter = (bytes: number) => void;

/** Lists that are asked for together are split over statements that give no more rows than this. */
const ROWS_PER_STATEMENT = 2_500;
/** What a row costs in memory, beyond its text. */
export const BYTES_PER_ROW = 400;

export interface Size {
  /** How many rows the caller will use. */
  limit?: number;
  /** How many may share a statement, if each may get much and has no limit. */
  askers?: number;
}

type Asked<Row> = Row & { asker: number | bigint };

/** Runs SQL for one operation, so that all who ask the same thing of different parents share one statement. */
export class Statements {
  readonly dialect: Dialect;
  readonly #reader: Reader;
  readonly #meter: Meter;
  readonly #loaders = new Map<string, DataLoader<Key[], unknown[]>>();

  constructor(reader: Reader, meter: Meter = () => {}) {
    this.#meter = meter;
    this.dialect = reader.dialect;
    this.#reader = reader;
  }

  run<Row>(query: Sql): Promise<Row[]> {
    const text = this.dialect === "sqlite" ? query.sql : query.text;
    return this.#reader.$queryRawUnsafe<Row[]>(text, ...query.values.map(bindable));
  }

  /** The rows that `query` gives for these keys. It reads them from the table `p`, and must select `p.asker`. */
  forKeys<Row>(query: Sql, keys: Key[], size?: Size): Promise<Row[]> {
    return this.forKeysOf(JSON.stringify(query), () => query, keys, size);
  }

  /** The same, for a query that is written only once for each `name`. */
  async forKeysOf<Row>(name: string, write: () => Sql, keys: Key[], size: Size = {}): Promise<Row[]> {
    if (keys.length === 0) return [];
    let loader = this.#loaders.get(name);
    if (!loader) {
      const query = write();
      // Nothing is cached, so a field that follows a mutation sees its effect.
      loader = new DataLoader((asked) => this.#answerInTurn(query, asked, size), { cache: false });
      this.#loaders.set(name, loader);
    }
    return loader.load(keys) as Promise<Row[]>;
  }

  async #answerInTurn(query: Sql, asked: readonly Key[][], { limit, askers }: Size): Promise<unknown[][]> {
    const perStatement = askers ?? Math.ceil(ROWS_PER_STATEMENT / ((limit || 1) * (asked[0]?.length ?? 1)));
    const answers: unknown[][][] = [];
    for (let from = 0; from < asked.length; from += perStatement) {
      this.#meter(0);
      const part = await this.#answer(query, asked.slice(from, from + perStatement), limit);
      const rows = [...new Set(part)].flat() as { packed?: string | null }[];
      this.#meter(rows.reduce((bytes, { packed }) => bytes + (packed?.length ?? 0) + BYTES_PER_ROW, 0));
      answers.push(part);
    }
    return answers.flat();
  }

  async #answer(query: Sql, asked: readonly Key[][], limit: number | undefined): Promise<unknown[][]> {
    const askers = new Map<string, number>();
    const table: Key[] = [];
    const positions = asked.map((keys) => {
      const name = JSON.stringify(keys);
      const asker = askers.get(name) ?? askers.size;
      if (!askers.has(name)) for (const key of keys) table.push([asker, ...key.map(bindable)]);
      askers.set(name, asker);
      return asker;
    });
    const ending = raw(limit !== undefined && askers.size === 1 ? `LIMIT ${limit}` : "");
    const answers = Array.from(askers, (): unknown[] => []);
    for (const row of await this.run<Asked<object>>(sql`WITH p AS (${this.#keyTable(table)}) ${query} ${ending}`)) {
      answers[Number(row.asker)]?.push(row);
    }
    return positions.map((asker) => answers[asker] ?? []);
  }

  /** The keys travel as one parameter, so no number of them meets a limit. */
  #keyTable(table: Key[]): Sql {
    const columns = (table[0] ?? []).map((value, index) => {
      const type = typeof value === "number" ? "INTEGER" : "TEXT";
      return raw(`CAST(value ->> ${index} AS ${type}) AS ${index === 0 ? "asker" : `k${index - 1}`}`);
    });
    const json = JSON.stringify(table);
    if (this.dialect === "sqlite") return sql`SELECT ${join(columns)} FROM json_each(${json})`;
    // The limit only tells the planner how few rows there are.
    return sql`SELECT ${join(columns)} FROM json_array_elements(CAST(${json} AS json)) LIMIT ${raw(`${table.length}`)}`;
  }
}
