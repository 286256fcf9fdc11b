// The conversation with an OpenID Connect provider: the authorization code flow, with PKCE.
import { LRUCache } from "lru-cache";
import * as oidc from "openid-client";
import { HOUR } from "../../../sdk/contract/duration.js";
import { DagwireError, isJsonObject } from "../../../sdk/contract/index.js";
import { type GroupGrants, grantsFor } from "../access/grants.js";
import type { Person } from "../access/tokens.js";

const TIMEOUT_SECONDS = 10;

export interface OidcSettings {
  issuer: string;
  clientId: string;
  clientSecret?: string;
  groups: GroupGrants;
  groupsClaim: string;
  scopes?: string;
}

/** What must be remembered between sending a browser to the provider and its return. */
export interface Checks {
  state: string;
  nonce: string;
  verifier: string;
  redirectUri: string;
}

/** The body is preferred, since some providers do not decode the header's form of a client's id and secret. */
function clientAuth(secret: string | undefined): oidc.ClientAuth {
  if (secret === undefined) return oidc.None();
  return (server, ...request) => {
    const inBody = server.token_endpoint_auth_methods_supported?.includes("client_secret_post");
    return (inBody ? oidc.ClientSecretPost : oidc.ClientSecretBasic)(secret)(server, ...request);
  };
}

/** A name with dots can be one claim, such as a URL, or the path to a nested one. */
function claimAt(claims: Record<string, unknown>, name: string): unknown {
  return claims[name] ?? name.split(".").reduce<unknown>((at, key) => (isJsonObject(at) ? at[key] : undefined), claims);
}

function nameIn({ email, email_verified, preferred_username, name }: Record<string, unknown>): string | undefined {
  const candidates = [email_verified !== false && email, preferred_username, name];
  return candidates.find((candidate): candidate is string => typeof candidate === "string" && candidate !== "");
}

export class Provider {
  readonly #settings: OidcSettings;
  /** Asked when somebody signs in, so that the server starts while the provider is down. */
  readonly #discovered: LRUCache<string, oidc.Configuration>;

  constructor(settings: OidcSettings) {
    const { clientId, clientSecret } = settings;
    this.#settings = settings;
    this.#discovered = new LRUCache({
      max: 1,
      ttl: HOUR,
      fetchMethod: (issuer) =>
        oidc.discovery(new URL(issuer), clientId, undefined, clientAuth(clientSecret), {
          timeout: TIMEOUT_SECONDS,
          // The settings allow plain HTTP on loopback only.
          execute: new URL(issuer).protocol === "http:" ? [oidc.allowInsecureRequests] : [],
        }),
    });
  }

  async begin(redirectUri: string): Promise<{ url: URL; checks: Checks }> {
    const config = await this.#discovered.forceFetch(this.#settings.issuer);
    const [state, nonce, verifier] = [oidc.randomState(), oidc.randomNonce(), oidc.randomPKCECodeVerifier()];
    // Some providers refuse a scope that they do not know, and others tell groups only when asked.
    const groups = config.serverMetadata().scopes_supported?.includes("groups") ? " groups" : "";
    const scopes = new Set(`openid ${this.#settings.scopes ?? `profile email${groups}`}`.split(/[\s,]+/));
    const url = oidc.buildAuthorizationUrl(config, {
      redirect_uri: redirectUri,
      scope: [...scopes].join(" "),
      state,
      nonce,
      code_challenge: await oidc.calculatePKCECodeChallenge(verifier),
      code_challenge_method: "S256",
    });
    return { url, checks: { state, nonce, verifier, redirectUri } };
  }

  /** `query` is what the provider sent the browser back with. */
  async finish(query: string, { state, nonce, verifier, redirectUri }: Checks): Promise<Person> {
    const { issuer, groups, groupsClaim } = this.#settings;
    const config = await this.#discovered.forceFetch(issuer);
    const tokens = await oidc.authorizationCodeGrant(config, new URL(query, redirectUri), {
      expectedState: state,
      expectedNonce: nonce,
      pkceCodeVerifier: verifier,
    });
    let claims = tokens.claims() as oidc.IDToken;
    const incomplete = claimAt(claims, groupsClaim) === undefined || nameIn(claims) === undefined;
    if (incomplete && config.serverMetadata().userinfo_endpoint) {
      claims = { ...(await oidc.fetchUserInfo(config, tokens.access_token, claims.sub)), ...claims };
    }

    const name = nameIn(claims) ?? claims.sub;
    const claimed = claimAt(claims, groupsClaim);
    const memberOf = Object.keys(groups).filter((group) => [claimed].flat().includes(group));
    const grants = grantsFor(memberOf, groups);
    if (grants.length > 0) return { subject: claims.sub, name, memberOf, grants };
    const cause = claimed === undefined ? ` The provider sent no "${groupsClaim}" claim.` : "";
    throw new DagwireError("FORBIDDEN", `${name} is in no group that has access to Dagwire.${cause} Ask an admin.`);
  }
}
