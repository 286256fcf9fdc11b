import { dag, startWorker } from "dagwire";
import { describe, expect, it, onTestFinished } from "vitest";
import { testProject } from "../runner/project.js";
import { dialects } from "../support/databases.js";
import { projectWithZod, startStage } from "./support.js";

/** The child takes one param, which is named after the release, and gives that name. */
const child = (release: string, id = "child") => `import { dag } from "dagwire"; import { z } from "zod";
  export default dag("${id}", { params: z.object({ ${release}: z.boolean() }) }, (d) => d.task("c", { run: () => "${release}" }));`;
const parent = (release: string) => `import { dag } from "dagwire"; import child from "./child.js";
  export default dag("parent", {}, (d) =>
    d.subDag("t", { dag: child, inputs: { ${release}: true }, after: d.approval("gate", {}) }));`;

async function deploy(stage, release: string, childId?: string) {
  const project = projectWithZod({ "child.ts": child(release, childId), "parent.ts": parent(release) });
  expect(await stage.cli(project, "deploy", "dags")).toMatchObject({ code: 0 });
}

describe("a sub-DAG starts at the version that was deployed with its parent's", () => {
  it.each(dialects)("after an edit and a restart, and when the parent is pinned, on %s", async (dialect) => {
    const stage = await startStage({ dialect });
    const project = projectWithZod({ "child.ts": child("old"), "parent.ts": parent("old") });
    const first = await stage.worker(project.dags);
    const goOn = await stage.begin("parent");
    await first.stop(0);
    project.write("child.ts", child("fresh"));
    project.write("parent.ts", parent("fresh"));
    await stage.server.restart();
    await stage.worker(project.dags);
    await stage.reaches("parent", 2);
    expect([await goOn(), await stage.resultOf("parent")]).toEqual(["old", "fresh"]);

    await stage.client.dags.pin("parent", 1);
    expect(await stage.resultOf("parent")).toBe("old");
    await stage.client.dags.pin("child", 2);
    expect(await stage.resultOf("parent")).toContain("fresh is required");
  });

  it("after a deploy that renames it", async () => {
    const stage = await startStage();
    await deploy(stage, "old");
    await stage.worker();
    const goOn = await stage.begin("parent");
    await deploy(stage, "fresh", "renamed");
    expect(await stage.client.dags.get("child")).toMatchObject({ removed: true });
    expect([await goOn(), await stage.resultOf("parent")]).toEqual(["old", "fresh"]);
  });

  it("in a service, while a worker of that build lives", async () => {
    const stage = await startStage();
    const host = async (build: string) => {
      const inner = dag("child", {}, (d) => d.task("c", { run: () => build }));
      const outer = dag("parent", {}, (d) => d.subDag("t", { dag: inner, after: d.approval("gate", {}) }));
      const worker = await startWorker({ ...stage.server, dags: [outer], build });
      onTestFinished(() => worker.stop());
      return worker;
    };
    const old = await host("r1");
    const [early, late] = [await stage.begin("parent"), await stage.begin("parent")];
    await host("r2");
    expect(await early()).toBe("r1");
    await old.stop();
    expect(await late()).toBe("r2");
  });
});

it("a repaired child gets the version that was confirmed, though another is deployed before its turn", async () => {
  const childWith = (tasks: string) => `import { dag } from "dagwire";
    export default dag("child", {}, (d) => { ${tasks} });`;
  const project = testProject({
    "child.ts": childWith('d.task("c", { run: () => Promise.reject(new Error("No.")) });'),
    "parent.ts": `import { dag } from "dagwire"; export default dag("parent", {}, (d) => d.subDag("t", { dag: "child" }));`,
  });
  const stage = await startStage();
  const { runs, dags, tasks } = stage.client;
  await stage.worker(project.dags);
  const { id } = await runs.wait(await runs.trigger("parent"));
  project.write("child.ts", childWith('return d.task("c", { run: () => "mended" });'));
  await stage.reaches("child", 2);
  await dags.pause("parent");
  const { plan, moves } = await runs.clear(id, { dryRun: true });
  await runs.clear(id, { plan });

  project.write("child.ts", childWith('return d.task("unlisted", { after: d.task("c", {}), run: () => "later" });'));
  await stage.reaches("child", 3);
  await dags.unpause("parent");
  expect(await runs.wait(id)).toMatchObject({ state: "SUCCESS", result: "mended" });
  expect(await tasks.get({ runId: moves[0].runId, taskId: "unlisted" })).toBeNull();
});
