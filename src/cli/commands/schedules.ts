import { type Command, Option } from "commander";
import type { NamedSchedule } from "../../../sdk/client/index.js";
import type { Duration } from "../../../sdk/contract/duration.js";
import { DagwireError } from "../../../sdk/contract/errors.js";
import { apiCommand, found } from "../connect.js";
import { type ParamsFlags, readParams, withParamsFlags } from "../inputs.js";
import { listCommand } from "../lists.js";
import { brief, fields, instant, report, sections, table } from "../output.js";

const RUNS_SHOWN = 10;

type SetFlags = ParamsFlags &
  Partial<Record<"timezone" | "startDate" | "endDate", string>> & {
    cron?: string[];
    every?: Duration;
    catchup?: boolean;
  };

const timesOf = ({ schedule }: NamedSchedule): string => schedule.expression ?? "@once";

function statusOf({ paused, nextRunAt }: NamedSchedule): string {
  return paused ? "paused" : nextRunAt ? `next run at ${instant(nextRunAt)}` : "ended";
}

export function register(program: Command): void {
  const schedules = program
    .command("schedules")
    .description("give a DAG schedules of its own, such as one for each customer");

  const set = apiCommand<SetFlags>(
    schedules,
    "set <dag> <id>",
    "create a schedule, or replace its definition",
    async (client, flags, dagId, id) => {
      const { cron, every, timezone, catchup, startDate, endDate } = flags;
      const schedule = cron ?? (every && { every });
      if (!schedule) throw new DagwireError("INVALID_INPUT", 'Say when to run, with --cron "0 6 * * *" or --every 6h.');
      const options = { schedule, timezone, catchup, startDate, endDate, params: await readParams(flags) };
      const stored = await client.schedules.set(dagId, id, options);
      report(flags, stored, `Schedule ${id} of ${dagId}: ${statusOf(stored)}.`);
    },
  );
  withParamsFlags(set)
    .option("--cron <expression>", "a cron expression or a preset; may be repeated", (text, earlier: string[] = []) => [
      ...earlier,
      text,
    ])
    .addOption(new Option("--every <duration>", "an interval such as 6h").conflicts("cron"))
    .option("--timezone <zone>", "an IANA time zone (default: the DAG's)")
    .option("--catchup", "give missed intervals runs too")
    .option("--start-date <date>", "the earliest logical date")
    .option("--end-date <date>", "the latest logical date");

  listCommand(
    schedules,
    {
      description: "list a DAG's schedules",
      empty: "No schedules. Create one with `dagwire schedules set <dag> <id> --cron <expression>`.",
      fetch: (client, { dag }: { dag: string }) => client.schedules.list(dag),
    },
    {
      id: ({ id }) => id,
      schedule: timesOf,
      zone: ({ timezone }) => timezone,
      status: statusOf,
      params: ({ params }) => brief(params),
    },
  ).requiredOption("--dag <dag>", "whose schedules");

  apiCommand(schedules, "show <dag> <id>", "show a schedule and its latest runs", async (client, flags, dagId, id) => {
    const stored = found(await client.schedules.get(dagId, id), `schedule "${id}"`, `schedules list --dag ${dagId}`);
    const runs = await client.schedules.runs(dagId, id).toArray(RUNS_SHOWN);
    const { startDate, endDate, catchup } = stored.schedule;
    const facts = fields({
      Schedule: timesOf(stored),
      Zone: stored.timezone,
      From: instant(startDate),
      To: instant(endDate),
      "Catch-up": catchup,
      Params: stored.params,
      Status: statusOf(stored),
    });
    const history =
      runs.length > 0 &&
      table(runs, { run: (run) => run.id, date: (run) => instant(run.logicalDate), state: (run) => run.state });
    report(flags, { ...stored, runs }, sections(facts, history));
  });

  for (const [action, description] of [
    ["pause", "stop a schedule from making runs"],
    ["unpause", "let a schedule make runs again"],
  ] as const) {
    apiCommand(schedules, `${action} <dag> <id>`, description, async (client, flags, dagId, id) => {
      const stored = await client.schedules[action](dagId, id);
      report(flags, stored, `Schedule ${id} of ${dagId}: ${statusOf(stored)}.`);
    });
  }

  apiCommand(
    schedules,
    "delete <dag> <id>",
    "delete a schedule, and keep its runs",
    async (client, flags, dagId, id) => {
      await client.schedules.delete(dagId, id);
      report(flags, { deleted: id }, `Deleted schedule ${id} of ${dagId}.`);
    },
  );
}
