import { describe, expect, test } from "vitest";
import { cellOf } from "#src/operators/hooks/sql/mssql/index.js";
import { parseExactly } from "#src/operators/hooks/sql/values.js";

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
