import type { Command } from "commander";
import type { Client, Repair, RepairOptions, RepairTarget } from "../../../sdk/client/index.js";
import { DagwireError } from "../../../sdk/contract/errors.js";
import { apiCommand } from "../connect.js";
import { names, oneOf, type ParamsFlags, readParams, several, wholeNumber, withParamsFlags } from "../inputs.js";
import { warnOfOldCode } from "../old-code.js";
import { count, EXIT, type OutputFlags, report, sections, table, taskName } from "../output.js";
import { parseTaskName } from "../task-names.js";

interface RepairFlags extends OutputFlags {
  dag?: string;
  from?: string;
  to?: string;
  task?: string[];
  mapIndex?: number[];
  upstream?: boolean;
  downstream?: boolean;
  onlyFailed?: boolean;
  includeStale?: boolean;
  otherDags?: boolean;
  keepVersion?: boolean;
  dropMessages?: boolean;
  plan?: string;
  dryRun?: boolean;
  state: "SUCCESS" | "FAILED";
}

type Action = (
  client: Client,
  target: RepairTarget<string>,
  options: RepairOptions,
  flags: RepairFlags,
) => Promise<Repair>;

const REASONS: Record<Repair["changes"][number]["kind"], string> = {
  CLEARED: "cleared",
  UNDONE: "was undone",
  MARKED: "marked",
  REEVALUATED: "evaluated again",
  ADDED: "new task",
  REMOVED: "removed",
  REMAPPED: "runs for any new items",
};

function targetOf(
  runId: string | undefined,
  { dag, from, to }: RepairFlags,
): string | { dagId: string; from?: string; to?: string } {
  if (runId && !(dag || from || to)) return runId;
  if (!runId && dag && (from || to)) return { dagId: dag, from, to };
  throw new DagwireError(
    "INVALID_INPUT",
    "Name either one run, or a DAG with --dag and its dates with --from and --to.",
  );
}

/** The API takes one list of indexes for all the tasks, so names with an index must be of one task. */
function selectionOf(typed: string[] | undefined, mapIndexes: number[] | undefined): RepairOptions {
  const tasks = (typed ?? []).map(parseTaskName);
  const indexes = tasks.flatMap(({ mapIndex }) => mapIndex ?? []);
  if (indexes.length === 0) return { taskIds: typed, mapIndexes };
  const taskIds = [...new Set(tasks.map(({ taskId }) => taskId))];
  if (mapIndexes || taskIds.length > 1 || indexes.length < tasks.length)
    throw new DagwireError("INVALID_INPUT", "Name instances of only one task, or name tasks and give --map-index.");
  return { taskIds, mapIndexes: indexes };
}

async function warnOfUnusedEdits(client: Client, target: string | { dagId: string }, repair: Repair): Promise<void> {
  const own = typeof target === "string" ? (await client.runs.get(target))?.dagId : target.dagId;
  for (const id of new Set([own, ...repair.changes.map(({ dagId }) => dagId)]))
    if (id) warnOfOldCode(await client.dags.get(id));
}

function describe(
  { changes, stale, moves, runs, plan }: Repair,
  dryRun: boolean | undefined,
  upgrades = false,
): string {
  const runIds = new Set([...runs.map(({ id }) => id), ...changes.map(({ runId }) => runId)]);
  const manyDags = new Set(changes.map(({ dagId }) => dagId)).size > 1;
  const targets = [...new Set(moves.map(({ dagId, to }) => `version ${to}${manyDags ? ` of ${dagId}` : ""}`))];
  const staleIds = [...new Set(stale.map(({ taskId }) => taskId))];
  return sections(
    changes.length > 0 &&
      table(changes, {
        ...(manyDags && { dag: ({ dagId }) => dagId }),
        run: ({ runId }) => runId,
        task: taskName,
        from: ({ from, kind }) => (kind === "ADDED" ? "-" : from),
        to: ({ to }) => to,
        why: ({ kind }) => REASONS[kind],
      }),
    staleIds.length > 0 &&
      `These keep a result made from old values: ${staleIds.join(", ")}.${dryRun && !upgrades ? " Add --include-stale to run them again." : ""}`,
    moves.length > 0 && `${dryRun ? "Would move" : "Moved"} ${count(moves.length, "run")} to ${targets.join(" and ")}.`,
    (!upgrades || changes.length > 0) &&
      `${dryRun ? "Would change" : "Changed"} ${count(changes.length, "task instance")} in ${count(runIds.size, "run")}.`,
    dryRun === true &&
      changes.length + moves.length > 0 &&
      `To do exactly this, put --plan ${plan} in place of --dry-run.`,
  );
}

