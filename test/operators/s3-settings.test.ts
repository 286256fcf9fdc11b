// Which server, region and keys an S3 connection stands for. No test leaves the SDK without an endpoint and keys.
import { join } from "node:path";
import { s3Hook } from "dagwire/hooks";
import { beforeEach, expect, test, vi } from "vitest";
import { attempt } from "../services/support/attempt.js";
import { isolateFromEnvironment, makeAuthority } from "./network.js";
import { folderWith, serve } from "./support.js";

isolateFromEnvironment();
const { ca, tls } = makeAuthority();
const KEYS = { login: "own", password: "secret" };

function setUpWorker(files: Record<string, string> = {}) {
  const { folder } = folderWith(files);
  vi.stubEnv("AWS_CONFIG_FILE", join(folder, "config"));
  vi.stubEnv("AWS_SHARED_CREDENTIALS_FILE", join(folder, "credentials"));
}

beforeEach(() => {
  for (const name of Object.keys(process.env)) if (name.startsWith("AWS_")) vi.stubEnv(name, undefined);
  vi.stubEnv("AWS_EC2_METADATA_DISABLED", "true");
  setUpWorker();
});

const open = (extra: object, keys: object, work) =>
  // The label keeps the pool from giving the client of another test.
  attempt({ type: "aws", ...keys, extra: { ...extra, label: crypto.randomUUID() } }).call(async (context) =>
    work(await s3Hook(context)),
  );

/** What the client would use, without a request. */
const resolved = (extra: object, keys: object = KEYS) =>
  open(extra, keys, async ({ client: { config } }) => ({
    region: await config.region(),
    port: (await config.endpoint?.())?.port,
    key: (await config.credentials()).accessKeyId,
    pathStyle: config.forcePathStyle,
  }));

test("the region is the connection's, or else the worker's", async () => {
  expect((await resolved({})).region).toBe("us-east-1");
  setUpWorker({ config: "[default]\r\nregion = eu-north-1 # ours\r\n" });
  expect((await resolved({})).region).toBe("eu-north-1");
  vi.stubEnv("AWS_DEFAULT_REGION", "me-south-1");
  expect((await resolved({})).region).toBe("me-south-1");
  vi.stubEnv("AWS_REGION", "af-south-1");
  expect((await resolved({})).region).toBe("af-south-1");
  expect((await resolved({ region_name: "eu-west-1" })).region).toBe("eu-west-1");
});

test("the endpoint is the one for S3, then the connection's, then the worker's", async () => {
  const at = (port: number) => ({ endpoint_url: `http://127.0.0.1:${port}` });
  vi.stubEnv("AWS_ENDPOINT_URL", at(1).endpoint_url);
  expect(await resolved({})).toMatchObject({ port: 1, pathStyle: true });
  const virtual = { config_kwargs: { s3: { addressing_style: "virtual" } } };
  expect(await resolved({ ...at(2), ...virtual })).toMatchObject({ port: 2, pathStyle: false });
  for (const service_config of [{ s3: at(3) }, JSON.stringify({ s3: at(3) })]) {
    expect((await resolved({ ...at(2), service_config })).port).toBe(3);
  }
});

test("a profile gives its keys, region and endpoint, and an unknown one is refused", async () => {
  setUpWorker({
    credentials: "[etl]\naws_access_key_id = profiled\naws_secret_access_key = secret\n",
    config:
      "[profile etl]\nregion = ap-east-1\nservices = lake\n\n[services lake]\ns3 =\n  endpoint_url = http://127.0.0.1:4\n",
  });
  expect(await resolved({ profile_name: "etl" }, {})).toMatchObject({ key: "profiled", region: "ap-east-1", port: 4 });
  expect((await resolved({ profile_name: "etl" })).key).toBe("own");
  await expect(resolved({ profile_name: "elt" }, {})).rejects.toThrow("AWS profile elt");
});

test("verify names the authority, or turns the check off", async () => {
  const { url } = await serve((response) => response.end("rows"), tls);
  const read = (extra: object) => open({ endpoint_url: url, ...extra }, KEYS, (s3) => s3.read("s3://lake/a"));
  await expect(read({})).rejects.toThrow(/self-signed|unable to verify/);
  for (const verify of [ca, false]) expect(await read({ verify })).toBe("rows");
  vi.stubEnv("AWS_CA_BUNDLE", ca);
  expect(await read({})).toBe("rows");
});
