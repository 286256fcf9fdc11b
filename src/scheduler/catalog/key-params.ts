// The params that the scheduler itself goes by: those that a DAG names as a key of some kind.
import { createHash } from "node:crypto";
import {
  canonicalJson,
  DagwireError,
  isReference,
  type JsonObject,
  type JsonText,
} from "../../../sdk/contract/index.js";
import { Masker } from "../../../sdk/contract/masker.js";
import type { RunRow } from "../../store/generated/rows.js";
import type { Version } from "../../store/versions.js";
import { getOrAdd } from "../pass/maps.js";

/** A longer value is of no use as a message's key, and the other keys only compare it. */
const KEPT_LENGTH = 2_000;

const names = new WeakMap<Version, string[]>();

export const shorten = (text: string, length = 64): string =>
  text.length <= length ? text : createHash("sha256").update(text).digest("base64url");

export function keyNamesOf(version: Version): string[] {
  return getOrAdd(names, version, () => {
    const { concurrency, debounce, tasks } = version.manifest;
    const ofTasks = tasks.flatMap(({ rateLimit, role }) => [
      rateLimit?.per,
      role?.kind === "receive" ? role.keyParam : undefined,
    ]);
    return [...new Set([concurrency?.key, debounce?.key, ...ofTasks])].filter((name) => name !== undefined);
  });
}

/** A run's `keyParams` column. */
export function pickKeyParams(version: Version, text: JsonText, secrets: string[] = []): JsonText | null {
  const wanted = keyNamesOf(version);
  if (wanted.length === 0) return null;
  const params: JsonObject = JSON.parse(text);
  const picked = wanted.map((name) => {
    const value = canonicalJson(Object.hasOwn(params, name) ? params[name] : null);
    if (Masker.of(secrets).secretsInJson(value).length > 0) {
      throw new DagwireError("INVALID_PARAMS", `The param "${name}" holds a secret, so it cannot be a key.`, {
        path: ["params", name],
      });
    }
    return [name, value.length <= KEPT_LENGTH ? JSON.parse(value) : [shorten(value)]];
  });
  return JSON.stringify(Object.fromEntries(picked));
}

/** One param, as canonical JSON. Params that would take a read are judged by what was picked when they were checked. */
export function keyParam({ params, keyParams }: Pick<RunRow, "params" | "keyParams">, name: string): JsonText {
  const picked: JsonObject = JSON.parse(keyParams ?? "{}");
  const source: JsonObject = Object.hasOwn(picked, name) || isReference(params) ? picked : JSON.parse(params);
  return canonicalJson(Object.hasOwn(source, name) ? source[name] : null);
}
