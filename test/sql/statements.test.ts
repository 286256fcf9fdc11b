import fc from "fast-check";
import { describe, expect, test } from "vitest";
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
