// Dagwire against what Airflow 3.1.8 did with the same files. `npm run compare:airflow` records that again.
import { readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { runOnDagwire } from "./compare/on-dagwire.js";
import { differences, surprises } from "./compare/outcomes.js";
import { prepareProject } from "./compare/project.js";

test.each([
  ["project", join(import.meta.dirname, "project")],
  ["examples", "examples"],
])("%s: Airflow's states, map indexes and XComs", { timeout: 300_000 }, async (name, source) => {
  const recorded = JSON.parse(readFileSync(join(import.meta.dirname, `recorded/${name}.json`), "utf8"));
  const project = prepareProject(source);
  onTestFinished(() => rmSync(project.home, { recursive: true }));
  expect(surprises(recorded, await runOnDagwire(project, Object.keys(recorded)), project.plan)).toEqual([]);
});

test("the comparison notices a state, an instance and a value", () => {
  const run = { tasks: { a: "success", "m[0]": "success" }, xcoms: { a: { return_value: [1] } } };
  const other = { tasks: { a: "failed" }, xcoms: { a: { return_value: [1, 2] } } };
  expect(differences({ dag: [run] }, { dag: [other] })).toHaveLength(3);
});
