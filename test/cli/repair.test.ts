// What the command line says to someone who is repairing a run.
import { expect, test } from "vitest";
import { projectWithZod, startStage } from "../deploys/support.js";

const SHOP = `import { dag } from "dagwire"; import { z } from "zod";
  const child = dag("child", {}, (d) => d.task("send", { run: () => { throw new Error("No luck."); } }));
  const params = z.object({ most: z.number().default(1) }).refine(({ most }) => most > 0, "most must be positive");
  export const waits = dag("waits", {}, (d) => d.task("t", { after: d.approval("gate", {}) }));
  export const daily = dag("daily", { schedule: "@daily" }, (d) => d.task("t"));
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
  await expect(client.runs.trigger("shop", { params: { most: 0 } })).rejects.toThrow(
    'Invalid params for DAG "shop": most must be positive.',
  );
});

test("an instance is named as the output names it, and a wrong name is explained", async () => {
  const { client, said } = await useShop();
  const { id } = await client.runs.wait(await client.runs.trigger("shop"));
  const mapped = 'Task "charge" is mapped, and has 1 instance.';
  for (const command of ["tasks xcom", "tasks logs -f", "tasks outputs", "approvals answer"])
    expect(await said(...command.split(" "), id, "charge")).toContain(`${mapped} Choose one, as in --map-index 0.`);
  expect(await said("tasks", "logs", "-f", id, "charge[7]")).toContain(`${mapped} None has the index 7.`);
  expect(await said("tasks", "show", id, "invoice[0]")).toContain('Task "invoice" is not mapped');
  expect(await said("tasks", "xcom", id, "charg")).toContain(`There is no task "charg" in run "${id}". See`);
  expect(await said("tasks", "logs", "nope", "charge")).toContain('There is no run "nope".');
  expect(await said("tasks", "xcom", id, "charge[0]")).toBe("1\n");
  expect(await said("tasks", "clear", id, "charge[0]", "--dry-run")).toMatch(/charge\[0\] +SUCCESS +NONE/);
  expect(await said("tasks", "clear", id, "charge[0]", "invoice")).toContain("Name instances of only one task");
  const queued = await client.runs.trigger("shop", { runAfter: "2999-01-01" });
  expect(await said("tasks", "xcom", queued.id, "charge")).toContain("The run has no tasks until it starts.");
});

test("a trigger or a backfill says when it does not run the code that was saved", async () => {
  const { client, project, said, reports } = await useShop();
  project.write("other.ts", "(");
  await reports("other.ts");
  const { id } = await client.runs.trigger("waits");
  expect(await said("runs", "trigger", "shop")).not.toContain("failed to load");
  expect(await said("runs", "clear", id, "--dry-run")).not.toContain("failed to load");
  await client.dags.pin("waits", 1);
  expect(await said("runs", "trigger", "waits")).toContain("waits is pinned to version 1.");

  project.write("shop.ts", `${SHOP} (`);
  await expect.poll(() => said("dags", "list"), { timeout: 20_000 }).toContain("other.ts, shop.ts failed to load.");
  const warning = (dag) => `shop.ts failed to load. Until it loads, ${dag} stays at version 1: Syntax error`;
  expect(await said("runs", "trigger", "shop")).toContain(warning("shop"));
  expect(await said("dags", "trigger", "shop", "--json")).toContain(warning("shop"));
  const range = ["--from", "2024-01-01", "--to", "2024-01-02"];
  expect(await said("backfills", "create", "daily", ...range)).toContain(warning("daily"));
});

test("what a command passes over is named: a mistyped param, intervals with a run, named schedules", async () => {
  const { client, said } = await useShop();
  expect(await said("runs", "trigger", "shop", "--params", '{"mots": 5}')).toContain(
    "The DAG's schema dropped mots from the params. It takes most.",
  );
  expect(await said("runs", "trigger", "shop", "--params", '{"most": 5}')).not.toContain("dropped");
  const backfill = ["backfills", "create", "daily", "--from", "2024-01-01", "--to", "2024-01-02", "--watch"];
  expect(await said(...backfill)).not.toContain("It skips");
  expect(await said(...backfill)).toContain("It skips 2 intervals with a run already.");
  await client.schedules.set("waits", "acme", { schedule: "@yearly" });
  expect(await said("dags", "next", "waits")).toContain("see `dagwire schedules list --dag waits`");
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

test("a task that is marked as succeeded keeps its error only in its attempt", async () => {
  const { client, said } = await useShop();
  const { id } = await client.runs.wait(await client.runs.trigger("shop"));
  const key = { runId: (await client.tasks.get({ runId: id, taskId: "invoice" })).childRun.id, taskId: "send" };
  expect(await said("tasks", "list", key.runId)).toContain("No luck.");
  await said("tasks", "mark", key.runId, "send", "--state", "success");
  expect(await said("tasks", "list", key.runId)).not.toContain("No luck.");
  expect(await client.tasks.get(key)).toMatchObject({
    state: "SUCCESS",
    error: null,
    attempts: [{ error: { message: "No luck." } }],
  });
});
