import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { parsePartitionFilter } from "#src/operators/hooks/partition-filter.js";
import { wildcardMatcher } from "#src/operators/hooks/wildcard.js";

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
