import { type ConnectionInput, maskSecrets } from "../../sdk/contract/connection-formats.js";
import type { Connection } from "../../sdk/contract/index.js";
import type { ConnectionRow } from "../store/generated/rows.js";
import { encodeDescription, type Origin, storedOrigin } from "./entries.js";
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
    updatedAt: null,
  };
}

/** Only the id and the type rest in the clear: any other field may hold a secret under an innocent name. */
export function sealConnection(keys: KeyRing, { description, ...connection }: ConnectionInput): ConnectionRow {
  const { id, type, password } = connection;
  return {
    id,
    visible: JSON.stringify({ type, hasPassword: Boolean(password) }),
    sealed: keys.seal(connection, owner(id)),
    description: encodeDescription(description),
    updatedAt: Date.now(),
  };
}

export function openConnection(keys: KeyRing, row: ConnectionRow): Connection {
  return keys.open(row.sealed, owner(row.id));
}

export function tryOpenConnection(keys: KeyRing, row: ConnectionRow): Connection | undefined {
  return keys.tryOpen(row.sealed, owner(row.id));
}

/** A connection whose key is lost is still listed, so that it can be set again or deleted. */
export function storedConnectionView(keys: KeyRing, row: ConnectionRow): ConnectionView {
  const connection = tryOpenConnection(keys, row);
  const fields = connection
    ? environmentConnectionView(connection)
    : { id: row.id, ...JSON.parse(row.visible), extra: {} };
  return { ...fields, ...storedOrigin(row) };
}

export function resealConnection(keys: KeyRing, row: ConnectionRow): ConnectionRow {
  return { ...row, sealed: keys.seal(openConnection(keys, row), owner(row.id)) };
}
