import * as v from "valibot";
import { type JsonObject, messageOf } from "../../../sdk/contract/index.js";
import type { QuboleResult } from "../../../sdk/operators/services/warehouses.js";
import { executor, type OperatorTask } from "../executor.js";
import { FINAL_STATUSES, type QuboleHook, quboleHook } from "../hooks/qubole.js";
import { checkpointOf } from "./remote-work.js";

const Args = v.strictObject({
  query: v.string(),
  commandType: v.optional(v.picklist(["HiveCommand", "PrestoCommand", "SparkCommand"]), "HiveCommand"),
  label: v.optional(v.string()),
  tags: v.optional(v.array(v.string()), []),
  fields: v.optional(v.record(v.string(), v.unknown())),
  fetchResults: v.optional(v.boolean()),
  connection: v.optional(v.string()),
});

/** The command of an earlier attempt that was lost, if it is still running or has succeeded. */
async function earlierCommand(hook: QuboleHook, task: OperatorTask): Promise<number | undefined> {
  const id = await checkpointOf(task).get<number>();
  if (id === undefined || ["error", "cancelled", "cancelling"].includes((await hook.status(id)).status))
    return undefined;
  task.context.log(`Re-attaching to Qubole command ${id}.`);
  return id;
}

async function killLostCommand(connection: string | undefined, task: OperatorTask): Promise<void> {
  const id = await checkpointOf(task).get<number>();
  if (id === undefined) return;
  const hook = await quboleHook(task.context, connection);
  if (FINAL_STATUSES.includes((await hook.status(id)).status)) return;
  await hook.kill(id);
  const { status } = await hook.status(id);
  // The scheduler asks again, and gives up in the end.
  if (!FINAL_STATUSES.includes(status)) throw new Error(`Qubole command ${id} is still ${status}.`);
}

export const qubole = executor(Args, async (args, task): Promise<QuboleResult | undefined> => {
  if (task.cleanUp) return void (await killLostCommand(args.connection, task));
  const { context } = task;
  const { commandType } = args;
  const query = await task.render(
    "query",
    args.query,
    { sql: commandType === "PrestoCommand" ? "trino" : "hive" },
    ".sql",
  );
  const command = {
    ...args.fields,
    command_type: commandType,
    [commandType === "SparkCommand" ? "sql" : "query"]: query,
    label: await task.render("label", args.label),
    tags: [...(await task.render("tags", args.tags)), context.dagId, context.taskId, context.runId].filter(Boolean),
  };
  task.beforeActing?.();
  const hook = await quboleHook(context, args.connection);
  const id = (await earlierCommand(hook, task)) ?? (await hook.submit(command as JsonObject)).id;
  // The wait starts at once, because it is what kills the command if the task is being cancelled.
  const [{ status }] = await Promise.all([hook.wait(id), checkpointOf(task).set(id)]);
  task.write(await hook.logs(id).catch((error) => `The command's log is missing. ${messageOf(error)}\n`));
  if (status !== "done") throw new Error(`Qubole command ${id} ended with the status ${status}. See the log.`);
  return { id, ...(args.fetchResults && (await hook.results(id))) };
});
