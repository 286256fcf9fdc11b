import { readdirSync, readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { createSecureContext, type SecureContext } from "node:tls";
import { DagwireError, messageOf } from "../../../../sdk/contract/index.js";
import type { Setting } from "./settings.js";
import type { Trust } from "./trust.js";

/** The names that `openssl rehash` gives. OpenSSL trusts no other file in a folder. */
const HASHED_NAME = /^[\da-f]{8}\.\d+$/;

const readText = (path: string): string => readFileSync(path, "utf8");

function readBundle(path: string): string {
  if (!statSync(path).isDirectory()) return readText(path);
  const names = readdirSync(path).filter((name) => HASHED_NAME.test(name));
  return names.map((name) => readText(join(path, name))).join("\n");
}

function unusable(what: string, { value, source }: Setting, problem: string): DagwireError {
  return new DagwireError("INVALID_INPUT", `The ${what} ${value}, named in ${source}, ${problem}.`);
}

function load(what: string, file: Setting, read: (path: string) => string, label: string): string {
  let text: string;
  try {
    text = read(file.value);
  } catch (error) {
    throw unusable(what, file, `cannot be read: ${messageOf(error)}`);
  }
  // Node takes an empty text to mean that the option was not given.
  if (!text.includes(`${label}-----`)) throw unusable(what, file, `holds no ${label.toLowerCase()} in PEM form`);
  return text;
}

/** Reads the files that a handshake needs. */
export function handshakeOptions({ unverified, authorities, identity }: Trust): {
  secureContext: SecureContext;
  rejectUnauthorized?: false;
} {
  const files = {
    ca: authorities && load("CA bundle", authorities, readBundle, "CERTIFICATE"),
    cert: identity && load("client certificate", identity.cert, readText, "CERTIFICATE"),
    key: identity && load("client key", identity.key, readText, "PRIVATE KEY"),
  };
  try {
    return { secureContext: createSecureContext(files), ...(unverified && { rejectUnauthorized: false }) };
  } catch (error) {
    if (!identity) throw error;
    throw unusable("client certificate", identity.cert, `needs its own key, unencrypted: ${messageOf(error)}`);
  }
}
