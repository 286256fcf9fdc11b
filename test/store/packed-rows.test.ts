import { expect, test } from "vitest";
import { TABLES } from "#src/store/index.js";
import { packedRowSql, unpackRow } from "#src/store/packed-rows.js";
import { dialects } from "../support/databases.js";
import { commit, openLeader, rowOf } from "./support.js";

test.each(dialects)("a packed row gives back every column on %s", async (dialect) => {
  const store = await openLeader(dialect);
  for (const [table, { name, columns }] of Object.entries(TABLES).filter(([table]) => table !== "lease")) {
    const withEach = (type: string, value: unknown) =>
      columns.filter((column) => column.type === type && !column.enumName).map(({ name }) => [name, value]);
    const nulls = columns.filter(({ optional }) => optional).map(({ name }) => [name, null]);
    const rows = [
      rowOf(table, 1, Object.fromEntries([...nulls, ...withEach("Boolean", false)])),
      rowOf(
        table,
        2,
        Object.fromEntries([
          ...withEach("DateTime", Date.parse("9999-12-31T23:59:59.999Z")),
          ...withEach("Boolean", true),
        ]),
      ),
      rowOf(
        table,
        3,
        Object.fromEntries([
          ...withEach("DateTime", Date.parse("1000-01-01T00:00:00.001Z")),
          ...withEach("String", '{"é😀": "\\n"}\n'),
        ]),
      ),
    ];
    await commit(store, (batch) => {
      for (const row of rows) batch.insert(table, row);
    });
    const records = await store.reads.$queryRawUnsafe(`SELECT ${packedRowSql(dialect, table)} FROM "${name}" t`);
    expect(records.map((record) => unpackRow(table, record))).toEqual(expect.arrayContaining(rows));
  }
});
