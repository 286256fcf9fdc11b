import { type ConnectionInput, maskSecrets } from "../../sdk/contract/connection-formats.js";
import type { Connection } from "../../sdk/contract/index.js";
import type { ConnectionRow } from "../store/generated/rows.js";
import { encodeDescription, nextUpdatedAt, type Origin, storedOrigin } from "./entries.js";
import type { KeyRing } from "./key-ring.js";

/** A connection without its secrets. */
export type ConnectionView = Omit<Connection, "password"> & { hasPassword: boolean } & Origin;

const owner = (id: string): string => `connection "${id}"`;

export function environmentConnectionView({ password, description, ...fields }: ConnectionInput): ConnectionView {
  return {
    ...fields,
    ...(fields.host && { host: maskSecrets(fields.host) }),
    extra: maskSecrets(fields.extra),
    hasPassword: Boolean(password),
    description: description ?? null,
    source: "ENVIRONMENT",
    readable: true,
    updatedAt: null,
  };
}

/** Only the id and the type rest in the clear: any other field may hold a secret under an innocent name. */
export function sealConnection(
  keys: KeyRing,
  { description, ...connection }: ConnectionInput,
  previous: ConnectionRow | undefined,
): ConnectionRow {
  const { id, type, password } = connection;
  return {
    id,
    visible: JSON.stringify({ type, hasPassword: Boolean(password) }),
    sealed: keys.seal(connection, owner(id)),
    description: encodeDescription(description),
    updatedAt: nextUpdatedAt(previous),
  };
}

export function openConnection(keys: KeyRing, row: ConnectionRow): Connection {
  return keys.open(row.sealed, owner(row.id));
}

/** What a change is laid over. A connection that cannot be decrypted can only be set anew, with its type or a URI. */
export function editableFields(keys: KeyRing, row: ConnectionRow, anew: boolean): Partial<ConnectionInput> {
  const connection = anew ? keys.tryOpen<Connection>(row.sealed, owner(row.id)) : openConnection(keys, row);
  return { ...connection, description: JSON.parse(row.description ?? "null") };
}

/** A connection whose key is lost is still listed, so that it can be set again or deleted. */
export function storedConnectionView(keys: KeyRing, row: ConnectionRow): ConnectionView {
  const connection = keys.tryOpen<Connection>(row.sealed, owner(row.id));
  const fields = connection
    ? environmentConnectionView(connection)
    : { id: row.id, ...JSON.parse(row.visible), extra: {} };
  return { ...fields, ...storedOrigin(row, connection !== undefined) };
}

export function resealConnection(keys: KeyRing, row: ConnectionRow): ConnectionRow {
  return { ...row, sealed: keys.seal(openConnection(keys, row), owner(row.id)) };
}
