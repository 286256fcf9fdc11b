import { execFileSync } from "node:child_process";
import { renameSync, rmSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { dag, startWorker } from "dagwire";
import { describe, expect, it, onTestFinished } from "vitest";
import { eventually, type Project, testCommand, testProject } from "../runner/project.js";
import { gatedDag, startStage } from "./support.js";

const word = (text: string) => `export const word = "${text}";`;
const FS = 'import fs from "node:fs";';
const beside = (name: string) => `new URL("${name}", import.meta.url)`;

function link(project: Project, name: string, target: string) {
  symlinkSync(target, join(project.root, "next"));
  renameSync(join(project.root, "next"), join(project.dags, name));
}

/** Each DAG, and the change after which it gives "new" in place of "old". */
const CASES: Record<string, [source: string, write: (project: Project, text: string) => void]> = {
  helper: [
    gatedDag("helper", "run: () => word", 'import { word } from "./h/a.js";'),
    (p, t) => p.write("h/a.ts", word(t)),
  ],
  own_function: [
    "",
    (p, t) => p.write("own_function.ts", gatedDag("own_function", "run: () => f()", `const f = () => "${t}";`)),
  ],
  script: [gatedDag("script", 'run: op.bash("say.sh")'), (p, t) => p.write("say.sh", `echo ${t}`)],
  sql: [
    gatedDag("sql", 'run: op.sql("../sql/q.sql", { connection: "db" })'),
    (p, t) => {
      p.write("../sql/q.sql", '{% include "part.sql" %}');
      p.write("part.sql", `SELECT '${t}' AS word`);
    },
  ],
  inline_include: [
    gatedDag("inline_include", `run: op.bash('{% include "inc.txt" %}')`),
    (p, t) => p.write("inc.txt", `echo ${t}`),
  ],
  python: [
    gatedDag("python", 'run: op.python({ file: "job.py", callable: "run" })'),
    (p, t) => {
      p.write("job.py", "def run():\n    from pkg import words\n    return words.WORD\n");
      p.write("pkg/words.py", `WORD = "${t}"`);
    },
  ],
  outside_data: [
    gatedDag(
      "outside_data",
      "run: () => text",
      `${FS} const text = fs.readFileSync(${beside("../target/m.json")}, "utf8");`,
    ),
    (p, t) => p.write("../target/m.json", t),
  ],
  listing: [
    gatedDag("listing", "run: () => names[0]", `${FS} const names = await fs.promises.readdir(${beside("tables")});`),
    (p, t) => p.write(`tables/${t}`, ""),
  ],
  optional_file: [
    gatedDag(
      "optional_file",
      "run: () => text",
      `${FS} const text = fs.existsSync(${beside("extra.yaml")}) ? "new" : "old";`,
    ),
    (p, t) => t === "new" && p.write("extra.yaml", ""),
  ],
  remembered_a: [
    gatedDag("remembered_a", "run: () => text", 'import { get } from "./h/memo.js"; const text = get();'),
    () => {},
  ],
  remembered_b: [
    gatedDag("remembered_b", "run: () => text", 'import { get } from "./h/memo.js"; const text = get();'),
    (p, t) => p.write("h/memo.txt", t),
  ],
  late_import: [
    gatedDag("late_import", 'run: async () => (await import("./h/late.js")).word'),
    (p, t) => p.write("h/late.ts", word(t)),
  ],
  computed_import: [
    gatedDag("computed_import", 'run: async (_, { taskId }) => (await import("./steps/" + taskId + ".js")).word'),
    (p, t) => p.write("steps/t.ts", word(t)),
  ],
  linked: [
    gatedDag("linked", "run: () => word", 'import { word } from "./lib/w.js";'),
    (p, t) => {
      p.write(`../lib-${t}/w.ts`, word(t));
      link(p, "lib", `../lib-${t}`);
    },
  ],
  aliased: [
    gatedDag("aliased", "run: () => word", 'import { word } from "@/w";'),
    (p, t) => {
      p.write(`../src-${t}/w.ts`, word(t));
      p.write("../tsconfig.json", JSON.stringify({ compilerOptions: { paths: { "@/*": [`./src-${t}/*`] } } }));
    },
  ],
  shadowed: [
    gatedDag("shadowed", "run: () => word", 'import { word } from "./h/twin.js";'),
    (p, t) => p.write(t === "old" ? "h/twin.js" : "h/twin.ts", word(t)),
  ],
};
const ids = Object.keys(CASES);

describe("a version", () => {
  it("that found a file missing shares no process with one that found it there", async () => {
    const [source, write] = CASES.optional_file;
    const project = testProject({ "optional_file.ts": source });
    const stage = await startStage();
    await stage.worker(project.dags, { concurrency: 1 });
    const old = await stage.begin("optional_file");
    write(project, "new");
    await eventually(async () => expect(await stage.versionOf("optional_file")).toBe(2));
    expect([await (await stage.begin("optional_file"))(), await old()]).toEqual(["new", "old"]);
  });

  it("keeps the answer that a shared helper got when it asked whether a file exists", async () => {
    const asking = (id: string) => gatedDag(id, "run: () => found", 'import { found } from "./h.js";');
    const helper = `${FS} export const found = fs.existsSync(${beside("extra.yaml")});`;
    const project = testProject({ "a.ts": asking("a"), "b.ts": asking("b"), "h.ts": helper });
    const stage = await startStage();
    const worker = await stage.worker(project.dags, { concurrency: 1 });
    const without = await stage.begin("a");
    project.write("extra.yaml", "");
    await stage.reaches("b", 2);
    const [first, later] = [await stage.begin("b"), await stage.begin("b")];
    expect([await first(), await without()]).toEqual([true, false]);

    await worker.stop(0);
    project.write("extra.yaml", "edited");
    await stage.worker(project.dags);
    expect(await stage.versionOf("b")).toBe(2);
    rmSync(join(project.dags, "extra.yaml"));
    await eventually(async () => expect(await stage.versionOf("b")).not.toBe(2));
    await stage.worker(undefined, { name: "fresh" });
    expect([await later(), await stage.resultOf("b")]).toEqual([true, false]);
  });

  it("is made by a change to any file that a DAG uses, and its runs keep its code on any worker", async () => {
    const project = testProject({
      "untouched.ts": gatedDag("untouched", "run: () => 1"),
      "h/memo.ts": `${FS} let text; export const get = () => (text ??= fs.readFileSync(${beside("memo.txt")}, "utf8"));`,
    });
    for (const [id, [source, write]] of Object.entries(CASES)) {
      if (source) project.write(`${id}.ts`, source);
      write(project, "old");
    }
    const stage = await startStage();
    await stage.client.connections.set("db", { type: "sqlite", host: join(project.root, "db.sqlite") });
    const first = await stage.worker(project.dags, { deploy: "team" });
    expect(await stage.errors()).toEqual([]);
    const begin = () => Promise.all(ids.map(stage.begin));
    const finish = async (runs: Awaited<ReturnType<typeof begin>>) => {
      const results = await Promise.all(runs.map((goOn) => goOn()));
      // A query gives its rows.
      const wordOf = (result) => (Array.isArray(result) ? Object.values(result[0])[0] : result);
      return Object.fromEntries(results.map((result, index) => [ids[index], wordOf(result)]));
    };
    const expected = (text: string) => Object.fromEntries(ids.map((id) => [id, text]));
    const [here, elsewhere] = [await begin(), await begin()];

    for (const [, write] of Object.values(CASES)) write(project, "new");
    await eventually(async () => {
      const versions = await Promise.all(ids.map(stage.versionOf));
      expect(ids.filter((_, index) => versions[index] === 1)).toEqual([]);
    });
    expect(await finish(await begin())).toEqual(expected("new"));
    expect(await finish(here)).toEqual(expected("old"));
    expect(await stage.versionOf("untouched")).toBe(1);

    await first.stop(0);
    project.remove();
    const bare = testProject();
    await stage.client.connections.set("db", { type: "sqlite", host: join(bare.root, "db.sqlite") });
    testCommand(bare, ["worker", "--deploy", "team"], stage.env);
    expect(await finish(elsewhere)).toEqual(expected("old"));
  });

  it("is kept by a clear that keeps it, and leaves paths that mean data to the live folder", async () => {
    const task = (text: string) =>
      `run: () => { fs.appendFileSync(${beside("../out")}, "${text}\\n"); return fs.readFileSync(${beside("in.txt")}, "utf8"); }`;
    const project = testProject({
      "a.ts": gatedDag("a", task("old"), FS),
      "b.ts": gatedDag("b", 'run: op.bash("cat in.txt", { cwd: "." })'),
      "in.txt": "before",
    });
    const stage = await startStage({ dags: project.dags });
    const { client } = stage;
    const [a, b] = [await stage.begin("a"), await stage.begin("b")];
    project.write("in.txt", "after");
    project.write("a.ts", gatedDag("a", task("new"), FS));
    await stage.reaches("a", 2);
    expect([await a(), await b()]).toEqual(["after", "after"]);

    const [run] = await client.runs.list({ dagIds: ["a"] }).toArray();
    await client.runs.clear(run, { taskIds: ["t"], keepVersion: true });
    await eventually(() => expect(project.lines("out")).toEqual(["old", "old"]));
  });

  it("is the same wherever its folder lies, and tells its commit", async () => {
    const files = { "a.ts": gatedDag("a", "run: () => word", 'import { word } from "./h.js";'), "h.ts": word("one") };
    const [project, copy] = [testProject(files), testProject(files)];
    const git = (...args: string[]) =>
      execFileSync("git", ["-c", "user.name=t", "-c", "user.email=t@example.com", ...args], {
        cwd: project.root,
        encoding: "utf8",
      });
    git("init", "-q");
    git("add", ".");
    git("commit", "-qm", "first");
    const commit = git("rev-parse", "HEAD").trim();
    project.write("notes.md", "Not used by any DAG.");
    const stage = await startStage();
    await stage.worker(project.dags);
    await stage.worker(copy.dags);
    project.write("h.ts", word("two"));
    await stage.reaches("a", 2);
    expect((await stage.client.dags.versions("a").toArray()).map((version) => version.commit)).toEqual([
      `${commit}-dirty`,
      commit,
    ]);
    // The worker whose folder is behind runs the new code too.
    expect(await Promise.all([1, 2, 3, 4].map(() => stage.resultOf("a")))).toEqual(Array(4).fill("two"));
  });

  it("is not made by a Kubernetes volume's update, unless that changes one of its files", async () => {
    const project = testProject();
    const reading = `${FS} import { word } from "./h.js"; const text = fs.readFileSync(${beside("data.txt")}, "utf8");`;
    const update = (stamp: string, text: string) => {
      const files = {
        "a.ts": gatedDag("a", "run: () => word + text", reading),
        "b.ts": gatedDag("b", "run: () => word", 'import { word } from "./h.js";'),
        "h.ts": word("same "),
        "data.txt": text,
      };
      for (const [name, content] of Object.entries(files)) project.write(`${stamp}/${name}`, content);
      link(project, "..data", stamp);
      for (const name of Object.keys(files)) link(project, name, `..data/${name}`);
    };
    update("..first", "old");
    const stage = await startStage({ dags: project.dags });
    const goOn = await stage.begin("a");
    update("..second", "new");
    rmSync(join(project.dags, "..first"), { recursive: true });
    await stage.reaches("a", 2);
    expect([await goOn(), await stage.resultOf("a"), await stage.versionOf("b")]).toEqual(["same old", "same new", 1]);
    expect((await stage.client.dags.source("a")).map(({ path }) => path)).toEqual(["a.ts", "data.txt", "h.ts"]);
  });

  it("is made by a dot-file, of which each worker uses its own, and refuses an import that it lacks", async () => {
    const env = `${FS} const text = fs.readFileSync(".env", "utf8");`;
    const project = testProject({
      "a.ts": gatedDag("a", "run: () => text", env),
      "b.ts": gatedDag("b", 'run: (_, { taskId }) => import("./steps/" + "../" + taskId + ".js")'),
      "t.ts": word("outside the version"),
      "../.env": "one",
    });
    const stage = await startStage();
    await stage.cli(project, "deploy", "dags");
    project.write("../.env", "two");
    await stage.cli(project, "deploy", "dags");
    testCommand(testProject({ "../.env": "the worker's", "../t.ts": word("live") }), ["worker"], stage.env);
    expect([await stage.versionOf("a"), await stage.resultOf("a")]).toEqual([2, "the worker's"]);
    expect(await stage.resultOf("b")).toContain("write out the start of its path");
  });

  it("goes to a worker with the packages that it was loaded with", async () => {
    const project = testProject({ "a.ts": gatedDag("a", "run: () => process.cwd()"), "../package-lock.json": "1" });
    const [same, other] = ["1", "2"].map((lock) => testProject({ "../package-lock.json": lock }));
    const stage = await startStage();
    await stage.cli(project, "deploy", "dags");
    const workers = [same, other].map((place) => testCommand(place, ["worker"], stage.env));
    for (const worker of workers) await worker.printed(/is ready/);
    expect(await Promise.all([1, 2, 3].map(() => stage.resultOf("a")))).toEqual(Array(3).fill(same.root));
    workers[0].signal("SIGTERM");
    await workers[0].exited;
    expect(await stage.resultOf("a")).toBe(other.root);
  });

  it("with no stored code runs on the code that is deployed", async () => {
    const stage = await startStage();
    const hosted = dag("a", {}, (d) => d.task("t", { after: d.approval("gate", {}), run: () => "hosted" }));
    await stage.client.dags.register(hosted);
    const goOn = await stage.begin("a");
    const project = testProject({ "a.ts": gatedDag("a", 'run: () => "deployed"') });
    await stage.cli(project, "deploy", "dags");
    rmSync(project.dags, { recursive: true });
    await stage.worker();
    expect(await goOn()).toBe("deployed");
  });

  it("is made by each build of a service, whose runs stay on it", async () => {
    const stage = await startStage();
    const host = async (build: string) => {
      const hosted = dag("a", {}, (d) => d.task("t", { after: d.approval("gate", {}), run: () => build }));
      const worker = await startWorker({ ...stage.server, dags: [hosted], build });
      onTestFinished(() => worker.stop());
    };
    await host("r1");
    const runs = [await stage.begin("a"), await stage.begin("a")];
    await host("r2");
    runs.push(await stage.begin("a"), await stage.begin("a"));
    expect(await Promise.all(runs.map((goOn) => goOn()))).toEqual(["r1", "r1", "r2", "r2"]);
    expect((await stage.client.dags.versions("a").toArray()).map(({ build }) => build)).toEqual(["r2", "r1"]);
  });
});
