import { dag } from "dagwire";
import { describe, expect, test } from "vitest";
import { dialects } from "../support/databases.js";
import { host } from "./support.js";

const producer = dag("producer", {}, (d) => {
  d.task("load", {
    outlets: ["orders", "plain"],
    run(_, { outlet, logicalDate }) {
      outlet("orders", "replaced");
      outlet("orders", { day: logicalDate.day });
      if (logicalDate.day === 13) throw new Error("unlucky");
    },
  });
});

describe.each(dialects)("on %s", (dialect) => {
  test("a consumer sees every update that caused its run, with its facts and its source", async () => {
    const consumer = dag("consumer", { schedule: { assets: ["orders", "go"] } }, (d) =>
      d.task("read", {
        run: (_, { assetUpdates }) =>
          assetUpdates.map(({ asset, extra, logicalDate, source }) => [
            asset,
            extra,
            logicalDate?.day ?? null,
            source?.dagId ?? null,
          ]),
      }),
    );
    const { client, run, ended } = await host([producer, consumer], dialect);
    for (const day of ["01", "13", "02"]) await run("producer", `2024-03-${day}`);
    await client.assets.post("go", { extra: true });
    expect((await ended("consumer", 1))[0].result).toEqual([
      ["orders", { day: 1 }, 1, "producer"],
      ["orders", { day: 2 }, 2, "producer"],
      ["go", true, null, null],
    ]);
    expect(await client.assets.events({ asset: "plain" }).toArray()).toMatchObject([{ extra: null }, { extra: null }]);
  });
});

test("facts for an asset that is no outlet of the task are refused", async () => {
  const stray = dag("stray", {}, (d) => {
    d.task("load", { outlets: ["orders"], run: (_, { outlet }) => outlet("order", 1) });
  });
  const { client, run } = await host([stray]);
  const [task] = await client.tasks.list({ runId: (await run("stray")).id }).toArray();
  expect(task.error.message).toContain("Add it to the task's outlets");
});
