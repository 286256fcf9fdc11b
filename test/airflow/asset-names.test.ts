import { expect, onTestFinished, test } from "vitest";
import { serve, writeProject } from "./support/project.js";

test("an asset's password is in neither its name nor its updates, and its tasks still find them", async () => {
  const project = writeProject({
    "orders.py": `
      from airflow.sdk import DAG, Asset, AssetAlias, task

      orders = Asset("db://etl:hunter2@host/orders")
      rates = Asset("db://etl:hunter2@host/rates")

      with DAG("producer"):
          @task(outlets=[orders, AssetAlias("found")])
          def load(outlet_events=None):
              outlet_events[orders].extra = {"rows": 7}
              outlet_events[AssetAlias("found")].add(rates)
          load()

      with DAG("consumer", schedule=[orders]):
          @task
          def read(triggering_asset_events=None):
              return [event.extra for event in triggering_asset_events[orders]]
          read()
    `,
  });
  onTestFinished(project.remove);
  const { client, run, stop } = await serve(project.dags, ["producer", "consumer"]);
  onTestFinished(stop);
  await client.dags.unpause("consumer");
  await run("producer");
  const events = await client.assets.events().toArray();
  expect(events.map(({ asset }) => asset.name).sort()).toEqual(["alias:found", "db://host/orders", "db://host/rates"]);
  expect(JSON.stringify([events, await client.assets.list().toArray()])).not.toContain("hunter2");
  const consumers = () => client.runs.list({ dagIds: ["consumer"] }).toArray();
  await expect.poll(consumers).toHaveLength(1);
  const { id } = await client.runs.wait((await consumers())[0]);
  expect((await client.xcoms.get({ runId: id, taskId: "read" }))?.value).toEqual([{ rows: 7 }]);
});
