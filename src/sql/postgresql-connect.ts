// Connects to PostgreSQL as libpq does. The store and the SQL hook both connect through here.
import { existsSync, readFileSync } from "node:fs";
import pg from "pg";
import { messageOf } from "../../sdk/contract/index.js";
import { tlsOptions } from "./tls.js";

export const SSL_MODES = ["disable", "allow", "prefer", "require", "verify-ca", "verify-full"] as const;

/** By libpq's names. */
export interface PostgresTls {
  sslmode?: (typeof SSL_MODES)[number];
  /** A path, or "system". */
  sslrootcert?: string;
  sslcrl?: string;
  sslcert?: string;
  sslkey?: string;
  sslpassword?: string;
}

export type Encryption = NonNullable<pg.ClientConfig["ssl"]>;

/** Debian's, Red Hat's, and that of Alpine and macOS. */
const SYSTEM_BUNDLES = ["/etc/ssl/certs/ca-certificates.crt", "/etc/pki/tls/certs/ca-bundle.crt", "/etc/ssl/cert.pem"];
/** The code with which pg_hba.conf turns a client away. */
const NOT_AUTHORIZED = "28000";

/** The ways that the mode allows, in the order in which to try them. `false` is plain text. */
function encryptionsFor(host: string | undefined, settings: PostgresTls): Encryption[] {
  const { sslrootcert, sslcrl, sslcert: cert, sslkey: key, sslpassword: passphrase } = settings;
  const system = sslrootcert === "system";
  const { sslmode = system ? "verify-full" : "prefer" } = settings;
  if (system && sslmode !== "verify-full") throw new Error("sslrootcert=system needs sslmode=verify-full");
  if (sslmode === "disable" || host?.startsWith("/")) return [false];
  // Whoever could pass a false certificate could as well refuse TLS, so these two modes check none.
  const optional = sslmode === "allow" || sslmode === "prefer";
  const unchecked = optional || (sslmode === "require" && !sslrootcert);
  // Anyone can get some certificate from a public authority, so there the host's name is always checked.
  const verify = unchecked ? "none" : sslmode === "verify-full" || !sslrootcert ? "host" : "authority";
  const ca = system ? process.env.SSL_CERT_FILE || SYSTEM_BUNDLES.find(existsSync) : sslrootcert;
  const crl = sslcrl && !unchecked ? readFileSync(sslcrl) : undefined;
  const tls = { ...tlsOptions({ verify, ca: unchecked ? undefined : ca, cert, key }), crl, passphrase };
  return optional ? (sslmode === "allow" ? [false, tls] : [tls, false]) : [tls];
}

function lacksTls(error: unknown): boolean {
  return messageOf(error).includes("does not support SSL");
}

/** Whether the server might take the same client with TLS instead of without, or the reverse. */
export function refusesEncryption(error: unknown): boolean {
  return lacksTls(error) || (error as pg.DatabaseError).code === NOT_AUTHORIZED;
}

/** A client that keeps the promise of `channel_binding=require`, which the driver takes only as a preference. */
export class PostgresClient extends pg.Client {
  constructor(config: pg.ClientConfig) {
    super(config);
    // A lost link also fails the statement that is running, or the next one.
    this.on("error", () => {});
    if (!config.enableChannelBinding) return;
    let bound = false;
    const demand = (): void => {
      if (!bound) this.connection.stream.destroy(new Error("channel_binding=require needs TLS and a SCRAM password"));
    };
    this.connection.on("authenticationSASL", ({ mechanisms }) => {
      bound = Boolean(config.ssl) && mechanisms.includes("SCRAM-SHA-256-PLUS");
      demand();
    });
    for (const kind of ["CleartextPassword", "MD5Password"]) this.connection.on(`authentication${kind}`, demand);
    this.connection.on("authenticationOk", () => {
      demand();
      if (!bound) this.connection.emit("error", this.connection.stream.errored);
    });
  }
}

/** Also gives the encryption that the server took, so that further connections need no second try. */
export async function connectPostgres(
  config: pg.ClientConfig,
  tls: PostgresTls,
): Promise<{ client: pg.Client; ssl: Encryption }> {
  let refusal: unknown;
  for (const ssl of encryptionsFor(config.host, tls)) {
    const client = new PostgresClient({ ...config, ssl });
    try {
      await client.connect();
      return { client, ssl };
    } catch (error) {
      client.connection.stream.destroy();
      if (!refusesEncryption(error)) throw error;
      if (!refusal || lacksTls(refusal)) refusal = error;
    }
  }
  throw refusal;
}
