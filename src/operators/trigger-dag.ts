import * as v from "valibot";
import { encodeJson, LIMITS } from "../../sdk/contract/index.js";
import { toEpochMilliseconds } from "../../sdk/contract/instant.js";
import { executor } from "./executor.js";

const Args = v.strictObject({
  dagId: v.string(),
  params: v.optional(v.record(v.string(), v.unknown()), {}),
  logicalDate: v.optional(v.string()),
  wait: v.optional(v.boolean(), false),
});

export const triggerDag = executor(Args, async (args, task) => {
  const date = await task.render("logicalDate", args.logicalDate);
  task.triggerRun({
    dagId: await task.render("dagId", args.dagId),
    params: encodeJson(await task.render("params", args.params, "data"), "The value of params", LIMITS.paramsSize),
    logicalDate: date === undefined ? undefined : toEpochMilliseconds(date, task.run.timezone, "logicalDate"),
    wait: args.wait,
  });
});
