// The SDK's own search for a region ends at the instance's metadata address, so the worker's settings are read here.
import { existsSync, readFileSync } from "node:fs";
import { homedir } from "node:os";
import { join } from "node:path";

export interface AwsSettings {
  /** Whether either of the two files has the profile. */
  found: boolean;
  region: string | undefined;
  endpoint: string | undefined;
  caBundle: string | undefined;
}

/** By section and name, as in `profile etl/region`. An indented name follows its parent's: `services x/s3.endpoint_url`. */
function readIni(variable: string, name: string): Map<string, string> {
  const path = process.env[variable]?.replace(/^~(?=\/)/, homedir()) || join(homedir(), ".aws", name);
  const settings = new Map<string, string>();
  let [section, parent] = ["", ""];
  for (const line of existsSync(path) ? readFileSync(path, "utf8").split(/\r?\n/) : []) {
    const heading = /^\s*\[(.*?)\]/.exec(line)?.[1];
    const [, indent, key, value = ""] = /^(\s*)(\w+)\s*=\s*(.*?)\s*(?:\s[#;].*)?$/.exec(line) ?? [];
    if (heading) [section, parent] = [heading.trim().replace(/\s+/, " "), ""];
    if (!key) continue;
    if (!indent || !value) parent = value ? "" : `${key}.`;
    settings.set(`${section}/${value ? parent : ""}${key}`, value);
  }
  return settings;
}

/** What the worker's environment and AWS files say about S3, in the order of AWS's own tools. */
export function awsSettings(chosenProfile: string | undefined): AwsSettings {
  const { env } = process;
  const profile = chosenProfile ?? (env.AWS_PROFILE || "default");
  const [config, credentials] = [
    readIni("AWS_CONFIG_FILE", "config"),
    readIni("AWS_SHARED_CREDENTIALS_FILE", "credentials"),
  ];
  const sections: [Map<string, string>, string][] = [
    [credentials, `${profile}/`],
    [config, `profile ${profile}/`],
  ];
  if (profile === "default") sections.push([config, "default/"]);
  const get = (key: string): string | undefined =>
    sections.map(([file, prefix]) => file.get(prefix + key)).find(Boolean);
  const ignored = (env.AWS_IGNORE_CONFIGURED_ENDPOINT_URLS || get("ignore_configured_endpoint_urls")) === "true";
  const inFiles = config.get(`services ${get("services")}/s3.endpoint_url`) ?? get("endpoint_url");
  return {
    found: sections.some(([file, prefix]) => [...file.keys()].some((key) => key.startsWith(prefix))),
    region: env.AWS_REGION || env.AWS_DEFAULT_REGION || get("region"),
    endpoint: ignored ? undefined : env.AWS_ENDPOINT_URL_S3 || env.AWS_ENDPOINT_URL || inFiles,
    caBundle: env.AWS_CA_BUNDLE || get("ca_bundle"),
  };
}
