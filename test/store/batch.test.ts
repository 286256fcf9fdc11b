import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { Batch, TABLES, toRow } from "#src/store/index.js";
import { dialects } from "../support/databases.js";
import { commit, openLeader, rowOf } from "./support.js";

const tables = Object.keys(TABLES).filter((table) => table !== "lease");
const read = async (reader, table, where = {}) =>
  (await reader[table].findMany({ where })).map((record) => toRow(table, record));

describe.each([...dialects, "memory"])("a batch on %s", (dialect) => {
  test("writes every column so that Prisma reads it back and filters by it", async () => {
    const store = await openLeader(dialect);
    await commit(store, (batch) => {
      for (const table of tables) {
        batch.insert(table, rowOf(table, 1));
        batch.put(table, rowOf(table, 2));
      }
    });
    for (const table of tables) {
      const row = rowOf(table, 1);
      expect(await read(store.reads, table)).toEqual(expect.arrayContaining([row, rowOf(table, 2)]));
      for (const { name, type } of TABLES[table].columns) {
        const value = type === "DateTime" ? new Date(row[name]) : row[name];
        expect(await read(store.slowReads, table, { [name]: value }), `${table}.${name}`).toEqual([row]);
      }
    }
  });

  test("replaces every column of a row that is put, also with null, but for the fixed ones", async () => {
    const store = await openLeader(dialect);
    const firstValues = (table, names) => Object.fromEntries(names.map((name) => [name, rowOf(table, 1)[name]]));
    const replacement = (table, withNulls) => {
      const { key, columns } = TABLES[table];
      const nulls = columns.filter(({ optional }) => optional && withNulls).map(({ name }) => [name, null]);
      return rowOf(table, 2, { ...Object.fromEntries(nulls), ...firstValues(table, key) });
    };
    for (const make of [(t) => rowOf(t, 1), (t) => replacement(t, false), (t) => replacement(t, true)]) {
      await commit(store, (batch) => {
        for (const table of tables) batch.put(table, make(table));
      });
      for (const table of tables) {
        const fixed = TABLES[table].columns.filter(({ fixed }) => fixed).map(({ name }) => name);
        expect(await read(store.reads, table)).toEqual([{ ...make(table), ...firstValues(table, fixed) }]);
      }
    }
  });

  test("keeps any JSON text, instant and integer exactly", async () => {
    const store = await openLeader(dialect);
    const hostile = fc.constantFrom("\0", "\ud800", "'; DROP TABLE x; --", '{"a",\\}', "$1 ?", "NULL", "😀\r\n");
    const instant = fc.integer({ min: Date.parse("0001-01-01"), max: Date.parse("9999-12-31T23:59:59.999Z") });
    const texts = fc.oneof(hostile, fc.string({ unit: "binary" }));
    const property = fc.asyncProperty(texts, instant, fc.maxSafeInteger(), async (text, createdAt, startAgeMs) => {
      const row = rowOf("dagVersion", 1, { manifest: JSON.stringify(text), createdAt, startAgeMs });
      await commit(store, (batch) => batch.put("dagVersion", row));
      const where = { manifest: row.manifest, createdAt: new Date(createdAt), startAgeMs };
      expect(await read(store.slowReads, "dagVersion", where)).toEqual([row]);
    });
    await fc.assert(property, { seed: 1, numRuns: 100 });
  });

  test("gives the same order, text matches, ranges and aggregates on each database", async () => {
    const store = await openLeader(dialect);
    await commit(store, (batch) => {
      for (const [seed, id] of ["a", "B", "_", "é", "Z"].entries()) batch.insert("run", rowOf("run", seed, { id }));
    });
    const ids = async (where) =>
      (await store.slowReads.run.findMany({ where, orderBy: { id: "asc" } })).map((r) => r.id);
    const last = new Date(rowOf("run", 4).createdAt);
    expect(await ids({})).toEqual(["B", "Z", "_", "a", "é"]);
    expect(await ids({ id: { contains: "b" } })).toEqual([]);
    expect(await ids({ createdAt: { gte: last } })).toEqual(["Z"]);
    expect(await ids({ createdAt: { in: [last] } })).toEqual(["Z"]);
    expect(await store.slowReads.run.aggregate({ _max: { createdAt: true, id: true }, _count: true })).toEqual({
      _max: { createdAt: last, id: "é" },
      _count: 5,
    });
    const found = await Promise.all(["a", "none"].map((id) => store.slowReads.run.findUnique({ where: { id } })));
    expect(found.map((run) => run?.id)).toEqual(["a", undefined]);
  });

  test("reads only a row's columns, and reads them before it returns", async () => {
    const store = await openLeader(dialect);
    const row = rowOf("pool", 1);
    row.self = row;
    const committed = commit(store, (batch) => batch.put("pool", row));
    row.slots = 0;
    await committed;
    expect(await read(store.reads, "pool")).toEqual([rowOf("pool", 1)]);
  });

  test("removes before it writes, even under the same key", async () => {
    const store = await openLeader(dialect);
    const xcom = (runId, key, value) => rowOf("xCom", 1, { runId, key, value });
    await commit(store, (batch) => {
      for (const runId of ["a", "b"]) for (const key of ["x", "y", "z"]) batch.insert("xCom", xcom(runId, key, "old"));
      batch.insert("pool", { name: "plain", slots: 1, description: null });
      batch.insert("pool", { name: "described", slots: 1, description: '"d"' });
      batch.insert("rateStart", rowOf("rateStart", 1));
    });
    await commit(store, (batch) => {
      batch.insert("xCom", xcom("a", "x", "new"));
      batch.put("xCom", xcom("a", "y", "new"));
      batch.remove("xCom", { runId: "a" });
      batch.remove("xCom", { runId: "a", key: "x" });
      batch.remove("xCom", { runId: "b", key: "z" });
      batch.remove("pool", { description: null });
      batch.remove("rateStart", {});
    });
    const left = (await read(store.reads, "xCom")).map((row) => `${row.runId} ${row.key} ${row.value}`);
    expect(left.sort()).toEqual(["a x new", "a y new", "b x old", "b y old"]);
    expect(await read(store.reads, "pool")).toMatchObject([{ name: "described" }]);
    expect(await store.reads.rateStart.count()).toBe(0);
  });

  test("writes nothing when any part is rejected, and goes on working", async () => {
    const store = await openLeader(dialect);
    await commit(store, (batch) => batch.insert("run", rowOf("run", 1)));
    const faults = [
      { id: rowOf("run", 1).id },
      { dagKey: rowOf("run", 1).dagKey, slot: rowOf("run", 1).slot, intervalEnd: rowOf("run", 1).intervalEnd },
      { params: "a\0b" },
      { params: null },
      { params: true },
      { depth: 2 ** 31 },
      { depth: 1.5 },
      { createdAt: Number.NaN },
      { wakeAt: Date.UTC(10_000, 0) },
    ].map((overrides) => (batch) => batch.insert("run", rowOf("run", 2, overrides)));
    for (const fault of [...faults, (batch) => batch.remove("run", { id: undefined })]) {
      const attempt = commit(store, (batch) => {
        batch.insert("pool", rowOf("pool", 1));
        fault(batch);
      });
      await expect(attempt).rejects.toMatchObject({ name: "StoreError", fault: "rejected" });
    }
    expect(await store.reads.pool.count()).toBe(0);
    await commit(store, (batch) => batch.insert("run", rowOf("run", 2)));
    expect(await store.reads.run.count()).toBe(2);
  });

  test("takes thousands of rows and a value of megabytes", async () => {
    const store = await openLeader(dialect);
    const large = rowOf("xCom", 1, { value: JSON.stringify("é😀x".repeat(500_000)) });
    await commit(store, (batch) => {
      for (let seed = 0; seed < 5_003; seed++) batch.put("taskInstance", rowOf("taskInstance", seed));
      batch.insert("xCom", large);
    });
    expect(await store.reads.taskInstance.count()).toBe(5_003);
    expect(await read(store.reads, "taskInstance", { runId: "runId-5002" })).toEqual([rowOf("taskInstance", 5_002)]);
    expect((await read(store.slowReads, "xCom"))[0].value === large.value).toBe(true);
  });

  test("keeps the first of a log chunk that is sent twice", async () => {
    const store = await openLeader(dialect);
    const [first, second] = [rowOf("logChunk", 1), rowOf("logChunk", 2)];
    await store.appendLogs([first, first]);
    await store.appendLogs([{ ...first, text: '"again"' }, second]);
    expect(await read(store.slowReads, "logChunk")).toEqual([first, second]);
  });

  test("stores log chunks that arrive with a batch, whatever becomes of the batch", async () => {
    const store = await openLeader(dialect);
    const chunks = [1, 2, 3].map((seed) => rowOf("logChunk", seed));
    const insertRun = (batch) => batch.insert("run", rowOf("run", 1));
    const outcomes = [];
    for (const [chunk, write] of [
      [chunks[0], () => commit(store, insertRun)],
      [chunks[1], () => commit(store, insertRun)],
      [chunks[2], () => store.commit(new Batch(), store.epoch + 1)],
    ]) {
      const [, fault] = await Promise.all([store.appendLogs([chunk]), write().catch((error) => error.fault)]);
      outcomes.push(fault);
    }
    expect(outcomes).toEqual([undefined, "rejected", "fenced"]);
    expect(await read(store.slowReads, "logChunk")).toEqual(chunks);
  });

  test("commits a batch that arrives with a log chunk which cannot be stored", async () => {
    const store = await openLeader(dialect);
    const [log, batch] = await Promise.allSettled([
      store.appendLogs([rowOf("logChunk", 1, { seq: 2 ** 40 })]),
      commit(store, (batch) => batch.insert("run", rowOf("run", 1))),
    ]);
    expect([log.reason.fault, batch.status]).toEqual(["rejected", "fulfilled"]);
    expect(await read(store.slowReads, "run")).toEqual([rowOf("run", 1)]);
  });
});
