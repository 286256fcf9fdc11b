import { renameSync, rmSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { describe, expect, it } from "vitest";
import { dagFile, eventually, testProject } from "../runner/project.js";
import { gatedDag, startStage } from "./support.js";

const saying = (id: string, text: string) => gatedDag(id, `run: () => "${text}"`);

describe("a dags folder", () => {
  it("that moves to a new path takes its DAGs along, and leaves another folder's alone", async () => {
    const scheduled = gatedDag("gone", 'run: op.bash("date")', "", 'schedule: "@daily"');
    const before = testProject({ "kept.ts": saying("kept", "old"), "gone.ts": scheduled, "broken.ts": "const = ;" });
    const after = testProject({ "kept.ts": saying("kept", "new") });
    const others = testProject({ "other.ts": saying("other", "other") });
    const stage = await startStage();
    const workers = [await stage.worker(before.dags), await stage.worker(others.dags)];
    const goOn = await stage.begin("kept");
    await stage.reports("broken.ts");
    for (const worker of workers) await worker.stop(0);

    await stage.worker(after.dags);
    await stage.reports();
    expect([await goOn(), await stage.resultOf("kept")]).toEqual(["old", "new"]);
    await eventually(async () =>
      expect(await stage.client.dags.get("gone")).toMatchObject({ removed: true, nextRunAt: null }),
    );
    expect(await stage.client.dags.get("other")).toMatchObject({ removed: false });
  });

  it("keeps a broken file's DAG in service, across a restart, and never gives its id to a copy", async () => {
    const project = testProject({ "etl.ts": saying("etl", "real"), "old/etl copy.ts": saying("etl", "copy") });
    const stage = await startStage({ dags: project.dags });
    project.write("etl.ts", "const = ;");
    await stage.reports("etl.ts", "old/etl copy.ts");
    expect(await stage.resultOf("etl")).toBe("real");

    await stage.server.restart();
    expect(await stage.resultOf("etl")).toBe("real");
    expect(await stage.client.dags.get("etl")).toMatchObject({
      file: "etl.ts",
      importError: { message: expect.stringContaining("Syntax error") },
    });

    project.write("etl.ts", saying("etl", "mended"));
    await stage.reports("old/etl copy.ts");
    expect(await stage.resultOf("etl")).toBe("mended");
  });

  it.each([
    ["say.sh", "is missing"],
    ["say.sh", "is empty"],
    ["word.txt", "is missing"],
  ])("keeps a DAG's last good version while %s %s", async (name, fault) => {
    const files = { "say.sh": 'echo {% include "word.txt" %}', "word.txt": "old" };
    const project = testProject({ "etl.ts": gatedDag("etl", 'run: op.bash("say.sh")'), ...files });
    const stage = await startStage();
    await stage.worker(project.dags);
    if (fault === "is empty") project.write(name, "");
    else rmSync(join(project.dags, name));
    await stage.reports("etl.ts");
    expect((await stage.client.dags.get("etl"))?.importError?.message).toContain(`${name} ${fault}`);
    expect([await stage.versionOf("etl"), await stage.resultOf("etl")]).toEqual([1, "old"]);
    expect(await stage.cli(project, "deploy", project.dags)).toMatchObject({ code: 1 });

    project.write(name, name === "say.sh" ? "echo new" : "new");
    await stage.reports();
    expect(await stage.resultOf("etl")).toBe("new");
  });

  it("need not hold a dot-file, a pod's script or an include that may never be reached", async () => {
    const project = testProject({
      "made.ts": gatedDag("made", 'run: op.bash(".made.sh")'),
      "pod.ts": gatedDag("pod", 'run: op.kubernetesPod({ image: "job", command: ["/in/image.sh"] })'),
      "maybe.ts": gatedDag("maybe", 'run: op.bash("maybe.sh")'),
      "maybe.sh": '{# {% include "a.sh" %} #}{% if false %}{% include "b.sh" %}{% endif %}echo ok',
    });
    const stage = await startStage();
    await stage.worker(project.dags);
    project.write(".made.sh", "echo made");
    expect(await stage.errors()).toEqual([]);
    expect([await stage.resultOf("made"), await stage.resultOf("maybe")]).toEqual(["made", "ok"]);
  });

  it("drops no trigger or asset event while it is away or half written", async () => {
    const consumer = dagFile("consumer", "run: () => 1").replace("{}", '{ schedule: { assets: "orders" } }');
    const project = testProject({ "consumer.ts": consumer, "other.ts": saying("other", "other") });
    const { client } = await startStage({ dags: project.dags });
    const outages = [
      [() => renameSync(project.dags, `${project.dags}.away`), () => renameSync(`${project.dags}.away`, project.dags)],
      [() => project.write("consumer.ts", ""), () => project.write("consumer.ts", consumer)],
      [
        () => project.write("consumer.ts", 'import { dag } from "dagwire";'),
        () => project.write("consumer.ts", consumer),
      ],
      [() => project.delete("consumer.ts"), () => project.write("consumer.ts", consumer)],
    ];
    for (const [index, [begin, end]] of outages.entries()) {
      begin();
      // Long enough for the worker to notice.
      await sleep(1_200);
      await client.assets.post("orders");
      const triggered = await client.runs.trigger("consumer");
      end();
      await client.runs.wait(triggered);
      await eventually(async () => {
        const states = (await client.runs.list({ dagIds: ["consumer"] }).toArray()).map(({ state }) => state);
        expect(states).toEqual(Array(2 * (index + 1)).fill("SUCCESS"));
      });
    }
    expect(await client.dags.versions("consumer").toArray()).toHaveLength(1);
  });

  it("does not go back to the code of a worker that was left behind, but does to that of one that comes later", async () => {
    const [old, fresh] = ["old", "new"].map((text) => testProject({ "a.ts": saying("a", text) }));
    const stage = await startStage();
    await stage.worker(old.dags);
    await (await stage.worker(fresh.dags)).stop(0);
    expect(await stage.resultOf("a")).toBe("new");
    await stage.worker(old.dags);
    await stage.reaches("a", 1);
  });
});
