import { isJsonObject } from "../contract/index.js";
import { type AnyTaskOptions, compileTask, optionalMs } from "./compile-task.js";
import { type Draft, invalid } from "./draft.js";
import { type Handle, isHandle } from "./handles.js";
import type { PatienceOptions } from "./options.js";
import { checkSchema, describeSchema } from "./schemas/describe.js";
import { jsonParser, type Schema } from "./schemas/schema.js";

export interface AnyReceiveOptions extends AnyTaskOptions, PatienceOptions {
  key?: unknown;
  messages?: Record<string, Schema>;
}

export function compileReceive(draft: Draft, id: string, what: string, options: AnyReceiveOptions): Handle {
  const { key, messages } = options;
  if (!isJsonObject(messages as unknown) || "~standard" in (messages as object)) {
    throw invalid(`${what} needs messages, each with its payload's schema, as in { paid: z.object({ … }) }.`);
  }
  if (key !== undefined && typeof key !== "string" && !isHandle(key)) {
    throw invalid(`${what}: key must be a param's name or a handle.`);
  }
  const described = Object.entries(messages ?? {}).map(([name, schema]) => {
    checkSchema(schema, `${what}: messages.${name}`, { dates: true });
    const { jsonSchema, exact } = describeSchema(schema);
    // The manifest can show that two exact schemas agree. Of any others, only the same object is sure to.
    if (!exact && (draft.messages.get(name)?.schema ?? schema) !== schema) {
      throw invalid(`${what}: another task has another schema for the message "${name}". Give both the same constant.`);
    }
    draft.messages.set(name, { schema, parse: jsonParser(schema, "The payload is invalid", "INVALID_INPUT") });
    return [name, { schema: jsonSchema, parsedByWorker: draft.parsedByWorker({ exact }) }] as const;
  });
  return compileTask(draft, id, what, isHandle(key) ? { ...options, inputs: { key } } : options, {
    kind: "receive",
    messages: Object.fromEntries(described),
    keyParam: typeof key === "string" ? key : undefined,
    timeoutMs: optionalMs(options.timeout, what, "timeout"),
    softFail: options.softFail,
  });
}
