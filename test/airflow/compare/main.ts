// Runs a folder of DAGs on Airflow and on Dagwire, and compares states, map indexes and XComs.
//   npm run compare:airflow -- PROJECT|examples [--record FILE | --against FILE]
import { readFileSync, rmSync, writeFileSync } from "node:fs";
import { parseArgs } from "node:util";
import { runOnAirflow } from "./on-airflow.js";
import { runOnDagwire } from "./on-dagwire.js";
import { type Outcomes, surprises } from "./outcomes.js";
import { type Project, planOf, prepareProject } from "./project.js";

const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: { record: { type: "string" }, against: { type: "string" } },
});
const [source = "examples"] = positionals;

async function outcomesOn(run: (project: Project) => Promise<Outcomes>): Promise<Outcomes> {
  const project = prepareProject(source);
  const outcomes = await run(project).catch((cause) => {
    throw new Error(`The project and its logs are kept in ${project.home}.`, { cause });
  });
  rmSync(project.home, { recursive: true });
  return outcomes;
}

const airflow = values.against ? JSON.parse(readFileSync(values.against, "utf8")) : await outcomesOn(runOnAirflow);
if (values.record) {
  const lines = Object.entries(airflow).map(([id, runs]) => `${JSON.stringify(id)}:${JSON.stringify(runs)}`);
  writeFileSync(values.record, `{\n${lines.join(",\n")}\n}\n`);
} else {
  const dagwire = await outcomesOn((project) => runOnDagwire(project, Object.keys(airflow)));
  const found = surprises(airflow, dagwire, planOf(source));
  console.log([...found, `${Object.keys(airflow).length} DAGs compared, ${found.length} differences.`].join("\n"));
  process.exitCode = found.length > 0 ? 1 : 0;
}
