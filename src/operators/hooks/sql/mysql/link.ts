import { once } from "node:events";
import { readFileSync } from "node:fs";
import { isIP } from "node:net";
import type { ConnectionOptions, Connection as Link } from "mysql2";
import * as v from "valibot";
import type { Connection } from "../../../../../sdk/contract/index.js";
import { tlsOptions } from "../../../../sql/tls.js";
import { loadDriver } from "../../../drivers.js";
import { badConnection, CONNECT_TIMEOUT_MS, extrasOf, hostOf } from "../../connection.js";

export const mysql: typeof import("mysql2") = (await loadDriver("mysql2", () => import("mysql2"))).default;

const Files = v.object({ ca: v.optional(v.string()), cert: v.optional(v.string()), key: v.optional(v.string()) });
const Extras = {
  unix_socket: v.optional(v.string()),
  ssl: v.optional(v.union([Files, v.pipe(v.string(), v.parseJson(), Files)])),
  ssl_mode: v.optional(v.picklist(["DISABLED", "PREFERRED", "REQUIRED", "VERIFY_CA", "VERIFY_IDENTITY"])),
  server_public_key_path: v.optional(v.string()),
  get_server_public_key: v.optional(v.union([v.boolean(), v.pipe(v.string(), v.parseJson(), v.boolean())])),
};

export async function connectLink(connection: Connection): Promise<Link> {
  const extras = extrasOf(connection, Extras);
  const { unix_socket, ssl, ssl_mode = ssl?.ca ? "VERIFY_CA" : ssl?.cert ? "REQUIRED" : "PREFERRED" } = extras;
  const start = async (tls: ConnectionOptions["ssl"]): Promise<Link> => {
    const link = mysql.createConnection({
      ...(unix_socket ? { socketPath: unix_socket } : { host: hostOf(connection), port: connection.port ?? 3306 }),
      user: connection.login,
      password: connection.password,
      database: connection.schema,
      ssl: tls,
      serverPublicKey: extras.server_public_key_path && readFileSync(extras.server_public_key_path, "utf8"),
      allowPublicKeyRetrieval: extras.get_server_public_key ?? false,
      // The driver's default makes reserved words of functions' names, such as position.
      flags: ["-IGNORE_SPACE"],
      connectTimeout: CONNECT_TIMEOUT_MS,
      charset: "utf8mb4",
      timezone: "Z",
      rowsAsArray: true,
      supportBigNumbers: true,
      bigNumberStrings: true,
      dateStrings: true,
      jsonStrings: true,
    });
    // A lost link also fails the statement that is running, or the next one.
    link.on("error", () => {});
    await once(link, "connect").catch((error) => {
      if (error.code !== "PUBLIC_KEY_RETRIEVAL_NOT_ALLOWED") throw error;
      throw badConnection(
        connection,
        "needs TLS or the server's RSA key to send its password. Set the extra server_public_key_path, or get_server_public_key on a network that you trust",
      );
    });
    return link;
  };
  if (ssl_mode === "DISABLED" || unix_socket) return start(undefined);
  // Given an address, the driver would check the certificate against the name localhost.
  if (ssl_mode === "VERIFY_IDENTITY" && isIP(hostOf(connection))) {
    throw badConnection(connection, "needs a name as its host for VERIFY_IDENTITY. With an address, use VERIFY_CA");
  }
  const verify = ssl_mode.startsWith("VERIFY") ? "authority" : "none";
  const tls = tlsOptions({ verify, ca: ssl?.ca, cert: ssl?.cert, key: ssl?.key });
  return start({ ...tls, verifyIdentity: ssl_mode === "VERIFY_IDENTITY" } as ConnectionOptions["ssl"]).catch(
    (error) => {
      if (ssl_mode === "PREFERRED" && error.code === "HANDSHAKE_NO_SSL_SUPPORT") return start(undefined);
      throw error;
    },
  );
}
