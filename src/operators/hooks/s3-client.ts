import type { S3ClientConfig } from "@aws-sdk/client-s3";
import * as v from "valibot";
import type { Connection } from "../../../sdk/contract/index.js";
import { awsSettings } from "./aws-profile.js";
import { badConnection, baseUrlOf, CONNECT_TIMEOUT_MS, extrasOf, Flag } from "./connection.js";
import { Verify } from "./transport/settings.js";
import { handshakeOptions } from "./transport/tls-files.js";

const Url = v.nullish(v.pipe(v.string(), v.url("must be a URL")));

/** In a connection's URI, an object arrives as text. */
function nested<Entries extends v.ObjectEntries>(entries: Entries) {
  const parsed = v.transform((given: unknown) => v.parse(v.fallback(v.pipe(v.string(), v.parseJson()), given), given));
  return v.optional(v.pipe(v.unknown(), parsed, v.object(entries)));
}

const Extras = {
  region_name: v.optional(v.string()),
  endpoint_url: Url,
  service_config: nested({ s3: v.optional(v.object({ endpoint_url: Url })) }),
  config_kwargs: nested({
    region_name: v.optional(v.string()),
    s3: v.optional(v.object({ addressing_style: v.optional(v.picklist(["auto", "path", "virtual"])) })),
  }),
  profile_name: v.optional(v.string()),
  verify: v.optional(Verify),
  aws_access_key_id: v.optional(v.string()),
  aws_secret_access_key: v.optional(v.string()),
  aws_session_token: v.optional(v.string()),
  force_path_style: v.optional(Flag),
  ambient_credentials: v.optional(Flag, false),
  role_arn: v.optional(v.string()),
};

/** Every setting that the SDK might otherwise seek at a metadata address is given here. */
export function s3ClientConfig(connection: Connection): S3ClientConfig {
  const extras = extrasOf(connection, Extras);
  if (extras.role_arn)
    throw badConnection(connection, "has a role_arn, but roles are not assumed. Give it the role's keys");
  const accessKeyId = connection.login || extras.aws_access_key_id;
  const secretAccessKey = connection.password || extras.aws_secret_access_key;
  const credentials =
    accessKeyId && secretAccessKey
      ? { accessKeyId, secretAccessKey, sessionToken: extras.aws_session_token }
      : undefined;
  const { profile_name: profile, config_kwargs: botocore } = extras;
  const worker = awsSettings(profile);
  // The SDK would go on to the identity of the machine.
  if (profile && !worker.found)
    throw badConnection(connection, `names the AWS profile ${profile}, which this worker lacks`);
  if (!credentials && !profile && !extras.ambient_credentials) {
    throw badConnection(
      connection,
      "needs an access key as its login and password. To use the worker's own AWS identity, set the extra ambient_credentials to true",
    );
  }
  const host = connection.host ? baseUrlOf(connection, "https").href : undefined;
  const endpoint = extras.service_config?.s3?.endpoint_url ?? extras.endpoint_url ?? host ?? worker.endpoint;
  const style = botocore?.s3?.addressing_style ?? "auto";
  const verify = extras.verify ?? worker.caBundle;
  const source = extras.verify ? `the connection ${connection.id}` : "the worker's AWS settings";
  const httpsAgent = handshakeOptions({
    ...(verify === false && { unverified: true }),
    ...(typeof verify === "string" && { authorities: { value: verify, source } }),
  });
  return {
    credentials,
    profile,
    endpoint,
    region: extras.region_name ?? botocore?.region_name ?? worker.region ?? "us-east-1",
    defaultsMode: "standard",
    ignoreConfiguredEndpointUrls: true,
    followRegionRedirects: !endpoint,
    forcePathStyle: extras.force_path_style ?? (style === "auto" ? Boolean(endpoint) : style === "path"),
    requestHandler: { connectionTimeout: CONNECT_TIMEOUT_MS, socketTimeout: 120_000, httpsAgent },
    // Many servers that speak S3 refuse the newer checksums.
    ...(endpoint && { requestChecksumCalculation: "WHEN_REQUIRED", responseChecksumValidation: "WHEN_REQUIRED" }),
  };
}
