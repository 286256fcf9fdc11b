import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { parsePartitionFilter } from "#src/operators/hooks/partition-filter.js";
import { cellOf } from "#src/operators/hooks/sql/mssql/index.js";
import { parseExactly } from "#src/operators/hooks/sql/values.js";
import { wildcardMatcher } from "#src/operators/hooks/wildcard.js";
import { splitScript } from "#src/sql/split.js";
import { unendedBegin } from "#src/sql/statements.js";

const split = (dialect: string, script: string) =>
  splitScript(script, { dialect, backslashEscapes: ["mysql", "hive"].includes(dialect) });

describe("splitting scripts", () => {
  test.each([
    ["postgresql", ["SELECT E'\\';', '\\'", "SELECT /* /* ; */ ; */ $a$ $$; $a$, a$b$", 'SELECT ";"']],
    ["postgresql", ["BEGIN", "CREATE RULE r AS ON INSERT TO t DO (SELECT 1; SELECT 2)", "END"]],
    ["mysql", ["SELECT 1--1", "SELECT '\\';', `;`", "BEGIN NOT ATOMIC DO 1; END", "DO 2"]],
    [
      "mysql",
      ["CREATE PROCEDURE p() BEGIN CASE a WHEN 1 THEN DO 1; END CASE; l: LOOP DO @end; END LOOP l; END", "DO 2"],
    ],
    ["mysql", ["CREATE TRIGGER t BEFORE INSERT ON a FOR EACH ROW BEGIN SET NEW.end = 1; DO 1; END", "DO 2"]],
    ["sqlite", ["CREATE TABLE event (begin, [a;b])", "SELECT 1"]],
    ["hive", ['SELECT "\\";"', "SET a=b"]],
  ])("%s: %j", (dialect, statements) => {
    expect(split(dialect, `${statements.join(";\r\n")}; -- done;`)).toEqual(statements);
  });

  test("SQL Server splits only at GO lines", () => {
    const batches = ["DECLARE @a int; SELECT 'x\nGO\n', 1 go", "SELECT 2 /*\nGO\n*/\ngoto end"];
    expect(split("mssql", `${batches[0]}\r\n  go -- next\r\n${batches[1]}\nGO`)).toEqual(batches);
  });

  test("whatever a literal holds, it never ends a statement", () => {
    const text = fc.string({ unit: fc.constantFrom(...";'\"`$-/*\\\n([", "END", "GO") });
    fc.assert(
      fc.property(fc.constantFrom("postgresql", "sqlite", "trino", "jdbc"), fc.array(text), (dialect, texts) => {
        const statements = texts.map((each) => `SELECT '${each.replaceAll("'", "''")}'`);
        expect(split(dialect, statements.join(";"))).toEqual(statements);
      }),
      { seed: 5 },
    );
  });
});

test.each([
  ["mysql", "BEGIN NOT ATOMIC DO 1; END", false],
  ["jdbc", "BEGIN read_all(); END", false],
  ["jdbc", "BEGIN; BEGIN tidy(); END", true],
  ["postgresql", "SELECT 1; BEGIN; SAVEPOINT s; ROLLBACK WORK TO s", true],
  ["postgresql", "BEGIN; SELECT 'BEGIN'; END", false],
  ["mssql", "SET XACT_ABORT ON BEGIN TRAN DELETE t", true],
  ["mssql", "BEGIN TRY BEGIN TRAN DELETE t COMMIT END TRY BEGIN CATCH ROLLBACK END CATCH", false],
])("on %s, whether %j leaves a transaction open", (dialect, script, open) => {
  expect(unendedBegin([script], { dialect, backslashEscapes: false })).toBe(open ? 0 : undefined);
});

test("JSON keeps the digits that a double would lose", () => {
  expect(
    parseExactly(
      '[9007199254740991, 9007199254740992, 0.30000000000000004, 0.12345678901234567890, 1e999, "9007199254740993"]',
    ),
  ).toEqual([
    9007199254740991,
    "9007199254740992",
    0.30000000000000004,
    "0.12345678901234567890",
    "1e999",
    "9007199254740993",
  ]);
});

describe("SQL Server's values, as its driver gives them", () => {
  const cell = (name: string, value: unknown, scale?: number) =>
    cellOf({ value, metadata: { colName: "c", type: { name }, scale } });
  const time = Object.assign(new Date("2021-03-04T05:06:07.123Z"), { nanosecondsDelta: 0.0004567 });

  test.each([
    ["IntN", "12", 12],
    ["BigInt", "9223372036854775807", "9223372036854775807"],
    ["NVarChar", "12", "12"],
    ["MoneyN", 1.5, "1.5000"],
    ["Date", time, "2021-03-04"],
    ["Time", time, "05:06:07.1234567"],
    ["DateTime2", time, "2021-03-04T05:06:07.1234567"],
    ["DateTimeOffset", time, "2021-03-04T05:06:07.1234567Z"],
  ])("%s", (type, value, expected) => expect(cell(type, value)).toBe(expected));

  test("a decimal that may have been rounded is refused", () => {
    expect(cell("DecimalN", 1234.5, 2)).toBe("1234.50");
    expect(() => cell("DecimalN", 1234.5, 18)).toThrow("CAST(c AS varchar(50))");
  });
});

describe("wildcards", () => {
  test.each([
    ["a/*.csv", "a/b/c.csv", true],
    ["a.c", "abc", false],
    ["?", "😀", true],
    ["[!a-c]x", "dx", true],
    ["[]a]", "]", true],
    ["[a-]", "-", true],
    ["a[", "a[", true],
    ["[*]", "x", false],
    [`${"*a".repeat(40)}b`, "a".repeat(1000), false],
  ])("%s against a key", (pattern, key, fits) => expect(wildcardMatcher(pattern)(key)).toBe(fits));

  test("agree with a regular expression", () => {
    const over = (alphabet: string) => fc.string({ unit: fc.constantFrom(...alphabet), maxLength: 7 });
    fc.assert(
      fc.property(over("ab*?"), over("ab/"), (pattern, key) => {
        expect(wildcardMatcher(pattern)(key)).toBe(
          new RegExp(`^${pattern.replaceAll("?", ".").replaceAll("*", ".*")}$`).test(key),
        );
      }),
      { seed: 5, numRuns: 1000 },
    );
  });
});

describe("partition filters", () => {
  test.each([
    ["DS='2021-03-04' and hour>=7", true],
    ["hour>10", false],
    ['ds="x" AND hour=1 OR hour=7', true],
    ["ds='x' AND (hour=1 OR hour=7)", false],
    ["ds<>'it''s'", true],
  ])("%s", (filter, passes) => expect(parsePartitionFilter(filter)({ ds: "2021-03-04", hour: "07" })).toBe(passes));

  test.each(["", "ds=2021-03-04", "ds='x", "(ds='x'", "ds LIKE 'x'", "ds='x' AND"])("%j is refused", (filter) => {
    expect(() => parsePartitionFilter(filter)).toThrow("Cannot read the partition filter");
  });
});
