import type { Command } from "commander";
import type { Client, Labels, RunDetails, TaskSummary } from "../../../sdk/client/index.js";
import { RUN_STATES, type RunState } from "../../../sdk/contract/states.js";
import { apiCommand, found } from "../connect.js";
import { failuresOf, followRun } from "../follow-run.js";
import { names, oneOf, pairs, several } from "../inputs.js";
import { listCommand } from "../lists.js";
import { count, duration, fields, instant, report, sections, table, valueText } from "../output.js";
import { reasonsText, whyText } from "../waiting.js";
import { repairCommands } from "./repair.js";
import { triggerCommand } from "./trigger.js";

interface ListFlags {
  dag?: string[];
  state?: RunState[];
  label?: Labels;
  from?: string;
  to?: string;
  backfill?: string;
  quarantined?: boolean;
}

async function getRun(client: Client, id: string): Promise<RunDetails> {
  return found(await client.runs.get(id), `run "${id}"`, "runs list");
}

function describe(run: RunDetails, tasks: TaskSummary[]): string {
  return sections(
    fields({
      Run: run.id,
      DAG: `${run.dagId} (version ${run.version.number})`,
      State: run.ending ? `${run.state} (ends as ${run.ending} after its undos and teardowns)` : run.state,
      Type: run.type,
      "Parent run": run.parent?.id,
      "Logical date": instant(run.logicalDate),
      Started: instant(run.startedAt),
      Duration: duration(run.durationMs),
      "Triggered by": run.triggeredBy,
      Priority: run.priority || "",
      Labels: Object.entries(run.labels).map((label) => label.join("=")),
      Params: valueText(run.params, run.paramsMasked),
      Result: valueText(run.result, run.resultMasked),
      Error: run.error,
      Quarantined: run.quarantine,
      Waiting: reasonsText(run.waitingFor),
    }),
    tasks.length > 0 &&
      table(tasks, {
        task: (task) => task.taskId,
        state: (task) => (task.mapped ? task.counts.map((each) => `${each.count} ${each.state}`) : task.state),
        attempt: (task) => task.attempt || "",
        started: (task) => instant(task.startedAt),
        ended: (task) => instant(task.endedAt),
      }),
  );
}

export function register(program: Command): void {
  const runs = program.command("runs").description("trigger, watch, cancel and repair runs");

  listCommand(
    runs,
    {
      description: "list runs, newest first",
      empty: "No runs found. Start one with `dagwire runs trigger <dag>`.",
      history: true,
      fetch: (client, { dag, state, label, from, to, backfill, quarantined }: ListFlags) =>
        client.runs.list({
          dagIds: dag,
          states: state,
          labels: label,
          logicalDate: { from, to },
          backfillId: backfill,
          quarantined,
        }),
    },
    {
      run: (run) => run.id,
      dag: (run) => run.dagId,
      state: (run) => (run.quarantine ? `${run.state} (quarantined)` : run.state),
      type: (run) => run.type,
      "logical date": (run) => instant(run.logicalDate),
      duration: (run) => duration(run.durationMs),
    },
  )
    .option("--dag <ids>", "only those of these DAGs", names)
    .option("--state <states>", "only those in these states", several(oneOf(RUN_STATES)))
    .option("--label <key=value>", "only those with this label; may be repeated", pairs)
    .option("--from <date>", "the first logical date")
    .option("--to <date>", "the last logical date")
    .option("--backfill <id>", "only those of this backfill")
    .option("--quarantined", "only those that the scheduler has set aside");

  apiCommand(runs, "show <run>", "show a run and its tasks", async (client, flags, id) => {
    const run = await getRun(client, id);
    const [tasks, failures] = await Promise.all([client.tasks.summaries(id), flags.json ? "" : failuresOf(client, id)]);
    report(flags, { ...run, tasks }, () => sections(describe(run, tasks), failures));
  });

  triggerCommand(runs);

  apiCommand(runs, "wait <run>", "wait for a run's end, and exit with its outcome", (client, flags, id) =>
    followRun(client, id, flags),
  );

  apiCommand(runs, "watch <run>", "as wait, and show its tasks as they change", (client, flags, id) =>
    followRun(client, id, { ...flags, watch: true }),
  );

  apiCommand(runs, "why <run>", "say what a run is waiting for", async (client, flags, id) => {
    const run = await getRun(client, id);
    report(flags, run.waitingFor, whyText(run));
  });

  apiCommand(runs, "cancel <run>", "cancel a run and its unfinished tasks", async (client, flags, id) => {
    const run = await client.runs.cancel(id);
    const ending = `Run ${id} is being cancelled, and ends after its teardowns. To stop those too: dagwire runs stop-teardowns ${id}`;
    report(flags, run, run.ending ? ending : `Run ${id} is ${run.state}.`);
  });

  apiCommand(runs, "stop-teardowns <run>", "end a run that only waits for its teardowns", async (client, flags, id) => {
    const run = await client.runs.stopTeardowns(id);
    report(flags, run, `Run ${id} is ${run.state}.`);
  });

  repairCommands(runs);

  apiCommand<object, [string[]]>(
    runs,
    "delete <runs...>",
    "delete runs with their logs and XComs",
    async (client, flags, ids) => {
      const deleted = await client.runs.delete(ids);
      report(flags, { deleted }, `Deleted ${count(deleted, "run")}.`);
    },
  );
}
