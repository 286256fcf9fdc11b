import { isSensitiveName, secretsIn } from "../../sdk/contract/connection-formats.js";
import { checkSize, DagwireError, type Json, LIMITS } from "../../sdk/contract/index.js";
import type { VariableRow } from "../store/generated/rows.js";
import { encodeDescription, nextUpdatedAt, type Origin, storedOrigin } from "./entries.js";
import type { KeyRing } from "./key-ring.js";

export interface VariableInput {
  key: string;
  /** Absent keeps the stored value. */
  value?: string;
  /** Absent: true if it was secret before, or if its key or its value suggests so. */
  secret?: boolean;
  /** Absent keeps the stored text, and null removes it. */
  description?: string | null;
}

/** `value` is null for a secret, and when its encryption key is lost. */
export type VariableView = { key: string; value: string | null; secret: boolean } & Origin;

const owner = (storedKey: string): string => `variable ${storedKey}`;

/** Plain text is not even tried as JSON, because a failed parse costs more than encrypting the value. */
function contentOf(value: string): Json {
  try {
    return /^\s*["[{]/.test(value) ? JSON.parse(value) : value;
  } catch {
    return value;
  }
}

export function looksSecret(key: string, value: string): boolean {
  if (isSensitiveName(key)) return true;
  return secretsIn(contentOf(value)).length > 0;
}

export function environmentVariableView(key: string, value: string): VariableView {
  const secret = looksSecret(key, value);
  return {
    key,
    value: secret ? null : value,
    secret,
    description: null,
    source: "ENVIRONMENT",
    readable: true,
    updatedAt: null,
  };
}

function keptValue(
  { key, secret }: VariableInput,
  previous: VariableRow | undefined,
): Pick<VariableRow, "sealed" | "secret"> {
  if (!previous) throw new DagwireError("INVALID_INPUT", `The variable "${key}" is new, so it needs a value.`);
  if (previous.secret && secret === false) {
    throw new DagwireError("INVALID_INPUT", `The variable "${key}" is secret. To make it plain, give its value again.`);
  }
  return { sealed: previous.sealed, secret: secret ?? previous.secret };
}

export function sealVariable(keys: KeyRing, input: VariableInput, previous: VariableRow | undefined): VariableRow {
  const { key, value, secret, description } = input;
  if (key.trim() === "" || key.length > LIMITS.keyLength) {
    throw new DagwireError("INVALID_INPUT", `A variable's key must have 1 to ${LIMITS.keyLength} characters.`);
  }
  const storedKey = JSON.stringify(key);
  return {
    key: storedKey,
    ...(value === undefined
      ? keptValue(input, previous)
      : {
          sealed: keys.seal(checkSize(value, `The ${owner(storedKey)}`, LIMITS.paramsSize), owner(storedKey)),
          secret: secret ?? (previous?.secret || looksSecret(key, value)),
        }),
    description: description === undefined ? (previous?.description ?? null) : encodeDescription(description),
    updatedAt: nextUpdatedAt(previous),
  };
}

/** The names of what a change has changed, for the audit log. */
export function changedParts(keys: KeyRing, before: VariableRow, after: VariableRow): string[] {
  const valueIn = ({ key, sealed }: VariableRow): unknown => keys.tryOpen(sealed, owner(key));
  return [
    ...(valueIn(before) !== valueIn(after) ? ["value"] : []),
    ...(["secret", "description"] as const).filter((name) => before[name] !== after[name]),
  ];
}

export function openVariable(keys: KeyRing, row: VariableRow): string {
  return keys.open(row.sealed, owner(row.key));
}

export function storedVariableView(keys: KeyRing, row: VariableRow): VariableView {
  const value = row.secret ? null : (keys.tryOpen<string>(row.sealed, owner(row.key)) ?? null);
  return {
    key: JSON.parse(row.key),
    value,
    secret: row.secret,
    ...storedOrigin(row, row.secret ? keys.hasKeyOf(row.sealed) : value !== null),
  };
}

export function resealVariable(keys: KeyRing, row: VariableRow): VariableRow {
  return { ...row, sealed: keys.seal(openVariable(keys, row), owner(row.key)) };
}
