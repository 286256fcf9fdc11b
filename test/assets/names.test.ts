import { dag } from "dagwire";
import { expect, test } from "vitest";
import { dagwire } from "../cli/support.js";
import { host } from "./support.js";

test.each([
  ["postgres://etl:hunter2@db/shop.orders", "postgres://db/shop.orders"],
  ["postgres://me@corp:p@ss:word@db:5432/a@b", "postgres://db:5432/a@b"],
  ["s3a://KEY:se/cr+et@lake/in", "s3a://lake/in"],
  ["redis://:hunter2@[::1]:6379/0", "redis://[::1]:6379/0"],
  ["postgres://db/shop?password=hunter2&sslmode=require", "postgres://db/shop?sslmode=require"],
  ["jdbc:sqlserver://db;databaseName=shop;password={a;b}", "jdbc:sqlserver://db;databaseName=shop"],
  ["abfss://raw:hunter2@shop.dfs.core.windows.net/in", "abfss://raw@shop.dfs.core.windows.net/in"],
  ["abfss://raw@shop.dfs.core.windows.net/in"],
  ["sftp://ada@files:22/in/a@b"],
  ["https://example.com:8443?mail=a@b&token=BTC"],
  ["oci://registry:5000/app@sha256:12"],
  ["team:ada@orders"],
])("the asset %s is known without its password", (written, name = written) => {
  const { manifest } = dag("d", {}, (d) => void d.task("t", { outlets: [written, name], run: () => {} }));
  expect(manifest.tasks[0]?.outlets).toEqual([name]);
});

test("producers, consumers and callers mean one asset, whichever credentials they write", async () => {
  const name = "postgres://db/shop.orders";
  const as = (user: string) => `postgres://${user}:hunter2@db/shop.orders`;
  const producer = dag("producer", {}, (d) => {
    d.task("load", { inlets: [`${as("a")}_raw`], outlets: [as("b")], run: (_, { outlet }) => outlet(as("c"), 7) });
  });
  const consumer = dag("consumer", { schedule: { assets: [{ any: [as("d")] }] } }, (d) =>
    d.task("read", { run: (_, { assetUpdates }) => assetUpdates.map(({ asset, extra }) => [asset, extra]) }),
  );
  const { server, client, run, ended } = await host([producer, consumer]);
  const env = { DAGWIRE_URL: server.url, DAGWIRE_TOKEN: server.token };
  const said = async (...args: string[]) => (await dagwire(["assets", ...args], { env })).stdout;
  expect(await said("show", name)).toMatch(/Updated: +never/);
  await run("producer");
  await ended("consumer", 1);
  expect(await said("post", as("e"))).toBe(`Posted an update of ${name}.\n`);
  expect((await ended("consumer", 2)).map(({ result }) => result)).toEqual([[[name, 7]], [[name, null]]]);

  const events = await client.assets.events({ asset: as("f") }).toArray();
  expect(events).toHaveLength(2);
  const own = { name, lastUpdatedAt: events[0]?.createdAt };
  expect(await client.assets.get(as("g"))).toEqual({ ...own, producers: ["producer"], consumers: ["consumer"] });
  expect(await client.assets.list().toArray()).toEqual([own, { name: `${name}_raw`, lastUpdatedAt: null }]);
  expect((await client.assets.lineage(as("h"))).assets.map(({ name }) => name)).toEqual([`${name}_raw`, name]);
  expect(await said("show", as("i"))).toMatch(/Asset: +postgres:..db.*\nUpdated: +\d{4}-/);
  expect(JSON.stringify(await client.audit.list().toArray())).not.toContain("hunter2");
});
