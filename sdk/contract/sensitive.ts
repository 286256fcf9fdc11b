import type { Connection } from "./connection.js";
import { DagwireError } from "./errors.js";
import { isJsonObject, type Json } from "./json.js";

const MASK = "***";

// Airflow's sensitive fields, and a few more that hold credentials.
const SENSITIVE_NAME =
  /apikey|authorization|passphrase|passwd|password|privatekey|proxies|secret|token|keyfiledict|serviceaccount|accesskey|accountkey|connectionstring|credential|cookie|webhook/;
/** Where a text can hold a secret. Each pattern matches the secret alone. */
const EMBEDDED_SECRET = new RegExp(
  [
    // A URL's password. One with a slash is told from a port and a path by its start.
    /(?<=:\/\/[^\s:/@[]{0,256}:)(?:[^\s/]+|(?!\d*\/)[^\s@]{1,256})(?=@)/,
    // A parameter of a URL or of a JDBC or ODBC string, where braces may enclose a semicolon.
    /(?<==)(?<=(?:^|[?;&])\s?[\w.-]{0,40}(?:passw(?:or)?d|pwd|token|secret|(?:api|access|account)[_-]?key)=)(?:\{[^{}]*\}|[^;&]+)/,
    // libpq's "host=db password=…", and Db2's "/db:password=…;".
    /(?<=[\s:]password=)(?:'[^']*'|[^\s;&]+)/,
    /(?<=jdbc:oracle:\w{1,8}:[^\s/@]{1,128}\/)[^\s@]+(?=@)/,
    /(?<=hooks\.slack\.com\/services\/)\S+/,
  ]
    .map(({ source }) => source)
    .join("|"),
  "gi",
);

/** Whether a variable's key or a field's name suggests a secret, however it is capitalised or punctuated. */
export function isSensitiveName(name: string): boolean {
  return SENSITIVE_NAME.test(name.toLowerCase().replace(/[^a-z]/g, ""));
}

/** Replaces each secret in a value: whatever lies under a sensitive name, and passwords inside URLs. */
export function maskSecrets<T extends Json>(value: T, found?: (secret: string) => void, sensitive = false): T {
  const hide = (secret: string): string => {
    found?.(secret);
    return MASK;
  };
  if (Array.isArray(value)) return value.map((item) => maskSecrets(item, found, sensitive)) as T;
  if (isJsonObject(value)) {
    const fields = Object.entries(value);
    return Object.fromEntries(
      fields.map(([name, item]) => [name, maskSecrets(item, found, sensitive || isSensitiveName(name))]),
    ) as T;
  }
  if (typeof value === "number" && sensitive) return MASK as T;
  if (typeof value !== "string" || value === "") return value;
  return (sensitive ? hide(value) : value.replace(EMBEDDED_SECRET, hide)) as T;
}

/** The texts that `maskSecrets` hides. None is blank. */
export function secretsIn(value: Json): string[] {
  const secrets = new Set<string>();
  maskSecrets(value, (secret) => secrets.add(secret));
  return [...secrets].filter((secret) => secret.trim() !== "");
}

/** The texts that must be masked wherever this connection has been used. */
export function secretsOf({ password = "", host = "", extra }: Connection): string[] {
  return secretsIn({ password, host, extra });
}

/** What names the place of the secret at this offset: its parameter, or nothing for a URL's password. */
function placeAt(text: string, offset: number): string {
  return /[\w.-]+=$/.exec(text.slice(Math.max(0, offset - 64), offset))?.[0].toLowerCase() ?? "";
}

/** Undefined if a mask is left that stands for no secret, or that could stand for several. */
function unmaskText(edited: string, original: Json, sensitive: boolean): Json | undefined {
  const shown = maskSecrets(original, undefined, sensitive);
  if (edited === shown) return original;
  if (edited === original || !edited.includes(MASK)) return edited;
  if (sensitive) return edited === MASK ? undefined : edited;
  const stored = typeof original === "string" ? original : "";
  const secrets = [...stored.matchAll(EMBEDDED_SECRET)];
  let [restored, unknown] = [0, false];
  const text = edited.replace(EMBEDDED_SECRET, (found, offset: number) => {
    if (found !== MASK) return found;
    const there = secrets.filter(({ index }) => placeAt(stored, index) === placeAt(edited, offset));
    const [secret, another] = new Set(there.map(([secret]) => secret));
    unknown ||= secret === undefined || another !== undefined;
    restored++;
    return secret ?? found;
  });
  const strayed = secrets.length > 0 && edited.split(MASK).length - 1 > restored;
  return unknown || strayed ? undefined : text;
}

/** Puts back the secrets in an edited copy of a masked value, wherever a mask was left in its place. */
export function unmask<T extends Json>(edited: T, original: Json, what: string, path: string[] = []): T {
  if (typeof edited === "string") {
    const value = unmaskText(edited, original, path.some(isSensitiveName));
    if (value !== undefined) return value as T;
    const problem = `has ${MASK} in its ${path.join(".")}, where it stands for no stored secret`;
    throw new DagwireError("INVALID_INPUT", `${what} ${problem}. Write the secret itself there.`);
  }
  if (typeof edited !== "object" || edited === null) return edited;
  const originals = new Map(typeof original === "object" && original ? Object.entries(original) : []);
  const fields = Object.entries(edited).map(([key, item]) => [
    key,
    unmask(item, originals.get(key) ?? null, what, [...path, key]),
  ]);
  return (Array.isArray(edited) ? fields.map(([, item]) => item) : Object.fromEntries(fields)) as T;
}
