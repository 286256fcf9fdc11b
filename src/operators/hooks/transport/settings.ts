import * as v from "valibot";
import { Flag } from "../connection.js";

/** A value, and where the user would go to correct it. */
export interface Setting {
  value: string;
  source: string;
}

export interface TransportSettings {
  /** Whose settings these are, for errors: "the connection api". */
  owner: string;
  /** The only origin for which `cert` and `verify: false` hold. */
  origin?: string;
  /** By `scheme://host`, `scheme`, `all://host` or `all`. `no_proxy` stands in for the variable of that name. */
  proxies?: Record<string, string | null>;
  /** Whether to check certificates, or the path of the authorities to trust. */
  verify?: boolean | string;
  /** The paths of a client certificate and of its key. */
  cert?: [string, string];
  /** Whether the environment's proxies count. Default: true. */
  trustEnv?: boolean;
  /** Whether the environment may name the authorities, which only requests lets it do. Default: `trustEnv`. */
  bundleFromEnv?: boolean;
}

const NOT_NEGATIVE = "must be a number, 0 or more";
export const Amount = v.pipe(v.unknown(), v.transform(Number), v.number(NOT_NEGATIVE), v.minValue(0, NOT_NEGATIVE));

export const Proxies = v.pipe(
  v.union(
    [
      v.string(),
      v.pipe(
        v.custom((value) => !Array.isArray(value)),
        v.record(v.string(), v.nullable(v.string())),
      ),
    ],
    "must be a proxy's URL, or an object with one for each scheme",
  ),
  v.transform((given) => (typeof given === "string" ? { http: given, https: given } : given)),
);

export const Verify = v.pipe(
  v.union([v.boolean(), v.string()], "must be true, false or the path of a CA bundle"),
  v.transform((given) => (v.is(Flag, given) ? v.parse(Flag, given) : given)),
);

export const Cert = v.pipe(
  v.union([v.string(), v.strictTuple([v.string(), v.string()])], "must be a path, or a certificate's and a key's"),
  v.transform((given): [string, string] => (typeof given === "string" ? [given, given] : given)),
);
