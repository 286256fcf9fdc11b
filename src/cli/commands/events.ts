import type { Command } from "commander";
import { apiCommand, warnOfUnknownDags } from "../connect.js";
import { eventText } from "../follow-run.js";
import { instant, reportLine } from "../output.js";

export function register(program: Command): void {
  const events = program.command("events").description("stream the transitions of runs and tasks");

  apiCommand<{ dag?: string; run?: string; after?: string }>(
    events,
    "watch",
    "print transitions as they happen",
    async (client, flags) => {
      const events = client.events.watch({ dagId: flags.dag, runId: flags.run, after: flags.after });
      await warnOfUnknownDags(client, flags.dag);
      for await (const event of events) {
        reportLine(flags, event, `${instant(event.at)}  ${event.dagId}  ${event.runId}  ${eventText(event)}`);
      }
    },
  )
    .option("--dag <dag>", "only this DAG's")
    .option("--run <run>", "only this run's, from its start to its end")
    .option("--after <cursor>", "continue after this event");
}
