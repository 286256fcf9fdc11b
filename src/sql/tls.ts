import { readFileSync } from "node:fs";
import type { ConnectionOptions } from "node:tls";

export interface TlsSettings {
  /** What to check: nothing, that a trusted authority signed the certificate, or also that it names the host. */
  verify: "none" | "authority" | "host";
  ca?: string;
  cert?: string;
  key?: string;
}

/** Reads the files that a connection names. */
export function tlsOptions({ verify, ...files }: TlsSettings): ConnectionOptions {
  const contents = Object.entries(files).flatMap(([name, path]) => (path ? [[name, readFileSync(path, "utf8")]] : []));
  return {
    ...Object.fromEntries(contents),
    rejectUnauthorized: verify !== "none",
    ...(verify === "authority" && { checkServerIdentity: () => undefined }),
  };
}
