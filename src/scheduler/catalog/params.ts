// Checking a run's params against a version, as far as the server can.
import { createHash } from "node:crypto";
import {
  canonicalJson,
  checkSize,
  DagwireError,
  encodeJson,
  fromParts,
  isJsonObject,
  type JsonObject,
  type JsonText,
  LIMITS,
  partsOf,
  type StoredValue,
  sliceParts,
} from "../../../sdk/contract/index.js";
import { Masker } from "../../../sdk/contract/masker.js";
import type { RunRow } from "../../store/generated/rows.js";
import type { Pieces } from "../../store/pieces.js";
import type { Version } from "../../store/versions.js";
import { compileSchema } from "./json-schema.js";

/** With `givenParams` and no `revivedParams`, a worker has yet to parse them. */
export type Params = Pick<RunRow, "params" | "givenParams" | "revivedParams" | "concurrencyKey">;

export const needsParsing = ({ givenParams, revivedParams }: Params): boolean =>
  givenParams !== null && revivedParams === null;

export function invalidParams({ manifest }: Version, problem: string, path: string[] = []): DagwireError {
  const message = `Invalid params for DAG "${manifest.id}": ${problem.replace(/\.$/, "")}.`;
  return new DagwireError("INVALID_PARAMS", message, { path: ["params", ...path] });
}

export function encodeParams(given: unknown): JsonText {
  return given == null ? "{}" : encodeJson(given, "The params", LIMITS.paramsSize, "INVALID_PARAMS");
}

/** The run queue that these params belong in. Empty for a DAG with no concurrency key. */
export function queueKeyOf({ manifest: { concurrency } }: Version, text: JsonText, secrets: string[] = []): string {
  if (!concurrency) return "";
  const params: JsonObject = JSON.parse(text);
  const value = canonicalJson(Object.hasOwn(params, concurrency.key) ? params[concurrency.key] : null);
  if (Masker.of(secrets).secretsInJson(value).length > 0) {
    const message = `The param "${concurrency.key}" holds a secret, so it cannot be the concurrency key.`;
    throw new DagwireError("INVALID_PARAMS", message, { path: ["params", concurrency.key] });
  }
  return `key:${value.length <= 64 ? value : createHash("sha256").update(value).digest("base64url")}`;
}

/** The params with their defaults filled in. */
function validate(version: Version, text: JsonText): JsonText {
  const { paramsSchema, paramsParsedByWorker } = version.manifest;
  if (text[0] === "{" && (!paramsSchema || paramsParsedByWorker)) return text;
  const value: unknown = JSON.parse(text);
  if (!isJsonObject(value)) throw invalidParams(version, "they must be an object");
  const fault = paramsSchema && compileSchema(paramsSchema, "The params schema")(value);
  if (fault) throw invalidParams(version, fault.message, fault.path);
  // Airflow's `conf` holds only what the caller passed.
  return paramsSchema?.["x-fillDefaults"] === false ? text : JSON.stringify(value);
}

export function checkParams(version: Version, given: JsonText, secrets?: string[]): Params {
  const params = validate(version, given);
  if (version.manifest.paramsParsedByWorker)
    return { params, givenParams: params, revivedParams: null, concurrencyKey: null };
  return {
    params,
    givenParams: null,
    revivedParams: null,
    concurrencyKey: queueKeyOf(version, params, secrets) || null,
  };
}

/** As `checkParams`, for a stored value. The outcome shares its pieces, and holds no text that a row could not. */
export async function checkStoredParams(pieces: Pieces, version: Version, given: StoredValue): Promise<Params> {
  const { paramsSchema, paramsParsedByWorker, concurrency } = version.manifest;
  checkSize(given, "The params", LIMITS.paramsSize);
  const [first] = partsOf(given);
  if (typeof first === "string" && first[0] === "{" && (paramsParsedByWorker || !(paramsSchema ?? concurrency))) {
    return {
      params: given,
      givenParams: paramsParsedByWorker ? given : null,
      revivedParams: null,
      concurrencyKey: null,
    };
  }
  const { checked, text, secrets } = await pieces.inspect(given, "The params", (text, secrets) => ({
    checked: checkParams(version, text, secrets),
    text,
    secrets,
  }));
  let params = given;
  if (checked.params !== text) {
    // Defaults are added at the end, unless they lie deeper.
    const kept = text.length - 1;
    params = checked.params.startsWith(text.slice(0, kept))
      ? fromParts([...sliceParts(partsOf(given), 0, kept), checked.params.slice(kept)])
      : await pieces.write(checked.params, secrets.length > 0 ? secrets : undefined);
  }
  return { ...checked, params, givenParams: checked.givenParams && params };
}

/** Whether two callers' params come to the same, for a run of this version. */
export function sameParams(version: Version, one: JsonText, other: JsonText): boolean {
  const [a, b] = [one, other].map((text) => canonicalJson(JSON.parse(validate(version, text))));
  return a === b;
}
