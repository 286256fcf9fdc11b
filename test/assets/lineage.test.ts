import { createClient, dag } from "dagwire";
import { describe, expect, onTestFinished, test } from "vitest";
import { dagwire } from "../cli/support.js";
import { dialects } from "../support/databases.js";
import { host } from "./support.js";

const run = () => {};
const dags = [
  dag("load", {}, (d) => {
    const extract = d.task("extract", { inlets: ["files"], run });
    const store = d.task("store", { after: extract, outlets: ["orders"], run });
    d.task("index", { after: store, inlets: ["index"], outlets: ["index"], run });
    d.task("rates", { outlets: ["rates"], run });
  }),
  dag("report", { schedule: { assets: ["orders", "go"] } }, (d) => {
    d.task("sum", { inlets: ["rates"], outlets: ["revenue"], run });
  }),
  dag("mail", { schedule: { assets: "revenue" } }, (d) => void d.task("send", { run })),
];

const outline = ({ assets, edges }) => ({
  assets: assets.map(({ name, distance }) => `${name} ${distance}`),
  edges: edges.map(({ from, to, dagId, taskId }) => `${from} > ${to} by ${dagId}.${taskId}`).sort(),
});

describe.each(dialects)("lineage on %s", (dialect) => {
  test("follows an asset both ways across DAGs, with each one's last update", async () => {
    const { client, run } = await host(dags, dialect);
    await run("load");
    await run("load");
    const lineage = await client.assets.lineage("orders");
    expect(outline(lineage)).toEqual({
      assets: ["files -1", "orders 0", "index 1", "revenue 1"],
      edges: [
        "files > orders by load.store",
        "index > index by load.index",
        "orders > index by load.index",
        "orders > revenue by report.sum",
        "revenue > null by mail.null",
      ],
    });
    const [latest] = await client.assets.events({ asset: "orders" }).toArray();
    expect(lineage.assets.slice(0, 2).map(({ lastUpdatedAt }) => lastUpdatedAt)).toEqual([null, latest.createdAt]);

    const upstream = async (depth?: number) =>
      outline(await client.assets.lineage("revenue", { direction: "UPSTREAM", depth })).assets;
    expect(await upstream(1)).toEqual(["go -1", "orders -1", "rates -1", "revenue 0"]);
    expect(await upstream()).toEqual(["files -2", ...(await upstream(1))]);
    expect((await client.assets.lineage()).assets).toHaveLength(6);
    expect(await client.assets.get("files")).toMatchObject({ name: "files" });
  });

  test("shows a limited token only what its own DAGs make", async () => {
    const { server, client, run } = await host(dags, dialect);
    await run("load");
    const { secret } = await client.tokens.create({ name: "reports", role: "VIEWER", dagIds: ["report"] });
    const limited = createClient({ url: server.url, token: secret });
    onTestFinished(() => limited.close());
    const lineage = await limited.assets.lineage("orders");
    expect(outline(lineage)).toEqual({ assets: ["orders 0", "revenue 1"], edges: ["orders > revenue by report.sum"] });
    expect(lineage.assets[0].lastUpdatedAt).toBeNull();
    expect((await limited.assets.lineage("files")).edges).toEqual([]);
  });

  test("keeps the nearest assets of a graph that is too large, and says so", async () => {
    const names = (prefix: string, count: number) => Array.from({ length: count }, (_, n) => prefix + n);
    const wide = dag("wide", {}, (d) => {
      d.task("near", { inlets: ["root"], outlets: names("near", 2_000), run });
      d.task("far", { inlets: ["near0"], outlets: names("far", 4_000), run });
    });
    const { client } = await host([wide], dialect);
    const { assets, truncated } = await client.assets.lineage("root");
    expect([assets.length, assets.filter(({ distance }) => distance === 1).length, truncated]).toEqual([
      5_000,
      2_000,
      true,
    ]);
  });
});

test("the command line shows it", async () => {
  const { server, client } = await host(dags);
  const env = { DAGWIRE_URL: server.url, DAGWIRE_TOKEN: server.token };
  const { stdout } = await dagwire(["assets", "lineage", "orders", "--direction", "upstream"], { env });
  expect(stdout).toMatch(/files +1 upstream +never\norders +- +never\n[\s\S]*files +orders +load +store\n$/);
  expect((await dagwire(["assets", "lineage", "nope"], { env })).stderr).toContain('asset "nope"');
  const { secret } = await client.tokens.create({ name: "reports", role: "VIEWER", dagIds: ["report"] });
  const limited = await dagwire(["assets", "lineage", "orders", "--token", secret], { env });
  expect(limited.stdout).toMatch(/orders +- +none that you can see/);
});
