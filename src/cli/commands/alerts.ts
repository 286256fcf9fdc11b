import type { Command } from "commander";
import type { AlertState } from "../../../sdk/contract/states.js";
import { oneOf, several } from "../inputs.js";
import { listCommand } from "../lists.js";
import { brief, instant, taskName } from "../output.js";

export function register(program: Command): void {
  listCommand(
    program.command("alerts").description("see whether alerts were delivered"),
    {
      description: "list alerts, newest first",
      empty: "No alerts.",
      history: true,
      fetch: (client, { dag, run, state }: { dag?: string; run?: string; state?: AlertState[] }) =>
        client.alerts.list({ dagId: dag, runId: run, states: state }),
    },
    {
      at: ({ createdAt }) => instant(createdAt),
      dag: ({ dag }) => dag.id,
      run: ({ run }) => run?.id,
      task: taskName,
      on: ({ event }) => event,
      state: ({ state }) => state,
      tries: ({ tries }) => tries,
      error: ({ error }) => brief(error),
    },
  )
    .option("--dag <dag>", "only this DAG's")
    .option("--run <run>", "only this run's")
    .option(
      "--state <states>",
      "only those that are pending, delivered or failed",
      several(oneOf(["PENDING", "DELIVERED", "FAILED"])),
    );
}
