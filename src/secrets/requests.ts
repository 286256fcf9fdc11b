// What tasks ask about connections and variables.
import type { Json, TaskRequest } from "../../sdk/contract/index.js";
import type { Write } from "./entries.js";
import type { Secrets } from "./secrets.js";

export type SecretsRequest = Extract<TaskRequest, { op: "connection" | `variable${string}` }>;

export function isSecretsRequest(request: TaskRequest): request is SecretsRequest {
  return request.op === "connection" || request.op.startsWith("variable");
}

/** `commit` stores a change with an audit entry, whose action is the request's `op`. */
export async function answerRequest(secrets: Secrets, request: SecretsRequest, commit: Write): Promise<Json> {
  if (request.op === "connection") return ((await secrets.getConnection(request.id)) ?? null) as Json;
  if (request.op === "variableGet") return (await secrets.getVariable(request.key)) ?? null;
  if (request.op === "variableSet") {
    const { key, value, secret } = request;
    return { secret: (await secrets.setVariable({ key, value, secret }, commit)).secret };
  }
  await secrets.deleteVariable(request.key, commit);
  return null;
}
