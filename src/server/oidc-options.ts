import * as v from "valibot";
import type { Duration } from "../../sdk/contract/duration.js";
import { DagwireError, Id, isJsonObject, parseWith } from "../../sdk/contract/index.js";
import { PERSON_ROLES } from "../api/access/grants.js";
import type { OidcSettings } from "../api/sign-in/provider.js";

type PersonRole = (typeof PERSON_ROLES)[number];
/** A role on all DAGs, or on some. */
type GroupGrant = PersonRole | { role: PersonRole; dagIds?: readonly string[] };

export interface OidcOptions {
  /** The provider's URL, under which `/.well-known/openid-configuration` lies. */
  issuer: string;
  clientId: string;
  /** Absent for a public client. */
  clientSecret?: string;
  /** What the members of each group may do. Nobody else gets in. */
  groups?: Record<string, GroupGrant | readonly GroupGrant[]>;
  /** The claim that lists a person's groups, with dots for a nested one. Default: `groups`. */
  groupsClaim?: string;
  /** With spaces between. Default: `openid profile email`, and `groups` if the provider offers it. */
  scopes?: string;
  /** How long a sign-in lasts. Default: 12 hours. */
  lifetime?: Duration;
}

const LOOPBACK = /^(localhost|127(\.\d+){3}|\[::1\])$/;

function isSafeIssuer(text: string): boolean {
  if (!URL.canParse(text)) return false;
  const { protocol, hostname } = new URL(text);
  return protocol === "https:" || (protocol === "http:" && LOOPBACK.test(hostname));
}

const ROLE_RULE = `must be one of ${PERSON_ROLES.join(", ")}`;
const Grant = v.pipe(
  v.unknown(),
  v.transform((grant) => (typeof grant === "string" ? { role: grant } : grant)),
  // Strict, since a misspelt `dagIds` would grant the role on every DAG.
  v.strictObject(
    {
      role: v.pipe(v.string(ROLE_RULE), v.toUpperCase(), v.picklist(PERSON_ROLES, ROLE_RULE)),
      dagIds: v.nullish(v.pipe(v.array(Id), v.nonEmpty("must name at least one DAG, or be left out for all")), null),
    },
    'does not fit a grant, which is a role or like {"role": "OPERATOR", "dagIds": ["invoice"]}',
  ),
);
const Grants = v.pipe(
  v.unknown(),
  v.transform((grants) => [grants].flat()),
  v.array(Grant),
);
const text = v.pipe(v.string("is missing"), v.nonEmpty("must not be empty"));
const OidcSchema = v.object({
  issuer: v.pipe(text, v.check(isSafeIssuer, "must be an https:// URL, or an http:// one on loopback")),
  clientId: text,
  clientSecret: v.optional(text),
  groups: v.optional(
    v.pipe(v.custom(isJsonObject, "must be a JSON object of groups"), v.record(v.string(), Grants)),
    {},
  ),
  groupsClaim: v.optional(text, "groups"),
  scopes: v.optional(text),
});

/** Undefined if single sign-on is not asked for. */
export function oidcFromEnv(fromEnv: (name: string) => string | undefined): OidcOptions | undefined {
  const names = ["ISSUER", "CLIENT_ID", "CLIENT_SECRET", "GROUPS", "GROUPS_CLAIM", "SCOPES", "LIFETIME"];
  const values = names.map((name) => fromEnv(`DAGWIRE_OIDC_${name}`));
  if (!values.some(Boolean)) return undefined;
  const [issuer, clientId, clientSecret, json = "{}", groupsClaim, scopes, lifetime] = values;
  if (!issuer || !clientId) {
    throw new DagwireError("STARTUP_FAILED", "Single sign-on needs DAGWIRE_OIDC_ISSUER and DAGWIRE_OIDC_CLIENT_ID.");
  }
  const Groups = v.pipe(v.string(), v.parseJson({}, 'must be JSON, such as {"platform": "ADMIN"}'));
  const groups = parseWith(Groups, json, "DAGWIRE_OIDC_GROUPS", "STARTUP_FAILED") as OidcOptions["groups"];
  return { issuer, clientId, clientSecret, groups, groupsClaim, scopes, lifetime: lifetime as Duration };
}

export function checkOidc(options: OidcOptions): OidcSettings {
  return parseWith(OidcSchema, options, "The settings for single sign-on", "STARTUP_FAILED");
}
