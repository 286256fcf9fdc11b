import { dag } from "dagwire";
import { describe, expect, test } from "vitest";
import { dialects } from "../support/databases.js";
import { host, patience } from "./support.js";

const day = (n: number) => `2024-03-0${n}T00:00:00.000Z`;

/** Updates the asset of its name from two instances. Only a backfill runs it. */
const source = (name: string) =>
  dag(name, { schedule: "@daily", startDate: "2999-01-01" }, (d) => {
    d.task("load", {
      expand: { part: ["a", "b"] },
      outlets: [name],
      run: ({ part }, { outlet }) => outlet(name, part),
    });
  });

function consumer(name: string, assets, gate?: Promise<void>) {
  return dag(name, { schedule: { assets, perInterval: true }, maxActiveRuns: 1 }, (d) =>
    d.task("read", {
      outlets: [name],
      async run(_, { assetUpdates, logicalDate, interval }) {
        await gate;
        const updates = assetUpdates
          .map((update) => `${update.asset}:${update.extra}@${update.logicalDate?.day}`)
          .sort();
        return { day: logicalDate.day, until: interval.end.day, updates };
      },
    }),
  );
}

const single = (name: string) =>
  dag(name, {}, (d) => {
    d.task("load", { outlets: [name], run: (_, { outlet, logicalDate }) => outlet(name, logicalDate.day) });
  });

describe.each(dialects)("perInterval on %s", (dialect) => {
  test("a backfill flows through two DAGs day by day, however it piles up", async () => {
    let open = () => {};
    const gate = new Promise<void>((resolve) => (open = resolve));
    const { client, ended, runsOf } = await host(
      [source("raw"), consumer("clean", "raw", gate), consumer("report", "clean")],
      dialect,
    );
    // It takes the only place, so that the backfill's updates all wait.
    await client.assets.post("raw", { extra: "first" });
    await expect.poll(() => runsOf("clean"), patience).toHaveLength(1);
    const { id } = await client.backfills.create("raw", { from: day(1), to: day(4) });
    await expect.poll(async () => (await client.backfills.get(id)).state, patience).toBe("COMPLETED");
    open();

    const days = async (dagId: string) =>
      (await ended(dagId, 5))
        .slice(1)
        .map(({ result }) => result)
        .sort((a, b) => a.day - b.day);
    expect(await days("clean")).toEqual(
      [1, 2, 3, 4].map((n) => ({ day: n, until: n + 1, updates: [`raw:a@${n}`, `raw:b@${n}`] })),
    );
    expect(await days("report")).toEqual(
      [1, 2, 3, 4].map((n) => ({ day: n, until: n + 1, updates: [`clean:null@${n}`] })),
    );
  });

  test("an interval runs once all its sources have it, and again when one of them is run again", async () => {
    const { client, run, ended } = await host(
      [single("eu"), single("us"), consumer("both", ["eu", "us", "rates"])],
      dialect,
    );
    await client.assets.post("rates", { extra: 7 });
    for (const [name, n] of [
      ["eu", 1],
      ["eu", 2],
      ["us", 3],
      ["us", 2],
    ] as const)
      await run(name, day(n));
    const second = { day: 2, updates: ["eu:2@2", "rates:7@undefined", "us:2@2"] };
    expect(await ended("both", 1)).toMatchObject([{ result: second }]);
    await run("eu", day(2));
    await ended("both", 2);
    await run("us", day(1));
    expect((await ended("both", 3)).map(({ result }) => result.day)).toEqual([2, 2, 1]);
  });

  test("updates that wait outlast a restart, and each one from outside gets a run", async () => {
    let open = () => {};
    const gate = new Promise<void>((resolve) => (open = resolve));
    const { server, client, ended } = await host([consumer("inbox", "mail", gate)], dialect);
    for (const extra of [1, 2, 3]) await client.assets.post("mail", { extra });
    await server.restart();
    open();
    const updates = (await ended("inbox", 3)).flatMap(({ result }) => result.updates);
    expect(updates).toEqual(["mail:1@undefined", "mail:2@undefined", "mail:3@undefined"]);
  });
});
