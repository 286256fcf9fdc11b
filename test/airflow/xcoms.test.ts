import { execFileSync } from "node:child_process";
import { expect, test } from "vitest";
import { sliceOf } from "#src/airflow/running/xcoms.js";
import { python } from "./support/python.js";

test("slices are Python's", () => {
  const bounds = [null, -7, -3, -1, 0, 1, 4, 7];
  const slices = bounds.flatMap((start) =>
    bounds.flatMap((stop) => [null, -2, -1, 2].map((step) => ({ start, stop, step }))),
  );
  const program =
    "import json, sys; print(json.dumps([[0, 1, 2, 3, 4][slice(*s.values())] for s in json.load(sys.stdin)]))";
  const expected = JSON.parse(
    execFileSync(python, ["-c", program], { input: JSON.stringify(slices), encoding: "utf8" }),
  );
  expect(slices.map((slice) => sliceOf([0, 1, 2, 3, 4], slice))).toEqual(expected);
});
