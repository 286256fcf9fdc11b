import { createClient } from "dagwire";
import { describe, expect, it, onTestFinished } from "vitest";
import { withFolder } from "#src/runner/index.js";
import { dagFile, testProject } from "../runner/project.js";
import { dialects } from "../support/databases.js";
import { gatedDag, startStage } from "./support.js";

const saying = (id: string, text: string) => gatedDag(id, `run: () => "${text}"`);
const base64 = (text: string) => Buffer.from(text).toString("base64");

describe.each(dialects)("dagwire deploy, on %s,", (dialect) => {
  it("publishes a folder whole or not at all, and a pin holds against it", async () => {
    const project = testProject({ "a.ts": saying("a", "one"), "b.ts": saying("b", "b") });
    const stage = await startStage({ dialect });
    const { client } = stage;
    const deploy = () => stage.cli(project, "deploy", "dags");
    await stage.worker();
    expect(await deploy()).toMatchObject({ code: 0, output: expect.stringContaining('"default" has 2 DAGs') });
    expect(await stage.resultOf("a")).toBe("one");

    project.write("a.ts", saying("a", "two"));
    for (const [text, cause] of [
      ["const = ;", "Syntax error"],
      ["", "b.ts is empty"],
      [gatedDag("b", "", "", 'schedule: "61 * * * *"'), "61"],
    ]) {
      project.write("b.ts", text);
      expect(await deploy()).toMatchObject({ code: 1, output: expect.stringContaining(cause) });
    }
    expect(await stage.versionOf("a")).toBe(1);

    const leftOut = await stage.begin("b");
    project.delete("b.ts");
    expect((await deploy()).output).toMatch(/a +changed +2\nb +removed +1/);
    await expect(client.runs.trigger("b")).rejects.toMatchObject({ code: "CONFLICT" });
    expect([await leftOut(), await stage.resultOf("a")]).toEqual(["b", "two"]);

    expect(await stage.cli(project, "dags", "pin", "a", "1")).toMatchObject({ code: 0 });
    project.write("a.ts", saying("a", "three"));
    expect((await deploy()).output).toContain("pinned");
    await stage.server.restart();
    expect(await stage.resultOf("a")).toBe("one");
    expect(await client.dags.unpin("a")).toMatchObject({ pinned: false });
    expect(await stage.resultOf("a")).toBe("three");
    await expect(client.dags.pin("a", 9)).rejects.toMatchObject({ code: "NOT_FOUND" });
  });

  it("lets retention remove the code that nothing refers to", async () => {
    const project = testProject();
    const stage = await startStage({ dialect });
    const { client } = stage;
    const deploy = (text: string) => {
      project.write("a.ts", saying("a", text));
      return stage.cli(project, "deploy", "dags");
    };
    await deploy("waiting");
    const goOn = await stage.begin("a");
    await deploy("unused");
    await deploy("current");
    await client.runs.prune({ before: new Date() });
    const stored = await stage.pieces();
    expect(["waiting", "unused", "current"].filter((text) => stored.includes(base64(saying("a", text))))).toEqual([
      "waiting",
      "current",
    ]);
    await expect(client.dags.pin("a", 2)).rejects.toMatchObject({ code: "CONFLICT" });

    await stage.worker();
    expect(await goOn()).toBe("waiting");
    await deploy("unused");
    expect([await stage.versionOf("a"), await stage.resultOf("a")]).toEqual([2, "unused"]);
  });
});

it("stores about one file for each of a hundred deploys that change one", async () => {
  const ids = Array.from({ length: 100 }, (_, index) => `d${index}`);
  const source = (id: string, value: number) => dagFile(id, `run: () => ${value}`, 'import "./shared.js";');
  const folderOf = (value: number) =>
    testProject({
      "shared.ts": "export const n = 1;",
      ...Object.fromEntries(ids.map((id) => [`${id}.ts`, source(id, value)])),
    });
  const stage = await startStage();
  const { deploys } = stage.client;
  const put = async (text: string, sealed: boolean) => (await deploys.upload([{ text, sealed }]))[0];

  await withFolder(folderOf(1).dags, (before) =>
    withFolder(folderOf(2).dags, async (after) => {
      const changed = new Map(after.definitions.map((definition) => [definition.file, definition]));
      for (let count = 0; count <= ids.length; count++) {
        const definitions = before.definitions.map((one, index) => (index < count ? changed.get(one.file) : one));
        const { lacking } = await deploys.publish({ definitions });
        const codes = await (count === 0 ? before : after).upload(lacking, put);
        expect((await deploys.publish({ definitions, codes })).changes).toHaveLength(count === 0 ? 100 : 1);
      }
    }),
  );
  const files = (await stage.pieces()).filter((text) => !text.startsWith("{"));
  expect(files).toHaveLength(101 + 100);
});

