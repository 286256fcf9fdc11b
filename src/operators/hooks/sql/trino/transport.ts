import * as v from "valibot";
import type { Connection } from "../../../../../sdk/contract/index.js";
import { badConnection, baseUrlOf, extrasOf } from "../../connection.js";
import { type TransportSettings, Verify } from "../../transport/settings.js";

const Extras = {
  protocol: v.optional(v.picklist(["http", "https"])),
  verify: v.optional(Verify),
  auth: v.optional(v.string()),
  certs__client_cert_path: v.optional(v.string()),
  certs__client_key_path: v.optional(v.string()),
};

function certOf(connection: Connection, cert?: string, key?: string): TransportSettings["cert"] {
  if (!cert) throw badConnection(connection, "needs certs__client_cert_path, because its auth is certs");
  return [cert, key ?? cert];
}

/** Where the coordinator is, and how to reach it, from the extras of Airflow's hooks. */
export function transportOf(connection: Connection, hasSecret: boolean): { base: URL; settings: TransportSettings } {
  const { protocol, verify, auth, certs__client_cert_path, certs__client_key_path } = extrasOf(connection, Extras);
  const cert = auth === "certs" ? certOf(connection, certs__client_cert_path, certs__client_key_path) : undefined;
  const base = baseUrlOf(connection, protocol ?? (hasSecret || cert ? "https" : "http"));
  return { base, settings: { owner: `the connection ${connection.id}`, origin: base.origin, verify, cert } };
}
