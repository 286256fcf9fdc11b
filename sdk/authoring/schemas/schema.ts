import type { StandardSchemaV1 } from "@standard-schema/spec";
import { DagwireError, type ErrorCode, type JsonObject } from "../../contract/index.js";
import type { Parser } from "../../task/dag.js";

/** A Standard Schema, such as one from Zod, Valibot or ArkType. */
export type Schema = StandardSchemaV1;

/** What callers pass. */
export type InputOf<S> = S extends Schema ? StandardSchemaV1.InferInput<S> : JsonObject;
/** What tasks receive. */
export type ParamsOf<S> = S extends Schema ? StandardSchemaV1.InferOutput<S> : JsonObject;

type Issue = StandardSchemaV1.Issue;
type Result = StandardSchemaV1.Result<unknown>;

const MOST_ISSUES_SHOWN = 5;

export function pathOf({ path = [] }: Issue): string[] {
  return Array.from(path, (step) => String(typeof step === "object" ? step.key : step));
}

export function describeIssues(issues: readonly Issue[]): string {
  const faults = Array.from(issues.slice(0, MOST_ISSUES_SHOWN), (issue) => {
    const place = pathOf(issue).join(".");
    // ArkType's messages begin with the place.
    return place && !issue.message.startsWith(`${place} `) ? `${place}: ${issue.message}` : issue.message;
  });
  return faults.join("; ").slice(0, 1_000);
}

function unwrap(result: Result, refusal: string, code: ErrorCode): unknown {
  if (!result.issues) return result.value;
  const [first] = result.issues;
  throw new DagwireError(code, `${refusal}: ${describeIssues(result.issues)}.`, { path: first && pathOf(first) });
}

export function paramsParser(schema: Schema): Parser {
  return async (params) =>
    unwrap(await schema["~standard"].validate(params), "The params are invalid", "INVALID_PARAMS");
}

/** For a value that has been through JSON: where the schema wants a `Date`, a date's string stands for one. */
export function jsonParser(schema: Schema, refusal: string, code: ErrorCode): Parser {
  return async (json) => {
    const root = { value: structuredClone(json) };
    const result = await schema["~standard"].validate(json);
    const revived = Array.from(result.issues ?? []).filter((issue) => reviveDate(root, issue));
    return unwrap(revived.length > 0 ? await schema["~standard"].validate(root.value) : result, refusal, code);
  };
}

function reviveDate(root: object, issue: Issue): boolean {
  // Zod, Valibot and ArkType all say what they expected in this field.
  if (!/^(a )?date$/i.test(String((issue as { expected?: unknown }).expected))) return false;
  const path = ["value", ...pathOf(issue)];
  const key = path.pop() as string;
  const holder = path.reduce<unknown>((item, step) => Object(item)[step], root) as Record<string, unknown> | undefined;
  const text = holder?.[key];
  if (!holder || typeof text !== "string" || !/^\d{4}-\d\d-\d\d(T|$)/.test(text)) return false;
  holder[key] = new Date(text);
  return true;
}
