import type { Command } from "commander";
import type { DagDetails, DagSummary } from "../../../sdk/client/index.js";
import { DagwireError } from "../../../sdk/contract/errors.js";
import { isJsonObject, type JsonObject } from "../../../sdk/contract/json.js";
import { apiCommand, found } from "../connect.js";
import { errorsText } from "../folder.js";
import { names, wholeNumber } from "../inputs.js";
import { listCommand } from "../lists.js";
import { warnOfImportErrors } from "../old-code.js";
import { brief, fields, instant, report, sections, table, warn } from "../output.js";
import { versionCommands } from "../versions.js";
import { triggerCommand } from "./trigger.js";

function scheduleOf({ schedule }: DagSummary): string {
  if (!schedule) return "manual";
  const { kind, expression, assets } = schedule;
  const times = {
    CRON: expression,
    EVERY: `every ${expression}`,
    ONCE: "@once",
    INTERVALS: "listed dates",
    CONTINUOUS: "@continuous",
    ASSETS: null,
  };
  return [times[kind], assets.length > 0 && `assets: ${assets.join(", ")}`].filter(Boolean).join(" or ");
}

function statusOf({ removed, quarantine, paused, pinned }: DagSummary): string {
  const status = removed ? "removed" : quarantine !== null ? "quarantined" : paused ? "paused" : "active";
  return pinned ? `${status}, pinned` : status;
}

/** What a person needs in order to write `--params`. `--json` gives the whole schema. */
function paramsText(schema: unknown): string {
  if (!isJsonObject(schema)) return "";
  const { properties, required } = schema;
  if (!isJsonObject(properties)) return fields({ Params: schema });
  const params = Object.entries(properties).map(([name, rules]): [string, JsonObject] => [
    name,
    isJsonObject(rules) ? rules : {},
  ]);
  if (params.length === 0) return "";
  return table(params, {
    param: ([name]) => name,
    type: ([, rules]) => brief(rules.enum ?? rules.type ?? rules),
    required: ([name]) => Array.isArray(required) && required.includes(name),
    default: ([, rules]) => brief(JSON.stringify(rules.default)),
    description: ([, rules]) => brief(rules.description),
  });
}

function describe(dag: DagDetails): string {
  return sections(
    fields({
      DAG: dag.id,
      Description: dag.description,
      Status: statusOf(dag),
      Quarantine: dag.quarantine,
      Schedule: scheduleOf(dag),
      "Time zone": dag.timezone,
      "Next run": instant(dag.nextRunAt),
      Owner: dag.owner,
      Tags: dag.tags,
      File: dag.file,
      Deploy: dag.deploy,
      Version: dag.version.number,
      Commit: dag.version.commit,
      Build: dag.version.build,
      "Import error": dag.importError?.message,
    }),
    paramsText(dag.version.paramsSchema),
    table(dag.version.tasks, {
      task: (task) => task.id,
      kind: (task) => task.operator ?? task.kind.toLowerCase(),
      after: (task) => task.upstreamIds,
      retries: (task) => task.retries,
    }),
  );
}

export function register(program: Command): void {
  const dags = program.command("dags").description("list, inspect, trigger, pause and pin DAGs");

  listCommand(
    dags,
    {
      description: "list DAGs",
      empty: "No DAGs found.",
      warnings: warnOfImportErrors,
      fetch: (
        client,
        { tag, owner, search, paused }: { tag?: string[]; owner?: string; search?: string; paused?: boolean },
      ) => client.dags.list({ tags: tag, owner, text: search, paused, pageSize: 1_000 }),
    },
    {
      dag: (dag) => dag.id,
      status: statusOf,
      schedule: scheduleOf,
      "next run": (dag) => instant(dag.nextRunAt),
      owner: (dag) => dag.owner,
      tags: (dag) => dag.tags,
    },
  )
    .option("--tag <tags>", "only those with all these tags", names)
    .option("--owner <owner>", "only this owner's")
    .option("--search <text>", "only those whose id or description contains this")
    .option("--paused", "only the paused ones");

  apiCommand(dags, "show <dag>", "show a DAG and its tasks", async (client, flags, id) => {
    const dag = found(await client.dags.get(id), `DAG "${id}"`, "dags list");
    report(flags, dag, () => describe(dag));
  });

  triggerCommand(dags);

  apiCommand(dags, "pause <dag>", "stop a DAG from starting runs", async (client, flags, id) => {
    report(flags, await client.dags.pause(id), `Paused ${id}.`);
  });

  apiCommand(dags, "unpause <dag>", "let a DAG start runs again", async (client, flags, id) => {
    report(flags, await client.dags.unpause(id), `Unpaused ${id}.`);
  });

  apiCommand<{ count: number }>(
    dags,
    "next <dag>",
    "show the intervals of the next scheduled runs",
    async (client, flags, id) => {
      const runs = await client.dags.nextRuns(id, { count: flags.count });
      const columns = {
        "interval start": ({ start }: (typeof runs)[number]) => instant(start),
        "interval end": ({ end }: (typeof runs)[number]) => instant(end),
      };
      const named = (await client.schedules.list(id).toArray(1)).length > 0;
      const none = `${id} has no scheduled runs to come${named ? " from its own code" : ""}.`;
      report(flags, runs, runs.length > 0 ? table(runs, columns) : none);
      if (named) warn(`For its named schedules, see \`dagwire schedules list --dag ${id}\`.`);
    },
  ).option("--count <count>", "how many", wholeNumber, 5);

  versionCommands(dags);

  apiCommand(dags, "errors", "show the files that failed to load", async (client, flags) => {
    const errors = await client.dags.importErrors().toArray();
    report(flags, errors, errorsText(errors) || "Every file loaded.");
  });

  apiCommand<{ yes?: boolean }>(
    dags,
    "delete <dag>",
    "delete a DAG with all its history",
    async (client, flags, id) => {
      if (!flags.yes)
        throw new DagwireError("INVALID_INPUT", `This deletes ${id} with all its runs and logs. Add --yes to do it.`);
      await client.dags.delete(id);
      report(flags, { deleted: id }, `Deleted ${id}.`);
    },
  ).option("--yes", "confirm the deletion");
}
