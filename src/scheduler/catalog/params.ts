// Checking a run's params against a version, as far as the server can.

import {
  canonicalJson,
  checkSize,
  DagwireError,
  encodeJson,
  fromParts,
  isJsonObject,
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
import { keyNamesOf, pickKeyParams } from "./key-params.js";

/** With `givenParams` and no `revivedParams`, a worker has yet to parse them. */
export type Params = Pick<RunRow, "params" | "givenParams" | "revivedParams" | "keyParams">;

export const needsParsing = ({ givenParams, revivedParams }: Params): boolean =>
  givenParams !== null && revivedParams === null;

export function invalidParams({ manifest }: Version, problem: string, path: string[] = []): DagwireError {
  const message = `Invalid params for DAG "${manifest.id}": ${problem.replace(/\.$/, "")}.`;
  return new DagwireError("INVALID_PARAMS", message, { path: ["params", ...path] });
}

export function encodeParams(given: unknown): JsonText {
  return given == null ? "{}" : encodeJson(given, "The value of params", LIMITS.paramsSize, "INVALID_PARAMS");
}

/** The params with their defaults filled in. */
function validate(version: Version, text: JsonText, secrets: string[] = []): JsonText {
  const { paramsSchema, paramsParsedByWorker } = version.manifest;
  if (text[0] === "{" && (!paramsSchema || paramsParsedByWorker)) return text;
  const value: unknown = JSON.parse(text);
  if (!isJsonObject(value)) throw invalidParams(version, "they must be an object");
  const fault = paramsSchema && compileSchema(paramsSchema, "The params schema")(value);
  if (fault) {
    // The fault names keys, and one of those can be a secret.
    const masker = Masker.of(secrets);
    throw invalidParams(
      version,
      masker.mask(fault.message),
      fault.path.map((key) => masker.mask(key)),
    );
  }
  // Airflow's `conf` holds only what the caller passed.
  return paramsSchema?.["x-fillDefaults"] === false ? text : JSON.stringify(value);
}

export function checkParams(version: Version, given: JsonText, secrets?: string[]): Params {
  const params = validate(version, given, secrets);
  const givenParams = version.manifest.paramsParsedByWorker ? params : null;
  return { params, givenParams, revivedParams: null, keyParams: pickKeyParams(version, params, secrets) };
}

/** As `checkParams`, for a stored value. The outcome shares its pieces, and holds no text that a row could not. */
export async function checkStoredParams(pieces: Pieces, version: Version, given: StoredValue): Promise<Params> {
  const { paramsSchema, paramsParsedByWorker } = version.manifest;
  checkSize(given, "The value of params", LIMITS.paramsSize);
  const [first] = partsOf(given);
  if (
    typeof first === "string" &&
    first[0] === "{" &&
    (paramsParsedByWorker || !paramsSchema) &&
    keyNamesOf(version).length === 0
  ) {
    return {
      params: given,
      givenParams: paramsParsedByWorker ? given : null,
      revivedParams: null,
      keyParams: null,
    };
  }
  // Many of these can wait at once, and what their promises are given stays in memory long after. So texts stay inside.
  const { params, keyParams, unstored } = await pieces.inspect(given, "The value of params", (text, secrets) => {
    const { params, keyParams } = checkParams(version, text, secrets);
    if (params === text) return { params: given, keyParams };
    // Defaults are added at the end, unless they lie deeper.
    const kept = text.length - 1;
    if (!params.startsWith(text.slice(0, kept))) return { params, keyParams, unstored: { secrets } };
    return { params: fromParts([...sliceParts(partsOf(given), 0, kept), params.slice(kept)]), keyParams };
  });
  const stored = unstored
    ? await pieces.write(params, unstored.secrets.length > 0 ? unstored.secrets : undefined)
    : params;
  return { params: stored, givenParams: paramsParsedByWorker ? stored : null, revivedParams: null, keyParams };
}

/** Whether two callers' params come to the same, for a run of this version. */
export function sameParams(version: Version, one: JsonText, other: JsonText): boolean {
  const [a, b] = [one, other].map((text) => canonicalJson(JSON.parse(validate(version, text))));
  return a === b;
}
