import { existsSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { startServer } from "dagwire/server";
import { afterEach, describe, expect, onTestFinished, test, vi } from "vitest";
import { KeyRing } from "#src/secrets/index.js";
import { dagwire, folderWith } from "../cli/support.js";
import { connect, PATIENT } from "../server/support.js";
import { emptyDatabase, open } from "../store/support.js";
import { dialects } from "../support/databases.js";
import { runSql } from "../support/postgres.js";

const [OLD_KEY, NEW_KEY] = ["o".repeat(32), "n".repeat(32)];

afterEach(() => void vi.unstubAllEnvs());

async function setUp(dialect) {
  const { databaseUrl = "" } = await emptyDatabase(dialect);
  const shared = folderWith();
  const start = async (keys = "", data = shared) => {
    vi.stubEnv("DAGWIRE_ENCRYPTION_KEY", keys);
    const server = await startServer({ port: 0, data, databaseUrl, adminToken: "admin", logLevel: "silent" });
    onTestFinished(() => server.stop());
    return { server, client: connect(server.url, server.token) };
  };
  return { start, databaseUrl, data: shared, keyFile: join(shared, "encryption.key") };
}

describe.each(dialects)("on %s", (dialect) => {
  test("a server with another key, or with none, is refused and changes nothing", async () => {
    const { start, keyFile } = await setUp(dialect);
    const first = await start();
    await first.client.variables.set("region", "eu");
    await first.server.stop();
    const key = readFileSync(keyFile);

    await expect(start(NEW_KEY)).rejects.toMatchObject({
      code: "STARTUP_FAILED",
      message: expect.stringContaining("a key that is not in DAGWIRE_ENCRYPTION_KEY"),
    });
    rmSync(keyFile);
    await expect(start()).rejects.toThrow("a key that is not in the data folder's encryption.key");
    expect(existsSync(keyFile)).toBe(false);
    writeFileSync(keyFile, key);
    expect((await (await start()).client.variables.get("region")).value).toBe("eu");
  });

  test("a key that is declared lost leaves its entries marked, until they are set again or it turns up", async () => {
    const { start, data } = await setUp(dialect);
    const first = await start(OLD_KEY);
    await first.client.variables.set("region", "eu");
    await first.client.connections.set("shop", { type: "http", host: "old" });
    await first.server.stop();

    const { message } = await start(NEW_KEY).catch((error) => error);
    vi.stubEnv("DAGWIRE_LOST_KEYS", /DAGWIRE_LOST_KEYS=(\w+)/.exec(message)[1]);
    const { server, client } = await start(NEW_KEY);
    expect(await client.variables.get("region")).toMatchObject({ value: null, readable: false });
    const cli = (...args) => dagwire([...args, "--data", data, "--token", "admin"]);
    expect((await cli("variables", "list")).stdout).toContain("(cannot be decrypted)");
    expect(await cli("variables", "get", "region", "--json")).toMatchObject({
      code: 1,
      stderr: expect.stringContaining("cannot be decrypted"),
    });
    await client.variables.update("region", { description: "Why" });
    await expect(client.connections.set("shop", { port: 80 })).rejects.toMatchObject({ code: "CONFLICT" });
    expect(await client.connections.set("shop", { uri: "http://new" })).toMatchObject({ host: "new", readable: true });
    expect(await client.secrets.reseal()).toBe(0);
    await server.stop();

    const found = (await start(`${NEW_KEY},${OLD_KEY}`)).client;
    expect(await found.variables.get("region")).toMatchObject({ value: "eu", readable: true });
    expect(await found.secrets.reseal()).toBe(1);
  });

  test("any key will do while nothing is encrypted and no other server runs", async () => {
    const { start } = await setUp(dialect);
    await (await start(OLD_KEY)).server.stop();
    expect((await start(NEW_KEY)).server.leading).toBe(true);
  });
});

describe.runIf(dialects.includes("postgresql"))("a standby", () => {
  test("needs the leader's key even while nothing is encrypted", async () => {
    const { start } = await setUp("postgresql");
    await start(OLD_KEY);
    const data = folderWith();
    await expect(start("", data)).rejects.toThrow("Give every server the same DAGWIRE_ENCRYPTION_KEY");
    expect(existsSync(join(data, "encryption.key"))).toBe(false);
    expect((await start(`${NEW_KEY},${OLD_KEY}`, data)).server.leading).toBe(false);
  });

  test("starts beside a leader that does not say which key it has", async () => {
    const { start, databaseUrl } = await setUp("postgresql");
    await start(OLD_KEY);
    const forget = `DELETE FROM ${new URL(databaseUrl).searchParams.get("schema")}."Setting" WHERE "name" = 'leaderKey'`;
    await expect.poll(async () => (await runSql(databaseUrl, forget)).rowCount, PATIENT).toBe(1);
    expect((await start(OLD_KEY, folderWith())).server.leading).toBe(false);
  });

  test("that a rotation left out gives the lead up again", async () => {
    const { start, databaseUrl } = await setUp("postgresql");
    const first = await start(OLD_KEY);
    await first.client.variables.set("region", "eu");
    const forgotten = await start(OLD_KEY, folderWith());
    const schema = new URL(databaseUrl).searchParams.get("schema");
    // As if a leader with a newer key had stored it.
    const sealed = new KeyRing(NEW_KEY, "the test").seal("us", 'variable "region"');
    await runSql(databaseUrl, `UPDATE ${schema}."Variable" SET "sealed" = '${sealed}'`);
    const store = await open({ databaseUrl });
    const epoch = async () => (await store.reads.lease.findFirst()).epoch;
    const before = await epoch();
    await first.server.stop();
    await expect.poll(epoch, PATIENT).toBeGreaterThan(before);

    const rotated = await start(`${NEW_KEY},${OLD_KEY}`, folderWith());
    await expect.poll(() => [forgotten.server.leading, rotated.server.leading], PATIENT).toEqual([false, true]);
    expect((await rotated.client.variables.get("region")).value).toBe("us");
  });
});
