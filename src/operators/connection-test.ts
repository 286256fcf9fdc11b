import * as v from "valibot";
import type { TaskContext } from "../../sdk/task/context.js";
import { checkSmtp, SMTP_CONNECTION_TYPES } from "./email.js";
import { executor } from "./executor.js";
import { badConnection } from "./hooks/connection.js";
import { checkStatus, httpHook } from "./hooks/http.js";
import { connectionChecks } from "./services/checks.js";
import { checkSlack, SLACK_CONNECTION_TYPES } from "./slack.js";

type Check = (context: TaskContext, id: string) => Promise<unknown>;

/** Many APIs have nothing at their root, which still shows that the server is there. */
const checkHttp: Check = async (context, id) => {
  const hook = await httpHook(context, id);
  const allowStatus = [404, 405];
  // The hook lets any status pass if the connection has check_response off.
  checkStatus(await hook.request({ allowStatus }), "GET", hook.resolve(), allowStatus);
};

const CHECKS = new Map<string, Check>([
  ...Object.entries({ ...connectionChecks, http: checkHttp, https: checkHttp }),
  ...SMTP_CONNECTION_TYPES.map((type) => [type, checkSmtp] as const),
  ...SLACK_CONNECTION_TYPES.map((type) => [type, checkSlack] as const),
]);

export const connectionTest = executor(v.strictObject({ id: v.string() }), async ({ id }, { context }) => {
  const connection = await context.connection(id);
  const check = CHECKS.get(connection.type.toLowerCase());
  if (!check)
    throw badConnection(
      connection,
      `has the type ${connection.type}, and only these can be tested: ${[...CHECKS.keys()].sort().join(", ")}`,
    );
  await check(context, id);
});
