// Lays a caller's changes over a stored connection.
import {
  type ConnectionInput,
  checkConnection,
  parseConnection,
  unmask,
} from "../../sdk/contract/connection-formats.js";
import { canonicalJson, DagwireError, isJsonObject, type Json, type JsonObject } from "../../sdk/contract/index.js";

const FIELDS = ["type", "host", "port", "login", "password", "schema", "description"] as const;

/** A field that is absent keeps its stored value, and null removes it. */
export type ConnectionChange = { [Field in (typeof FIELDS)[number]]?: ConnectionInput[Field] | null } & {
  id: string;
  /** Takes the place of all that is stored but the description. */
  uri?: string | null;
  extra?: unknown;
  /** Changes single fields of `extra`, by the same rule. */
  extraPatch?: unknown;
};

function patched(extra: JsonObject, patch: unknown): JsonObject {
  if (!isJsonObject(patch)) throw new DagwireError("INVALID_INPUT", "The changes to extra must be a JSON object.");
  return Object.fromEntries(Object.entries({ ...extra, ...patch }).filter(([name]) => patch[name] !== null));
}

/** A secret that comes back as the mask that the API showed keeps its stored value. */
export function editConnection(stored: Partial<ConnectionInput>, change: ConnectionChange): ConnectionInput {
  const { id, uri, extraPatch, ...fields } = change;
  const base = uri == null ? stored : { description: stored.description, ...parseConnection(id, uri) };
  const given = Object.entries(fields).filter(([, value]) => value !== undefined);
  const edited = checkConnection(id, { ...base, ...Object.fromEntries(given) });
  if (extraPatch != null) edited.extra = patched(edited.extra, extraPatch);
  const secretParts = ({ host = "", password = "", extra = {} }: Partial<ConnectionInput>) => ({
    host,
    password,
    extra,
  });
  const restored = unmask(secretParts(edited), secretParts(stored), `The connection "${id}"`);
  return checkConnection(id, { ...edited, ...restored });
}

/** The names of the fields that differ, for the audit log. */
export function changedFields(before: Partial<ConnectionInput>, after: ConnectionInput): string[] {
  const differ = (a: Json | undefined, b: Json | undefined): boolean =>
    canonicalJson(a ?? null) !== canonicalJson(b ?? null);
  const extraNames = Object.keys({ ...before.extra, ...after.extra });
  return [
    ...FIELDS.filter((name) => differ(before[name], after[name])),
    ...extraNames.filter((name) => differ(before.extra?.[name], after.extra[name])).map((name) => `extra.${name}`),
  ];
}
