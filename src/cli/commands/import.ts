import type { Command } from "commander";
import { cutOver } from "../../airflow/cut-over.js";
import { AirflowApi } from "../../airflow/rest-api.js";
import { apiCommand } from "../connect.js";
import { wholeNumber } from "../inputs.js";
import { count, EXIT, report, sections, table, warn } from "../output.js";

interface ImportFlags {
  runs: number;
  dag?: string[];
  pauseInAirflow?: boolean;
  dryRun?: boolean;
}

export function register(program: Command): void {
  apiCommand<ImportFlags, [string]>(
    program.command("import").description("take over from another orchestrator"),
    "airflow <address>",
    "bring over pools, paused flags and each DAG's latest runs from Airflow's REST API",
    async (client, flags, address) => {
      const options = { ...flags, runs: Math.max(1, flags.runs), dagIds: flags.dag };
      const { pools, dags, bothSchedule } = await cutOver(new AirflowApi(address), client, options);
      const done = dags.filter(({ problem }) => !problem);
      if (done.length < dags.length) process.exitCode = EXIT.failure;
      report(flags, { pools, dags }, () =>
        sections(
          table(dags, {
            dag: ({ id }) => id,
            paused: ({ paused, problem }) => (problem ? "" : paused),
            runs: ({ runs }) => runs,
            problem: ({ problem }) => problem,
          }),
          `${flags.dryRun ? "Would import" : "Imported"} ${count(pools.length, "pool")} and ${done.length} of ${count(dags.length, "DAG")}.`,
        ),
      );
      if (bothSchedule)
        warn("Airflow's scheduler is running. Stop it, or use --pause-in-airflow: both would run the next intervals.");
    },
  )
    .option("--dag <ids...>", "only these DAGs")
    .option("--runs <count>", "how many of each DAG's latest runs", wholeNumber, 10)
    .option("--pause-in-airflow", "pause each DAG there before it goes on here")
    .option("--dry-run", "change nothing")
    .addHelpText("after", "\nAirflow's credentials come from AIRFLOW_TOKEN, or AIRFLOW_USERNAME and AIRFLOW_PASSWORD.");
}