describe("a version's source", () => {
  const imports = `import fs from "node:fs"; import "./shared.js"; import config from "./config.json";
    fs.readFileSync(new URL(".env", import.meta.url));`;
  const mine = (retries: number, tasks: string) => `import { dag } from "dagwire"; ${imports}
export default dag("mine", { maxActiveRuns: ${retries} }, (d) => {
  const t = d.task("t", { retries: ${retries}, run: () => config.password.length });
  ${tasks}
});
`;

  async function deployTwice() {
    const project = testProject({
      "mine.ts": mine(1, 'd.task("dropped", { after: t });'),
      "payroll.ts": dagFile("payroll", "", 'import "./shared.js";'),
      "shared.ts": "export const rate = 1;\n",
      "config.json": '{"password": "hunter2-data"}',
      ".env": "TOKEN=hunter2-env",
    });
    const stage = await startStage();
    await stage.cli(project, "deploy", "dags");
    project.write("mine.ts", mine(2, 'd.task("added", { after: t });'));
    project.write("shared.ts", "export const rate = 2;\n");
    project.write(".env", "TOKEN=hunter3-env");
    await stage.cli(project, "deploy", "dags");
    return { project, stage };
  }

  it("and its difference from another are shown, without data files and dot-files", async () => {
    const { project, stage } = await deployTwice();
    const { dags } = stage.client;
    expect(await dags.source("mine", { version: 1 })).toMatchObject([
      { path: ".env", kind: "PRIVATE", text: null },
      { path: "config.json", kind: "DATA", text: null, size: null },
      { path: "mine.ts", kind: "SOURCE", text: mine(1, 'd.task("dropped", { after: t });') },
      { path: "shared.ts", text: "export const rate = 1;\n", hiddenReason: null },
    ]);
    expect(await dags.diff("mine")).toMatchObject({
      tasksAdded: ["added"],
      tasksRemoved: ["dropped"],
      edgesAdded: [{ from: "t", to: "added" }],
      edgesRemoved: [{ from: "t", to: "dropped" }],
      options: [
        { taskId: null, name: "maxActiveRuns", before: 1, after: 2 },
        { taskId: "t", name: "retries", before: 1, after: 2 },
      ],
      files: [
        { path: ".env", change: "CHANGED", patch: null },
        { path: "mine.ts" },
        {
          patch:
            "--- a/shared.ts\n+++ b/shared.ts\n@@ -1,1 +1,1 @@\n-export const rate = 1;\n+export const rate = 2;\n",
        },
      ],
    });
    expect((await stage.cli(project, "dags", "diff", "mine", "--from", "2", "--to", "1")).output).toMatch(
      /Tasks added:? +dropped.*retries +2 +1.*\+export const rate = 1;/s,
    );
    expect((await stage.cli(project, "dags", "source", "mine", "shared.ts")).output).toBe("export const rate = 2;\n");

    const stored = await stage.pieces();
    expect(stored).toContain(base64("export const rate = 2;\n"));
    expect(stored.filter((text) => `${text} ${Buffer.from(text, "base64")}`.includes("hunter"))).toEqual([]);
  });

  it("needs a token that sees every DAG that uses the file, and is closed to a run's token", async () => {
    const { stage } = await deployTwice();
    const { client, server } = stage;
    const { secret } = await client.tokens.create({ name: "mine", role: "AUTHOR", dagIds: ["mine"] });
    const limited = createClient({ url: server.url, token: secret });
    onTestFinished(() => limited.close());
    expect((await limited.dags.source("mine")).filter(({ text }) => text !== null).map(({ path }) => path)).toEqual([
      "mine.ts",
    ]);
    expect(await limited.dags.diff("mine")).toMatchObject({
      files: [
        { patch: null },
        { patch: expect.any(String) },
        { patch: null, hiddenReason: expect.stringContaining("does not see") },
      ],
      options: [{ before: null, after: null }, { name: "retries" }],
    });
    await expect(limited.dags.source("payroll")).rejects.toMatchObject({ code: "DAG_NOT_FOUND" });
    await withFolder(testProject({ "mine.ts": saying("mine", "alone") }).dags, ({ definitions }) =>
      expect(limited.deploys.publish({ definitions })).rejects.toMatchObject({ code: "FORBIDDEN" }),
    );

    const run = await client.runs.trigger("mine");
    const watcher = await client.tokens.createForRun(run);
    const reply = await server.gql(`{ run(id: "${run.id}") { version { files { text } } } }`, {}, watcher.secret);
    expect(reply.errors?.[0].extensions.code).toBe("FORBIDDEN");
  });
});
