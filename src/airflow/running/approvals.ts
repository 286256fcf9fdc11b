// Airflow's human-in-the-loop operators are approvals. Their trigger runs only once there is an answer, or no time left.
import type { Json, JsonObject, Outcome } from "../../../sdk/contract/index.js";
import type { Job } from "../../../sdk/worker/executor.js";
import { type Channel, type Handlers, isoformat } from "../../operators/python/airflow-messages.js";
import type { ParamDescription } from "../description.js";
import { schemaOfParams } from "../params.js";

export type Question = NonNullable<Extract<Outcome, { status: "deferred" }>["question"]>;

export interface HumanRequest {
  subject: string;
  body: string | null;
  options: string[];
  defaults: string[] | null;
  multiple: boolean | null;
  params: Record<string, ParamDescription & { value: Json }> | null;
}

/** The answer has the fields of Airflow's own API. */
export function questionOf(request: HumanRequest, timeoutMs: number | undefined): Question {
  const { subject, body, options, defaults, multiple } = request;
  const params = Object.entries(request.params ?? {}).map(([name, { schema, description, value }]) => [
    name,
    { schema, description, default: value },
  ]);
  const chosen_options: JsonObject = {
    type: "array",
    items: { type: "string", enum: options },
    minItems: 1,
    maxItems: multiple ? options.length : 1,
    ...(defaults && { default: defaults }),
  };
  const params_input = { ...schemaOfParams(Object.fromEntries(params)), additionalProperties: false, default: {} };
  const properties = { chosen_options, ...(params.length > 0 && { params_input }) };
  const answerSchema = { type: "object", properties, required: ["chosen_options"], additionalProperties: false };
  return { prompt: body ? `${subject}\n\n${body}` : subject, answerSchema, timeoutMs };
}

export function answerHandlers({ task: { taskId, mapIndex } }: Job, channel: Channel): Handlers {
  const type = "HITLDetailResponse";
  return {
    async GetHITLDetailResponse() {
      const text = await channel.request({ op: "xcomPull", taskId, mapIndex, key: "approval" });
      if (typeof text !== "string") return { type, response_received: false };
      const { answer, by, at } = JSON.parse(text);
      return { type, response_received: true, responded_by_user: { id: by, name: by }, responded_at: at, ...answer };
    },
    UpdateHITLDetail: () => ({ type, response_received: true, responded_at: isoformat(Date.now()) }),
  };
}