function repairCommand(parent: Command, name: string, description: string, action: Action): Command {
  const ofTasks = parent.name() === "tasks";
  const usage = ofTasks ? `${name} <run> <tasks...>` : `${name} [run]`;
  const command = apiCommand<RepairFlags, [string?, string[]?]>(
    parent,
    usage,
    description,
    async (client, flags, runId, tasks) => {
      const { upstream, downstream, onlyFailed, includeStale, dryRun, plan } = flags;
      const options = {
        ...selectionOf(tasks ?? flags.task, flags.mapIndex),
        upstream,
        downstream,
        onlyFailed,
        includeStale,
        dryRun,
        plan,
      };
      const target = targetOf(runId, flags);
      const repair = await action(client, target, options, flags);
      report(flags, repair, () => describe(repair, dryRun));
      if (name === "clear" && !flags.keepVersion) await warnOfUnusedEdits(client, target, repair);
    },
  );
  if (!ofTasks) {
    command
      .option("--dag <dag>", "in place of one run: this DAG's runs in a range of logical dates")
      .option("--from <date>", "the first logical date")
      .option("--to <date>", "the last logical date")
      .option("--task <ids>", "only these tasks or groups", names);
  }
  return command
    .option("--map-index <indexes>", "only these instances of a mapped task", several(wholeNumber))
    .option("--upstream", "also the tasks before them")
    .option("--downstream", "also the tasks after them")
    .option("--only-failed", "only those that failed")
    .option("--include-stale", "also clear the tasks that would keep a result made from old values")
    .option("--dry-run", "only list what would change")
    .option("--plan <plan>", "do exactly what the dry run with this plan listed, or nothing");
}

function upgradeCommand(runs: Command): void {
  const command = apiCommand<RepairFlags & ParamsFlags, [string?]>(
    runs,
    "upgrade [run]",
    "move unfinished runs to the current version",
    async (client, flags, runId) => {
      const { dag, dryRun, plan } = flags;
      const target = runId ? !dag && runId : dag && { dagId: dag };
      if (!target) throw new DagwireError("INVALID_INPUT", "Name either one run, or a DAG with --dag.");
      const upgrade = await client.runs.upgrade(target, {
        dryRun,
        plan,
        params: (await readParams(flags)) as object | undefined,
      });
      const notes = (label: string, list: typeof upgrade.skipped): string | false =>
        list.length > 0 && list.map(({ runId, message }) => `${label} ${runId}: ${message}`).join("\n");
      const more = upgrade.more && "There are more runs to move. Run this again.";
      report(flags, upgrade, () =>
        sections(
          notes("Warning for", upgrade.warnings),
          notes("Skipped", upgrade.skipped),
          describe(upgrade, dryRun, true),
          upgrade.moves.length + upgrade.skipped.length === 0 &&
            "No run moves: none is behind its DAG's current version.",
          more,
        ),
      );
      await warnOfUnusedEdits(client, target, upgrade);
      if (upgrade.skipped.length > 0) process.exitCode = EXIT.failure;
    },
  );
  withParamsFlags(command)
    .option("--dag <dag>", "in place of one run: all of this DAG's unfinished runs")
    .option("--dry-run", "only list what would change")
    .option("--plan <plan>", "do exactly what the dry run with this plan listed, or nothing");
}

/** `clear` and `mark`, under both `runs` and `tasks`, and `runs upgrade`. */
export function repairCommands(parent: Command): void {
  if (parent.name() === "runs") upgradeCommand(parent);
  repairCommand(
    parent,
    "clear",
    "make tasks run again",
    (client, target, options, { keepVersion, otherDags, dropMessages }) =>
      client.runs.clear(target, { ...options, keepVersion, otherDags, dropMessages }),
  )
    .option("--drop-messages", "have tasks that received a message wait for another")
    .option("--other-dags", "also the sensors of other DAGs that waited for them, and the tasks after those")
    .option("--keep-version", "stay on the run's version of the DAG instead of moving to the current one");

  repairCommand(parent, "mark", "give tasks a final state without running them", (client, target, options, { state }) =>
    client.runs.mark(target, state, options),
  ).requiredOption("--state <state>", "success or failed", oneOf(["SUCCESS", "FAILED"]));
}
