import * as v from "valibot";
import { executor } from "../executor.js";
import { hiveHook } from "../hooks/hive.js";

const Args = v.strictObject({
  table: v.string(),
  partition: v.optional(v.union([v.string(), v.record(v.string(), v.string())]), "ds='{{ ds }}'"),
  connection: v.optional(v.string()),
});

export const hivePartition = executor(Args, async (args, task) => {
  const table = await task.render("table", args.table);
  // A filter is read here, not by the server, and its strings are quoted as standard SQL's.
  const quoting = typeof args.partition === "string" ? ({ sql: "trino" } as const) : "text";
  const filter = await task.render("partition", args.partition, quoting);
  task.beforeActing?.();
  const hive = await hiveHook(task.context, args.connection);
  const [found] = await hive.partitions(table, filter);
  task.context.log(`${table} has ${found ? "a" : "no"} partition that fits`, filter);
  return found ?? false;
});
