// A folder of DAGs, made ready to run the same way on both sides.
import { execFileSync } from "node:child_process";
import { cpSync, existsSync, mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { python } from "../support/python.js";

export const LOGICAL_DATE = "2025-06-02T00:00:00Z";

/** A project's comparison.json. Each DAG that it does not list gets one manual run, and loses its schedule. */
export interface Plan {
  /** Not run, each with the reason. */
  leftOut?: Record<string, string>;
  /** Files of dags/ that are not even loaded, each with the reason. */
  leftOutFiles?: Record<string, string>;
  /** Started by their own schedules, which must come to an end, or by other DAGs. */
  untriggered?: string[];
  params?: Record<string, object>;
  /** XComs that differ from run to run, as `dag.task`. */
  varying?: string[];
  /** Where Dagwire differs on purpose, each with the reason. */
  safer?: Record<string, string>;
  env?: Record<string, string>;
}

export interface Project {
  home: string;
  plan: Plan;
}

export function planOf(source: string): Plan {
  const file = source === "examples" ? join(import.meta.dirname, "examples.json") : join(source, "comparison.json");
  return existsSync(file) ? JSON.parse(readFileSync(file, "utf8")) : {};
}

/** Copies the examples of the installed Airflow, those of its standard provider among them. */
export function copyExamples(home: string): void {
  const find = "import importlib.util; print(importlib.util.find_spec('airflow').submodule_search_locations[0])";
  const examples = join(execFileSync(python, ["-c", find], { encoding: "utf8" }).trim(), "example_dags");
  const filter = (path: string) => !/__pycache__|example_dags\/plugins/.test(path);
  cpSync(examples, join(home, "dags"), { recursive: true, dereference: true, filter });
  mkdirSync(join(home, "plugins"));
  writeFileSync(join(home, "plugins/timetable.py"), "from airflow.example_dags.plugins.workday import WorkdayPlugin\n");
}

/** `source` is "examples", or a folder that holds dags/ and perhaps plugins/ and comparison.json. */
export function prepareProject(source: string): Project {
  const home = mkdtempSync(join(tmpdir(), "dagwire-compare-"));
  if (source === "examples") copyExamples(home);
  else cpSync(source, home, { recursive: true });
  const plan = planOf(source);
  for (const file in plan.leftOutFiles) rmSync(join(home, "dags", file));
  mkdirSync(join(home, "config"), { recursive: true });
  writeFileSync(
    join(home, "config/airflow_local_settings.py"),
    `def dag_policy(dag):
    from airflow.timetables.simple import NullTimetable
    if dag.dag_id not in ${JSON.stringify(plan.untriggered ?? [])}:
        dag.timetable = NullTimetable()
`,
  );
  return { home, plan };
}
