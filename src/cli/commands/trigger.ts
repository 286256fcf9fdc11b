import type { Command } from "commander";
import type { Labels } from "../../../sdk/client/index.js";
import { isJsonObject } from "../../../sdk/contract/json.js";
import { apiCommand } from "../connect.js";
import { followRun } from "../follow-run.js";
import { integer, type ParamsFlags, pairs, readParams, withParamsFlags } from "../inputs.js";
import { warnOfImportErrors, warnOfOldCode } from "../old-code.js";
import { report, warn } from "../output.js";

interface TriggerFlags extends ParamsFlags {
  idempotencyKey?: string;
  logicalDate?: string;
  runAfter?: string;
  priority?: number;
  label?: Labels;
  wait?: boolean;
  watch?: boolean;
}

/** Most schemas drop a key that they do not know, so a mistyped param would quietly get its default. */
function warnOfDroppedParams(given: unknown, kept: unknown, schema: unknown): void {
  if (!isJsonObject(given) || !isJsonObject(kept) || !isJsonObject(schema) || !isJsonObject(schema.properties)) return;
  const known = Object.keys(schema.properties);
  const dropped = Object.keys(given).filter((key) => !known.includes(key) && !Object.hasOwn(kept, key));
  if (dropped.length > 0)
    warn(`The DAG's schema dropped ${dropped.join(", ")} from the params. It takes ${known.join(", ") || "none"}.`);
}

/** Both `dags trigger` and `runs trigger`. */
export function triggerCommand(parent: Command): void {
  const command = apiCommand<TriggerFlags>(parent, "trigger <dag>", "start a run", async (client, flags, dagId) => {
    const { idempotencyKey, logicalDate, runAfter, priority, label: labels } = flags;
    const params = await readParams(flags);
    const options = { params, idempotencyKey, logicalDate, runAfter, priority, labels };
    const run = await client.runs.trigger(dagId, options).catch(async (error) => {
      if (error.code === "DAG_NOT_FOUND" && !flags.json) await warnOfImportErrors(client);
      throw error;
    });
    const news = run.created
      ? `Triggered run ${run.id} of ${dagId}.`
      : `That key belongs to run ${run.id} of ${dagId}.`;
    const follows = flags.wait || flags.watch;
    if (!follows) report(flags, run, news);
    else if (!flags.json) warn(news);
    const [dag, stored] = await Promise.all([client.dags.get(dagId), client.runs.get(run)]);
    if (run.created) {
      warnOfOldCode(dag);
      warnOfDroppedParams(params, stored?.params, dag?.version.paramsSchema);
    }
    if (flags.json && !follows) return;
    const paused = stored?.waitingFor.some(({ kind }) => kind === "DAG_PAUSED");
    if (paused) warn(`The DAG is paused, so the run waits for \`dagwire dags unpause ${dagId}\`.`);
    if (follows) await followRun(client, run.id, flags);
  });
  withParamsFlags(command)
    .option("--idempotency-key <key>", "the same key gives the same run")
    .option("--logical-date <date>", "the date that the run is for")
    .option("--run-after <date>", "hold the run until then")
    .option("--priority <number>", "higher goes first, among runs and their tasks (default: 0)", integer)
    .option("--label <key=value>", "label the run; may be repeated", pairs)
    .option("--wait", "wait for the run's end, and exit with its outcome")
    .option("--watch", "as --wait, and show its tasks as they change");
}
