import { mkdtempSync, readdirSync, rmSync, statSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import pg from "pg";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { loadKeys, Secrets } from "#src/secrets/index.js";
import { toRow } from "#src/store/index.js";
import { Connection } from "#src/store/sqlite/connection.js";
import { commit, openLeader } from "../store/support.js";
import { dialects } from "../support/databases.js";

const [OLD_KEY, NEW_KEY] = ["o".repeat(32), "n".repeat(32)];
const shop = {
  id: "shop",
  type: "postgres",
  host: "db",
  password: "marker-1",
  extra: { region: "eu", auth: { token: "marker-2" } },
};

async function openSecrets({ store, env, dataDir }) {
  return new Secrets(store, (await loadKeys(env, dataDir)).keys, env);
}

async function setUp(dialect, env = {}) {
  const store = await openLeader(dialect);
  const withKeys = (keys) => openSecrets({ store, env: { ...env, DAGWIRE_ENCRYPTION_KEY: keys } });
  return { store, withKeys, secrets: await withKeys(OLD_KEY), write: (change) => commit(store, change) };
}

describe.each(dialects)("secrets on %s", (dialect) => {
  test("are given by get, and appear neither in rows nor in views", async () => {
    const { store, secrets, write } = await setUp(dialect);
    const shown = [
      await secrets.setConnection(shop, write),
      await secrets.setVariable({ key: "api_key", value: "marker-3" }, write),
      await secrets.setVariable({ key: "conf", value: '{"password": "marker-4"}' }, write),
      await secrets.setVariable({ key: "chosen", value: "first", secret: true }, write),
      await secrets.setVariable({ key: "chosen", value: "marker-5" }, write),
      await secrets.listConnections(),
      await secrets.listVariables(),
      await store.reads.connection.findMany(),
      await store.reads.variable.findMany(),
    ];
    expect(JSON.stringify(shown)).not.toContain("marker-");
    expect(await secrets.getConnection("shop")).toEqual(shop);
    expect(await secrets.getVariable("chosen")).toEqual({ value: "marker-5", secret: true });
    expect(await secrets.getConnection("no\0ne")).toBeUndefined();

    const { extra } = await secrets.describeConnection("shop");
    expect(extra).toEqual({ region: "eu", auth: { token: "***" } });
    await secrets.setConnection({ ...shop, extra: { ...extra, region: "us" } }, write);
    expect((await secrets.getConnection("shop")).extra).toEqual({ ...shop.extra, region: "us" });
  });

  test("come from the environment first, and list in pages from both sources", async () => {
    const env = { DAGWIRE_CONN_B: "http://:marker@api", DAGWIRE_VAR_B: "from env" };
    const { store, secrets, write } = await setUp(dialect, env);
    const plain = await openSecrets({ store, env: { DAGWIRE_ENCRYPTION_KEY: OLD_KEY } });
    for (const name of ["a", "b", "c", "é"]) {
      await plain.setConnection({ ...shop, id: name }, write);
      await plain.setVariable({ key: name, value: "stored\0" }, write);
    }
    expect(await secrets.getConnection("b")).toMatchObject({ type: "http", password: "marker" });
    expect(await secrets.listConnections({ after: "a", limit: 2 })).toMatchObject([
      { id: "b", source: "ENVIRONMENT", hasPassword: true },
      { id: "c", source: "STORE" },
    ]);
    expect((await secrets.listVariables({ after: "a" })).map(({ value }) => value)).toEqual([
      "from env",
      "stored\0",
      "stored\0",
    ]);
    await expect(secrets.setVariable({ key: "b", value: "x" }, write)).rejects.toThrow("DAGWIRE_VAR_B");
    expect([await secrets.deleteConnection("a", write), await secrets.deleteConnection("a", write)]).toEqual([
      true,
      false,
    ]);
    expect([await secrets.deleteVariable("é", write), await secrets.getVariable("é")]).toEqual([true, undefined]);
  });

  test("import whole or not at all, and overwrite only when asked", async () => {
    const { secrets, write } = await setUp(dialect);
    const other = { ...shop, id: "other" };
    await expect(secrets.importConnections([other, { ...shop, port: -1 }], {}, write)).rejects.toThrow("port");
    await secrets.setConnection(shop, write);
    const inputs = [other, { ...shop, host: "new" }];
    expect(await secrets.importConnections(inputs, {}, write)).toEqual({ imported: ["other"], skipped: ["shop"] });
    expect((await secrets.getConnection("shop")).host).toBe("db");
    await secrets.importConnections(inputs, { overwrite: true }, write);
    expect((await secrets.getConnection("shop")).host).toBe("new");
  });

  test("an import finds the stored entries with a few statements, however many there are", async () => {
    const { secrets, write } = await setUp(dialect);
    const names = Array.from({ length: 1_000 }, (_, index) => `n${index}`);
    const variables = names.map((key) => ({ key, value: "new" }));
    await secrets.setVariable({ key: "n999", value: "old", secret: true, description: "kept" }, write);
    await secrets.setConnection({ ...shop, id: "n999" }, write);
    const spy = vi.spyOn(dialect === "sqlite" ? Connection.prototype : pg.Client.prototype, "query");
    onTestFinished(() => spy.mockRestore());
    const connections = names.map((id) => ({ ...shop, id }));
    expect((await secrets.importConnections(connections, {}, write)).skipped).toEqual(["n999"]);
    await secrets.importVariables(variables, { overwrite: true }, write);
    expect(spy.mock.calls.length).toBeLessThan(20);
    expect(await secrets.describeVariable("n999")).toMatchObject({ secret: true, description: "kept" });
  });

  test("survive a rotation that is interrupted, and one that races a change", async () => {
    const { secrets, withKeys, write } = await setUp(dialect);
    const variables = Array.from({ length: 120 }, (_, index) => ({ key: `v${100 + index}`, value: String(index) }));
    await secrets.importVariables(variables, {}, write);
    await secrets.setConnection(shop, write);

    const rotating = await withKeys(`${NEW_KEY}, ${OLD_KEY}`);
    let writes = 0;
    await expect(
      rotating.reseal((change) => (writes++ ? Promise.reject(new Error("down")) : write(change))),
    ).rejects.toThrow("down");
    expect(await rotating.listVariables({ limit: 200 })).toMatchObject(variables);
    variables[60].value = "newer";
    await Promise.all([rotating.reseal(write), rotating.setVariable(variables[60], write)]);

    const rotated = await withKeys(NEW_KEY);
    expect(await rotated.listVariables({ limit: 200 })).toMatchObject(variables);
    expect(await rotated.getConnection("shop")).toEqual(shop);
    expect(await rotated.reseal(write)).toBe(0);
  });

  test("name a missing key or a moved row, and can then be set again", async () => {
    const { store, secrets, withKeys, write } = await setUp(dialect);
    await secrets.setConnection(shop, write);
    const row = toRow("connection", await store.reads.connection.findFirst());
    await write((batch) => batch.put("connection", { ...row, id: "moved" }));
    await expect(secrets.getConnection("moved")).rejects.toThrow("damaged");
    expect(await secrets.listConnections()).toMatchObject([{ id: "moved" }, { id: "shop", host: "db" }]);

    const wrong = await withKeys(NEW_KEY);
    await expect(wrong.getConnection("shop")).rejects.toThrow("a key that is not in DAGWIRE_ENCRYPTION_KEY");
    expect(await wrong.describeConnection("shop")).toMatchObject({ type: "postgres", hasPassword: true });
    await expect(wrong.setConnection({ id: "shop", port: 1 }, write)).rejects.toThrow("a key that is not in");
    await wrong.setConnection(shop, write);
    expect(await wrong.getConnection("shop")).toEqual(shop);
  });
});

test("the first start makes one private key file, which later starts use", async () => {
  const { store, write } = await setUp("memory");
  const dataDir = mkdtempSync(join(tmpdir(), "dagwire-key-"));
  onTestFinished(() => rmSync(dataDir, { recursive: true }));
  const [first, second] = await Promise.all([1, 2].map(() => openSecrets({ store, dataDir, env: {} })));
  await first.setConnection(shop, write);
  expect(await second.getConnection("shop")).toEqual(shop);
  expect(readdirSync(dataDir)).toEqual(["encryption.key"]);
  expect(statSync(join(dataDir, "encryption.key")).mode & 0o777).toBe(0o600);
});

test("a short key or a malformed connection in the environment stops the start", async () => {
  const { withKeys } = await setUp("memory");
  await expect(withKeys("short")).rejects.toThrow("at least 32 characters");
  await expect(setUp("memory", { DAGWIRE_CONN_SHOP: "db:5432" })).rejects.toThrow("DAGWIRE_CONN_SHOP");
});
