import type { Command } from "commander";
import type { Backfill, BackfillPreview, Client } from "../../../sdk/client/index.js";
import { apiCommand, found } from "../connect.js";
import { names, oneOf, type ParamsFlags, readParams, wholeNumber, withParamsFlags } from "../inputs.js";
import { listCommand } from "../lists.js";
import { LiveView } from "../live-view.js";
import { warnOfOldCode } from "../old-code.js";
import {
  count,
  EXIT,
  exitCodeOf,
  fields,
  instant,
  type OutputFlags,
  print,
  report,
  reportLine,
  sections,
  table,
  warn,
} from "../output.js";

const BAR_WIDTH = 24;

interface CreateFlags extends ParamsFlags {
  from: string;
  to: string;
  task?: string[];
  reprocess?: Backfill["reprocess"];
  maxActiveRuns?: number;
  dryRun?: boolean;
  watch?: boolean;
}

function progressBar({ progress: { total, succeeded, failed, cancelled, skipped, active } }: Backfill): string {
  const done = succeeded + failed + cancelled + skipped;
  const bar = "#".repeat(total === 0 ? BAR_WIDTH : Math.floor((BAR_WIDTH * done) / total)).padEnd(BAR_WIDTH, ".");
  return `[${bar}] ${done}/${total}, ${active} active, ${failed} failed, ${cancelled} cancelled, ${skipped} skipped`;
}

function describePreview({ intervals, from, to, total, create, reprocess, skip }: BackfillPreview): string {
  return sections(
    intervals.length > 0 &&
      table(intervals, {
        start: ({ start }) => instant(start),
        end: ({ end }) => instant(end),
        action: ({ action }) => action,
      }),
    `The logical dates go from ${instant(from)} to ${instant(to)}.`,
    `Of ${count(total, "interval")}, this would create ${create}, run ${reprocess} again and skip ${skip}.`,
  );
}

async function watch(client: Client, flags: OutputFlags, id: string): Promise<void> {
  let line = "";
  const view = process.stdout.isTTY && !flags.json ? new LiveView(() => line) : undefined;
  process.exitCode = EXIT.failure;
  try {
    for await (const backfill of client.backfills.watch(id)) {
      line = `${progressBar(backfill)}  ${backfill.state}`;
      if (view) view.refresh();
      else reportLine(flags, backfill, line);
      const { failed, cancelled } = backfill.progress;
      const succeeded = backfill.state === "COMPLETED" && failed + cancelled === 0;
      process.exitCode = exitCodeOf(succeeded ? "SUCCESS" : backfill.state);
    }
  } finally {
    view?.erase();
  }
  if (view) print(line);
}

export function register(program: Command): void {
  const backfills = program.command("backfills").description("run a DAG over a range of past intervals");

  const create = apiCommand<CreateFlags>(
    backfills,
    "create <dag>",
    "start a backfill",
    async (client, flags, dagId) => {
      const { from, to, task: taskIds, reprocess, maxActiveRuns } = flags;
      const options = { from, to, taskIds, reprocess, maxActiveRuns, params: await readParams(flags) };
      const preview = await client.backfills.preview(dagId, options);
      warnOfOldCode(await client.dags.get(dagId));
      if (flags.dryRun) return report(flags, preview, () => describePreview(preview));
      const backfill = await client.backfills.create(dagId, options);
      const news = `Started backfill ${backfill.id} of ${dagId}, over ${count(backfill.progress.total, "interval")}.`;
      if (!flags.watch) report(flags, backfill, news);
      else if (!flags.json) warn(news);
      if (preview.skip > 0 && !reprocess && !flags.json)
        warn(`It skips ${count(preview.skip, "interval")} with a run already. --reprocess runs those again.`);
      if (flags.watch) await watch(client, flags, backfill.id);
    },
  );
  withParamsFlags(create)
    .requiredOption("--from <date>", "the first logical date")
    .requiredOption("--to <date>", "the last logical date; without a time, its whole day")
    .option("--task <ids>", "only these tasks or groups", names)
    .option(
      "--reprocess <which>",
      "the existing runs to run again: none (the default), failed or completed",
      oneOf(["NONE", "FAILED", "COMPLETED"]),
    )
    .option("--max-active-runs <count>", "how many of its runs may be active at once (default: 10)", wholeNumber)
    .option("--dry-run", "only list what it would do")
    .option("--wait, --watch", "show its progress until it ends, and exit with its outcome");

  listCommand(
    backfills,
    {
      description: "list backfills, newest first",
      empty: "No backfills.",
      history: true,
      fetch: (client, { dag }: { dag?: string }) => client.backfills.list({ dagId: dag }),
    },
    {
      backfill: ({ id }) => id,
      dag: ({ dag }) => dag.id,
      state: ({ state }) => state,
      from: ({ from }) => instant(from),
      to: ({ to }) => instant(to),
      progress: progressBar,
    },
  ).option("--dag <dag>", "only this DAG's");

  apiCommand(backfills, "show <id>", "show a backfill", async (client, flags, id) => {
    const backfill = found(await client.backfills.get(id), `backfill "${id}"`, "backfills list");
    const { dag, state, from, to, taskIds, reprocess, params } = backfill;
    report(
      flags,
      backfill,
      fields({
        Backfill: id,
        DAG: dag.id,
        State: state,
        From: instant(from),
        To: instant(to),
        Tasks: taskIds?.join(", "),
        Reprocess: reprocess,
        Params: params,
        Progress: progressBar(backfill),
      }),
    );
  });

  apiCommand(
    backfills,
    "watch <id>",
    "show its progress until it ends, and exit with its outcome",
    (client, flags, id) => watch(client, flags, id),
  );

  for (const [action, description] of [
    ["pause", "stop a backfill from starting runs"],
    ["unpause", "let a backfill go on"],
    ["cancel", "end a backfill for good"],
  ] as const) {
    apiCommand(backfills, `${action} <id>`, description, async (client, flags, id) => {
      const backfill = await client.backfills[action](id);
      report(flags, backfill, `Backfill ${id} is ${backfill.state}.`);
    });
  }
}
