// What the command line says to someone who is repairing a run.
import { expect, test } from "vitest";
import { projectWithZod, startStage } from "../deploys/support.js";

const SHOP = `import { dag } from "dagwire"; import { z } from "zod";
  const child = dag("child", {}, (d) => d.task("send", { run: () => { throw new Error("No luck."); } }));
  const params = z.object({ most: z.number().default(1) }).refine(({ most }) => most > 0, "most must be positive");
  export const waits = dag("waits", {}, (d) => d.task("t", { after: d.approval("gate", {}) }));
  export default dag("shop", { params }, (d) => {
    const charge = d.task("charge", { expand: { name: ["acme"] }, label: ({ name }) => name, run: () => 1 });
    d.subDag("invoice", { dag: child, after: charge });
  });`;

async function useShop() {
  const stage = await startStage();
  const project = projectWithZod({ "shop.ts": SHOP });
  await stage.worker(project.dags);
  const said = async (...args: string[]) => (await stage.cli(project, ...args)).output;
  return { ...stage, project, said };
}

test("a failure leads to the child run and back, and mapped instances show their labels", async () => {
  const { client, said } = await useShop();
  const { id } = await client.runs.trigger("shop");
  const outcome = await said("runs", "wait", id);
  const { childRun } = await client.tasks.get({ runId: id, taskId: "invoice" });
  expect(outcome).toContain(`See \`dagwire runs show ${childRun.id}\`.`);
  expect(await said("runs", "show", childRun.id)).toMatch(
    new RegExp(`Parent run: +${id}\n.*dagwire tasks logs ${childRun.id} send`, "s"),
  );
  expect(await said("tasks", "list", id)).toMatch(/charge\[0\] +acme +SUCCESS/);
  expect(await said("tasks", "xcom", id, "charge")).toContain("a mapped task needs --map-index");
  await expect(client.runs.trigger("shop", { params: { most: 0 } })).rejects.toThrow(
    'Invalid params for DAG "shop": most must be positive.',
  );
});

test("a fix that does not load is named when runs are upgraded or cleared", async () => {
  const { client, project, said, reports } = await useShop();
  const { id } = await client.runs.trigger("waits");
  project.write("shop.ts", `${SHOP} (`);
  await reports("shop.ts");
  const upgrade = await said("runs", "upgrade", id);
  expect(upgrade).toContain("No run moves: none is behind its DAG's current version.");
  expect(upgrade).toContain("shop.ts failed to load.");
  expect(await said("runs", "clear", id, "--dry-run")).toContain("shop.ts failed to load.");
});

test("the list of versions says which is in use", async () => {
  const { client, project, said, reaches } = await useShop();
  project.write("shop.ts", `${SHOP} // edited`);
  await reaches("shop", 2);
  expect(await said("dags", "versions", "shop")).toMatch(/\n2 +current .*\n1 +- /);
  await client.dags.pin("shop", 1);
  expect(await said("dags", "versions", "shop")).toMatch(/\n2 +- .*\n1 +pinned /);
  await expect(client.dags.diff("shop")).rejects.toThrow('Version 1 of DAG "shop" is its first.');
});
