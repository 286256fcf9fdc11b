import { generateKeyPairSync, sign } from "node:crypto";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { afterAll, afterEach, beforeAll, expect, test, vi } from "vitest";
import { serveAsker } from "../secrets/asker.js";
import { freePort } from "../support/ports.js";
import { installed, Programs } from "./support/programs.js";

const ROOT = "root-token";
const programs = new Programs();
let url: string;

async function vault(path: string, body?: object, method = body ? "POST" : "GET") {
  const response = await fetch(`${url}/v1/${path}`, {
    method,
    headers: { "x-vault-token": ROOT },
    body: JSON.stringify(body),
  });
  const text = await response.text();
  if (!response.ok) throw new Error(`${path}: ${text}`);
  return text && JSON.parse(text);
}

function configure(settings: Record<string, string>) {
  for (const [name, value] of Object.entries({ URL: url, ...settings })) vi.stubEnv(`DAGWIRE_VAULT_${name}`, value);
}

beforeAll(async () => {
  url = `http://127.0.0.1:${await freePort()}`;
  const args = [
    "server",
    "-dev",
    "-dev-no-store-token",
    `-dev-root-token-id=${ROOT}`,
    `-dev-listen-address=${new URL(url).host}`,
  ];
  await programs.start(installed("vault/bin/vault"), args, () => vault("secret/config"), {
    env: { HOME: programs.folder() },
  });
  await vault("sys/policies/acl/reader", { policy: 'path "secret/data/dagwire/*" { capabilities = ["read"] }' });
  await vault("secret/data/dagwire/variables/stripe", { data: { value: "sk-marker" } });
});
afterAll(() => programs.stop());
afterEach(() => void vi.unstubAllEnvs());

test.each(["1", "2"])(
  "reads what Airflow's backend would, from version %s of the engine, and masks it",
  async (version) => {
    const mount = `teams/kv${version}`;
    await vault(`sys/mounts/${mount}`, { type: "kv", options: { version } });
    const pathOf = (name: string) => `${mount}/${version === "2" ? "data/" : ""}airflow/${name}`;
    // A new engine takes a moment to get ready.
    const put = (name: string, data: object) =>
      vi.waitFor(() => vault(pathOf(name), version === "2" ? { data } : data), 30_000);
    await put("connections/shop", { conn_uri: "postgres://bob:uri-marker@db/sales" });
    await put("connections/crm", { conn_type: "http", port: "8443", password: "fields-marker", extra: { a: 1 } });
    await put("variables/a%20b%3F", { value: "first-marker" });
    configure({ TOKEN: ROOT, PATH: `${mount}/airflow` });
    const { client, ask } = await serveAsker();
    await client.variables.set("a b?", "from the store");

    expect(await ask("connection", "shop")).toMatchObject({
      value: { host: "db", password: "uri-marker" },
      log: expect.not.stringContaining("marker"),
    });
    expect((await ask("connection", "crm")).value).toEqual({
      id: "crm",
      type: "http",
      port: 8443,
      password: "fields-marker",
      extra: { a: 1 },
    });
    expect(await ask("variable", "a b?")).toEqual({ value: "first-marker", log: '"***"\n' });
    await put("variables/a%20b%3F", { value: "rotated" });
    expect((await ask("variable", "a b?")).value).toBe("rotated");
    await vault(pathOf("variables/a%20b%3F"), undefined, "DELETE");
    expect((await ask("variable", "a b?")).value).toBe("from the store");
    expect((await ask("variable", "../connections/shop")).error).toContain("There is no variable");
  },
);

test("logs in by AppRole, and again when its token has ended", async () => {
  await vault("sys/auth/approle", { type: "approle" });
  await vault("auth/approle/role/workers", { token_policies: ["reader"] });
  const { role_id } = (await vault("auth/approle/role/workers/role-id")).data;
  const { secret_id } = (await vault("auth/approle/role/workers/secret-id", {})).data;
  configure({ ROLE_ID: role_id, SECRET_ID: secret_id });
  const { ask } = await serveAsker();
  expect((await ask("variable", "stripe")).value).toBe("sk-marker");
  await vault("sys/leases/revoke-prefix/auth/approle", { sync: true });
  expect((await ask("variable", "stripe")).value).toBe("sk-marker");
});

test("logs in with a service account's JWT", async () => {
  const { publicKey, privateKey } = generateKeyPairSync("rsa", { modulusLength: 2048 });
  await vault("sys/auth/cluster", { type: "jwt" });
  await vault("auth/cluster/config", { jwt_validation_pubkeys: [publicKey.export({ type: "spki", format: "pem" })] });
  await vault("auth/cluster/role/workers", {
    role_type: "jwt",
    user_claim: "sub",
    bound_subject: "worker",
    token_policies: ["reader"],
  });
  const claims = { sub: "worker", exp: Math.floor(Date.now() / 1_000) + 120 };
  const signed = [{ alg: "RS256" }, claims]
    .map((part) => Buffer.from(JSON.stringify(part)).toString("base64url"))
    .join(".");
  const file = join(programs.folder(), "token");
  writeFileSync(file, `${signed}.${sign("sha256", Buffer.from(signed), privateKey).toString("base64url")}`);
  configure({ ROLE: "workers", AUTH_PATH: "cluster", JWT_FILE: file });
  expect((await (await serveAsker()).ask("variable", "stripe")).value).toBe("sk-marker");
});

test("follows a token file, and fails a task while Vault refuses or is away", async () => {
  const file = join(programs.folder(), "token");
  writeFileSync(file, "expired\n");
  configure({ TOKEN_FILE: file });
  const { client, ask } = await serveAsker();
  await client.variables.set("stripe", "from the store");
  expect((await ask("variable", "stripe")).error).toMatch(
    /secret\/dagwire\/variables\/stripe from Vault: it answered 403 .*permission denied/,
  );
  writeFileSync(file, `${(await vault("auth/token/create", { policies: ["reader"] })).auth.client_token}\n`);
  expect((await ask("variable", "stripe")).value).toBe("sk-marker");
  configure({ TOKEN_FILE: file, PATH: "misspelt/dagwire" });
  expect((await ask("variable", "stripe")).error).toContain("Cannot read misspelt/dagwire/variables/stripe");
  configure({ TOKEN_FILE: file, URL: `http://127.0.0.1:${await freePort()}` });
  expect((await ask("variable", "stripe")).error).toContain("ECONNREFUSED");
});
